package lifecycle

import (
	"context"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/schedule"
)

// ResolveRelease finds the pipeline that something unattended means: the release that it names, or
// else the current one, whatever the draft is. It fails as Resolve does.
func (r Reader) ResolveRelease(ctx context.Context, namespace string, pin v1alpha1.Pin) (*Resolved, error) {
	name := nameIn(pin.Ref(v1alpha1.KindPipeline))
	if pin.Version == 0 {
		workingCopy, err := r.WorkingCopy(ctx, namespace, name)
		if err != nil {
			return nil, err
		}
		if workingCopy != nil {
			pin.Version = workingCopy.Observed().Current
		}
	}
	pipeline, err := r.Resolve(ctx, namespace, pin, ApplyGrace)
	if err != nil {
		return nil, err
	}
	return pipeline, pipeline.RequireReleased()
}

// ResolveRecurring finds what a Schedule or a Backfill would run now. What would fail that run is
// given as fault.Problems of its spec, all dependent. Any other error may pass by itself.
func (r Reader) ResolveRecurring(ctx context.Context, object v1alpha1.Recurring, now time.Time) (*Resolved, error) {
	spec := object.Recurrence()
	pipeline, err := r.ResolveRelease(ctx, object.GetNamespace(), spec.Pipeline)
	switch code := fault.CodeOf(err); code {
	case "":
		return pipeline, schedule.Fit(spec, pipeline.Definition, now).Err()
	case fault.Internal:
		return nil, err
	default:
		return nil, fault.Problems{{Code: code, Path: "spec.pipeline", Message: err.Error(), Dependent: true}}
	}
}

// RequireReleased fails unless the pipeline and all that it pins are releases.
func (r *Resolved) RequireReleased() error {
	if r.Released {
		return nil
	}
	return fault.VersionNotReleased.In(r.Kind).Errorf("%s is a draft, and only a release runs unattended: release it", r.Ref)
}
