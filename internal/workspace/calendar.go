package workspace

import (
	"slices"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

var weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

func checkCalendar(calendar v1alpha1.Calendar) (problems fault.Problems) {
	if _, err := calculator.Zone(calendar.TimeZone); err != nil {
		problems.Add(fault.WorkspaceInvalid, "spec.timeZone", "%v", err)
	}
	if _, err := time.Parse("01-02", calendar.FiscalStart); err != nil && calendar.FiscalStart != "" {
		problems.Add(fault.WorkspaceInvalid, "spec.fiscalStart", "%q is not a month and a day, such as 04-01", calendar.FiscalStart)
	}
	if !slices.Contains(weekdays, calendar.WeekStart) && calendar.WeekStart != "" {
		problems.Add(fault.WorkspaceInvalid, "spec.weekStart", "%q is not a day of the week in lowercase, such as sunday", calendar.WeekStart)
	}
	return problems
}
