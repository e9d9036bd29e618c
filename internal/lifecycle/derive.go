package lifecycle

import (
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// freeze makes the request to release an object's body. It takes none of the object's labels.
func freeze(body v1alpha1.Member, request v1alpha1.VersionRequest) v1alpha1.Version {
	version := v1alpha1.FamilyOf(body.Family()).NewVersion()
	version.SetNamespace(body.GetNamespace())
	version.SetName(v1alpha1.VersionName(request.ID, request.Version))
	*version.Request() = request
	v1alpha1.CopyDefinition(version, body)
	return version
}

// onBehalf freezes a working copy in the name of the person who asked.
func onBehalf(workingCopy v1alpha1.WorkingCopy, request v1alpha1.VersionRequest, by v1alpha1.Attribution) v1alpha1.Version {
	version := freeze(workingCopy, request)
	v1alpha1.RequestedBy.Set(version, by)
	v1alpha1.EditedBy.Set(version, v1alpha1.EditedBy.Of(workingCopy))
	return version
}

func derived(version v1alpha1.Version) v1alpha1.Version {
	v1alpha1.Annotate(version, v1alpha1.AnnotationDerived, "true")
	return version
}

// declaredVersion is the request that a working copy's spec.release is shorthand for.
func declaredVersion(workingCopy v1alpha1.WorkingCopy) v1alpha1.Version {
	release := workingCopy.Release()
	request := v1alpha1.VersionRequest{Pin: NameOf(workingCopy).At(release.Version).Pin, Reason: release.Reason, Dependencies: release.Dependencies}
	version := derived(onBehalf(workingCopy, request, v1alpha1.RequestedBy.Of(workingCopy)))
	// A working copy may come back from a backup before its version does.
	if claim, ok := parseReceipt(workingCopy); ok && claim.describes(version) {
		v1alpha1.Annotate(version, v1alpha1.AnnotationReceipt, workingCopy.GetAnnotations()[v1alpha1.AnnotationReceipt])
	}
	return version
}

// memberVersions are the requests for those of a version's members whose drafts are as reviewed.
func (s *Snapshot) memberVersions(root v1alpha1.Version) (versions []v1alpha1.Version) {
	for _, member := range plan.Closure(root.Definition(), s) {
		draft, found := s.reviewedDraft(member, root.Request().Dependencies)
		if !found || !includes(root, member) {
			continue
		}
		request := v1alpha1.VersionRequest{Pin: member.Pin, Reason: root.Request().Reason, Member: true}
		closure := plan.Closure(draft.Definition(), s)
		for _, dependency := range root.Request().Dependencies {
			if ref := dependency.Normal(); slices.Contains(closure, ref) {
				request.Dependencies = append(request.Dependencies, dependency)
				if includes(root, ref) {
					request.Members = append(request.Members, ref)
				}
			}
		}
		versions = append(versions, derived(onBehalf(draft, request, v1alpha1.RequestedBy.Of(root))))
	}
	return versions
}

// reviewedDraft finds a draft that Git does not manage, and whose hash is among those reviewed.
func (s *Snapshot) reviewedDraft(ref v1alpha1.Ref, reviewed []v1alpha1.Digest) (v1alpha1.WorkingCopy, bool) {
	draft, found := s.draft(ref)
	if !found || draft.Release() != nil {
		return nil, false
	}
	hash := hashOf(draft)
	return draft, slices.ContainsFunc(reviewed, func(d v1alpha1.Digest) bool { return d.Normal() == ref && d.Hash == hash })
}

// supersedes reports whether a request that the manager would make takes the place of what has its
// number now, which may be nil. The later request wins, and a release is never replaced.
func (f facts) supersedes(wanted, existing v1alpha1.Version) bool {
	if release, taken := f.ledger.get(v1alpha1.RefOf(wanted)); taken && (!release.Deleted || release.Hash != hashOf(wanted)) {
		return false
	}
	return existing == nil || untouched(existing) &&
		v1alpha1.RequestedBy.Of(wanted).Time.After(v1alpha1.RequestedBy.Of(existing).Time.Time)
}

// untouched is true of a request that shows no sign of ever having been committed.
func untouched(version v1alpha1.Version) bool {
	status := version.Observed()
	return !status.State.Committed() && !status.Locked && version.GetAnnotations()[v1alpha1.AnnotationReceipt] == ""
}

// abandoned lists the pending requests that the manager made for something that no longer asks for them.
func (f facts) abandoned() (versions []v1alpha1.Version) {
	listed := map[v1alpha1.Ref]bool{}
	for _, root := range f.pendingRoots() {
		for _, member := range root.Request().Members {
			listed[member.Normal()] = true
		}
	}
	for ref, version := range f.snapshot.versions {
		if _, committed := f.ledger.of(version); committed || !untouched(version) || version.GetAnnotations()[v1alpha1.AnnotationDerived] == "" {
			continue
		}
		workingCopy, found := f.snapshot.declaring(nameIn(ref))
		declared := found && workingCopy.Release().Version == ref.Version && hashOf(workingCopy) == hashOf(version)
		if member := version.Request().Member; member && !listed[ref] || !member && !declared {
			versions = append(versions, version)
		}
	}
	return versions
}

// pendingRoots lists the pending requests that have members, and are not members themselves.
func (f facts) pendingRoots() (roots []v1alpha1.Version) {
	for _, ref := range sortedRefs(f.snapshot.versions) {
		version := f.snapshot.versions[ref]
		if _, committed := f.ledger.of(version); !committed && len(version.Request().Members) > 0 && !version.Request().Member {
			roots = append(roots, version)
		}
	}
	return roots
}
