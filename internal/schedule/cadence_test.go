package schedule

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func at(text string) time.Time {
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return parsed
}

func cadence(cron, zone string) Cadence {
	c, problems := CadenceOf(&v1alpha1.Recurrence{Cron: cron, TimeZone: zone})
	if len(problems) > 0 {
		panic(problems)
	}
	return c
}

func TestTicks(t *testing.T) {
	for name, c := range map[string]struct {
		cron, zone, after string
		ticks             []string
	}{
		"a skipped time ticks as the clocks change": {"30 2 * * *", "Europe/Berlin", "2027-03-27T00:00:00Z",
			[]string{"2027-03-27T01:30:00Z", "2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z"}},
		"a repeated time ticks the first time": {"30 2 * * *", "Europe/Berlin", "2027-10-30T00:00:00Z",
			[]string{"2027-10-30T00:30:00Z", "2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z"}},
		"a day that has no midnight": {"0 2 * * 0", "America/Santiago", "2024-09-07T12:00:00-04:00",
			[]string{"2024-09-08T05:00:00Z", "2024-09-15T05:00:00Z"}},
		"several skipped times are one tick": {"*/30 2,3 * * *", "Europe/Berlin", "2027-03-28T00:00:00Z",
			[]string{"2027-03-28T01:00:00Z", "2027-03-28T01:30:00Z", "2027-03-29T00:00:00Z"}},
		"a day of the month or a day of the week": {"0 0 13 * FRI", "", "2027-01-07T00:00:00Z",
			[]string{"2027-01-08T00:00:00Z", "2027-01-13T00:00:00Z", "2027-01-15T00:00:00Z"}},
		"a leap day across 2100": {"0 0 29 2 *", "", "2095-01-01T00:00:00Z", []string{"2096-02-29T00:00:00Z", "2104-02-29T00:00:00Z"}},
	} {
		t.Run(name, func(t *testing.T) {
			g, ticks, tick := NewWithT(t), cadence(c.cron, c.zone), at(c.after)
			for i, want := range c.ticks {
				tick = ticks.Next(tick)
				g.Expect(stamp(tick)).To(Equal(want))
				if i > 0 {
					g.Expect(stamp(ticks.previous(tick))).To(Equal(c.ticks[i-1]))
				}
			}
		})
	}
}

// The model watches a clock on the wall, and ticks when that first reaches or passes a time.
func TestTicksAroundAChangeOfTheClocksAreThoseOfAWallClock(t *testing.T) {
	zones := []string{"Europe/Berlin", "America/Santiago", "America/New_York", "Australia/Lord_Howe", "America/Havana", "Africa/Cairo", "Pacific/Apia"}
	rapid.Check(t, func(t *rapid.T) {
		cron := rapid.SampledFrom([]string{"0", "30", "*/15", "59"}).Draw(t, "minutes") + " " + rapid.SampledFrom([]string{"*", "0", "1", "2", "3", "23", "*/2"}).Draw(t, "hours") + " * * *"
		c := cadence(cron, rapid.SampledFrom(zones).Draw(t, "zone"))
		_, change := time.Date(2010, time.Month(rapid.IntRange(1, 150).Draw(t, "month")), 1, 0, 0, 0, 0, c.zone).ZoneBounds()
		from := change.UTC().Truncate(time.Minute).Add(-3 * day)

		var ticks []time.Time
		for now, shown := from, from.Add(c.offset(from)); now.Before(from.Add(6 * day)); now = now.Add(time.Minute) {
			if reading := now.Add(c.offset(now)); reading.After(shown) {
				if !c.readings.Next(shown).After(reading) {
					ticks = append(ticks, now)
				}
				shown = reading
			}
		}
		probe := change.Add(time.Duration(rapid.IntRange(-4*60, 4*60).Draw(t, "half minutes")) * 30 * time.Second)
		next := slices.IndexFunc(ticks, probe.Before)
		if !c.Next(probe).Equal(ticks[next]) || !c.latest(probe).Equal(ticks[next-1]) {
			t.Fatalf("%s lies between %s and %s, not %s and %s", probe, ticks[next-1], ticks[next], c.latest(probe), c.Next(probe))
		}
	})
}

func TestWhatHasNoTicksIsRefused(t *testing.T) {
	g := NewWithT(t)
	for _, cron := range []string{"", "* * * *", "* * * * * *", "61 * * * *", "0 0 30 2 *", "@every 5m", "@triggered", "TZ=Asia/Tokyo 0 0 * * *", "CRON_TZ=UTC @daily"} {
		_, problems := CadenceOf(&v1alpha1.Recurrence{Cron: cron})
		g.Expect(problems).To(ConsistOf(HaveField("Code", fault.CronInvalid)), cron)
	}
	for _, zone := range []string{"Local", "Europe/Berlinn", "../etc"} {
		_, problems := CadenceOf(&v1alpha1.Recurrence{Cron: "@daily", TimeZone: zone})
		g.Expect(problems).To(ConsistOf(HaveField("Code", fault.TimeZoneInvalid)), zone)
	}
}

func TestAPipelineThatTakesADateGetsTheZonesAndAnyOtherTheInstant(t *testing.T) {
	g, c := NewWithT(t), cadence("@daily", "Asia/Tokyo")
	definition := &v1alpha1.PipelineDefinition{Parameters: map[string]v1alpha1.Parameter{"interval_start": {Type: "DATE"}}}
	values := c.parameters(&v1alpha1.Recurrence{}, c.window(at("2027-01-09T15:00:00Z")), definition)
	g.Expect(values["interval_start"].Raw).To(MatchJSON(`"2027-01-09"`))
	g.Expect(values["interval_end"].Raw).To(MatchJSON(`"2027-01-09T15:00:00Z"`))
}
