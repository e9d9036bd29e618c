package lifecycle

import (
	"context"
	"maps"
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
	var drafts []v1alpha1.Member
	for _, change := range changes {
		drafts = append(drafts, change.Draft)
	}
	return review.Workspaces(h.Contents(false).Changing(drafts...))
}

// Meaning reads what it takes for Holdings.Meaning.
func (c *Client) Meaning(ctx context.Context, changes []Change) (*review.Review, error) {
	var selection Selection
	for _, change := range changes {
		selection.Changing = append(selection.Changing, StandingOf(change.Draft).Digest)
	}
	holdings, err := c.holdings(ctx, selection)
	if err != nil {
		return nil, err
	}
	return holdings.Meaning(changes), nil
}

// reviewRequest puts the review into the status of a request. That is worked out again only if the
// request is open, and the releases that it would replace are others by now.
func (p *pass) reviewRequest(ctx context.Context, request *v1alpha1.ReleaseRequest, status *v1alpha1.ReleaseRequestStatus) {
	status.Review, status.Replaces = request.Status.Review, request.Status.Replaces
	if status.Phase != v1alpha1.RequestOpen {
		return
	}
	draft, found := p.snapshot.copies[nameIn(request.Spec.Draft.Normal())]
	if !found {
		return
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
		return
	}
	namespace := p.snapshot.Workspace.Name
	work := func() []string {
		h, err := p.keeper.Cached().Holdings(ctx, namespace)
		if err != nil {
			return nil
		}
		// The cache may have moved on from what was requested. The pass puts nothing more into its snapshot by now.
		maps.Copy(h.copies, p.snapshot.copies)
		maps.Copy(h.versions, p.snapshot.versions)
		return h.Meaning(changes).Lines(maxReviewLines, maxReviewLine)
	}
	if lines := p.keeper.remember(namespace).reviews.of(ctx, request.UID, replaces, work); lines != nil {
		status.Review, status.Replaces = lines, replaces
	}
}
