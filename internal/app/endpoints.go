package app

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
)

// A write waits so long for the manager to give the Endpoint a status, and looks so often.
const statusPatience, statusPause = 3 * time.Second, 5 * time.Millisecond

func init() {
	define(Operation{
		Name: "endpoints_list", Route: "GET /endpoints", Permission: access.ReadEndpoints, Reach: Clients,
		Summary: "List the Endpoints, which publish released pipelines as HTTP GETs.",
	}, (*Call).listEndpoints)
	define(Operation{
		Name: "endpoints_get", Route: "GET /endpoints/{name}", Permission: access.ReadEndpoints, Reach: Clients,
		Summary: "Read an Endpoint, with the parameters that it takes and a sample call.",
	}, (*Call).getEndpoint)
	define(Operation{
		Name: "endpoints_create", Route: "POST /endpoints", Permission: access.WriteEndpoints, Reach: Clients, Writes: true,
		Summary: "Publish a released, read-only pipeline as GET /api<path>, with a path such as /sales/v1/orders/{order_id}. " +
			"Only endpoint keys that a person has bound to the path can call it. With tool, agents can too.",
	}, (*Call).createEndpoint)
	define(Operation{
		Name: "endpoints_update", Route: "PUT /endpoints/{name}", Permission: access.WriteEndpoints, Reach: Clients, Writes: true,
		Summary: "Replace an Endpoint's spec. Its callers get the change at once.",
	}, (*Call).updateEndpoint)
	define(Operation{
		Name: "endpoints_delete", Route: "DELETE /endpoints/{name}", Permission: access.WriteEndpoints, Reach: Clients, Writes: true,
		Summary: "Stop publishing a pipeline. The history of its calls stays.",
	}, (*Call).deleteEndpoint)
}

// EndpointDraft is what is written of an Endpoint.
type EndpointDraft struct {
	Name string `json:"name" doc:"Lowercase letters, digits, hyphens and dots." audit:"name"`
	v1alpha1.EndpointSpec
}

// Endpoint is one that is stored.
type Endpoint struct {
	EndpointDraft
	Status v1alpha1.EndpointStatus `json:"status"`
	// A list leaves the rest out, and so does an Endpoint that has no release to answer with.
	Parameters map[string]v1alpha1.Parameter `json:"parameters,omitempty" doc:"The release's. One with from_caller cannot be given."`
	Sample     *SampleCall                   `json:"sample,omitempty"`
}

// SampleCall shows how to call an Endpoint.
type SampleCall struct {
	URL  string `json:"url" doc:"Without a host, and with a value for each parameter that needs one."`
	Key  string `json:"key" doc:"The command with which an admin makes a key for it."`
	Curl string `json:"curl"`
}

func endpointOf(object *v1alpha1.Endpoint) Endpoint {
	return Endpoint{EndpointDraft: EndpointDraft{object.Name, object.Spec}, Status: object.Status}
}

func (c *Call) describeEndpoint(ctx context.Context, object *v1alpha1.Endpoint) Endpoint {
	described := endpointOf(object)
	pattern, unreadable := endpoint.Parse(object.Spec.Path)
	if pipeline, err := c.reader().ResolveEndpoint(ctx, object); err == nil && unreadable == nil {
		url := pattern.SampleURL(pipeline.Definition)
		described.Parameters, described.Sample = pipeline.Definition.Parameters, &SampleCall{
			URL: url, Key: pattern.SampleKey(pipeline.Definition, pipeline.Catalog),
			Curl: `curl -H "Authorization: Bearer $DP_KEY" "$DP_URL` + url + `"`,
		}
	}
	return described
}

func (c *Call) listEndpoints(ctx context.Context, in *Paging) (List[Endpoint], error) {
	stored, err := c.reader().Endpoints(ctx, c.Namespace)
	if err != nil {
		return List[Endpoint]{}, err
	}
	endpoints := make([]Endpoint, len(stored))
	for i := range stored {
		endpoints[i] = endpointOf(&stored[i])
	}
	return pageOf(endpoints, in)
}

func (c *Call) findEndpoint(ctx context.Context, name string) (*v1alpha1.Endpoint, error) {
	object := &v1alpha1.Endpoint{}
	found, err := c.object(ctx, name, object)
	if err == nil && !found {
		err = fault.EndpointNotFound.Errorf("there is no Endpoint %q in %s", fault.Cut(name, maxTarget), c.Namespace)
	}
	return object, err
}

func (c *Call) getEndpoint(ctx context.Context, in *ObjectName) (Endpoint, error) {
	object, err := c.findEndpoint(ctx, in.Name)
	if err != nil {
		return Endpoint{}, err
	}
	return c.describeEndpoint(ctx, object), nil
}

func (c *Call) newEndpoint(in *EndpointDraft) *v1alpha1.Endpoint {
	return &v1alpha1.Endpoint{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: in.Name}, Spec: in.EndpointSpec}
}

func (c *Call) createEndpoint(ctx context.Context, in *EndpointDraft) (Endpoint, error) {
	object := c.newEndpoint(in)
	err := c.checkEndpoint(ctx, object)
	if err == nil {
		err = c.Cluster.Create(ctx, object)
	}
	if apierrors.IsAlreadyExists(err) {
		err = fault.EndpointExists.Errorf("%s has an Endpoint %s: update it, or choose another name", c.Namespace, in.Name)
	}
	if err != nil {
		return Endpoint{}, err
	}
	return c.settled(ctx, object), nil
}

func (c *Call) updateEndpoint(ctx context.Context, in *EndpointDraft) (Endpoint, error) {
	var object *v1alpha1.Endpoint
	err := retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		if object, err = c.findEndpoint(ctx, in.Name); err != nil {
			return err
		}
		object.Spec = in.EndpointSpec
		if err := c.checkEndpoint(ctx, object); err != nil {
			return err
		}
		return c.Cluster.Update(ctx, object)
	})
	if err != nil {
		return Endpoint{}, err
	}
	return c.settled(ctx, object), nil
}

// checkEndpoint also refuses what admission only warns of, and what a key may not use itself.
func (c *Call) checkEndpoint(ctx context.Context, object *v1alpha1.Endpoint) error {
	if err := c.checkPath(ctx, object); err != nil {
		return err
	}
	pipeline, err := c.reader().ResolveEndpoint(ctx, object)
	if _, waits := errors.AsType[*lifecycle.Wait](err); waits {
		return fault.EndpointNotReleased.Errorf("%w: try again when that has ended", err)
	} else if err != nil {
		return err
	}
	return c.RequireDatasources(plan.Datasources(pipeline.Definition, pipeline.Catalog)...)
}

// checkPath checks all of an Endpoint but its pipeline.
func (c *Call) checkPath(ctx context.Context, object *v1alpha1.Endpoint) error {
	problems := validate.Object(object, nil, c.workspace.Limits())
	if len(validation.IsDNS1123Subdomain(object.Name)) > 0 {
		problems.Add(fault.NameInvalid, "metadata.name", "an Endpoint's name has lowercase letters, digits, hyphens and dots")
	}
	if len(problems) > 0 {
		return problems
	}
	stored, err := c.reader().Endpoints(ctx, c.Namespace)
	if err != nil {
		return err
	}
	return endpoint.Conflict(object, stored).Err()
}

// settled describes an Endpoint once this pod has seen its status, and so serves what was written.
func (c *Call) settled(ctx context.Context, written *v1alpha1.Endpoint) Endpoint {
	_ = wait.PollUntilContextTimeout(ctx, statusPause, statusPatience, true, func(ctx context.Context) (bool, error) { // Without a status, it is still written.
		seen := &v1alpha1.Endpoint{}
		found := c.Workspaces.Cache.Get(ctx, client.ObjectKeyFromObject(written), seen) == nil
		if !found || seen.UID != written.UID || seen.Status.ObservedGeneration < written.Generation {
			return false, nil
		}
		written = seen
		return true, nil
	})
	return c.describeEndpoint(ctx, written)
}

func (c *Call) deleteEndpoint(ctx context.Context, in *ObjectName) (Done, error) {
	object, err := c.findEndpoint(ctx, in.Name)
	if err != nil {
		return Done{}, err
	}
	return Done{}, client.IgnoreNotFound(c.Cluster.Delete(ctx, object))
}

// importEndpoint makes an Endpoint that has come with a release, or replaces its namesake's spec.
func (c *Call) importEndpoint(ctx context.Context, in *EndpointDraft) error {
	_, err := c.updateEndpoint(ctx, in)
	if fault.CodeOf(err) == fault.EndpointNotFound {
		_, err = c.createEndpoint(ctx, in)
	}
	return err
}
