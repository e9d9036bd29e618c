package calculator

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// day is a date, counted from 1970-01-01.
type day int

const secondsPerDay = 86400

var (
	firstDay, lastDay = dayOf(1, time.January, 1), dayOf(9999, time.December, 31)

	errOutOfRange = errors.New("the result is not in the years 1 to 9999")

	// weekdays are in the order of time.Weekday.
	weekdays = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}
)

// dayOf carries a month or a day that is out of range over into the next.
func dayOf(year int, month time.Month, dayOfMonth int) day {
	return day(time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// clamped is dayOf, but stops at the month's last day.
func clamped(year int, month time.Month, dayOfMonth int) day {
	return min(dayOf(year, month, dayOfMonth), dayOf(year, month+1, 0))
}

func dayFrom(value datatype.Value) day {
	midnight, _ := time.Parse(time.DateOnly, value.Text)
	return dayOf(midnight.Date())
}

func weekdayOf(name string) time.Weekday {
	return time.Weekday(slices.Index(weekdays, strings.ToLower(name)))
}

func (d day) time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d day) inRange() bool { return firstDay <= d && d <= lastDay }

func (d day) addMonths(months int) day {
	year, month, dayOfMonth := d.time().Date()
	return clamped(year, month+time.Month(months), dayOfMonth)
}

// sinceWeekStart is 0 on the week's first day, and 6 on its last.
func (d day) sinceWeekStart(first time.Weekday) int { return int(d.time().Weekday()-first+7) % 7 }

func (d day) quarter() int { return int(d.time().Month()+2) / 3 }

func dates(days ...day) ([]datatype.Value, error) {
	values := make([]datatype.Value, len(days))
	for i, d := range days {
		if !d.inRange() {
			return nil, errOutOfRange
		}
		values[i].Text = d.time().Format(time.DateOnly)
	}
	return values, nil
}
