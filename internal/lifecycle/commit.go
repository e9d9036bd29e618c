package lifecycle

import (
	"context"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// commit makes a change take place. First it writes to each object that the change relies on, which
// fails if the cache was stale, and which locks the versions: admission does not let one be deleted
// between the commit and the status that shows it. Once the record has failed, the pass commits
// nothing more, and goes on to publish what it can.
func (p *pass) commit(ctx context.Context, c change) error {
	if p.offline != nil {
		return nil
	}
	for _, member := range c.relies {
		if err := p.hold(ctx, member); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	if p.offline = p.keeper.Record.Commit(ctx, p.snapshot.Workspace.UID, p.ledger.revision, c.releases, c.events); p.offline != nil {
		return nil
	}
	p.ledger.revision++
	for _, release := range c.releases {
		p.ledger.set(release)
	}
	return nil
}

func (p *pass) hold(ctx context.Context, member v1alpha1.Member) error {
	held := v1alpha1.Clone(member)
	if version, ok := held.(v1alpha1.Version); ok {
		if p.held[version.GetUID()] {
			return nil
		}
		if _, committed := p.ledger.of(version); !committed {
			*version.Observed() = p.pendingStatus(version)
		}
		version.Observed().Locked, p.held[version.GetUID()] = true, true
	}
	return p.writeStatus(ctx, held)
}

func (p *pass) now() time.Time { return p.ledger.after(time.Now()) }

// fence settles the commit for which an earlier pass left versions locked: it either shows in the
// ledger, or can no longer take place. Only then may they be unlocked.
func (p *pass) fence(ctx context.Context) error {
	for _, version := range p.snapshot.versions {
		if version.Observed().Locked {
			return p.commit(ctx, change{})
		}
	}
	return nil
}

// retireDeleted takes the releases whose objects were deleted out of the running. Their numbers stay taken.
func (p *pass) retireDeleted(ctx context.Context) error {
	c := change{at: p.now()}
	for _, releases := range p.ledger.releases {
		for _, release := range releases {
			if p.committed(release.Ref) || release.Deleted {
				continue
			}
			version, err := p.keeper.Version(ctx, p.snapshot.Workspace.Name, release.Ref)
			if err != nil {
				return err
			}
			if version != nil {
				p.snapshot.put(version)
			}
			if !p.committed(release.Ref) {
				release.Deleted = true
				c.add(release, eventRetired, byManager, record.AuditDetails{})
			}
		}
	}
	return p.commitAny(ctx, c)
}

// recoverReceipts commits what signed receipts say and the record does not. No gate runs again.
func (p *pass) recoverReceipts(ctx context.Context) error {
	claims := p.unrecorded()
	if len(claims) == 0 || p.offline != nil {
		return nil
	}
	keys, err := p.keeper.keyring(ctx, true)
	if err != nil {
		return err
	}
	var c change
	by := byManager
	by.Time.Time = p.now()
	for _, claim := range claims {
		if keys.verifies(claim) {
			c.releases = append(c.releases, claim.Release)
			c.events = append(c.events, auditEvent(claim.Ref, eventRecovered, by, record.AuditDetails{Hash: claim.Hash}))
		}
	}
	return p.commitAny(ctx, c)
}

func (p *pass) commitAny(ctx context.Context, c change) error {
	if len(c.releases) == 0 {
		return nil
	}
	return p.commit(ctx, c)
}

// release judges the pending requests, dependencies first, and commits each that has passed.
func (p *pass) releasePending(ctx context.Context) error {
	for _, ref := range p.snapshot.dependenciesFirst() {
		version := p.snapshot.versions[ref]
		if _, committed := p.ledger.of(version); committed {
			continue
		}
		p.verdicts[ref] = p.judge(version)
		if p.verdicts[ref].blocker != nil || version.Request().Member {
			continue
		}
		if err := p.commit(ctx, p.releaseOf(version, p.now())); err != nil {
			return err
		}
	}
	return nil
}

// act commits the actions that releasers asked for, and the switches that manifests imply.
func (p *pass) act(ctx context.Context) error {
	for _, ref := range p.unanswered() {
		if err := p.commit(ctx, p.answer(p.snapshot.versions[ref], p.now())); err != nil {
			return err
		}
	}
	for _, workingCopy := range p.snapshot.copies {
		if err := p.commitAny(ctx, p.switchBack(workingCopy, p.now())); err != nil {
			return err
		}
	}
	return nil
}

// dependenciesFirst lists the workspace's versions, each after all that it pins.
func (s *Snapshot) dependenciesFirst() (order []v1alpha1.Ref) {
	for _, ref := range Closure(pins(sortedRefs(s.versions)), frozen{s}) {
		if _, found := s.versions[ref]; found {
			order = append(order, ref)
		}
	}
	return order
}

// pins is a body that consists of its pins.
type pins []v1alpha1.Ref

func (p pins) Pins() []v1alpha1.Ref { return p }
