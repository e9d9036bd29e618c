package webhook

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

func (a *Admission) admitWorkingCopy(ctx context.Context, w *write, workingCopy v1alpha1.WorkingCopy) error {
	old, _ := w.old.(v1alpha1.WorkingCopy)
	stake, err := a.stakeOf(ctx, old, workingCopy)
	if err == nil && stake != "" {
		err = because(a.require(ctx, w, toRelease(workingCopy.Family())...), "%s", stake)
	}
	if err != nil || !w.specChanged() {
		return err
	}
	if workingCopy.Release() == nil {
		return a.admitDraft(ctx, old, workingCopy)
	}
	if old != nil && old.Release() == nil {
		if err := onlyFromManifest(w, workingCopy); err != nil {
			return err
		}
	}
	return a.Reader.NumberFree(ctx, workingCopy)
}

// stakeOf says how a write to a working copy bears on what is live, or "" if it only makes a draft.
func (a *Admission) stakeOf(ctx context.Context, old, workingCopy v1alpha1.WorkingCopy) (string, error) {
	switch {
	case workingCopy.Release() != nil:
		return "the object has spec.release", nil
	case old != nil && old.Release() != nil:
		return "Git manages the object, which has spec.release", nil
	case addsLifetime(old, workingCopy):
		return "an owner or a finalizer decides when the id stops resolving", nil
	case old != nil && old.Observed().Highest > 0 && changesPruneMark(old, workingCopy):
		return "an applier deletes what has its mark and is not in its repository", nil
	case old != nil:
		return "", nil
	}
	versions, err := a.Reader.VersionsOf(ctx, workingCopy.GetNamespace(), lifecycle.NameOf(workingCopy))
	if len(versions) > 0 {
		return "the id has releases, which a working copy would bring back to life", nil
	}
	return "", err
}

// pruneMarks are the labels and annotations by which Argo CD and kubectl's ApplySets know their own.
var pruneMarks = []string{"app.kubernetes.io/instance", "argocd.argoproj.io/instance", "argocd.argoproj.io/tracking-id", "applyset.kubernetes.io/part-of"}

func changesPruneMark(old, object v1alpha1.Object) bool {
	return slices.ContainsFunc(pruneMarks, func(key string) bool {
		return old.GetLabels()[key] != object.GetLabels()[key] || old.GetAnnotations()[key] != object.GetAnnotations()[key]
	})
}

func addsLifetime(old, object v1alpha1.Object) bool {
	if old == nil {
		return len(object.GetOwnerReferences())+len(object.GetFinalizers()) > 0
	}
	return !reflect.DeepEqual(old.GetOwnerReferences(), object.GetOwnerReferences()) || !slices.Equal(old.GetFinalizers(), object.GetFinalizers())
}

// admitDraft lets a workspace that takes no drafts have a working copy put back to its current release.
func (a *Admission) admitDraft(ctx context.Context, old, workingCopy v1alpha1.WorkingCopy) error {
	workspace, err := a.Reader.Get(ctx, workingCopy.GetNamespace())
	if err != nil || workspace.Authoring() || old != nil && old.Observed().CurrentHash == v1alpha1.Hash(workingCopy.Definition()) {
		return err
	}
	return fault.AuthoringDisabled.In(workingCopy.Family()).Errorf(
		"%s has authoring: false, so it takes no drafts: release from Git with spec.release, or promote with dp export", workingCopy.GetNamespace())
}

func (a *Admission) admitVersion(ctx context.Context, w *write, version v1alpha1.Version) error {
	if err := a.require(ctx, w, toRelease(version.Family(), version.Request().Members...)...); err != nil {
		return err
	}
	old, updated := w.old.(v1alpha1.Version)
	if !updated || !w.specChanged() {
		return nil
	}
	ref := v1alpha1.RefOf(old)
	if v1alpha1.RefOf(version) != ref || w.bodyChanged() {
		return fault.VersionImmutable.In(ref.Kind).Errorf("%s is frozen: release the new body under a new number", ref)
	}
	action := version.Request().Action
	if action == nil || reflect.DeepEqual(action, old.Request().Action) {
		return nil
	}
	workingCopy, err := a.Reader.WorkingCopy(ctx, w.namespace, lifecycle.NameOf(old))
	if err == nil && action.Type == v1alpha1.ActionDiscard {
		err = cmp.Or(a.unscheduled(ctx, old), a.unpublished(ctx, old))
	}
	if err != nil {
		return err
	}
	return lifecycle.Permits(action.Type, ref, old.Observed().State, old.Observed().PinnedBy, workingCopy)
}

// toRelease lists the permissions that a release with members takes. A kind that is no family's is
// left to validation.
func toRelease(kind string, members ...v1alpha1.Ref) (permissions []access.Permission) {
	for _, family := range v1alpha1.Families {
		if family.Kind == kind || slices.ContainsFunc(members, func(member v1alpha1.Ref) bool { return member.Kind == family.Kind }) {
			permissions = append(permissions, access.Release(family))
		}
	}
	return permissions
}

func (a *Admission) admitReleaseRequest(ctx context.Context, w *write, request *v1alpha1.ReleaseRequest) error {
	old, updated := w.old.(*v1alpha1.ReleaseRequest)
	switch {
	case updated && (old.Spec.Note != request.Spec.Note || old.Spec.Hash() != request.Spec.Hash()):
		return fault.FieldImmutable.Errorf("only spec.decision can be added to a ReleaseRequest: file a new one")
	case updated && old.Spec.Decision != nil && w.specChanged():
		return fault.ReleaseRequestClosed.Errorf("%s was already decided by %q", old.Name, v1alpha1.DecidedBy.Of(old).User)
	case request.Spec.Decision != nil && w.specChanged():
		return a.admitDecision(ctx, w, request)
	case updated:
		return a.requireOwnOr(ctx, w, toRelease(old.Spec.Draft.Kind)...)
	default:
		return nil
	}
}

func (a *Admission) admitDecision(ctx context.Context, w *write, request *v1alpha1.ReleaseRequest) error {
	err := because(a.require(ctx, w, toRelease(request.Spec.Draft.Kind, request.Spec.Members...)...), "the request has a decision")
	// Only a stored request has been validated, and can be looked up.
	if err != nil || request.Spec.Decision.Reject || w.old == nil {
		return err
	}
	return a.Reader.Outdated(ctx, w.namespace, &request.Spec.Proposal)
}
