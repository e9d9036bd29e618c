// Package lifecycle is drafts and releases, written once for every family.
//
// A Reader gathers a Snapshot, pure functions decide from it, and a Keeper commits what they
// decide to the record and then publishes it on the objects. A Client is the other side: it makes
// the requests that the command line and the API offer.
package lifecycle

import (
	"cmp"
	"maps"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// Name is an id within its family.
type Name struct{ Kind, ID string }

// NameOf is the id that a working copy or a version belongs to.
func NameOf(member v1alpha1.Member) Name {
	if version, ok := member.(v1alpha1.Version); ok {
		return nameIn(v1alpha1.RefOf(version))
	}
	return Name{member.Family(), v1alpha1.ID(member.GetName())}
}

func nameIn(ref v1alpha1.Ref) Name { return Name{ref.Kind, ref.ID} }

// At is one version of the id.
func (n Name) At(version int32) v1alpha1.Ref {
	return v1alpha1.Pin{ID: n.ID, Version: version}.Ref(n.Kind)
}

func (n Name) String() string { return n.Kind + " " + n.ID }

// Snapshot is what was read of one namespace: all of it, or what one definition refers to. It is a
// plan.Catalog. Its objects may be a cache's own, and are never changed in place.
type Snapshot struct {
	Workspace *workspace.Workspace

	copies      map[Name]v1alpha1.WorkingCopy
	versions    map[v1alpha1.Ref]v1alpha1.Version
	numbers     map[Name][]int32
	datasources map[string]*v1alpha1.Datasource
	requests    map[string]*v1alpha1.ReleaseRequest
}

func newSnapshot(of *workspace.Workspace) *Snapshot {
	return &Snapshot{
		Workspace:   of,
		copies:      map[Name]v1alpha1.WorkingCopy{},
		versions:    map[v1alpha1.Ref]v1alpha1.Version{},
		numbers:     map[Name][]int32{},
		datasources: map[string]*v1alpha1.Datasource{},
		requests:    map[string]*v1alpha1.ReleaseRequest{},
	}
}

// clone is a snapshot that no later put changes.
func (s *Snapshot) clone() *Snapshot {
	return &Snapshot{s.Workspace, maps.Clone(s.copies), maps.Clone(s.versions), maps.Clone(s.numbers), maps.Clone(s.datasources), maps.Clone(s.requests)}
}

// put takes an object in, in place of what was known of it. One that is being deleted counts as gone.
func (s *Snapshot) put(object v1alpha1.Object) {
	if object.GetDeletionTimestamp() != nil {
		return
	}
	switch object := object.(type) {
	case v1alpha1.WorkingCopy:
		s.copies[NameOf(object)] = object
	case v1alpha1.Version:
		s.versions[v1alpha1.RefOf(object)] = object
		s.note(v1alpha1.RefOf(object))
	case *v1alpha1.Datasource:
		s.datasources[object.Name] = object
	case *v1alpha1.ReleaseRequest:
		s.requests[object.Name] = object
	}
}

// note records that a version exists, for the message about a pin that misses it.
func (s *Snapshot) note(ref v1alpha1.Ref) {
	s.numbers[nameIn(ref)] = append(s.numbers[nameIn(ref)], ref.Version)
}

// member finds the body that a pin means. A release comes first, so that no draft can stand in for
// one; and the draft comes before a pending request, since its author may have moved on.
func (s *Snapshot) member(ref v1alpha1.Ref) (v1alpha1.Member, bool) {
	version, requested := s.versions[ref]
	if requested && version.Observed().State.Committed() {
		return version, true
	}
	if draft, found := s.draft(ref); found {
		return draft, true
	}
	return version, requested
}

// draft finds the working copy that would be released under this number.
func (s *Snapshot) draft(ref v1alpha1.Ref) (v1alpha1.WorkingCopy, bool) {
	workingCopy, found := s.copies[nameIn(ref)]
	if !found {
		return nil, false
	}
	standing := StandingOf(workingCopy)
	return workingCopy, standing.Draft && standing.Ref == ref
}

// Definition implements plan.Catalog.
func (s *Snapshot) Definition(ref v1alpha1.Ref) (v1alpha1.Definition, bool) {
	return definitionIn(s, ref)
}

// Released reports whether a pin means a release, or a working copy that has spec.release.
func (s *Snapshot) Released(ref v1alpha1.Ref) bool {
	member, found := s.member(ref)
	if workingCopy, isCopy := member.(v1alpha1.WorkingCopy); found && isCopy {
		return workingCopy.Release() != nil
	}
	return found && isReleased(member)
}

// Versions implements plan.Catalog.
func (s *Snapshot) Versions(kind, id string) []int32 {
	name := Name{kind, v1alpha1.ID(id)}
	numbers := slices.Clone(s.numbers[name])
	if workingCopy, found := s.copies[name]; found {
		numbers = append(numbers, StandingOf(workingCopy).Version)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// Datasource implements plan.Catalog.
func (s *Snapshot) Datasource(name string) (*v1alpha1.DatasourceSpec, bool) {
	datasource, found := s.datasources[name]
	if !found {
		return nil, false
	}
	return &datasource.Spec, true
}

// Calendar implements plan.Catalog.
func (s *Snapshot) Calendar() v1alpha1.Calendar {
	if s.Workspace == nil {
		return v1alpha1.Calendar{}
	}
	return s.Workspace.Spec.Calendar
}

// complete reports whether every object that a body refers to, directly or not, exists.
func complete(definition v1alpha1.Definition, catalog plan.Catalog) bool {
	names := v1alpha1.DatasourcesOf(definition)
	for _, ref := range plan.Closure(definition, catalog) {
		pinned, found := catalog.Definition(ref)
		if !found {
			return false
		}
		names = append(names, v1alpha1.DatasourcesOf(pinned)...)
	}
	return !slices.ContainsFunc(names, func(name string) bool {
		_, found := catalog.Datasource(name)
		return !found
	})
}

func compareRefs(a, b v1alpha1.Ref) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Version, b.Version))
}

func sortedRefs[V any](byRef map[v1alpha1.Ref]V) []v1alpha1.Ref {
	return slices.SortedFunc(maps.Keys(byRef), compareRefs)
}
