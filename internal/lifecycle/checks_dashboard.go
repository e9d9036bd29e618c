package lifecycle

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dashboard"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// opening examines a dashboard by showing it once. Its tiles are its checks.
func (t *trials) opening(definition *v1alpha1.DashboardDefinition, catalog frozen) examination {
	// The pass goes on writing to its snapshot.
	catalog = frozen{catalog.clone()}
	return func(ctx context.Context) ([]v1alpha1.CheckResult, error) {
		var unanswered atomic.Pointer[error]
		viewer := dashboard.Viewer{Catalog: catalog, Limits: catalog.Workspace.Limits(), Now: time.Now()}
		viewer.Read = func(ctx context.Context, query *dashboard.Query) (datatype.Rows, error) {
			outcome, rows, err := t.runner.ReadForChecks(ctx, t.namespace, query.Plan)
			if err == nil {
				err = inconclusive(outcome)
			}
			switch {
			case err != nil:
				unanswered.Store(&err)
			case outcome.Error != nil:
				err = errorOf(outcome.Error)
			case rows == nil:
				err = fault.ResultAbsent.Errorf("the node that returns the pipeline's rows was skipped")
			}
			return rows, err
		}
		results := viewer.Check(ctx, definition)
		if err := unanswered.Load(); err != nil {
			return nil, *err
		}
		return results, nil
	}
}
