package dispatch

import (
	"cmp"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

const maxCorrelationID = 128

// RunOf begins the row of an Execution's run, with all that is known before its pipeline is resolved.
func RunOf(w *workspace.Workspace, execution *v1alpha1.Execution) *record.Run {
	run := NewRun(w, record.KindExecution, execution.UID)
	run.Name, run.RequestedBy = execution.Name, v1alpha1.RequestedBy.Of(execution).User
	run.Pipeline = execution.Spec.Pipeline.Ref(v1alpha1.KindPipeline).Pin
	run.Parameters, run.Rehearsal = execution.Spec.Parameters, execution.Spec.Rehearse
	run.CorrelationID = cmp.Or(fault.Cut(execution.Annotations[v1alpha1.AnnotationCorrelationID], maxCorrelationID), run.CorrelationID)
	if asked := v1alpha1.Duration(execution.Annotations[v1alpha1.AnnotationResultTTL]).Or(0); asked > 0 {
		run.ResultTTL = min(asked, MaxResultTTL(w))
	}
	return run
}

// MaxResultTTL is the longest that one run may ask for its result to be kept.
func MaxResultTTL(w *workspace.Workspace) time.Duration {
	return max(time.Hour, w.Spec.Retention.Results.Or(0))
}
