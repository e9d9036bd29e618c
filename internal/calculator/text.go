package calculator

import (
	"fmt"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

var textKinds = []Kind{
	{
		Name: "date_parse", Description: "The date that a text spells. A day that does not exist is an error.",
		Inputs: []Input{
			{Name: "text", Type: datatype.String, Description: "The text."},
			formatInput(func(p pattern) error { return p.checkComplete() }),
		},
		Outputs: gives(datatype.Date),
		Example: example(`{"text": "14/08/2026", "format": "dd/MM/yyyy"}`, "2026-08-14"),
		compute: func(a arguments) ([]datatype.Value, error) {
			p, _ := compile(a.text("format"))
			d, ok := p.parse(a.text("text"))
			if !ok {
				return nil, fmt.Errorf("%q is not a date in the format %s", fault.Cut(a.text("text"), 60), a.text("format"))
			}
			return dates(d)
		},
	},
	{
		Name: "date_format", Description: "A date as text.",
		Inputs: []Input{dateInput, formatInput(func(pattern) error { return nil })}, Outputs: gives(datatype.String),
		Example: example(`{"date": "2026-08-14", "format": "yyyy-'Q'Q"}`, "2026-Q3"),
		compute: func(a arguments) ([]datatype.Value, error) {
			p, _ := compile(a.text("format"))
			return one(p.format(a.date("date")))
		},
	},
	{
		Name: "tz_shift",
		Description: "The instant at which clocks in to_zone read what those in from_zone read at the timestamp. " +
			"A reading that to_zone skips moves forward by the gap, and one that it has twice is the earlier.",
		Inputs: []Input{
			{Name: "timestamp", Type: datatype.Timestamp, Description: "The instant."},
			zoneInput("from_zone", "The IANA time zone to read the clock in."),
			zoneInput("to_zone", "The IANA time zone to put that reading in."),
		},
		Outputs: gives(datatype.Timestamp),
		Example: example(`{"timestamp": "2026-08-14T09:00:00Z", "from_zone": "UTC", "to_zone": "Europe/Berlin"}`, "2026-08-14T07:00:00.000000Z"),
		compute: shift,
	},
}

func formatInput(check func(pattern) error) Input {
	return Input{
		Name: "format", Type: datatype.String, Description: "A pattern as Java's DateTimeFormatter has them, such as yyyy-MM-dd.",
		check: func(text string) error {
			p, err := compile(text)
			if err != nil {
				return err
			}
			return check(p)
		},
	}
}

func zoneInput(name, description string) Input {
	return Input{Name: name, Type: datatype.String, Description: description, check: func(text string) error {
		_, err := Zone(text)
		return err
	}}
}

// Zone finds a time zone by its IANA name. No name is UTC.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// The machine's own zone differs from one executor to the next.
	if err != nil || zone == time.Local || name == "localtime" {
		return nil, fmt.Errorf("%q is not the name of a time zone, such as Europe/Berlin or UTC", fault.Cut(name, 60))
	}
	return zone, nil
}

func shift(a arguments) ([]datatype.Value, error) {
	instant, _ := time.Parse(time.RFC3339Nano, a.text("timestamp"))
	from, _ := Zone(a.text("from_zone"))
	to, _ := Zone(a.text("to_zone"))
	shifted := instantOf(instant.Add(offset(instant, from)), to)
	if !dayOf(shifted.Date()).inRange() {
		return nil, errOutOfRange
	}
	return one(string(datatype.AppendTimestamp(nil, shifted.UnixMicro())))
}

// instantOf places a clock reading, held as UTC, in a zone. time.Date does not promise which side
// of a change of clocks it takes. Here the offset from before the change holds, unless only the
// one from after it gives this reading.
func instantOf(reading time.Time, zone *time.Location) time.Time {
	before, after := offset(reading.Add(-24*time.Hour), zone), offset(reading.Add(24*time.Hour), zone)
	if offset(reading.Add(-before), zone) != before && offset(reading.Add(-after), zone) == after {
		return reading.Add(-after)
	}
	return reading.Add(-before)
}

func offset(instant time.Time, zone *time.Location) time.Duration {
	_, seconds := instant.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}
