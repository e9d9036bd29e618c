package schedule

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const maxWindows = 10_000

// WindowsOf lists the windows that start at or after a spec's from, and before its to.
func WindowsOf(spec *v1alpha1.BackfillSpec) (windows []v1alpha1.Window, problems fault.Problems) {
	cadence, problems := CadenceOf(&spec.Recurrence)
	if len(problems) > 0 {
		return nil, problems
	}
	from, to := cadence.read("spec.from", spec.From, &problems), cadence.read("spec.to", spec.To, &problems)
	if len(problems) > 0 {
		return nil, problems
	}
	for start := cadence.Next(from.Add(-time.Nanosecond)); start.Before(to) && len(windows) <= maxWindows; {
		end := cadence.Next(start)
		windows, start = append(windows, between(start, end)), end
	}
	switch {
	case len(windows) == 0:
		problems.Add(fault.RangeInvalid, "spec.to", "no window starts from %s and before %s", stamp(from), stamp(to))
	case len(windows) > maxWindows:
		problems.Add(fault.RangeInvalid, "spec.to", "the range has more than %d windows; split it", maxWindows)
	}
	return windows, problems
}

// read takes a time without an offset for a reading of the zone's clocks.
func (c Cadence) read(path, text string, problems *fault.Problems) time.Time {
	if at, err := time.Parse(time.RFC3339, text); err == nil && at.Year() >= 1900 {
		return at
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if reading, err := time.Parse(layout, text); err == nil && reading.Year() >= 1900 {
			return c.instant(reading)
		}
	}
	problems.Add(fault.RangeInvalid, path, "%q is not a time since 1900, such as 2026-01-31, 2026-01-31T08:00 or 2026-01-31T08:00:00Z", fault.Cut(text, maxMessage))
	return time.Time{}
}

// spellPlaces writes rising numbers as 3,7-99.
func spellPlaces(places []int) string {
	var spans []string
	for len(places) > 0 {
		last := 0
		for last+1 < len(places) && places[last+1] == places[last]+1 {
			last++
		}
		if last == 0 {
			spans = append(spans, strconv.Itoa(places[0]))
		} else {
			spans = append(spans, fmt.Sprintf("%d-%d", places[0], places[last]))
		}
		places = places[last+1:]
	}
	return strings.Join(spans, ",")
}

// readPlaces reads what spellPlaces wrote.
func readPlaces(text string) (places []int) {
	for span := range strings.SplitSeq(text, ",") {
		var first, last int
		n, _ := fmt.Sscanf(span, "%d-%d", &first, &last)
		for place := first; n > 0 && place <= min(max(first, last), maxWindows); place++ {
			places = append(places, place)
		}
	}
	return places
}
