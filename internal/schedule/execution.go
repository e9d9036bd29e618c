package schedule

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Requester is in whose name an owner's Executions run. A Backfill's are its maker's. A Schedule has a
// name of its own, so that it outlasts its writer's account: its rights were checked as it was written.
func Requester(owner v1alpha1.Recurring) v1alpha1.Attribution {
	if _, scheduled := owner.(*v1alpha1.Schedule); scheduled {
		return v1alpha1.Attribution{User: "system:datapipelines:schedule:" + owner.GetName(), Surface: v1alpha1.SurfaceSchedule}
	}
	by := v1alpha1.RequestedBy.Of(owner)
	by.Surface = v1alpha1.SurfaceBackfill
	return by
}

// Execution is the object for a window's present attempt. The definition is nil when the release was
// not found. The run then fails and says why, like any other.
func (c Cadence) Execution(owner v1alpha1.Recurring, run *v1alpha1.WindowRun, definition *v1alpha1.PipelineDefinition, now time.Time) *v1alpha1.Execution {
	execution := &v1alpha1.Execution{
		// The generateName has it pruned once it has finished.
		ObjectMeta: metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: run.Execution, GenerateName: owner.GetName() + "-"},
		Spec:       v1alpha1.ExecutionSpec{Pipeline: run.Pipeline, Parameters: c.parameters(owner.Recurrence(), run.Window, definition)},
	}
	by := Requester(owner)
	by.Time = metav1.NewMicroTime(now)
	v1alpha1.RequestedBy.Set(execution, by)
	return execution
}

// parameters adds a window to a spec's values. A pipeline that takes a DATE gets the zone's.
func (c Cadence) parameters(spec *v1alpha1.Recurrence, window v1alpha1.Window, definition *v1alpha1.PipelineDefinition) map[string]apiextensionsv1.JSON {
	values := map[string]apiextensionsv1.JSON{}
	maps.Copy(values, spec.Parameters)
	for key, at := range map[string]metav1.Time{plan.IntervalStart: window.Start, plan.IntervalEnd: window.End} {
		text := stamp(at.Time)
		if definition != nil && definition.Parameters[key].Type == string(datatype.Date) {
			text = at.In(c.zone).Format(time.DateOnly)
		}
		values[key] = apiextensionsv1.JSON{Raw: []byte(strconv.Quote(text))}
	}
	return values
}

// Fit finds what a pipeline would refuse among the values that a spec gives it around this time.
func Fit(spec *v1alpha1.Recurrence, definition *v1alpha1.PipelineDefinition, now time.Time) fault.Problems {
	cadence, unreadable := CadenceOf(spec)
	if len(unreadable) > 0 {
		return nil
	}
	_, problems := plan.Values(definition, cadence.parameters(spec, cadence.window(cadence.latest(now)), definition), "spec.parameters")
	for i := range problems {
		problems[i].Dependent = true
	}
	return problems
}

// newRun enters a window. Its Execution is named for the tick that ends it.
func newRun(owner v1alpha1.Recurring, window v1alpha1.Window) v1alpha1.WindowRun {
	name := fmt.Sprintf("%s-%s-%s-1", owner.GetName(), window.End.UTC().Format("20060102-1504"), digest(string(owner.GetUID()))[:5])
	return v1alpha1.WindowRun{Window: window, State: v1alpha1.WindowPending, Execution: name, Attempt: 1, Pipeline: owner.Recurrence().Pipeline}
}

// RunNowName is the name of the Execution that a Schedule's run-now annotation leads to.
func RunNowName(schedule *v1alpha1.Schedule) string {
	return fmt.Sprintf("%s-now-%s-1", schedule.Name, runNowDigest(schedule))
}

func runNowDigest(schedule *v1alpha1.Schedule) string {
	return digest(string(schedule.UID) + schedule.Annotations[v1alpha1.AnnotationRunNow])
}

// attemptName is the name of another attempt at the same window.
func attemptName(execution string, attempt int32) string {
	return execution[:strings.LastIndex(execution, "-")+1] + strconv.Itoa(int(attempt))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
