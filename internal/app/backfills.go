package app

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

func init() {
	define(Operation{
		Name: "backfills_start", Route: "POST /backfills", Permission: access.WriteBackfills, Reach: Clients, Writes: true,
		Summary: "Run a released pipeline for each window of a past range of time.",
	}, (*Call).startBackfill)
	define(Operation{
		Name: "backfills_list", Route: "GET /backfills", Permission: access.ReadBackfills, Reach: Clients,
		Summary: "List the Backfills, newest first.",
	}, (*Call).listBackfills)
	define(Operation{
		Name: "backfills_get", Route: "GET /backfills/{name}", Permission: access.ReadBackfills, Reach: Clients,
		Summary: "Read how far a Backfill has come.",
	}, (*Call).getBackfill)
	define(Operation{
		Name: "backfills_cancel", Route: "POST /backfills/{name}/cancel", Permission: access.WriteBackfills, Reach: Clients, Writes: true,
		Summary: "Stop a Backfill's runs, and start no more.",
	}, (*Call).cancelBackfill)
}

// Backfill is one that is stored.
type Backfill struct {
	Name string `json:"name"`
	v1alpha1.BackfillSpec
	Status v1alpha1.BackfillStatus `json:"status"`
}

func backfillOf(object *v1alpha1.Backfill) Backfill {
	return Backfill{object.Name, object.Spec, object.Status}
}

func (c *Call) startBackfill(ctx context.Context, in *v1alpha1.BackfillSpec) (Backfill, error) {
	object := &v1alpha1.Backfill{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, GenerateName: v1alpha1.ObjectName(in.Pipeline.ID) + "-"}, Spec: *in}
	err := c.checkRecurring(ctx, object)
	if err == nil {
		err = c.Cluster.Create(ctx, object)
	}
	return backfillOf(object), err
}

func (c *Call) listBackfills(ctx context.Context, in *Paging) (List[Backfill], error) {
	objects, err := lifecycle.List[*v1alpha1.Backfill](ctx, c.reader(), c.Namespace, &v1alpha1.BackfillList{})
	if err != nil {
		return List[Backfill]{}, err
	}
	slices.SortStableFunc(objects, func(a, b *v1alpha1.Backfill) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	backfills := make([]Backfill, len(objects))
	for i, object := range objects {
		backfills[i] = backfillOf(object)
	}
	return pageOf(backfills, in)
}

func (c *Call) findBackfill(ctx context.Context, name string) (*v1alpha1.Backfill, error) {
	object := &v1alpha1.Backfill{}
	found, err := c.object(ctx, name, object)
	if err == nil && !found {
		err = fault.BackfillNotFound.Errorf("there is no Backfill %q in %s", name, c.Namespace)
	}
	return object, err
}

func (c *Call) getBackfill(ctx context.Context, in *ObjectName) (Backfill, error) {
	object, err := c.findBackfill(ctx, in.Name)
	return backfillOf(object), err
}

func (c *Call) cancelBackfill(ctx context.Context, in *ObjectName) (Backfill, error) {
	object, err := c.findBackfill(ctx, in.Name)
	if err = cmp.Or(c.requireUnconfined(), err); err == nil {
		patch := client.MergeFrom(object.DeepCopy())
		object.Spec.Cancel = true
		err = c.Cluster.Patch(ctx, object, patch)
	}
	return backfillOf(object), err
}
