package lifecycle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// These bound a status.
const (
	maxMessage  = 2048
	maxPinnedBy = 5
)

// reasonOverridden is that of ChecksPassed when they did not, and a person gave a reason.
const reasonOverridden = "Overridden"

func failureOf(err error) *v1alpha1.Failure {
	return &v1alpha1.Failure{Code: string(fault.CodeOf(err)), Message: fault.Cut(err.Error(), maxMessage)}
}

func errorOf(failure *v1alpha1.Failure) error {
	return fault.Code(failure.Code).Errorf("%s", failure.Message)
}

func (b *blocker) message() string {
	// Each problem of a list shows its own code.
	if _, listed := errors.AsType[fault.Problems](b.err); listed || fault.CodeOf(b.err) == fault.Internal {
		return fault.Cut(b.err.Error(), maxMessage)
	}
	return fmt.Sprintf("%s (%s)", fault.Cut(b.err.Error(), maxMessage), fault.CodeOf(b.err))
}

func (b *blocker) mark(status *v1alpha1.ConditionedStatus, generation int64) {
	if b.stalls {
		status.MarkStalled(generation, b.reason, b.message())
	} else {
		status.MarkReconciling(generation, b.reason, b.message())
	}
}

// waiting is the blocker of a request that has passed the gates and is not committed yet.
func (f facts) waiting(ref v1alpha1.Ref) *blocker {
	busy := fault.ReleaseBusy.In(ref.Kind)
	if version, requested := f.snapshot.versions[ref]; requested && version.Request().Member {
		return &blocker{reason: "Member", err: busy.Errorf("%s waits for the request that includes it", ref)}
	}
	return &blocker{reason: "Releasing", err: busy.Errorf("%s waits to be committed to the record", ref)}
}

// pendingStatus is the status of a request that is not committed.
func (f facts) pendingStatus(version v1alpha1.Version) v1alpha1.VersionStatus {
	v := f.verdicts[v1alpha1.RefOf(version)]
	blocked := cmp.Or(v.blocker, f.waiting(v1alpha1.RefOf(version)))
	status := v1alpha1.VersionStatus{
		ConditionedStatus: *version.Observed().ConditionedStatus.DeepCopy(),
		State:             v1alpha1.StateDraft, Hash: hashOf(version), Checks: v.checks, Error: failureOf(blocked.err),
	}
	blocked.mark(&status.ConditionedStatus, version.GetGeneration())
	shut := slices.Index(gates, blocked.gate)
	for i, gate := range gates {
		switch {
		case shut < 0 || i < shut:
			status.SetCondition(gate, metav1.ConditionTrue, "Passed", "")
		case i == shut:
			status.SetCondition(gate, metav1.ConditionFalse, blocked.reason, blocked.message())
		default:
			status.SetCondition(gate, metav1.ConditionUnknown, "NotReached", "")
		}
	}
	return status
}

// releasedStatus is the status of a version that is committed.
func (f facts) releasedStatus(version v1alpha1.Version, release record.Release) v1alpha1.VersionStatus {
	pinnedBy := f.ledger.pinnedBy(release.Ref)
	status := v1alpha1.VersionStatus{
		ConditionedStatus: *version.Observed().ConditionedStatus.DeepCopy(),
		State:             release.State, Hash: release.Hash, Released: &release.Released, Action: release.Action,
		Current:  f.ledger.current(nameIn(release.Ref)).Version == release.Version,
		Checks:   version.Observed().Checks,
		PinnedBy: pinnedBy[:min(len(pinnedBy), maxPinnedBy)],
	}
	if live(release) {
		status.MarkReady(version.GetGeneration(), "Released", "released")
	} else {
		status.MarkReady(version.GetGeneration(), "Discarded", "discarded")
	}
	for _, gate := range gates {
		status.SetCondition(gate, metav1.ConditionTrue, "Passed", "")
	}
	if release.Override != "" {
		status.SetCondition(v1alpha1.ConditionChecksPassed, metav1.ConditionTrue, reasonOverridden, release.Override)
	}
	return status
}

// copyStatus is the status of a working copy.
func (f facts) copyStatus(workingCopy v1alpha1.WorkingCopy) v1alpha1.WorkingCopyStatus {
	name := NameOf(workingCopy)
	current := f.ledger.current(name)
	status := v1alpha1.WorkingCopyStatus{
		ConditionedStatus: *workingCopy.Observed().ConditionedStatus.DeepCopy(),
		State:             v1alpha1.StateReleased, Current: current.Version, CurrentHash: current.Hash,
		Highest: max(f.ledger.highest(name), workingCopy.Observed().Highest),
	}
	body := standing(workingCopy, &status)
	status.Version, status.Hash = body.Version, body.Hash
	reason, message := "Released", fmt.Sprintf("version %d is released", body.Version)
	if body.Draft {
		status.State = v1alpha1.StateDraft
		reason, message = "Draft", fmt.Sprintf("the draft of version %d is valid", body.Version)
	}
	if blocked := f.copyBlocker(workingCopy, body, status.Highest); blocked != nil {
		blocked.mark(&status.ConditionedStatus, workingCopy.GetGeneration())
	} else {
		status.MarkReady(workingCopy.GetGeneration(), reason, message)
	}
	return status
}

func (f facts) copyBlocker(workingCopy v1alpha1.WorkingCopy, body Standing, highest int32) *blocker {
	if body.Draft {
		release, taken := f.ledger.get(body.Ref)
		version, requested := f.snapshot.versions[body.Ref]
		switch declared := workingCopy.Release() != nil; {
		case taken && release.Hash != body.Hash:
			return &blocker{reason: "NumberTaken", err: numberTaken(body.Ref, highest), stalls: true}
		case taken && release.State == v1alpha1.StateDiscarded && !release.Deleted:
			err := fault.VersionNotReleased.In(body.Kind).Errorf("%s was discarded: restore it, or release version %d", body.Ref, highest+1)
			return &blocker{reason: "Discarded", err: err, stalls: true}
		case requested && hashOf(version) == body.Hash:
			return cmp.Or(f.verdicts[body.Ref].blocker, f.waiting(body.Ref))
		case declared && requested:
			err := fault.VersionConflict.In(body.Kind).Errorf("%s was requested with another body: delete that request, or choose another number", body.Ref)
			return &blocker{reason: "NumberRequested", err: err, stalls: true}
		case declared:
			return f.waiting(body.Ref)
		}
	}
	if problems := f.problems(workingCopy, f.snapshot); len(problems) > 0 {
		own, _ := problems.Split()
		return &blocker{reason: "Invalid", err: problems, stalls: len(own) > 0}
	}
	return nil
}
