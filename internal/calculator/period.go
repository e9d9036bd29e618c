package calculator

import (
	"fmt"
	"strconv"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

var (
	fiscalStartInput = Input{
		Name: "fiscal_start", Type: datatype.String,
		Description: "The first day of a fiscal year, as MM-DD. 02-29 is 02-28 in a common year.",
		check:       func(text string) error { _, err := parseFiscalStart(text); return err },
	}.or(`"$fiscal_start"`)
	modeInput = Input{
		Name: "mode", Type: datatype.String, Choices: []string{"calendar", "fiscal"},
		Description: "Which year quarters and years follow. Other units are the same in both.",
	}.or(`"calendar"`)
	periodInputs = []Input{dateInput, unitInput, modeInput, fiscalStartInput, weekStartInput}
)

var periodKinds = []Kind{
	{
		Name: "fiscal_year", Description: "The fiscal year, which takes the number of the year that it starts in.",
		Inputs: []Input{dateInput, fiscalStartInput}, Outputs: gives(datatype.Integer),
		Example: example(`{"date": "2026-03-31", "fiscal_start": "04-01"}`, "2025"),
		compute: func(a arguments) ([]datatype.Value, error) {
			return integer(fiscal(a, "year").numberOf(a.date("date")))
		},
	},
	{
		Name: "fiscal_quarter", Description: "The quarter of the fiscal year, from 1 to 4. Quarters start 0, 3, 6 and 9 months after the year does.",
		Inputs: []Input{dateInput, fiscalStartInput}, Outputs: gives(datatype.Integer),
		Example: example(`{"date": "2026-03-31", "fiscal_start": "04-01"}`, "4"),
		compute: func(a arguments) ([]datatype.Value, error) {
			return integer(fiscal(a, "quarter").numberOf(a.date("date"))%4 + 1)
		},
	},
	{
		Name: "date_trunc", Description: "The first day of the calendar period that holds the date.",
		Inputs: []Input{dateInput, unitInput, weekStartInput}, Outputs: gives(datatype.Date),
		Example: example(`{"date": "2026-08-14", "unit": "week", "week_start": "monday"}`, "2026-08-10"),
		compute: func(a arguments) ([]datatype.Value, error) { return dates(startAfter(a, 0)) },
	},
	{
		Name: "period_start", Description: "The first day of the period that holds the date.",
		Inputs: periodInputs, Outputs: gives(datatype.Date),
		Example: example(`{"date": "2026-08-14", "unit": "quarter", "mode": "fiscal", "fiscal_start": "02-01"}`, "2026-08-01"),
		compute: func(a arguments) ([]datatype.Value, error) { return dates(startAfter(a, 0)) },
	},
	{
		Name: "period_end", Description: "The last day of the period that holds the date.",
		Inputs: periodInputs, Outputs: gives(datatype.Date),
		Example: example(`{"date": "2026-08-14", "unit": "quarter"}`, "2026-09-30"),
		compute: func(a arguments) ([]datatype.Value, error) { return dates(startAfter(a, 1) - 1) },
	},
	{
		Name: "prior_period", Description: "The first day of a period before the one that holds the date.",
		Inputs: append(periodInputs,
			Input{Name: "offset", Type: datatype.Integer, Description: "How many periods to go back. Below zero goes forward."}.or("1")),
		Outputs: gives(datatype.Date),
		Example: example(`{"date": "2026-03-31", "unit": "month"}`, "2026-02-01"),
		compute: func(a arguments) ([]datatype.Value, error) { return dates(startAfter(a, -a.integer("offset"))) },
	},
	{
		Name: "trailing_periods", Description: "The first and the last day of the whole periods just before the one that holds the date.",
		Inputs: append(periodInputs,
			Input{Name: "count", Type: datatype.Integer, Description: "How many periods.", check: between(1, int(lastDay-firstDay))}.or("1")),
		Outputs: []Output{{Name: "start", Type: datatype.Date}, {Name: "end", Type: datatype.Date}},
		Example: example(`{"date": "2026-08-14", "unit": "month", "count": 3}`, "2026-05-01", "2026-07-31"),
		compute: func(a arguments) ([]datatype.Value, error) {
			return dates(startAfter(a, -a.integer("count")), startAfter(a, 0)-1)
		},
	},
}

var monthsIn = map[string]int{"month": 1, "quarter": 3, "year": 12}

// startAfter is the first day of the period that comes so many after the one that holds the date.
func startAfter(a arguments, later int) day {
	date, unit := a.date("date"), a.choice("unit")
	p := periods{months: monthsIn[unit], month: time.January, dayOfMonth: 1}
	switch {
	case unit == "day":
		return date + day(later)
	case unit == "week":
		return date + day(7*later-date.sinceWeekStart(weekdayOf(a.text("week_start"))))
	case unit != "month" && a.choice("mode") == "fiscal":
		p = fiscal(a, unit)
	}
	return p.start(p.numberOf(date) + later)
}

// periods cut each year into equal numbers of months. They are numbered from the start of the year 0.
type periods struct {
	months int
	// month and dayOfMonth are where a year starts.
	month      time.Month
	dayOfMonth int
}

func fiscal(a arguments, unit string) periods {
	start, _ := parseFiscalStart(a.text("fiscal_start"))
	return periods{months: monthsIn[unit], month: start.Month(), dayOfMonth: start.Day()}
}

func (p periods) start(number int) day {
	months := number * p.months
	return clamped(months/12, p.month, p.dayOfMonth).addMonths(months % 12)
}

func (p periods) numberOf(d day) int {
	year, month, _ := d.time().Date()
	number := (year*12 + int(month-p.month)) / p.months
	if p.start(number) > d {
		number--
	}
	return number
}

// parseFiscalStart reads a day of the year 0, which is a leap year.
func parseFiscalStart(text string) (time.Time, error) {
	start, err := time.Parse("01-02", text)
	if err != nil {
		return start, fmt.Errorf("%q is not a month and a day, such as 04-01", fault.Cut(text, 60))
	}
	return start, nil
}

func between(least, most int) func(string) error {
	return func(text string) error {
		if n, err := strconv.Atoi(text); err != nil || n < least || n > most {
			return fmt.Errorf("%s is not from %d to %d", text, least, most)
		}
		return nil
	}
}
