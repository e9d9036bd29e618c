package lifecycle

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// The audit events of a family, each after its prefix.
const (
	eventReleased    = "version.released"
	eventDiscarded   = "version.discarded"
	eventRestored    = "version.restored"
	eventSwitched    = "current_switched"
	eventRefused     = "version.action_refused"
	eventRecovered   = "version.recovered"
	eventRetired     = "version.retired"
	eventPurged      = "version.purged"
	eventWithdrawn   = "version.withdrawn"
	eventDeleted     = "version.deleted"
	eventCopyDeleted = "working_copy.deleted"
)

// byManager is the actor of what follows from the state of the cluster, and from nobody's request.
var byManager = v1alpha1.Attribution{User: "manager", Surface: v1alpha1.SurfaceManager}

// change is one commit.
type change struct {
	at       time.Time
	releases []record.Release
	events   []record.AuditEvent
	// relies are the objects that it was decided from. It is committed only if none has changed.
	relies []v1alpha1.Member
}

// add changes a release, and audits that.
func (c *change) add(release record.Release, event string, by v1alpha1.Attribution, details record.AuditDetails) {
	release.Changed, by.Time = c.at, metav1.NewMicroTime(c.at)
	details.Hash = release.Hash
	c.releases = append(c.releases, release)
	c.events = append(c.events, auditEvent(release.Ref, event, by, details))
}

func auditEvent(subject v1alpha1.Ref, event string, by v1alpha1.Attribution, details record.AuditDetails) record.AuditEvent {
	details.Commit = by.Commit
	return record.AuditEvent{
		Time: by.Time.Time, Name: v1alpha1.FamilyOf(subject.Kind).Prefix + "." + event,
		Actor: by.User, Surface: by.Surface, Subject: subject, Details: details,
	}
}

// releaseOf decides the commit of a request that has passed the gates, with all of its members.
func (f facts) releaseOf(root v1alpha1.Version, at time.Time) change {
	c := change{at: at}
	rootRef := v1alpha1.RefOf(root)
	for _, ref := range append(plan.Closure(root.Definition(), frozen{f.snapshot}), rootRef) {
		version := f.snapshot.versions[ref]
		c.relies = append(c.relies, version)
		if _, committed := f.ledger.of(version); committed {
			continue
		}
		if declaring, found := f.snapshot.declaring(nameIn(ref)); found {
			c.relies = append(c.relies, declaring)
		}
		release := f.newRelease(version, at)
		details := record.AuditDetails{
			Author: v1alpha1.EditedBy.Of(version).User, Reason: release.Override, Checks: f.verdicts[ref].checks,
			Previous: f.ledger.current(nameIn(ref)).Version, Dependencies: digests(version.Definition(), frozen{f.snapshot}),
		}
		if ref != rootRef {
			details.With = &rootRef
		}
		c.add(release, eventReleased, release.Released, details)
	}
	return c
}

func (f facts) newRelease(version v1alpha1.Version, at time.Time) record.Release {
	ref := v1alpha1.RefOf(version)
	release := record.Release{
		Digest: v1alpha1.Digest{Ref: ref, Hash: hashOf(version)}, State: v1alpha1.StateReleased,
		Pins: version.Definition().Pins(), Released: v1alpha1.RequestedBy.Of(version),
	}
	release.Released.Time = metav1.NewMicroTime(at)
	if len(failedChecks("check", f.verdicts[ref].checks)) > 0 {
		release.Override = version.Request().Reason
	}
	// An action that came along in a copy of the object was asked of its original. Only a discard still applies.
	if action := version.Request().Action; action != nil && action.Type != v1alpha1.ActionDiscard {
		release.Action = &v1alpha1.ActionResult{Action: *action}
	}
	release.MadeCurrent = f.rank(version, at)
	return release
}

// rank places a new release in the order that decides which one is current.
func (f facts) rank(version v1alpha1.Version, at time.Time) time.Time {
	ref := v1alpha1.RefOf(version)
	if declaring, found := f.snapshot.declaring(nameIn(ref)); found {
		if declaring.Release().Version == ref.Version {
			return at
		}
		return time.Time{}
	}
	// A backup whose key was lost passes the gates again, but keeps its order. That needs no
	// signature: whoever may create versions may switch between them.
	if claim, ok := parseReceipt(version); ok && claim.describes(version) && claim.MadeCurrent.Before(at) {
		return claim.MadeCurrent
	}
	if ref.Version < f.ledger.highest(nameIn(ref)) {
		return time.Time{}
	}
	return at
}

// declaring finds an id's working copy, if it has spec.release.
func (s *Snapshot) declaring(name Name) (v1alpha1.WorkingCopy, bool) {
	workingCopy, found := s.copies[name]
	return workingCopy, found && workingCopy.Release() != nil
}

// digests hashes all that a body pins, directly or not, as far as the catalog has it.
func digests(definition v1alpha1.Definition, catalog bodies) (all []v1alpha1.Digest) {
	for _, ref := range plan.Closure(definition, catalog) {
		if member, found := catalog.member(ref); found {
			all = append(all, v1alpha1.Digest{Ref: ref, Hash: hashOf(member)})
		}
	}
	return all
}

// switchBack decides the commit that makes the release that a manifest declares current again.
// It is empty when there is nothing to do.
func (f facts) switchBack(workingCopy v1alpha1.WorkingCopy, at time.Time) change {
	if workingCopy.Release() == nil {
		return change{}
	}
	name := NameOf(workingCopy)
	release, _ := f.ledger.get(name.At(workingCopy.Release().Version))
	previous := f.ledger.current(name).Version
	if !live(release) || release.Hash != hashOf(workingCopy) || release.Version == previous {
		return change{}
	}
	c := change{at: at, relies: []v1alpha1.Member{workingCopy}}
	release.MadeCurrent = at
	c.add(release, eventSwitched, v1alpha1.RequestedBy.Of(workingCopy), record.AuditDetails{Previous: previous})
	return c
}
