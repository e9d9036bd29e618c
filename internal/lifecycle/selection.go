package lifecycle

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Selection asks for the objects that bear on one question. Kubernetes cannot find those short of
// listing the workspace, and a process that has a cache can.
type Selection struct {
	VersionsOf v1alpha1.Ref      `json:"versions_of,omitzero" doc:"A kind and an id, for all its versions."`
	Publishing v1alpha1.Ref      `json:"publishing,omitzero" doc:"Or a pipeline's release, for the Endpoints that would have it answer."`
	Changing   []v1alpha1.Digest `json:"changing,omitempty" doc:"Or some drafts, for all that a review of them looks at."`
	Around     []string          `json:"around,omitempty" doc:"Or some nodes of the graph, for all that explains them."`
	Drafts     bool              `json:"drafts,omitempty" doc:"With around, take each working copy in place of its current release."`
}

// Selected is an object as Kubernetes has it.
type Selected struct {
	Kind   string          `json:"kind"`
	Object json.RawMessage `json:"object"`
}

// Selector has a Selection answered by a process that has a cache.
type Selector func(context.Context, Selection) ([]Selected, error)

// Select answers a Selection.
func (c *Client) Select(ctx context.Context, selection Selection) ([]Selected, error) {
	find := c.selectHoldings
	switch {
	case selection.VersionsOf != v1alpha1.Ref{}:
		find = c.selectVersions
	case selection.Publishing != v1alpha1.Ref{}:
		find = c.selectEndpoints
	}
	objects, err := find(ctx, selection)
	selected := make([]Selected, len(objects))
	for i, object := range objects {
		selected[i].Kind = reflect.TypeOf(object).Elem().Name()
		selected[i].Object, _ = json.Marshal(object) // It came as JSON.
	}
	return selected, err
}

func (c *Client) selectVersions(ctx context.Context, selection Selection) (objects []v1alpha1.Object, err error) {
	name, err := nameOfKind(selection.VersionsOf.Kind, selection.VersionsOf.ID)
	if err != nil {
		return nil, err
	}
	versions, err := c.Versions(ctx, name)
	for _, version := range versions {
		objects = append(objects, version)
	}
	return objects, err
}

func (c *Client) selectEndpoints(ctx context.Context, selection Selection) ([]v1alpha1.Object, error) {
	all, err := List[v1alpha1.Object](ctx, c.reader, c.namespace, &v1alpha1.EndpointList{})
	return slices.DeleteFunc(all, func(object v1alpha1.Object) bool {
		return !endpoint.Serves(&object.(*v1alpha1.Endpoint).Spec, selection.Publishing)
	}), err
}

func (c *Client) selectHoldings(ctx context.Context, selection Selection) ([]v1alpha1.Object, error) {
	drafts, err := c.unchangedDrafts(ctx, selection.Changing)
	if err != nil {
		return nil, err
	}
	h, err := c.reader.Holdings(ctx, c.namespace)
	if err != nil {
		return nil, err
	}
	if len(drafts) > 0 {
		return h.behind(h.Contents(false).Changing(drafts...)), nil
	}
	near, err := h.Contents(selection.Drafts).Around(selection.Around...)
	if err != nil {
		return nil, err
	}
	return h.behind(near), nil
}

// unchangedDrafts reads working copies, each of which must still have its hash.
func (c *Client) unchangedDrafts(ctx context.Context, digests []v1alpha1.Digest) (drafts []v1alpha1.Member, err error) {
	for _, digest := range digests {
		name, err := nameOfKind(digest.Kind, digest.ID)
		if err != nil {
			return nil, err
		}
		draft, err := c.reader.WorkingCopy(ctx, c.namespace, name)
		if err != nil {
			return nil, err
		}
		if draft == nil || hashOf(draft) != digest.Hash {
			return nil, fault.ReviewedBodyChanged.In(name.Kind).Errorf("%s has changed since it was read", name)
		}
		drafts = append(drafts, draft)
	}
	return drafts, nil
}

// behind lists the objects of which Holdings can be made that have these parts too.
func (h *Holdings) behind(parts ...pipelines.Contents) []v1alpha1.Object {
	needed := map[v1alpha1.Object]bool{}
	// Which of an id's objects counts is told by its working copy and its current release together.
	needID := func(name Name) {
		if workingCopy, found := h.copies[name]; found {
			needed[workingCopy], needed[h.versions[name.At(workingCopy.Observed().Current)]] = true, true
		}
	}
	for _, datasource := range h.datasources {
		needed[datasource] = true
	}
	for _, part := range parts {
		for _, object := range part.Objects {
			needed[object] = true
			if member, versioned := object.(v1alpha1.Member); versioned {
				needID(NameOf(member))
			}
		}
		for _, pin := range part.Pins() {
			needID(nameIn(pin))
			numbers := []int32{pin.Version}
			if _, found := h.member(pin); !found && pin.Version != 0 {
				// The warning says which there are.
				numbers = h.numbers[nameIn(pin)]
			}
			for _, number := range numbers {
				needed[h.versions[nameIn(pin).At(number)]] = true
			}
		}
	}
	delete(needed, nil)
	return slices.SortedFunc(maps.Keys(needed), func(a, b v1alpha1.Object) int { return cmp.Compare(a.GetName(), b.GetName()) })
}

// selected asks the Selector, if there is one and the workspace is crowded. Unless that has
// answered, be it that a node is not there, the caller is to list.
func (c *Client) selected(ctx context.Context, selection Selection) (objects []v1alpha1.Object, answered bool, err error) {
	if c.Selector == nil || !c.crowded(ctx) {
		return nil, false, nil
	}
	selected, err := c.Selector(ctx, selection)
	if err != nil {
		return nil, fault.CodeOf(err) == fault.GraphNodeNotFound, err
	}
	for _, one := range selected {
		object, err := c.cluster.Scheme().New(v1alpha1.GroupVersion.WithKind(one.Kind))
		// A kind that a later release has added is not listed either.
		if err != nil {
			continue
		}
		if err := json.Unmarshal(one.Object, object); err != nil {
			return nil, true, fmt.Errorf("the API's %s cannot be read: %w", one.Kind, err)
		}
		objects = append(objects, object.(v1alpha1.Object))
	}
	return objects, true, nil
}

// crowded reports whether the workspace's pipelines or their versions make a long list.
func (c *Client) crowded(ctx context.Context) bool {
	return slices.ContainsFunc([]v1alpha1.List{&v1alpha1.PipelineVersionList{}, &v1alpha1.PipelineList{}}, func(kind v1alpha1.List) bool {
		return count(ctx, c.cluster, c.namespace, kind) > maxLiveList
	})
}
