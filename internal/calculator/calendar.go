package calculator

import (
	"errors"
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

var (
	dateInput = Input{Name: "date", Type: datatype.Date, Description: "The date."}
	unitInput = Input{
		Name: "unit", Type: datatype.String, Choices: []string{"day", "week", "month", "quarter", "year"},
		Description: "The length of a period.",
	}
	weekStartInput = Input{
		Name: "week_start", Type: datatype.String, Choices: weekdays, Description: "The first day of a week.",
	}.or(`"$week_start"`)
	daysInput = Input{Name: "days", Type: datatype.Integer, Description: "How many days. Below zero goes back."}
)

var calendarKinds = []Kind{
	{
		Name: "quarter_of_year", Description: "The quarter of the calendar year, from 1 to 4.",
		Inputs: []Input{dateInput}, Outputs: gives(datatype.Integer),
		Example: example(`{"date": "2026-08-14"}`, "3"),
		compute: func(a arguments) ([]datatype.Value, error) { return integer(a.date("date").quarter()) },
	},
	{
		Name: "iso_week", Description: "The ISO 8601 week, from 1 to 53. It belongs to iso_year, not to the calendar year.",
		Inputs: []Input{dateInput}, Outputs: gives(datatype.Integer),
		Example: example(`{"date": "2027-01-01"}`, "53"),
		compute: func(a arguments) ([]datatype.Value, error) { return integer(isoWeek(a.date("date"))) },
	},
	{
		Name: "iso_year", Description: "The year that the date's ISO 8601 week belongs to.",
		Inputs: []Input{dateInput}, Outputs: gives(datatype.Integer),
		Example: example(`{"date": "2027-01-01"}`, "2026"),
		compute: func(a arguments) ([]datatype.Value, error) { return integer(isoYear(a.date("date"))) },
	},
	{
		Name: "day_of_week", Description: "The day's place in its week, from 1 to 7.",
		Inputs: []Input{dateInput, weekStartInput}, Outputs: gives(datatype.Integer),
		Example: example(`{"date": "2026-08-14", "week_start": "sunday"}`, "6"),
		compute: func(a arguments) ([]datatype.Value, error) {
			return integer(a.date("date").sinceWeekStart(weekdayOf(a.text("week_start"))) + 1)
		},
	},
	{
		Name: "days_in_month", Description: "How many days the date's month has.",
		Inputs: []Input{dateInput}, Outputs: gives(datatype.Integer),
		Example: example(`{"date": "2028-02-10"}`, "29"),
		compute: func(a arguments) ([]datatype.Value, error) {
			year, month, _ := a.date("date").time().Date()
			return integer(dayOf(year, month+1, 0).time().Day())
		},
	},
	{
		Name: "date_diff", Description: "How many whole periods lie between two dates, cut toward zero.",
		Inputs: []Input{
			{Name: "from", Type: datatype.Date, Description: "The date to count from."},
			{Name: "to", Type: datatype.Date, Description: "The date to count to. If it is the earlier one, the count is below zero."},
			unitInput,
		},
		Outputs: gives(datatype.Integer),
		Example: example(`{"from": "2026-01-31", "to": "2026-04-30", "unit": "month"}`, "2"),
		compute: func(a arguments) ([]datatype.Value, error) {
			return integer(difference(a.date("from"), a.date("to"), a.choice("unit")))
		},
	},
	{
		Name: "add_days", Description: "The date so many days later.",
		Inputs: []Input{dateInput, daysInput}, Outputs: gives(datatype.Date),
		Example: example(`{"date": "2026-03-01", "days": -1}`, "2026-02-28"),
		compute: func(a arguments) ([]datatype.Value, error) { return dates(a.date("date") + day(a.integer("days"))) },
	},
	{
		Name: "add_months", Description: "The same day so many months later, or that month's last day if it is shorter.",
		Inputs:  []Input{dateInput, {Name: "months", Type: datatype.Integer, Description: "How many months. Below zero goes back."}},
		Outputs: gives(datatype.Date),
		Example: example(`{"date": "2026-01-31", "months": 1}`, "2026-02-28"),
		compute: func(a arguments) ([]datatype.Value, error) {
			return dates(a.date("date").addMonths(a.integer("months")))
		},
	},
	{
		Name: "add_business_days", Description: "The date so many working days later. The start is never counted, and 0 days gives it back.",
		Inputs: []Input{
			dateInput, daysInput,
			Input{
				Name: "weekend_days", Type: datatype.String, List: true, Choices: weekdays, Description: "The days of the week with no work.",
			}.or(`["saturday", "sunday"]`),
			Input{Name: "holidays", Type: datatype.Date, List: true, Description: "Other dates with no work."}.or(`[]`),
		},
		Outputs: gives(datatype.Date),
		Example: example(`{"date": "2026-12-24", "days": 1, "holidays": ["2026-12-25"]}`, "2026-12-28"),
		compute: addBusinessDays,
	},
}

func isoYear(d day) int {
	year, _ := d.time().ISOWeek()
	return year
}

func isoWeek(d day) int {
	_, week := d.time().ISOWeek()
	return week
}

func difference(from, to day, unit string) int {
	// A month is whole once its day of the month is reached, which a count in 32nds of a month shows.
	position := func(d day) int {
		year, month, dayOfMonth := d.time().Date()
		return (year*12+int(month))*32 + dayOfMonth
	}
	switch unit {
	case "day":
		return int(to - from)
	case "week":
		return int(to-from) / 7
	default:
		return (position(to) - position(from)) / 32 / monthsIn[unit]
	}
}

func addBusinessDays(a arguments) ([]datatype.Value, error) {
	var weekend [7]bool
	for _, name := range a["weekend_days"] {
		weekend[weekdayOf(name.Text)] = true
	}
	if !slices.Contains(weekend[:], false) {
		return nil, errors.New("weekend_days leaves no working day")
	}
	holidays := map[day]bool{}
	for _, holiday := range a["holidays"] {
		holidays[dayFrom(holiday)] = true
	}
	d, left, step := a.date("date"), a.integer("days"), day(1)
	if left < 0 {
		left, step = -left, -1
	}
	for left > 0 && d.inRange() {
		if d += step; !weekend[d.time().Weekday()] && !holidays[d] {
			left--
		}
	}
	return dates(d)
}
