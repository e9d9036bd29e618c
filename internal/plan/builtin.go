package plan

import (
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// The keys that every run has, unless its pipeline declares a parameter of the same name.
const (
	CurrentDate      = "current_date"
	CurrentTimestamp = "current_timestamp"
	TimeZone         = "time_zone"
	FiscalStart      = "fiscal_start"
	WeekStart        = "week_start"
)

var builtinTypes = map[string]datatype.Type{
	CurrentDate: datatype.Date, CurrentTimestamp: datatype.Timestamp, IntervalStart: datatype.Timestamp, IntervalEnd: datatype.Timestamp,
	TimeZone: datatype.String, FiscalStart: datatype.String, WeekStart: datatype.String,
}

// Builtins gives those keys their values, for a run that starts now.
func Builtins(calendar v1alpha1.Calendar, now time.Time) map[string]datatype.Value {
	zone, err := calculator.Zone(calendar.TimeZone)
	if err != nil {
		zone = time.UTC // A Workspace with such a zone is not admitted.
	}
	return map[string]datatype.Value{
		CurrentDate:      {Type: datatype.Date, Text: now.In(zone).Format(time.DateOnly)},
		CurrentTimestamp: {Type: datatype.Timestamp, Text: string(datatype.AppendTimestamp(nil, now.UnixMicro()))},
		TimeZone:         {Type: datatype.String, Text: zone.String()},
		FiscalStart:      {Type: datatype.String, Text: calendar.FiscalStart},
		WeekStart:        {Type: datatype.String, Text: calendar.WeekStart},
	}
}
