package schedule

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func daily(from, to string) v1alpha1.BackfillSpec {
	return v1alpha1.BackfillSpec{Recurrence: v1alpha1.Recurrence{Cron: "@daily", TimeZone: "Europe/Berlin"}, From: from, To: to}
}

func newBackfill(spec v1alpha1.BackfillSpec) *BackfillFacts {
	windows, _ := WindowsOf(&spec)
	backfill := &v1alpha1.Backfill{Spec: spec, Status: v1alpha1.BackfillStatus{Phase: v1alpha1.PhasePending}}
	return &BackfillFacts{Backfill: backfill, Cadence: cadence(spec.Cron, spec.TimeZone), Windows: windows, Version: 2, Definition: &v1alpha1.PipelineDefinition{}, Now: midnight}
}

// step decides, after every active run has come to the report.
func (f *BackfillFacts) step(report Report) v1alpha1.BackfillStatus {
	f.Reports = Reports{}
	for _, run := range f.Backfill.Status.Runs {
		f.Reports[run.Execution] = report
	}
	f.Backfill.Status, _ = DecideBackfill(*f)
	return f.Backfill.Status
}

func TestARangeHasTheWindowsThatStartInIt(t *testing.T) {
	g := NewWithT(t)
	windows, _ := WindowsOf(new(daily("2026-03-28T12:00", "2026-03-30")))
	g.Expect(windows).To(Equal([]v1alpha1.Window{between(at("2026-03-28T23:00:00Z"), at("2026-03-29T22:00:00Z"))}))

	for _, spec := range []v1alpha1.BackfillSpec{daily("2026-01-02", "2026-01-02"), daily("1900-01-01", "9999-01-01"), daily("01/02/2026", "2026-02-02"), daily("2026-01-01", "")} {
		_, problems := WindowsOf(&spec)
		g.Expect(problems).To(ConsistOf(HaveField("Code", fault.RangeInvalid)), "%+v", spec)
	}
}

func TestABackfillRunsEachWindowThatHasEndedAndGoesOnPastAFailure(t *testing.T) {
	g, f := NewWithT(t), newBackfill(daily("2026-12-27", "2027-02-01"))
	f.Backfill.Spec.Parallel = 2
	g.Expect(f.step(Report{})).To(And(HaveField("Windows", int32(5)), HaveField("Runs", HaveLen(2)), HaveField("Remaining", "2-4")))
	g.Expect(f.step(succeeded).Remaining).To(Equal("4"))
	g.Expect(f.step(lost).Phase).To(Equal(v1alpha1.PhaseRunning))
	g.Expect(f.step(succeeded)).To(And(HaveField("Phase", v1alpha1.PhaseFailed), HaveField("Succeeded", int32(3)), HaveField("Failed", int32(2)),
		HaveField("Runs", HaveEach(HaveField("State", v1alpha1.WindowUnknown)))))
}

func TestOnlyFailedGoesByTheLatestRunOfEachWindow(t *testing.T) {
	f := newBackfill(daily("2026-12-01", "2026-12-10"))
	f.Backfill.Spec.OnlyFailed, f.History = true, NewHistory(f.Definition)
	ran := func(place int, phase v1alpha1.Phase, started bool) {
		window := f.Windows[place]
		spelled := func(t metav1.Time) apiextensionsv1.JSON {
			return apiextensionsv1.JSON{Raw: []byte(t.Format(`"2006-01-02 15:04"`))}
		}
		f.History.Add(map[string]apiextensionsv1.JSON{"interval_start": spelled(window.Start), "interval_end": spelled(window.End)}, phase, started)
	}
	ran(0, v1alpha1.PhaseFailed, true)
	ran(1, v1alpha1.PhaseFailed, true)
	ran(1, v1alpha1.PhaseSucceeded, true)
	ran(2, v1alpha1.PhaseSucceeded, true)
	ran(2, v1alpha1.PhaseAborted, true)
	ran(3, v1alpha1.PhaseFailed, false)
	ran(4, v1alpha1.PhaseSucceeded, true)
	ran(4, v1alpha1.PhaseFailed, false)
	g := NewWithT(t)
	for _, place := range []int{0, 2, 3} {
		g.Expect(f.step(succeeded).Runs).To(ConsistOf(And(HaveField("Window", f.Windows[place]), HaveField("Pipeline.Version", int32(2)))))
	}
	g.Expect(f.step(succeeded).Phase).To(Equal(v1alpha1.PhaseSucceeded))
}

func TestACopyOfABackfillDoesNotRun(t *testing.T) {
	f := newBackfill(daily("2026-12-01", "2026-12-10"))
	v1alpha1.RequestedBy.Set(f.Backfill, v1alpha1.Attribution{User: "releaser", Restored: true})
	NewWithT(t).Expect(f.step(Report{})).To(And(HaveField("Phase", v1alpha1.PhaseAborted), HaveField("Runs", BeEmpty())))
}

func TestPlacesAreReadAsTheyWereSpelled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		places := slices.Compact(slices.Sorted(slices.Values(rapid.SliceOf(rapid.IntRange(0, 29)).Draw(t, "places"))))
		if read := readPlaces(spellPlaces(places)); !slices.Equal(read, places) {
			t.Fatalf("%q is read as %v", spellPlaces(places), read)
		}
	})
}
