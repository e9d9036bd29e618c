package schedule

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxNotices = 20
	// A notice is sent again after pauses that double from firstRetry, for about an hour in all.
	maxDeliveries = 12
)

// Delivery is an attempt to deliver a notice that has ended. It has no error if the webhook took it.
type Delivery struct{ Err error }

// notify takes the first notice off the list once it is dealt with, and adds the setbacks.
func (d *decision) notify() {
	status := &d.Status
	if d.spec.Notify == nil {
		status.Notices = nil
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionNotified)
		return
	}
	if d.Delivery != nil {
		d.delivered(&status.Notices[0], d.Delivery.Err)
	}
	for _, run := range d.Setbacks {
		status.Notices = append(status.Notices, v1alpha1.Notice{About: run})
	}
	status.Notices = status.Notices[max(len(status.Notices)-maxNotices, 0):]
}

func (d *decision) delivered(first *v1alpha1.Notice, err error) {
	if err == nil {
		d.Status.SetCondition(v1alpha1.ConditionNotified, metav1.ConditionTrue, "Delivered", "the latest notice was delivered")
	} else {
		d.Status.SetCondition(v1alpha1.ConditionNotified, metav1.ConditionFalse, "DeliveryFailed", fault.Cut(err.Error(), maxMessage))
		first.RetryAt = new(metav1.NewTime(d.Now.Add(firstRetry << first.Failures)))
		first.Failures++
	}
	if err == nil || first.Failures >= maxDeliveries {
		d.Status.Notices = d.Status.Notices[1:]
	}
}

// Letter is one attempt to deliver a notice.
type Letter struct {
	// Run is the attempt's id in the record, which sees that it is made once.
	Run  types.UID
	Body json.RawMessage
}

// NextLetter is the attempt that a stored status calls for now, or nil.
func NextLetter(schedule *v1alpha1.Schedule, now time.Time) *Letter {
	if schedule.Spec.Notify == nil || len(schedule.Status.Notices) == 0 {
		return nil
	}
	notice := &schedule.Status.Notices[0]
	if notice.RetryAt != nil && now.Before(notice.RetryAt.Time) {
		return nil
	}
	run := &notice.About
	id := uuid.NewSHA1(uuid.NameSpaceURL, []byte(string(schedule.UID)+run.Execution+stamp(run.End.Time)))
	body, _ := json.Marshal(noticeBody{ // It holds only text and numbers.
		ID: id.String(), Event: events[run.State], Text: chatSafe.Replace(schedule.Namespace + "/" + schedule.Name + ": " + Describe(schedule, run)),
		Workspace: schedule.Namespace, Schedule: schedule.Name, Pipeline: v1alpha1.ID(run.Pipeline.ID), Version: run.Pipeline.Version,
		Execution: run.Execution, IntervalStart: stamp(run.Start.Time), IntervalEnd: stamp(run.End.Time), Error: run.Error,
	})
	return &Letter{Run: types.UID(uuid.NewSHA1(id, fmt.Append(nil, notice.Failures)).String()), Body: body}
}

// noticeBody is what a webhook receives.
type noticeBody struct {
	// ID is the same in each attempt to deliver one notice.
	ID    string `json:"id"`
	Event string `json:"event"`
	// Text is what a chat's incoming webhook shows.
	Text          string            `json:"text"`
	Workspace     string            `json:"workspace"`
	Schedule      string            `json:"schedule"`
	Pipeline      string            `json:"pipeline"`
	Version       int32             `json:"version,omitempty"`
	Execution     string            `json:"execution,omitempty"`
	IntervalStart string            `json:"interval_start"`
	IntervalEnd   string            `json:"interval_end"`
	Error         *v1alpha1.Failure `json:"error"`
}

var events = map[v1alpha1.WindowState]string{v1alpha1.WindowFailed: "failed", v1alpha1.WindowUnknown: "blocked", v1alpha1.WindowMissed: "missed"}

// A database's message may quote its data, which a chat must not take for a link or a mention.
var chatSafe = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Describe tells a person of a setback.
func Describe(schedule *v1alpha1.Schedule, run *v1alpha1.WindowRun) string {
	switch run.State {
	case v1alpha1.WindowMissed:
		return fmt.Sprintf("nothing ran for %s to %s: %s", stamp(run.Start.Time), stamp(run.End.Time), run.Error.Describe())
	case v1alpha1.WindowUnknown:
		return Blocked(schedule, *run).Error()
	default:
		return fmt.Sprintf("%s failed: %s", run.Execution, run.Error.Describe())
	}
}
