package lifecycle

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// Compare reads a working copy, whoever manages it, and its current release.
func (c *Client) Compare(ctx context.Context, name Name) (Change, error) {
	workingCopy, err := c.WorkingCopy(ctx, name)
	if err == nil && workingCopy == nil {
		err = c.noWorkingCopy(name)
	}
	if err != nil {
		return Change{}, err
	}
	return c.changeOf(ctx, workingCopy)
}

func (c *Client) changeOf(ctx context.Context, draft v1alpha1.WorkingCopy) (change Change, err error) {
	change.Draft = draft
	if current := draft.Observed().Current; current != 0 {
		change.Current, err = c.Version(ctx, NameOf(draft).At(current))
	}
	return change, err
}

// Propose works out what releasing an id's draft would put live. The drafts that it pins are
// included only if that is asked for.
func (c *Client) Propose(ctx context.Context, name Name, withDependencies bool) (*Review, error) {
	draft, err := c.Draft(ctx, name)
	if err != nil {
		return nil, err
	}
	if !StandingOf(draft).Draft {
		return nil, notDraft(draft)
	}
	s, err := c.gather(ctx, draft.Definition())
	if err != nil {
		return nil, err
	}
	if !complete(draft.Definition(), s) {
		return nil, validate.Object(draft, s, plan.DefaultLimits)
	}
	review := &Review{Proposal: v1alpha1.Proposal{Draft: StandingOf(draft).Digest, Dependencies: digests(draft.Definition(), s)}}
	var drafts []v1alpha1.WorkingCopy
	for _, dependency := range review.Dependencies {
		if !s.unreleased(dependency.Ref) {
			continue
		}
		member, err := s.includable(name, dependency.Ref, withDependencies)
		if err != nil {
			return nil, err
		}
		review.Members, drafts = append(review.Members, dependency.Ref), append(drafts, member)
	}
	for _, draft := range append(drafts, draft) {
		change, err := c.changeOf(ctx, draft)
		if err != nil {
			return nil, err
		}
		review.Changes = append(review.Changes, change)
	}
	return review, nil
}

// includable finds the draft that an unreleased pin means, if it may be a member.
func (s *Snapshot) includable(root Name, ref v1alpha1.Ref, wanted bool) (v1alpha1.WorkingCopy, error) {
	code := fault.DependencyNotReleased.In(root.Kind)
	member, _ := s.member(ref)
	draft, isDraft := member.(v1alpha1.WorkingCopy)
	switch {
	case isDiscarded(member):
		return nil, code.Errorf("%s pins %s, which was discarded: restore it, or pin another version", root, ref)
	case !isDraft || draft.Release() != nil:
		return nil, code.Errorf("%s pins %s, whose own release has not passed its gates", root, ref)
	case !wanted:
		return nil, code.Errorf("%s pins %s, which is a draft: release that first, or release with dependencies", root, ref)
	default:
		return draft, nil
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

// Request files a ReleaseRequest for what was reviewed.
func (c *Client) Request(ctx context.Context, review *Review, note string) (*v1alpha1.ReleaseRequest, error) {
	request := &v1alpha1.ReleaseRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, GenerateName: v1alpha1.VersionName(review.Draft.ID, review.Draft.Version) + "-"},
		Spec:       v1alpha1.ReleaseRequestSpec{Note: note, Proposal: review.Proposal},
	}
	return request, Refusal(c.cluster.Create(ctx, request))
}

// ReleaseRequest reads a ReleaseRequest.
func (c *Client) ReleaseRequest(ctx context.Context, name string) (*v1alpha1.ReleaseRequest, error) {
	request, err := get(ctx, c.cluster, c.namespace, name, &v1alpha1.ReleaseRequest{})
	if request == nil && err == nil {
		err = fault.ReleaseRequestNotFound.Errorf("there is no ReleaseRequest %s in %s", name, c.namespace)
	}
	return request, err
}

// ReviewOf reads the bodies that a ReleaseRequest names, and fails if any has changed since.
func (c *Client) ReviewOf(ctx context.Context, request *v1alpha1.ReleaseRequest) (*Review, error) {
	proposal := &request.Spec.Proposal
	review, err := c.Propose(ctx, nameIn(proposal.Draft.Normal()), true)
	if err != nil {
		return nil, err
	}
	// What the releaser reads is worked out from the bodies, so a request cannot leave a member out of sight.
	unnamed := func(digest v1alpha1.Digest) bool { return !slices.Contains(proposal.Dependencies, digest) }
	if review.Draft != proposal.Draft || slices.ContainsFunc(review.Dependencies, unnamed) {
		return nil, fault.ReviewedBodyChanged.In(proposal.Draft.Kind).Errorf("the drafts have changed since %s was filed", request.Name)
	}
	return review, nil
}

// Decide answers a ReleaseRequest. After an approval it waits until the release has been asked for.
func (c *Client) Decide(ctx context.Context, name string, decision v1alpha1.Decision) error {
	err := write(ctx, func() error {
		request, err := c.ReleaseRequest(ctx, name)
		if err != nil {
			return err
		}
		request.Spec.Decision = &decision
		return c.cluster.Update(ctx, request)
	})
	if err != nil || decision.Reject {
		return err
	}
	return poll(ctx, func(ctx context.Context) (bool, error) {
		request, err := c.ReleaseRequest(ctx, name)
		if err != nil || request.Status.ObservedGeneration != request.Generation {
			return false, err
		}
		if request.Status.Phase == v1alpha1.RequestOutdated {
			return false, fault.ReviewedBodyChanged.In(request.Spec.Draft.Kind).Errorf("the drafts have changed since %s was filed", name)
		}
		return true, nil
	})
}
