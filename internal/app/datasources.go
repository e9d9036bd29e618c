package app

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
)

func init() {
	define(Operation{
		Name: "datasources_list", Route: "GET /datasources", Permission: access.ReadDatasources, Reach: Clients,
		Summary: "List the datasources that pipelines can name.",
	}, (*Call).listDatasources)
	define(Operation{
		Name: "datasources_get", Route: "GET /datasources/{name}", Permission: access.ReadDatasources, Reach: Clients,
		Summary: "Read a datasource, with the learned facts that are about none of its tables.",
	}, (*Call).getDatasource)
	define(Operation{
		Name: "datasources_create", Route: "POST /datasources", Permission: access.WriteDatasources, Reach: People, Writes: true,
		Summary: "Create a Datasource. It names a Secret, which its writer must be able to read.",
	}, (*Call).createDatasource)
	define(Operation{
		Name: "datasources_update", Route: "PUT /datasources/{name}", Permission: access.WriteDatasources, Reach: People, Writes: true,
		Summary: "Replace a Datasource's spec.",
	}, (*Call).updateDatasource)
	define(Operation{
		Name: "datasources_delete", Route: "DELETE /datasources/{name}", Permission: access.WriteDatasources, Reach: People, Writes: true,
		Summary: "Delete a Datasource that no draft or release names.",
	}, (*Call).deleteDatasource)
}

// NamedDatasource is a Datasource's name and spec.
type NamedDatasource struct {
	ObjectName
	v1alpha1.DatasourceSpec
}

// Datasource is what is known of one.
type Datasource struct {
	NamedDatasource
	NotReady string        `json:"not_ready,omitempty"`
	Facts    []record.Fact `json:"facts,omitempty"`
}

func datasourceOf(object *v1alpha1.Datasource) Datasource {
	return Datasource{
		NamedDatasource: NamedDatasource{ObjectName{object.Name}, object.Spec},
		NotReady:        notReady(&object.Status.ConditionedStatus, object.Generation),
	}
}

func (c *Call) listDatasources(ctx context.Context, in *Paging) (list List[Datasource], err error) {
	var all v1alpha1.DatasourceList
	if err := c.Cluster.List(ctx, &all, client.InNamespace(c.Namespace)); err != nil {
		return list, err
	}
	var usable []Datasource
	for i := range all.Items {
		if c.RequireDatasources(all.Items[i].Name) == nil {
			usable = append(usable, datasourceOf(&all.Items[i]))
		}
	}
	return pageOf(usable, in)
}

func (c *Call) datasource(ctx context.Context, name string) (*v1alpha1.Datasource, error) {
	if err := c.RequireDatasources(name); err != nil {
		return nil, err
	}
	var datasource v1alpha1.Datasource
	found, err := c.object(ctx, name, &datasource)
	if !found && err == nil {
		err = fault.DatasourceNotFound.Errorf("there is no Datasource %q in %s", fault.Cut(name, maxTarget), c.Namespace)
	}
	return &datasource, err
}

func (c *Call) getDatasource(ctx context.Context, in *ObjectName) (Datasource, error) {
	object, err := c.datasource(ctx, in.Name)
	if err != nil {
		return Datasource{}, err
	}
	datasource := datasourceOf(object)
	facts, err := c.facts(ctx, in.Name, false)
	datasource.Facts = slices.DeleteFunc(facts, func(fact record.Fact) bool { return len(fact.Refs) > 0 })
	return datasource, err
}

func (c *Call) createDatasource(ctx context.Context, in *NamedDatasource) (Datasource, error) {
	object := &v1alpha1.Datasource{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: in.Name}, Spec: in.DatasourceSpec}
	if problems := validate.Object(object, nil, c.workspace.Limits()); len(problems) > 0 {
		return Datasource{}, problems
	}
	err := c.Cluster.Create(ctx, object)
	if apierrors.IsAlreadyExists(err) {
		err = fault.DatasourceExists.Errorf("%s has a Datasource %s already", c.Namespace, in.Name)
	}
	return datasourceOf(object), err
}

func (c *Call) updateDatasource(ctx context.Context, in *NamedDatasource) (updated Datasource, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		object, err := c.datasource(ctx, in.Name)
		if err != nil {
			return err
		}
		object.Spec = in.DatasourceSpec
		err = c.Cluster.Update(ctx, object)
		updated = datasourceOf(object)
		return err
	})
	return updated, err
}

func (c *Call) deleteDatasource(ctx context.Context, in *ObjectName) (Done, error) {
	object, err := c.datasource(ctx, in.Name)
	if err != nil {
		return Done{}, err
	}
	members, err := c.members(ctx, &v1alpha1.PipelineList{}, &v1alpha1.PipelineVersionList{}, &v1alpha1.ParameterSetList{}, &v1alpha1.ParameterSetVersionList{})
	if err != nil {
		return Done{}, err
	}
	for _, member := range members {
		if !slices.Contains(v1alpha1.DatasourcesOf(member.Definition()), in.Name) {
			continue
		}
		if user := entryOf(member); user.State != v1alpha1.StateDiscarded {
			return Done{}, fault.DatasourceInUse.Errorf("%s uses %s", user.Ref, in.Name)
		}
	}
	return Done{}, client.IgnoreNotFound(c.Cluster.Delete(ctx, object))
}
