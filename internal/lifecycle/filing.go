package lifecycle

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// fileRequests makes the versions that manifests, approvals and other versions ask for, and
// withdraws those that they no longer do. One that cannot be filed holds no other back.
func (p *pass) fileRequests(ctx context.Context) error {
	for _, version := range p.abandoned() {
		delete(p.snapshot.versions, v1alpha1.RefOf(version))
		p.postpone(remove(ctx, p.keeper.Cluster, version))
	}
	for _, workingCopy := range p.snapshot.copies {
		if release := workingCopy.Release(); release != nil && !p.committed(NameOf(workingCopy).At(release.Version)) {
			p.file(ctx, declaredVersion(workingCopy))
		}
	}
	for _, request := range p.snapshot.requests {
		if version, due := p.snapshot.approvedVersion(request); due {
			p.unfiled[request.UID] = !p.file(ctx, version)
		}
	}
	for _, root := range p.pendingRoots() {
		for _, member := range p.snapshot.memberVersions(root) {
			p.file(ctx, member)
		}
	}
	return nil
}

// file submits a request unless a later one has its number, and reports whether that is now settled.
func (p *pass) file(ctx context.Context, wanted v1alpha1.Version) bool {
	existing := p.snapshot.versions[v1alpha1.RefOf(wanted)]
	if !p.supersedes(wanted, existing) {
		return true
	}
	filed, err := submit(ctx, p.keeper.Cluster, wanted, existing)
	if err != nil {
		delete(p.snapshot.versions, v1alpha1.RefOf(wanted))
		p.postpone(err)
		return false
	}
	p.snapshot.put(filed)
	return true
}

// postpone keeps an error for the end of the pass.
func (p *pass) postpone(err error) { p.errs = append(p.errs, unlessStale(err)) }
