package dispatch

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Up to fewLakeTables are listed. Asking for one takes about as long as listing listedPerRead.
const fewLakeTables, listedPerRead = 100, 10

// lakeTables gives a namespace's as they are now, since a run often follows a change to one at once.
// Of many, the cache gives those that the plan does not name.
func (c *Credentials) lakeTables(ctx context.Context, namespace string, run *plan.Plan) ([]v1alpha1.LakeTable, error) {
	var cached, live v1alpha1.LakeTableList
	if err := c.cache.List(ctx, &cached, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	if tables := cached.Items; len(tables) > fewLakeTables && c.areAll(ctx, namespace, tables) && c.refreshNamed(ctx, tables, run) {
		return tables, nil
	}
	err := c.live.List(ctx, &live, client.InNamespace(namespace))
	return live.Items, err
}

func (c *Credentials) areAll(ctx context.Context, namespace string, tables []v1alpha1.LakeTable) bool {
	var first v1alpha1.LakeTableList
	err := c.live.List(ctx, &first, client.InNamespace(namespace), client.Limit(1))
	return err == nil && first.RemainingItemCount != nil && int(*first.RemainingItemCount) == len(tables)-1
}

// refreshNamed reads each table again whose name is anywhere in the plan, and reports whether that
// was done. It errs towards reading one.
func (c *Credentials) refreshNamed(ctx context.Context, tables []v1alpha1.LakeTable, run *plan.Plan) bool {
	encoded, err := json.Marshal(run)
	text := strings.ToLower(string(encoded))
	var named []int
	for i := range tables {
		if !slices.ContainsFunc(strings.Split(tables[i].Table(), "."), func(part string) bool { return !strings.Contains(text, part) }) {
			named = append(named, i)
		}
	}
	if err != nil || len(named) > len(tables)/listedPerRead {
		return false
	}
	for _, i := range named {
		var fresh v1alpha1.LakeTable
		if c.live.Get(ctx, client.ObjectKeyFromObject(&tables[i]), &fresh) != nil {
			return false
		}
		tables[i] = fresh
	}
	return true
}
