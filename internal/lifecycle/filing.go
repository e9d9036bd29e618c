package lifecycle

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// fileRequests makes the versions that manifests, approvals and other versions ask for, and
// withdraws those that they no longer do. One that cannot be filed holds no other back.
func (p *pass) fileRequests(ctx context.Context) {
	abandoned := p.abandoned()
	for _, version := range abandoned {
		delete(p.snapshot.versions, v1alpha1.RefOf(version))
	}
	writeAll(p, abandoned, func(version v1alpha1.Version) error { return remove(ctx, p.keeper.Cluster, version) })

	var declared []v1alpha1.Version
	for name, workingCopy := range p.snapshot.copies {
		if release := workingCopy.Release(); release != nil && !p.committed(name.At(release.Version)) {
			declared = append(declared, declaredVersion(workingCopy))
		}
	}
	p.file(ctx, declared...)
	for _, request := range p.snapshot.requests {
		if version, due := p.snapshot.approvedVersion(request); due {
			p.unfiled[request.UID] = !p.file(ctx, version)
		}
	}
	for _, root := range p.pendingRoots() {
		p.file(ctx, p.snapshot.memberVersions(root)...)
	}
}

// file submits each request unless a later one has its number, and reports whether none failed.
// What stood in a request's way is not judged in this pass, even if it could not be replaced.
func (p *pass) file(ctx context.Context, versions ...v1alpha1.Version) bool {
	type filing struct{ wanted, stored v1alpha1.Version }
	var due []*filing
	for _, wanted := range versions {
		if existing := p.snapshot.versions[v1alpha1.RefOf(wanted)]; p.supersedes(wanted, existing) {
			due = append(due, &filing{wanted, existing})
			delete(p.snapshot.versions, v1alpha1.RefOf(wanted))
		}
	}
	filed := writeAll(p, due, func(f *filing) (err error) {
		f.stored, err = submit(ctx, p.keeper.Cluster, f.wanted, f.stored)
		return err
	})
	for _, f := range filed {
		p.snapshot.put(f.stored)
	}
	return len(filed) == len(due)
}
