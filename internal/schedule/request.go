package schedule

import (
	"crypto/rand"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Request changes a Schedule so that it asks for something, or says why it cannot.
type Request func(*v1alpha1.Schedule) error

// Suspend asks for the ticks to stop.
func Suspend(schedule *v1alpha1.Schedule) error {
	schedule.Spec.Suspend = true
	return nil
}

// Resume asks for the ticks to go on.
func Resume(schedule *v1alpha1.Schedule) error {
	schedule.Spec.Suspend = false
	return nil
}

// RunNow asks for a run of the latest complete window. RunNowName then names its Execution.
func RunNow(schedule *v1alpha1.Schedule) error {
	if lost, blocked := Blocker(&schedule.Status); blocked && lost.Execution != schedule.Annotations[v1alpha1.AnnotationUnblock] {
		return Blocked(schedule, lost)
	}
	v1alpha1.Annotate(schedule, v1alpha1.AnnotationRunNow, rand.Text())
	return nil
}

// Unblock says that a person has looked into the lost run that the status names.
func Unblock(schedule *v1alpha1.Schedule) error {
	lost, blocked := Blocker(&schedule.Status)
	if !blocked {
		return fault.ScheduleNotBlocked.Errorf("%s is not blocked", schedule.Name)
	}
	v1alpha1.Annotate(schedule, v1alpha1.AnnotationUnblock, lost.Execution)
	return nil
}
