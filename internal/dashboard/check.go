package dashboard

import (
	"context"
	"fmt"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Check opens a dashboard as a viewer would, and gives a result for each tile. Only its database
// knows a query's columns for certain, so this is what holds a release's bindings to them.
func (v Viewer) Check(ctx context.Context, definition *v1alpha1.DashboardDefinition) (results []v1alpha1.CheckResult) {
	v.Caller = plan.CallerWith(definition.CheckWith.Caller)
	v.Caller.Claims = v.Caller.Attributes
	v.Explain = func(err error) *v1alpha1.Failure {
		return &v1alpha1.Failure{Code: string(fault.CodeOf(err)), Message: err.Error()}
	}
	refresh, err := v.Refresh(Open(definition, v.Catalog), definition.CheckWith.Values, nil)
	if err != nil {
		return []v1alpha1.CheckResult{Shown{Tile: definition.Tiles[0].ID, Error: v.Explain(err)}.verdict("")}
	}
	var cause string
	for event := range refresh.Events(ctx) {
		switch event := event.(type) {
		case Resolved:
			cause = event.firstError()
		case Shown:
			results = append(results, event.verdict(cause))
		}
	}
	return results
}

func (e Evaluation) firstError() string {
	for _, filter := range e.Parameters {
		if filter.Error != nil {
			return fmt.Sprintf("parameter %s: %s", filter.Name, filter.Error.Message)
		}
	}
	return ""
}

// verdict is given what is wrong with the filters, since a check's result has no other place for it.
func (s Shown) verdict(filters string) v1alpha1.CheckResult {
	if s.Error == nil {
		return v1alpha1.CheckResult{ID: s.Tile, Verdict: v1alpha1.VerdictPass, Observed: fmt.Sprintf("%d rows", len(s.Rows))}
	}
	failure := *s.Error
	if fault.Code(failure.Code) == fault.FilterFailed && filters != "" {
		failure.Message = filters + "; checkWith says what a release opens the dashboard with"
	}
	return v1alpha1.CheckResult{ID: s.Tile, Verdict: v1alpha1.VerdictError, Error: &failure}
}
