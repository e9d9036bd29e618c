package access

import (
	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// ToRun lists the permissions that a run takes, once its request is planned.
func ToRun(request plan.Request, run *plan.Plan, catalog plan.Catalog) []Permission {
	needs := []Permission{Run}
	for _, name := range run.Writes {
		if datasource, found := catalog.Datasource(name); !found || datasource.Writes != v1alpha1.WritesAlways {
			needs = append(needs, RunWrites)
			break
		}
	}
	// An author could write where drafts may with a draft anyway, so a release that does takes no more.
	if !request.Released || request.Rehearse || len(run.Writes) > 0 {
		needs = append(needs, RunDrafts)
	}
	return needs
}
