package lifecycle

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// Holdings is all that a workspace holds to be explained.
type Holdings struct {
	*Snapshot
	// runners are the Endpoints and Schedules.
	runners    []v1alpha1.Object
	lakeTables []v1alpha1.Object
}

// Holdings reads them from the API server, or all from the cache if any kind makes a long list.
func (r Reader) Holdings(ctx context.Context, namespace string) (*Holdings, error) {
	lists := []v1alpha1.List{&v1alpha1.DatasourceList{}, &v1alpha1.EndpointList{}, &v1alpha1.ScheduleList{}, &v1alpha1.LakeTableList{}}
	for _, family := range v1alpha1.Families {
		lists = append(lists, family.NewWorkingCopyList(), family.NewVersionList())
	}
	from := r.lister(ctx, namespace, lists...)
	objects := make([][]v1alpha1.Object, len(lists))
	var readers errgroup.Group
	for i := range lists {
		readers.Go(func() error {
			return list(ctx, from, namespace, lists[i], func(object v1alpha1.Object) { objects[i] = append(objects[i], object) })
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	return r.holdingsOf(ctx, namespace, slices.Concat(objects...))
}

// holdingsOf adds the settings to some objects. A person's roles do not let them read the namespace itself.
func (r Reader) holdingsOf(ctx context.Context, namespace string, objects []v1alpha1.Object) (*Holdings, error) {
	settings, err := r.Settings(ctx, namespace)
	if err != nil {
		return nil, err
	}
	h := &Holdings{Snapshot: newSnapshot(&workspace.Workspace{Name: namespace, Spec: settings})}
	for _, object := range objects {
		switch object.(type) {
		case *v1alpha1.Endpoint, *v1alpha1.Schedule:
			h.runners = append(h.runners, object)
		case *v1alpha1.LakeTable:
			h.lakeTables = append(h.lakeTables, object)
		default:
			h.put(object)
		}
	}
	return h, nil
}

// Contents reads the workspace's. Given some nodes, it may leave out what has no bearing on them.
func (c *Client) Contents(ctx context.Context, drafts bool, nodes ...string) (contents pipelines.Contents, err error) {
	var h *Holdings
	if len(nodes) == 0 {
		h, err = c.reader.Holdings(ctx, c.namespace)
	} else {
		h, err = c.holdings(ctx, Selection{Around: nodes, Drafts: drafts})
	}
	if err != nil {
		return contents, err
	}
	return h.Contents(drafts), nil
}

// holdings have at least what is selected.
func (c *Client) holdings(ctx context.Context, selection Selection) (*Holdings, error) {
	objects, answered, err := c.selected(ctx, selection)
	if !answered {
		return c.reader.Holdings(ctx, c.namespace)
	}
	if err != nil {
		return nil, err
	}
	return c.reader.holdingsOf(ctx, c.namespace, objects)
}

// Contents has each id's current release, or with drafts its working copy.
func (h *Holdings) Contents(drafts bool) pipelines.Contents {
	contents := pipelines.Contents{Name: h.Workspace.Name, Catalog: h.Snapshot, Settings: &h.Workspace.Spec, Objects: slices.Concat(h.runners, h.lakeTables)}
	for name, workingCopy := range h.copies {
		if release, released := h.versions[name.At(workingCopy.Observed().Current)]; drafts && (!released || StandingOf(workingCopy).Draft) {
			contents.Objects = append(contents.Objects, workingCopy)
		} else if released {
			contents.Objects = append(contents.Objects, release)
		}
	}
	return contents
}

// Member finds the object that has a version's body, or without a number the working copy.
func (h *Holdings) Member(ref v1alpha1.Ref) (v1alpha1.Member, error) {
	if workingCopy, found := h.copies[nameIn(ref)]; found && ref.Version == 0 {
		return workingCopy, nil
	}
	if member, found := h.member(ref); found {
		return member, nil
	}
	return nil, notFound(h.Snapshot, ref)
}
