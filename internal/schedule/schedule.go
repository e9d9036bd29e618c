package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxOverlapping = 10
	nextTicks      = 5
)

// allowedDelay is how late the newest tick may start.
var allowedDelay = map[v1alpha1.Missed]time.Duration{v1alpha1.MissedSkip: 10 * time.Minute, v1alpha1.MissedLatest: day}

// Facts are all that is known of a valid Schedule.
type Facts struct {
	Schedule *v1alpha1.Schedule
	Cadence  Cadence
	Reports  Reports
	// Obstacle is what would fail a run now, if something would. Ticks go on, so that their failures are heard of.
	Obstacle error
	// Delivery is set when an attempt to deliver the first notice has ended.
	Delivery *Delivery
	Now      time.Time
}

// Verdict is a Schedule's next status.
type Verdict struct {
	Status v1alpha1.ScheduleStatus
	// Setbacks are the windows that have just failed, been lost or been missed.
	Setbacks []v1alpha1.WindowRun
	// Again is when to look again though nothing has changed.
	Again time.Duration
}

type decision struct {
	Facts
	Verdict
	spec    *v1alpha1.ScheduleSpec
	missed  v1alpha1.Missed
	overlap v1alpha1.Overlap
}

// Decide takes a Schedule one step on.
func Decide(facts Facts) Verdict {
	d := &decision{Facts: facts, Verdict: Verdict{Status: *facts.Schedule.Status.DeepCopy()}, spec: &facts.Schedule.Spec}
	d.missed, d.overlap = cmp.Or(d.spec.Missed, v1alpha1.MissedSkip), cmp.Or(d.spec.Overlap, v1alpha1.OverlapSkip)
	d.followRuns()
	d.followSpec()
	if _, blocked := Blocker(&d.Status); !blocked {
		d.tick()
		d.runNow()
	}
	d.Status.Runs = trim(d.Status.Runs, func(run v1alpha1.WindowRun) bool { return run.Active() || run.State == v1alpha1.WindowUnknown })
	d.foresee()
	d.mark()
	d.notify()

	times := slices.Concat(d.Status.Next, retries(d.Status.Runs))
	if notices := d.Status.Notices; len(notices) > 0 && notices[0].RetryAt != nil {
		times = append(times, *notices[0].RetryAt)
	}
	d.Again = pause(d.Now, times)
	return d.Verdict
}

// Blocker finds a lost run that nobody has looked into.
func Blocker(status *v1alpha1.ScheduleStatus) (run v1alpha1.WindowRun, blocked bool) {
	for _, run := range status.Runs {
		if run.State == v1alpha1.WindowUnknown {
			return run, true
		}
	}
	return run, false
}

func (d *decision) followRuns() {
	for i, run := range d.Status.Runs {
		if run.State == v1alpha1.WindowUnknown && run.Execution == d.Schedule.Annotations[v1alpha1.AnnotationUnblock] {
			d.Status.Runs[i].State = v1alpha1.WindowFailed
		}
	}
	for _, run := range d.Reports.advance(d.Status.Runs, d.Now) {
		switch run.State {
		case v1alpha1.WindowSucceeded:
			d.Status.LastSuccess = run.FinishedAt
		case v1alpha1.WindowAborted: // Whoever cancelled it knows.
		default:
			d.Setbacks = append(d.Setbacks, run)
		}
	}
}

// followSpec passes over the time before the Schedule was made, resumed or given other ticks.
func (d *decision) followSpec() {
	ticking := ""
	if !d.spec.Suspend {
		ticking = d.spec.Cron + " " + d.Cadence.zone.String()
	}
	since := d.Status.SettledUntil
	if since == nil || ticking != d.Status.Ticking && d.missed != v1alpha1.MissedAll && d.Now.After(since.Time) {
		d.settle(d.Now.Truncate(time.Second))
	}
	if d.Status.Ticking = ticking; d.spec.Suspend && d.missed != v1alpha1.MissedAll {
		d.Status.NextStart = nil
	}
}

func (d *decision) settle(until time.Time) { d.Status.SettledUntil = new(metav1.NewTime(until)) }

// due is the first tick that has come and is not settled.
func (d *decision) due() (tick time.Time, found bool) {
	tick = d.Cadence.Next(d.Status.SettledUntil.Time)
	return tick, !d.spec.Suspend && !tick.After(d.Now)
}

func (d *decision) hasRoom() bool {
	active := countActive(d.Status.Runs)
	return active == 0 || d.overlap == v1alpha1.OverlapAllow && active < maxOverlapping
}

func (d *decision) tick() {
	if d.missed == v1alpha1.MissedAll {
		for tick, found := d.due(); found && d.hasRoom(); tick, found = d.due() {
			d.start(tick)
		}
		return
	}
	first, found := d.due()
	if !found || !d.hasRoom() && d.overlap == v1alpha1.OverlapWait {
		return
	}
	switch newest := d.Cadence.latest(d.Now); {
	case !d.hasRoom():
		d.miss(first, newest, fault.TickOverlapped.Errorf("an earlier run was still under way"))
	case d.Now.Sub(d.startable(newest)) > allowedDelay[d.missed]:
		d.miss(first, newest, fault.TickMissed.Errorf("the tick could not start until %s, which is too late", stamp(d.Now)))
	case first.Before(newest):
		d.miss(first, d.Cadence.previous(newest), fault.TickMissed.Errorf("the tick could not start before the next one came"))
		fallthrough
	default:
		d.start(newest)
	}
}

// startable is the time from which a tick counts as late. Waiting for an earlier run is not lateness.
func (d *decision) startable(tick time.Time) time.Time {
	for _, run := range d.Status.Runs {
		if d.overlap == v1alpha1.OverlapWait && run.FinishedAt != nil && run.FinishedAt.After(tick) {
			tick = run.FinishedAt.Time
		}
	}
	return tick
}

func (d *decision) start(tick time.Time) {
	d.enter(newRun(d.Schedule, d.take(tick, tick)))
}

// take settles the ticks from first to last, and returns their window. It starts where the last one
// ended, so a change of the cron or the zone neither repeats a stretch of time nor leaves one out.
func (d *decision) take(first, last time.Time) v1alpha1.Window {
	window := between(d.Cadence.previous(first), last)
	if start := d.Status.NextStart; start != nil {
		window.Start = *start
	}
	d.settle(last)
	d.Status.NextStart = new(window.End)
	return window
}

// miss enters the ticks from first to last as one window, which is the range that a backfill takes.
func (d *decision) miss(first, last time.Time, why error) {
	run := v1alpha1.WindowRun{
		Window: d.take(first, last), State: v1alpha1.WindowMissed, Pipeline: d.spec.Pipeline,
		FinishedAt: new(metav1.NewTime(d.Now)), Error: failure(why),
	}
	d.enter(run)
	d.Setbacks = append(d.Setbacks, run)
}

func (d *decision) enter(run v1alpha1.WindowRun) {
	d.Status.Runs = slices.Insert(d.Status.Runs, 0, run)
}

func (d *decision) runNow() {
	asked := runNowDigest(d.Schedule)
	if d.Schedule.Annotations[v1alpha1.AnnotationRunNow] == "" || asked == d.Status.LastRunNow || !d.hasRoom() {
		return
	}
	run := newRun(d.Schedule, d.Cadence.window(d.Cadence.latest(d.Now)))
	run.Execution, d.Status.LastRunNow = RunNowName(d.Schedule), asked
	d.enter(run)
}

func (d *decision) foresee() {
	d.Status.Next = nil
	for tick := d.Now; !d.spec.Suspend && len(d.Status.Next) < nextTicks; {
		tick = d.Cadence.Next(tick)
		d.Status.Next = append(d.Status.Next, metav1.NewTime(tick))
	}
}

// mark leaves a Schedule Ready though its last run failed: that is no fault of what was applied.
func (d *decision) mark() {
	generation := d.Schedule.Generation
	switch lost, blocked := Blocker(&d.Status); {
	case blocked:
		d.Status.MarkStalled(generation, "Blocked", Blocked(d.Schedule, lost).Error())
	case d.Obstacle != nil:
		d.Status.MarkReconciling(generation, "CannotRun", fault.Cut(d.Obstacle.Error(), maxMessage))
	case d.spec.Suspend:
		d.Status.MarkReady(generation, "Suspended", "no tick runs while spec.suspend is true")
	default:
		d.Status.MarkReady(generation, "Scheduled", fmt.Sprintf("the next tick is at %s", stamp(d.Status.Next[0].Time)))
	}
}

// Blocked says what a person is to do about a lost run.
func Blocked(schedule *v1alpha1.Schedule, lost v1alpha1.WindowRun) error {
	return fault.ScheduleBlocked.Errorf("%s may or may not have written, and its pipeline is not idempotent: see what it did, then run dp schedule unblock %s",
		lost.Execution, schedule.Name)
}
