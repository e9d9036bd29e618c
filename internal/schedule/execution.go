package schedule

import (
	"maps"
	"strconv"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// User is in whose name a Schedule runs, so that it outlasts its writer's account. Its rights were
// checked as it was written.
func User(schedule *v1alpha1.Schedule) string {
	return "system:datapipelines:schedule:" + schedule.Name
}

// requester is the stamp of an owner's Executions. A Backfill's are its maker's.
func requester(owner v1alpha1.Recurring) v1alpha1.Attribution {
	if schedule, scheduled := owner.(*v1alpha1.Schedule); scheduled {
		return v1alpha1.Attribution{User: User(schedule), Surface: v1alpha1.SurfaceSchedule}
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
	by := requester(owner)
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
	_, problems := plan.Caller{}.Values(definition, cadence.parameters(spec, cadence.window(cadence.latest(now)), definition), "spec.parameters")
	for i := range problems {
		problems[i].Dependent = true
	}
	return problems
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
