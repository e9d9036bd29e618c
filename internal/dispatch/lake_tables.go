package dispatch

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// lakeTables gives a namespace's as they are now, since a run often follows a change to one at once.
// Those matter whose names are anywhere in the plan.
func (c *Credentials) lakeTables(ctx context.Context, namespace string, run *plan.Plan) ([]v1alpha1.LakeTable, error) {
	text := sync.OnceValue(func() string {
		encoded, _ := json.Marshal(run) // It is sent as JSON.
		return strings.ToLower(string(encoded))
	})
	return lifecycle.LakeTablesNow(ctx, c.cache, c.live, namespace, func(table *v1alpha1.LakeTable) bool {
		return !slices.ContainsFunc(strings.Split(table.Table(), "."), func(part string) bool { return !strings.Contains(text(), part) })
	})
}
