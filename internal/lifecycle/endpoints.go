package lifecycle

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// ResolveEndpoint finds the release that answers for an Endpoint now. What keeps one from doing so
// is given as fault.Problems of its spec, all dependent. Any other error may pass by itself.
func (r Reader) ResolveEndpoint(ctx context.Context, object *v1alpha1.Endpoint) (*Resolved, error) {
	pipeline, err := r.ResolveRelease(ctx, object.Namespace, object.Spec.Pipeline)
	switch code := fault.CodeOf(err); {
	case code == fault.Internal:
		return nil, err
	case pipeline != nil && !pipeline.Released:
		return nil, notPublishable(pipeline.String() + " is a draft, and only a release is published: have it released")
	case err != nil:
		return nil, notPublishable(err.Error())
	default:
		return pipeline, endpoint.Fit(&object.Spec, pipeline.Definition, pipeline.Catalog).Err()
	}
}

func notPublishable(why string) error {
	return fault.Problems{{Code: fault.EndpointNotReleased, Path: "spec.pipeline", Message: why, Dependent: true}}
}

// Endpoints lists a namespace's, by name. They may be a cache's own.
func (r Reader) Endpoints(ctx context.Context, namespace string) ([]v1alpha1.Endpoint, error) {
	stored, err := List[*v1alpha1.Endpoint](ctx, r, namespace, &v1alpha1.EndpointList{})
	endpoints := make([]v1alpha1.Endpoint, len(stored))
	for i, object := range stored {
		endpoints[i] = *object
	}
	return endpoints, err
}

// ExportEndpoints gives the Endpoints that publish a release, as documents for another workspace.
func (c *Client) ExportEndpoints(ctx context.Context, release v1alpha1.Ref) (documents []*v1alpha1.Endpoint, err error) {
	selection := Selection{Publishing: release}
	objects, answered, err := c.selected(ctx, selection)
	if !answered {
		objects, err = c.selectEndpoints(ctx, selection)
	}
	for _, object := range objects {
		document := &v1alpha1.Endpoint{ObjectMeta: metav1.ObjectMeta{Name: object.GetName()}, Spec: object.(*v1alpha1.Endpoint).Spec}
		document.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.KindEndpoint))
		documents = append(documents, document)
	}
	return documents, err
}

// ResolvePublished is ResolveEndpoint for those who follow PublishedKinds: it asks only the cache,
// unless that refuses. The kinds are watched apart, so the cache may have seen half of a release.
func (r Reader) ResolvePublished(ctx context.Context, object *v1alpha1.Endpoint) (*Resolved, error) {
	if pipeline, err := r.Cached().ResolveEndpoint(ctx, object); err == nil {
		return pipeline, nil
	}
	return r.ResolveEndpoint(ctx, object)
}

// PublishedKinds are all that decide what an Endpoint resolves to.
func PublishedKinds() []client.Object {
	return []client.Object{
		&v1alpha1.Endpoint{}, &v1alpha1.Pipeline{}, &v1alpha1.PipelineVersion{}, &v1alpha1.TemplateVersion{}, &v1alpha1.Datasource{}, &v1alpha1.Workspace{},
	}
}

func endpointEvent(name string, object *v1alpha1.Endpoint, by v1alpha1.Attribution) record.AuditEvent {
	return objectEvent(name, v1alpha1.KindEndpoint, object, by, object.Spec.Path, object.Spec.Pipeline)
}
