package validate

import (
	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/schedule"
)

const maxParallelWindows = 32

func (v *validator) schedule(object *v1alpha1.Schedule) {
	spec := &object.Spec
	v.recurring(object)
	_, problems := schedule.CadenceOf(&spec.Recurrence)
	v.problems = append(v.problems, problems...)
	if spec.Overlap != "" {
		oneOf(v, fault.FieldInvalid, "spec.overlap", spec.Overlap, v1alpha1.OverlapSkip, v1alpha1.OverlapWait, v1alpha1.OverlapAllow)
	}
	if spec.Missed != "" {
		oneOf(v, fault.FieldInvalid, "spec.missed", spec.Missed, v1alpha1.MissedSkip, v1alpha1.MissedLatest, v1alpha1.MissedAll)
	}
	if spec.Missed == v1alpha1.MissedAll && spec.Overlap == v1alpha1.OverlapSkip {
		v.refuse(fault.FieldInvalid, "spec.overlap", "missed: all skips no tick; use wait or allow")
	}
	if spec.Notify != nil {
		v.secretKey("spec.notify.urlSecretRef", &spec.Notify.URLSecretRef)
	}
}

func (v *validator) backfill(object *v1alpha1.Backfill) {
	v.recurring(object)
	_, problems := schedule.WindowsOf(&object.Spec)
	v.problems = append(v.problems, problems...)
	v.within(fault.FieldInvalid, "spec.parallel", object.Spec.Parallel, 1, maxParallelWindows)
}

// recurring checks the document alone. schedule.Fit checks its parameters, once its release is known.
func (v *validator) recurring(object v1alpha1.Recurring) {
	// Its Executions' names are longer.
	if length := len(object.GetName()); length > maxIDLength {
		v.refuse(fault.NameInvalid, "metadata.name", "the name has %d characters; the most is %d", length, maxIDLength)
	}
	spec := object.Recurrence()
	v.execution(&v1alpha1.ExecutionSpec{Pipeline: spec.Pipeline})
	for _, key := range []string{plan.IntervalStart, plan.IntervalEnd} {
		if _, given := spec.Parameters[key]; given {
			v.refuse(fault.FieldInvalid, "spec.parameters."+key, "each run gets this from its window; remove it")
		}
	}
}
