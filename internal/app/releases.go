package app

import (
	"context"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain/review"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

// gatePatience is how long an answer waits for a release's gates.
const gatePatience = 20 * time.Second

// Preview is what a release would put live.
type Preview struct {
	v1alpha1.Proposal
	TreeHash string         `json:"tree_hash" doc:"Stands for the draft and all that it pins."`
	Review   *review.Review `json:"review,omitempty" doc:"What it changes in meaning."`
}

func (c familyCall) previewRelease(ctx context.Context, in *DocumentID) (Preview, error) {
	proposed, err := c.lifecycle().Propose(ctx, c.name(in.ID), true)
	if err != nil {
		return Preview{}, err
	}
	meaning, err := c.meaningIfAllowed(ctx, proposed.Changes)
	return Preview{proposed.Proposal, proposed.Hash(), meaning}, err
}

type releaseOrder struct {
	Expectation
	TreeHash string `json:"tree_hash,omitempty" doc:"From the preview. With it, the drafts that are pinned are released too, all or none."`
	Reason   string `json:"override_checks_reason,omitempty" doc:"Release even if checks fail, for this audited reason of ten characters or more."`
}

func (c familyCall) release(ctx context.Context, in *releaseOrder) (*Document, error) {
	review, err := c.lifecycle().Propose(ctx, c.name(in.ID), in.TreeHash != "")
	switch {
	case err != nil:
		return nil, err
	case review.Draft.Hash != in.Hash:
		conflict := &lifecycle.Conflict{Current: review.Changes[len(review.Changes)-1].Draft}
		return nil, withCurrent(fault.VersionConflict.In(c.family.Kind).Errorf("%w", conflict))
	case in.TreeHash != "" && review.Hash() != in.TreeHash:
		return nil, fault.ReviewedBodyChanged.In(c.family.Kind).Errorf("something that %s pins has changed since the preview: review it again", c.name(in.ID))
	}
	if err := c.lifecycle().Release(ctx, review, in.Reason); err != nil {
		return nil, err
	}
	return c.awaitRelease(ctx, review.Draft)
}

// awaitRelease gives the version once it is released, or as it stands when its gates are slow.
func (c *Call) awaitRelease(ctx context.Context, requested v1alpha1.Digest) (*Document, error) {
	briefly, cancel := context.WithTimeout(ctx, gatePatience)
	defer cancel()
	version, err := c.lifecycle().AwaitRelease(briefly, requested, func(string) {})
	if err != nil && briefly.Err() != nil {
		version, err = c.lifecycle().Version(ctx, requested.Ref)
	}
	switch {
	case err == nil:
		return documentOf(version), nil
	case version != nil:
		return nil, detailed{err, Details{Checks: version.Observed().Checks}}
	default:
		return nil, err
	}
}

func acting(action v1alpha1.ActionType) func(familyCall, context.Context, *versionID) (*Document, error) {
	return func(c familyCall, ctx context.Context, in *versionID) (*Document, error) {
		if err := c.lifecycle().Act(ctx, c.name(in.ID).At(in.Version), action); err != nil {
			return nil, err
		}
		return c.getVersion(ctx, in)
	}
}
