// Package schedule decides what Schedules and Backfills run, and when. It reads no clock and no object.
//
// A status is a journal that is written ahead. A window is entered there, with the name of its
// Execution, and only then is that made, if neither Kubernetes nor the record knows the name. So a
// window has one Execution for each attempt, whatever restarts, lags behind or is pruned.
package schedule

import (
	"strings"
	"time"

	"github.com/netresearch/go-cron"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// No zone has changed its offset twice within a day, nor by more than one.
const day = 24 * time.Hour

// Eight years can pass between two leap days.
var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom | cron.StepWildcard).WithMaxSearchYears(9)

// Cadence is the ticks of a cron expression in a time zone. A time that the clocks skip ticks as they
// change, and one that they show twice ticks the first time.
type Cadence struct {
	// readings matches what the zone's clocks show, written as a time in UTC.
	readings *cron.SpecSchedule
	zone     *time.Location
}

// CadenceOf reads a spec's cron and zone.
func CadenceOf(spec *v1alpha1.Recurrence) (Cadence, fault.Problems) {
	var problems fault.Problems
	zone, err := calculator.Zone(spec.TimeZone)
	if err != nil {
		problems.Add(fault.TimeZoneInvalid, "spec.timeZone", "%s", fault.Cut(err.Error(), maxMessage))
	}
	parsed, err := parser.Parse(spec.Cron)
	readings, fixed := parsed.(*cron.SpecSchedule)
	switch text := fault.Cut(spec.Cron, maxMessage); {
	case strings.Contains(spec.Cron, "TZ="):
		problems.Add(fault.CronInvalid, "spec.cron", "give the zone as timeZone")
	case err != nil:
		problems.Add(fault.CronInvalid, "spec.cron", "%q is not five fields, such as 30 2 * * *: %s", text, fault.Cut(err.Error(), maxMessage))
	case !fixed:
		problems.Add(fault.CronInvalid, "spec.cron", "%q names no times of day; write five fields, such as */15 * * * *", text)
	case readings.Next(time.Unix(0, 0).UTC()).IsZero():
		problems.Add(fault.CronInvalid, "spec.cron", "%q matches no day", text)
	}
	return Cadence{readings, zone}, problems
}

// Next is the first tick after t.
func (c Cadence) Next(t time.Time) time.Time {
	for reading := t.UTC().Add(c.offset(t)); ; {
		reading = c.readings.Next(reading)
		if tick := c.instant(reading); tick.After(t) || reading.IsZero() {
			return tick
		}
	}
}

// previous is the last tick before t.
func (c Cadence) previous(t time.Time) time.Time {
	// Just after the clocks go back, they have already shown later times than they do now.
	for reading := t.UTC().Add(max(c.offset(t), c.offset(t.Add(-day))) + time.Second); ; {
		reading = c.readings.Prev(reading)
		if tick := c.instant(reading); tick.Before(t) || reading.IsZero() {
			return tick
		}
	}
}

// latest is the last tick that is not after t.
func (c Cadence) latest(t time.Time) time.Time {
	return c.previous(t.Truncate(time.Second).Add(time.Second))
}

// window is the one that ends at a tick.
func (c Cadence) window(tick time.Time) v1alpha1.Window { return between(c.previous(tick), tick) }

func between(start, end time.Time) v1alpha1.Window {
	return v1alpha1.Window{Start: metav1.NewTime(start), End: metav1.NewTime(end)}
}

// instant is when the zone's clocks first show a reading, or pass over it.
func (c Cadence) instant(reading time.Time) time.Time {
	before, after := c.offset(reading.Add(-day)), c.offset(reading.Add(day))
	for _, offset := range []time.Duration{before, after} {
		if at := reading.Add(-offset); c.offset(at) == offset {
			return at
		}
	}
	change, _ := reading.Add(-before).In(c.zone).ZoneBounds()
	return change.UTC()
}

func (c Cadence) offset(t time.Time) time.Duration {
	_, seconds := t.In(c.zone).Zone()
	return time.Duration(seconds) * time.Second
}
