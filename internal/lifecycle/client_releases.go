package lifecycle

import (
	"cmp"
	"context"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
)

// Review is a proposal, with the bodies that a person has to read before agreeing to it.
type Review struct {
	v1alpha1.Proposal
	// Changes are what would go live: the members, dependencies first, and then the draft.
	Changes []Change
}

// Change is a draft beside the release that it would replace.
type Change struct {
	Draft v1alpha1.WorkingCopy
	// Current is nil when the id has no release that is live.
	Current v1alpha1.Version
}

// Compare sets an id's draft beside its current release, whoever manages it, after doing the same for
// the drafts that it pins.
func (c *Client) Compare(ctx context.Context, name Name) ([]Change, error) {
	draft, err := c.WorkingCopy(ctx, name)
	if err != nil || draft == nil {
		return nil, cmp.Or(err, c.noWorkingCopy(name))
	}
	s, err := c.gatherDraft(ctx, draft)
	if err != nil {
		return nil, err
	}
	return c.changes(ctx, draft, s)
}

func (c *Client) gatherDraft(ctx context.Context, draft v1alpha1.WorkingCopy) (*Snapshot, error) {
	if !StandingOf(draft).Draft {
		return nil, notDraft(draft)
	}
	return c.gather(ctx, draft.Definition())
}

// drafts lists those that a draft pins, and then that one, each without its current release.
func (s *Snapshot) drafts(root v1alpha1.WorkingCopy) (changes []Change) {
	for _, ref := range plan.Closure(root.Definition(), s) {
		member, _ := s.member(ref)
		if draft, isDraft := member.(v1alpha1.WorkingCopy); isDraft {
			changes = append(changes, Change{Draft: draft})
		}
	}
	return append(changes, Change{Draft: root})
}

func (c *Client) changes(ctx context.Context, root v1alpha1.WorkingCopy, s *Snapshot) (changes []Change, err error) {
	changes = s.drafts(root)
	for i, change := range changes {
		if current := change.Draft.Observed().Current; current != 0 && err == nil {
			changes[i].Current, err = c.Version(ctx, NameOf(change.Draft).At(current))
		}
	}
	return changes, err
}

// Propose works out what releasing an id's draft would put live. The drafts that it pins are
// included only if that is asked for.
func (c *Client) Propose(ctx context.Context, name Name, withDependencies bool) (*Review, error) {
	draft, err := c.Draft(ctx, name)
	if err != nil {
		return nil, err
	}
	s, err := c.gatherDraft(ctx, draft)
	if err != nil {
		return nil, err
	}
	// The gates would wait for what is missing, where a person wants to be told.
	if problems := validate.Object(draft, s, plan.DefaultLimits); len(problems) > 0 && !complete(draft.Definition(), s) {
		return nil, problems
	}
	review := &Review{Proposal: v1alpha1.Proposal{Draft: StandingOf(draft).Digest, Dependencies: digests(draft.Definition(), s)}}
	for _, dependency := range review.Dependencies {
		if s.unreleased(dependency.Ref) {
			if err := s.includable(name, dependency.Ref, withDependencies); err != nil {
				return nil, err
			}
			review.Members = append(review.Members, dependency.Ref)
		}
	}
	review.Changes, err = c.changes(ctx, draft, s)
	return review, err
}

// includable fails unless an unreleased pin means a draft that may be a member.
func (s *Snapshot) includable(root Name, ref v1alpha1.Ref, wanted bool) error {
	code := fault.DependencyNotReleased.In(root.Kind)
	member, _ := s.member(ref)
	draft, isDraft := member.(v1alpha1.WorkingCopy)
	switch {
	case isDiscarded(member):
		return code.Errorf("%s pins %s, which was discarded: restore it, or pin another version", root, ref)
	case !isDraft || draft.Release() != nil:
		return code.Errorf("%s pins %s, whose own release has not passed its gates", root, ref)
	case !wanted:
		return code.Errorf("%s pins %s, which is a draft: release that first, or release with dependencies", root, ref)
	default:
		return nil
	}
}

// Release asks for exactly what was reviewed to be released. It does not wait: see AwaitRelease.
func (c *Client) Release(ctx context.Context, review *Review, reason string) error {
	draft := review.Changes[len(review.Changes)-1].Draft
	return write(ctx, func() error {
		existing, err := c.reader.Version(ctx, c.namespace, review.Draft.Ref)
		if err != nil {
			return err
		}
		if existing != nil && stateOf(existing).Committed() {
			return fault.VersionConflict.In(draft.Family()).Errorf("%s was released in the meantime: review the draft again", review.Draft.Ref)
		}
		_, err = submit(ctx, c.cluster, freeze(draft, requestFor(&review.Proposal, reason)), existing)
		return err
	})
}

// AwaitRelease returns once a requested body is released and its working copy shows that, or fails
// with what stalled it. It tells progress what the release waits for, whenever that changes.
func (c *Client) AwaitRelease(ctx context.Context, requested v1alpha1.Digest, progress func(string)) (version v1alpha1.Version, err error) {
	var told string
	err = poll(ctx, func(ctx context.Context) (bool, error) {
		if version, err = c.Version(ctx, requested.Ref); err != nil {
			return false, err
		}
		switch status := version.Observed(); {
		case hashOf(version) != requested.Hash:
			return false, fault.VersionConflict.In(requested.Kind).Errorf("a later request for %s has taken this one's place", requested.Ref)
		case status.State.Committed():
			return c.shown(ctx, version)
		case status.Holds(version.GetGeneration(), v1alpha1.ConditionStalled):
			return false, errorOf(status.Error)
		case status.Holds(version.GetGeneration(), v1alpha1.ConditionReconciling) && !status.Locked && status.Error.Message != told:
			told = status.Error.Message
			progress(told)
		}
		return false, nil
	})
	return version, err
}

// shown reports whether a version's working copy, if it has one, agrees with it.
func (c *Client) shown(ctx context.Context, version v1alpha1.Version) (bool, error) {
	workingCopy, err := c.reader.WorkingCopy(ctx, c.namespace, NameOf(version))
	if workingCopy == nil {
		return true, err
	}
	status, number := workingCopy.Observed(), version.Request().Version
	return status.Highest >= number && (status.Current == number) == version.Observed().Current, nil
}

// Act discards, restores or switches to a version, and waits for the answer. A working copy that had
// no draft follows the current release, so that the earlier body does not linger as a draft.
func (c *Client) Act(ctx context.Context, ref v1alpha1.Ref, actionType v1alpha1.ActionType) error {
	before, err := c.WorkingCopy(ctx, nameIn(ref))
	if err != nil {
		return err
	}
	action := newAction(actionType)
	err = write(ctx, func() error {
		version, err := c.Version(ctx, ref)
		if err != nil {
			return err
		}
		version.Request().Action = action
		return c.cluster.Update(ctx, version)
	})
	if err == nil {
		err = c.awaitAnswer(ctx, ref, *action)
	}
	if err != nil || before == nil || before.Release() != nil || StandingOf(before).Draft {
		return err
	}
	return write(ctx, func() error {
		after, err := c.WorkingCopy(ctx, nameIn(ref))
		if after == nil || after.GetGeneration() != before.GetGeneration() || !StandingOf(after).Draft || after.Observed().Current == 0 {
			return err
		}
		return c.reset(ctx, after)
	})
}

func (c *Client) awaitAnswer(ctx context.Context, ref v1alpha1.Ref, action v1alpha1.Action) error {
	return poll(ctx, func(ctx context.Context) (bool, error) {
		version, err := c.Version(ctx, ref)
		if err != nil {
			return false, err
		}
		asked, answer := version.Request().Action, version.Observed().Action
		switch answered := answer != nil && answer.Action == action; {
		case answered && answer.Error != nil:
			return false, errorOf(answer.Error)
		case answered:
			return c.shown(ctx, version)
		case asked == nil || *asked != action:
			return false, fault.VersionConflict.In(ref.Kind).Errorf("a later action on %s has taken this one's place", ref)
		default:
			return false, nil
		}
	})
}
