package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// unanswered lists the releases whose action has no answer yet, in the order in which they were asked.
func (f facts) unanswered() (refs []v1alpha1.Ref) {
	for ref, version := range f.snapshot.versions {
		action := version.Request().Action
		release, committed := f.ledger.of(version)
		if committed && action != nil && action.Type != v1alpha1.ActionRelease && (release.Action == nil || release.Action.Action != *action) {
			refs = append(refs, ref)
		}
	}
	asked := func(ref v1alpha1.Ref) time.Time { return v1alpha1.RequestedBy.Of(f.snapshot.versions[ref]).Time.Time }
	slices.SortFunc(refs, func(a, b v1alpha1.Ref) int { return cmp.Or(asked(a).Compare(asked(b)), compareRefs(a, b)) })
	return refs
}

// answer decides the commit that answers a release's action. A refusal is committed too, so that
// the action cannot take effect at some later time.
func (f facts) answer(version v1alpha1.Version, at time.Time) change {
	c := change{at: at, relies: []v1alpha1.Member{version}}
	release, _ := f.ledger.of(version)
	action, by := *version.Request().Action, v1alpha1.RequestedBy.Of(version)
	release.Action = &v1alpha1.ActionResult{Action: action}
	if err := f.refusal(release, action.Type); err != nil {
		release.Action.Error = failureOf(err)
		c.add(release, eventRefused, by, record.AuditDetails{Reason: release.Action.Error.Message})
		return c
	}
	event := eventSwitched
	switch action.Type {
	case v1alpha1.ActionDiscard:
		release.State, event = v1alpha1.StateDiscarded, eventDiscarded
	case v1alpha1.ActionRestore:
		release.State, event = v1alpha1.StateReleased, eventRestored
		for _, pin := range release.Pins {
			c.relies = append(c.relies, f.snapshot.versions[pin])
		}
	default:
		release.MadeCurrent = at
	}
	c.add(release, event, by, record.AuditDetails{Previous: f.ledger.current(nameIn(release.Ref)).Version})
	return c
}

func (f facts) refusal(release record.Release, action v1alpha1.ActionType) error {
	workingCopy := f.snapshot.copies[nameIn(release.Ref)]
	if err := Permits(action, release.Ref, release.State, f.ledger.pinnedBy(release.Ref), workingCopy); err != nil {
		return err
	}
	for _, pin := range release.Pins {
		if action == v1alpha1.ActionRestore && f.state(pin) != v1alpha1.StateReleased {
			return fault.DependencyNotReleased.In(release.Kind).Errorf("%s pins %s, which is not released: restore that first", release.Ref, pin)
		}
	}
	return nil
}

// Permits says why an action cannot be taken on a version that stands so. Admission asks it of the
// status, for a quick answer, and the commit asks it again of the record. The working copy may be nil.
func Permits(action v1alpha1.ActionType, ref v1alpha1.Ref, state v1alpha1.State, pinnedBy []v1alpha1.Ref, workingCopy v1alpha1.WorkingCopy) error {
	var declared int32
	if workingCopy != nil && workingCopy.Release() != nil {
		declared = workingCopy.Release().Version
	}
	switch {
	case action == v1alpha1.ActionRelease:
		return nil
	case action == v1alpha1.ActionRestore && state != v1alpha1.StateDiscarded:
		return fault.VersionNotDiscarded.In(ref.Kind).Errorf("%s is not discarded", ref)
	case action == v1alpha1.ActionRestore:
		return nil
	case state != v1alpha1.StateReleased:
		return fault.VersionNotReleased.In(ref.Kind).Errorf("cannot %s %s: it is %s", action, ref, cmp.Or(state, v1alpha1.StateDraft))
	case action == v1alpha1.ActionSwitch && declared != 0, declared == ref.Version:
		return managedByGit(nameIn(ref))
	case action == v1alpha1.ActionDiscard:
		return Unpinned(ref, pinnedBy)
	default:
		return nil
	}
}

// Unpinned fails when a release pins the version.
func Unpinned(ref v1alpha1.Ref, pinnedBy []v1alpha1.Ref) error {
	if len(pinnedBy) == 0 {
		return nil
	}
	return fault.VersionPinned.In(ref.Kind).Errorf("%s is pinned by %s: discard that first", ref, pinnedBy[0])
}

func managedByGit(name Name) error {
	return fault.ManagedByGit.In(name.Kind).Errorf("Git manages %s: change its manifest, where spec.release says what is current", name)
}
