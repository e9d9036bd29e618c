package lifecycle

import (
	"context"
	"errors"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain/review"
)

// What a ReleaseRequest's status holds of a review.
const (
	maxReviewLines = 40
	maxReviewLine  = 500
)

// Meaning says what would change in meaning if some drafts took the place of their current releases.
func (h *Holdings) Meaning(changes []Change) *review.Review {
	base := h.Contents(false)
	head := base
	for _, change := range changes {
		head = head.With(change.Draft)
	}
	return review.Workspaces(base, head)
}

// Meaning reads the workspace for Holdings.Meaning.
func (c *Client) Meaning(ctx context.Context, changes []Change) (*review.Review, error) {
	holdings, err := c.Holdings(ctx)
	if err != nil {
		return nil, err
	}
	return holdings.Meaning(changes), nil
}

// reviewRequest puts the review into the status of a request. That is worked out again only if the
// request is open, and the releases that it would replace are others by now.
func (p *pass) reviewRequest(ctx context.Context, request *v1alpha1.ReleaseRequest, status *v1alpha1.ReleaseRequestStatus) error {
	status.Review, status.Replaces = request.Status.Review, request.Status.Replaces
	if status.Phase != v1alpha1.RequestOpen {
		return nil
	}
	draft, found := p.snapshot.copies[nameIn(request.Spec.Draft.Normal())]
	if !found {
		return nil
	}
	// The members are worked out from the bodies, so a request cannot keep one out of its review.
	changes := p.snapshot.drafts(draft)
	var replaces []v1alpha1.Ref
	for _, change := range changes {
		if current := change.Draft.Observed().Current; current != 0 {
			replaces = append(replaces, NameOf(change.Draft).At(current))
		}
	}
	if status.Review != nil && slices.Equal(replaces, status.Replaces) {
		return nil
	}
	h, namespace := &Holdings{Snapshot: p.snapshot}, p.snapshot.Workspace.Name
	add := func(runner v1alpha1.Object) { h.runners = append(h.runners, runner) }
	if err := errors.Join(
		list(ctx, p.keeper.Cache, namespace, &v1alpha1.EndpointList{}, add),
		list(ctx, p.keeper.Cache, namespace, &v1alpha1.ScheduleList{}, add),
		list(ctx, p.keeper.Cache, namespace, &v1alpha1.LakeTableList{}, func(table v1alpha1.Object) { h.lakeTables = append(h.lakeTables, table) }),
	); err != nil {
		return err
	}
	// The work may outlast the pass, which puts nothing more into its snapshot by now.
	work := func() []string { return h.Meaning(changes).Lines(maxReviewLines, maxReviewLine) }
	if lines := p.keeper.remember(namespace).reviews.of(ctx, request.UID, replaces, work); lines != nil {
		status.Review, status.Replaces = lines, replaces
	}
	return nil
}
