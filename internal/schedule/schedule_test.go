package schedule

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// story is an hourly Schedule that was made at 00:30, told one look at a time.
type story struct {
	Facts
}

var midnight = at("2027-01-01T00:00:00Z")

func newStory(spec v1alpha1.ScheduleSpec) *story {
	spec.Cron, spec.Notify = "@hourly", &v1alpha1.Notify{}
	s := &story{Facts{Schedule: &v1alpha1.Schedule{ObjectMeta: metav1.ObjectMeta{Name: "load", Namespace: "sales", UID: "1"}, Spec: spec}}}
	return s.look("30m")
}

// look decides at a time after midnight.
func (s *story) look(after v1alpha1.Duration) *story {
	s.Now, s.Cadence = midnight.Add(after.Or(0)), cadence(s.Schedule.Spec.Cron, "")
	s.Schedule.Status = Decide(s.Facts).Status
	s.Reports, s.Delivery = nil, nil
	return s
}

// ends has every active run end so, as of the next look.
func (s *story) ends(report Report) *story {
	s.Reports = Reports{}
	for _, run := range s.Schedule.Status.Runs {
		s.Reports[run.Execution] = report
	}
	return s
}

func (s *story) runs() (lines []string) {
	for _, run := range s.Schedule.Status.Runs {
		lines = append(lines, fmt.Sprint(run.Start.Sub(midnight).Hours(), "-", run.End.Sub(midnight).Hours(), " ", run.State))
	}
	return lines
}

func (s *story) reason() string {
	return meta.FindStatusCondition(s.Schedule.Status.Conditions, v1alpha1.ConditionReady).Reason
}

func ended(phase v1alpha1.Phase, code fault.Code) Report {
	return Report{Phase: phase, Version: 3, Error: &v1alpha1.Failure{Code: string(code), Message: "<why>"}}
}

var (
	succeeded = Report{Phase: v1alpha1.PhaseSucceeded}
	failed    = ended(v1alpha1.PhaseFailed, fault.QueryFailed)
	lost      = ended(v1alpha1.PhaseAborted, fault.InstanceLost)
)

func TestATickRunsTheWindowThatItEndsUnderANameThatNeverChanges(t *testing.T) {
	g, s := NewWithT(t), newStory(v1alpha1.ScheduleSpec{})
	g.Expect(s.look("59m59s").runs()).To(BeEmpty())
	g.Expect(Decide(s.Facts).Again).To(Equal(time.Second))
	g.Expect(s.look("1h").runs()).To(Equal([]string{"0-1 PENDING"}))
	g.Expect(s.Schedule.Status.Runs[0].Execution).To(Equal("load-20270101-0100-6b86b-1"))
	g.Expect(s.Schedule.Status.Next).To(HaveLen(5))
}

func TestMissedTicks(t *testing.T) {
	for _, c := range []struct {
		missed v1alpha1.Missed
		back   v1alpha1.Duration
		runs   []string
	}{
		{"", "1h10m", []string{"0-1 PENDING"}},
		{"", "1h11m", []string{"0-1 MISSED"}},
		{"", "4h5m", []string{"3-4 PENDING", "0-3 MISSED"}},
		{"", "87600h30m", []string{"0-87600 MISSED"}},
		{v1alpha1.MissedLatest, "4h50m", []string{"3-4 PENDING", "0-3 MISSED"}},
		{v1alpha1.MissedAll, "4h50m", []string{"0-1 PENDING"}},
	} {
		NewWithT(t).Expect(newStory(v1alpha1.ScheduleSpec{Missed: c.missed}).look(c.back).runs()).To(Equal(c.runs), "%+v", c)
	}
}

func TestOverlappingTicks(t *testing.T) {
	for overlap, runs := range map[v1alpha1.Overlap][]string{
		v1alpha1.OverlapSkip:  {"1-2 MISSED", "0-1 SUCCEEDED"},
		v1alpha1.OverlapWait:  {"1-2 PENDING", "0-1 SUCCEEDED"},
		v1alpha1.OverlapAllow: {"1-2 SUCCEEDED", "0-1 SUCCEEDED"},
	} {
		s := newStory(v1alpha1.ScheduleSpec{Overlap: overlap}).look("1h").look("2h").ends(succeeded).look("2h45m")
		NewWithT(t).Expect(s.runs()).To(Equal(runs), string(overlap))
	}
}

func TestOnlyAllMakesUpForTheTimeSuspended(t *testing.T) {
	for missed, runs := range map[v1alpha1.Missed][]string{v1alpha1.MissedLatest: nil, v1alpha1.MissedAll: {"0-1 PENDING"}} {
		g, s := NewWithT(t), newStory(v1alpha1.ScheduleSpec{Missed: missed, Suspend: true})
		g.Expect(s.look("1h").runs()).To(BeEmpty())
		g.Expect(s.Schedule.Status.Next).To(BeEmpty())
		s.Schedule.Spec.Suspend = false
		g.Expect(s.look("3h1m").runs()).To(Equal(runs))
	}
}

func TestAnotherCronMissesNoTicksOfThePast(t *testing.T) {
	s := newStory(v1alpha1.ScheduleSpec{})
	s.Schedule.Spec.Cron = "* * * * *"
	NewWithT(t).Expect(s.look("50m30s").runs()).To(BeEmpty())
}

func TestAnotherCronGoesOnFromTheLastWindowAndASuspensionDoesNot(t *testing.T) {
	for cron, want := range map[string]string{"0 3 * * *": "1-3 PENDING", "*/30 * * * *": "1-3 PENDING", "": "2-3 PENDING"} {
		s := newStory(v1alpha1.ScheduleSpec{}).look("1h").ends(succeeded).look("1h1m")
		if cron == "" {
			s.Schedule.Spec.Suspend = true
			s.look("1h2m").Schedule.Spec.Suspend = false
		} else {
			s.Schedule.Spec.Cron = cron
		}
		NewWithT(t).Expect(s.look("2h45m").look("3h").runs()).To(Equal([]string{want, "0-1 SUCCEEDED"}), cron)
	}
}

func TestALostRunBlocksUntilThatRunIsNamed(t *testing.T) {
	for _, report := range []Report{lost, ended(v1alpha1.PhaseAborted, fault.ExecutorOutOfMemory), ended(v1alpha1.PhaseFailed, fault.WriteOutcomeUnknown)} {
		g, s := NewWithT(t), newStory(v1alpha1.ScheduleSpec{})
		v1alpha1.Annotate(s.Schedule, v1alpha1.AnnotationUnblock, "an-earlier-one")
		g.Expect(s.look("1h").ends(report).look("1h1m").look("2h").runs()).To(Equal([]string{"0-1 UNKNOWN"}))
		g.Expect(s.reason()).To(Equal("Blocked"))
		g.Expect(fault.CodeOf(RunNow(s.Schedule))).To(Equal(fault.ScheduleBlocked))

		g.Expect(Unblock(s.Schedule)).To(Succeed())
		g.Expect(s.look("2h1m").runs()).To(Equal([]string{"1-2 PENDING", "0-1 FAILED"}))
		g.Expect(s.reason()).To(Equal("Scheduled"))
	}
}

func TestARunThatIsSafeToRepeatIsTriedFiveTimesWithItsVersion(t *testing.T) {
	idempotent := lost
	idempotent.Idempotent = true
	for _, report := range []Report{idempotent, ended(v1alpha1.PhaseFailed, fault.ExecutorUnavailable)} {
		g, s := NewWithT(t), newStory(v1alpha1.ScheduleSpec{}).look("1h")
		for attempt := 2; attempt <= 5; attempt++ {
			runs := s.ends(report).look("1h1m").Schedule.Status.Runs
			g.Expect(runs).To(ConsistOf(And(HaveField("Execution", fmt.Sprint("load-20270101-0100-6b86b-", attempt)), HaveField("Pipeline.Version", int32(3)))))
			absent := Reports{runs[0].Execution: {}}
			g.Expect(absent.Unmade(runs, s.Now)).To(BeEmpty())
			g.Expect(absent.Unmade(runs, s.Now.Add(time.Minute))).To(HaveLen(1))
			g.Expect(s.Schedule.Status.Notices).To(BeEmpty())
		}
		g.Expect(s.ends(report).look("1h2m").runs()).To(Equal([]string{"0-1 FAILED"}))
		g.Expect(s.Schedule.Status.Notices).To(HaveLen(1))
	}
}

func TestRunNowWaitsItsTurnAndRunsOnce(t *testing.T) {
	g, s := NewWithT(t), newStory(v1alpha1.ScheduleSpec{}).look("1h")
	g.Expect(RunNow(s.Schedule)).To(Succeed())
	g.Expect(s.look("1h1m").runs()).To(HaveLen(1))
	g.Expect(s.ends(failed).look("1h2m").ends(succeeded).look("1h3m").look("1h4m").runs()).To(Equal([]string{"0-1 SUCCEEDED", "0-1 FAILED"}))
	g.Expect(s.Schedule.Status.Runs[0].Execution).To(Equal(RunNowName(s.Schedule)))
}

func TestANoticeIsSentAgainUntilItIsDelivered(t *testing.T) {
	g, s := NewWithT(t), newStory(v1alpha1.ScheduleSpec{Recurrence: v1alpha1.Recurrence{Pipeline: v1alpha1.Pin{ID: "sales.load"}}})
	first := NextLetter(s.look("1h").ends(failed).look("1h1m").Schedule, s.Now)
	g.Expect(first.Body).To(MatchJSON(`{
		"id": "7c40b358-96ee-51fc-aca3-15ddbc6d7897", "event": "failed", "text": "sales/load: load-20270101-0100-6b86b-1 failed: &lt;why&gt;",
		"workspace": "sales", "schedule": "load", "pipeline": "sales/load", "version": 3, "execution": "load-20270101-0100-6b86b-1",
		"interval_start": "2027-01-01T00:00:00Z", "interval_end": "2027-01-01T01:00:00Z",
		"error": {"code": "pipeline.node.query_execution_failed", "message": "<why>"}}`))

	s.Delivery = &Delivery{Err: errors.New("refused")}
	g.Expect(NextLetter(s.look("1h1m").Schedule, s.Now)).To(BeNil())
	g.Expect(meta.IsStatusConditionFalse(s.Schedule.Status.Conditions, v1alpha1.ConditionNotified)).To(BeTrue())
	second := NextLetter(s.look("1h2m").Schedule, s.Now)
	g.Expect(second.Body).To(Equal(first.Body))
	g.Expect(second.Run).NotTo(Equal(first.Run))

	s.Delivery = &Delivery{}
	g.Expect(s.look("1h3m").Schedule.Status.Notices).To(BeEmpty())
}

func TestNoTickIsEnteredTwiceAndAllLeavesNoGap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		missed := rapid.SampledFrom([]v1alpha1.Missed{v1alpha1.MissedSkip, v1alpha1.MissedLatest, v1alpha1.MissedAll}).Draw(t, "missed")
		s := newStory(v1alpha1.ScheduleSpec{Missed: missed, Overlap: rapid.SampledFrom([]v1alpha1.Overlap{v1alpha1.OverlapWait, v1alpha1.OverlapAllow}).Draw(t, "overlap")})
		status, reached := &s.Schedule.Status, midnight
		for range 60 {
			s.Schedule.Spec.Suspend = rapid.IntRange(0, 3).Draw(t, "suspend") == 0
			s.ends(rapid.SampledFrom([]Report{failed, succeeded, {Phase: v1alpha1.PhaseRunning}}).Draw(t, "report"))
			// The clock also goes back, as it does when another replica takes the lead.
			s.look(v1alpha1.Duration((s.Now.Sub(midnight) + time.Duration(rapid.IntRange(-20, 150).Draw(t, "minutes"))*time.Minute).String()))
			for _, run := range slices.Backward(status.Runs) {
				if run.State != v1alpha1.WindowPending {
					continue
				}
				if run.Start.Time.Before(reached) || missed == v1alpha1.MissedAll && !run.Start.Time.Equal(reached) {
					t.Fatalf("after %s come %v", reached, s.runs())
				}
				reached = run.End.Time
			}
			if len(status.Runs) > maxOverlapping+keptRuns || len(status.Notices) > maxNotices {
				t.Fatalf("the status has %d runs and %d notices", len(status.Runs), len(status.Notices))
			}
		}
	})
}
