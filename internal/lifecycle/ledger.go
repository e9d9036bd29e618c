package lifecycle

import (
	"cmp"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// ledger is a workspace's releases, as the record holds them at one revision. It is the truth that
// statuses and receipts follow.
type ledger struct {
	revision int64
	releases map[Name]map[int32]record.Release
	// pinners holds, for each version, the live releases that pin it directly.
	pinners map[v1alpha1.Ref]map[v1alpha1.Ref]bool
	// latest is the time of the last change.
	latest time.Time
}

func newLedger(releases []record.Release, revision int64) *ledger {
	l := &ledger{
		revision: revision,
		releases: map[Name]map[int32]record.Release{},
		pinners:  map[v1alpha1.Ref]map[v1alpha1.Ref]bool{},
	}
	for _, release := range releases {
		l.set(release)
	}
	return l
}

// publishedLedger is what the statuses say of the ledger. It stands in while the record is down,
// when nothing is committed.
func publishedLedger(s *Snapshot) *ledger {
	l := newLedger(nil, 0)
	for ref, version := range s.versions {
		if status := version.Observed(); status.State.Committed() {
			release := record.Release{Digest: v1alpha1.Digest{Ref: ref, Hash: status.Hash}, State: status.State}
			if status.Current {
				release.MadeCurrent = time.Unix(0, 0)
			}
			l.set(release)
		}
	}
	return l
}

func (l *ledger) set(release record.Release) {
	name := nameIn(release.Ref)
	if l.releases[name] == nil {
		l.releases[name] = map[int32]record.Release{}
	}
	l.releases[name][release.Version] = release
	for _, pin := range release.Pins {
		if l.pinners[pin] == nil {
			l.pinners[pin] = map[v1alpha1.Ref]bool{}
		}
		if live(release) {
			l.pinners[pin][release.Ref] = true
		} else {
			delete(l.pinners[pin], release.Ref)
		}
	}
	if release.Changed.After(l.latest) {
		l.latest = release.Changed
	}
}

func live(release record.Release) bool {
	return release.State == v1alpha1.StateReleased && !release.Deleted
}

// get finds whatever was released under a number, even if it was deleted since.
func (l *ledger) get(ref v1alpha1.Ref) (record.Release, bool) {
	release, found := l.releases[nameIn(ref)][ref.Version]
	return release, found
}

// of finds the release that an object is. A version that has none is a pending request.
func (l *ledger) of(version v1alpha1.Version) (record.Release, bool) {
	release, found := l.get(v1alpha1.RefOf(version))
	if !found || release.Deleted || release.Hash != hashOf(version) {
		return record.Release{}, false
	}
	return release, true
}

// current is the live release that was released or switched to last. It is zero when there is none.
func (l *ledger) current(name Name) (current record.Release) {
	for _, release := range l.releases[name] {
		if live(release) && cmp.Or(release.MadeCurrent.Compare(current.MadeCurrent), cmp.Compare(release.Version, current.Version)) > 0 {
			current = release
		}
	}
	return current
}

func (l *ledger) highest(name Name) (highest int32) {
	for number := range l.releases[name] {
		highest = max(highest, number)
	}
	return highest
}

func (l *ledger) pinnedBy(ref v1alpha1.Ref) []v1alpha1.Ref { return sortedRefs(l.pinners[ref]) }

// after turns a clock's reading into a time that is later than every commit so far, so that their
// order survives a clock that steps back.
func (l *ledger) after(now time.Time) time.Time {
	now = now.UTC().Truncate(time.Microsecond)
	if now.After(l.latest) {
		return now
	}
	return l.latest.Add(time.Microsecond)
}
