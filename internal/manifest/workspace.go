package manifest

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// Workspace is what a namespace would hold if a set were applied to it: the documents that name it,
// and those that name none. It is a plan.Catalog.
type Workspace struct {
	set       *Set
	namespace string
	// named has each document by its kind and name. clashes has those whose name was already taken.
	named   map[[2]string]*Document
	clashes map[*Document]fault.Problem
	// bodies has the versions of each id, a working copy among them under its draft's number.
	bodies map[family]map[int32]*Document
	// urls has the datasources that the caller gave, over those of the documents.
	urls       map[string]string
	lakeTables func() []v1alpha1.LakeTable
	// pathConflicts has the Endpoints whose paths are taken, by name.
	pathConflicts func() map[string]fault.Problems
}

type family struct{ kind, id string }

// Namespaces lists those that the documents name, or just "" when they name none.
func (s *Set) Namespaces() []string {
	named := map[string]bool{}
	for _, document := range s.Documents {
		named[document.Object.GetNamespace()] = true
	}
	if delete(named, ""); len(named) == 0 {
		return []string{""}
	}
	return slices.Sorted(maps.Keys(named))
}

// Workspace gathers one namespace's documents. urls defines or overrides datasources, by name.
func (s *Set) Workspace(namespace string, urls map[string]string) *Workspace {
	w := &Workspace{
		set: s, namespace: namespace, urls: urls,
		named: map[[2]string]*Document{}, clashes: map[*Document]fault.Problem{}, bodies: map[family]map[int32]*Document{},
	}
	w.lakeTables = sync.OnceValue(w.findLakeTables)
	w.pathConflicts = sync.OnceValue(w.findPathConflicts)
	var copies []*Document
	for _, document := range w.Documents() {
		key := [2]string{document.Object.GetObjectKind().GroupVersionKind().Kind, document.Object.GetName()}
		if first := w.named[key]; first != nil && key[1] != "" {
			w.clash(document, "metadata.name", first, "it is already defined")
			continue
		}
		w.named[key] = document
		switch object := document.Object.(type) {
		case v1alpha1.Version:
			w.versions(object.Family(), object.Request().ID)[object.Request().Version] = document
		case v1alpha1.WorkingCopy:
			copies = append(copies, document)
		}
	}
	for _, document := range copies {
		w.number(document)
	}
	return w
}

// Documents lists those of the workspace, in the order of their files.
func (w *Workspace) Documents() []*Document {
	return slices.DeleteFunc(slices.Clone(w.set.Documents), func(document *Document) bool {
		return cmp.Or(document.Object.GetNamespace(), w.namespace) != w.namespace
	})
}

func (w *Workspace) versions(kind, id string) map[int32]*Document {
	key := family{kind, v1alpha1.ID(id)}
	if w.bodies[key] == nil {
		w.bodies[key] = map[int32]*Document{}
	}
	return w.bodies[key]
}

// number files a working copy under the version that it asks for, or else under the next.
func (w *Workspace) number(document *Document) {
	object := document.Object.(v1alpha1.WorkingCopy)
	versions := w.versions(object.Family(), object.GetName())
	number := int32(1)
	for taken := range versions {
		number = max(number, taken+1)
	}
	if release := object.Release(); release != nil {
		number = release.Version
	}
	if frozen := versions[number]; frozen != nil && v1alpha1.Hash(frozen.Object.(v1alpha1.Member).Definition()) != v1alpha1.Hash(object.Definition()) {
		w.clash(document, "spec.release.version", frozen, "a released number never takes another body, and this one has one")
	}
	versions[number] = document
}

func (w *Workspace) clash(document *Document, path string, first *Document, message string) {
	var problems fault.Problems
	problems.Add(fault.DuplicateName, path, "%s at %s:%d", message, first.File, first.lines[""])
	w.clashes[document] = problems[0]
}

// Find returns the document of a version. Without a number it is the working copy, or else the
// highest version.
func (w *Workspace) Find(ref v1alpha1.Ref) (*Document, bool) {
	if ref.Version == 0 {
		if document := w.named[[2]string{ref.Kind, v1alpha1.ObjectName(ref.ID)}]; document != nil {
			return document, true
		}
		if versions := w.Versions(ref.Kind, ref.ID); len(versions) > 0 {
			ref.Version = versions[len(versions)-1]
		}
	}
	document, found := w.bodies[family{ref.Kind, v1alpha1.ID(ref.ID)}][ref.Version]
	return document, found
}

// IDs lists a family's ids, in order.
func (w *Workspace) IDs(kind string) []string {
	var ids []string
	for key := range w.bodies {
		if key.kind == kind {
			ids = append(ids, key.id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Definition implements plan.Catalog.
func (w *Workspace) Definition(ref v1alpha1.Ref) (v1alpha1.Definition, bool) {
	if document, found := w.Find(ref); found && ref.Version != 0 {
		return document.Object.(v1alpha1.Member).Definition(), true
	}
	return nil, false
}

// Released reports whether the files release the body that a pin means.
func (w *Workspace) Released(ref v1alpha1.Ref) bool {
	document, found := w.Find(ref)
	if !found {
		return false
	}
	workingCopy, isCopy := document.Object.(v1alpha1.WorkingCopy)
	return !isCopy || workingCopy.Release() != nil
}

// Versions implements plan.Catalog.
func (w *Workspace) Versions(kind, id string) []int32 {
	return slices.Sorted(maps.Keys(w.bodies[family{kind, v1alpha1.ID(id)}]))
}

// Limits are those of the Workspace document, if there is one.
func (w *Workspace) Limits() plan.Limits { return w.settings().Limits() }

// Calendar implements plan.Catalog.
func (w *Workspace) Calendar() v1alpha1.Calendar { return w.settings().Spec.Calendar }

func (w *Workspace) settings() *workspace.Workspace {
	var own v1alpha1.WorkspaceSpec
	if document := w.named[[2]string{"Workspace", v1alpha1.WorkspaceName}]; document != nil {
		own = document.Object.(*v1alpha1.Workspace).Spec
	}
	spec, _ := new(workspace.Policy).Apply(&own)
	return &workspace.Workspace{Spec: spec}
}
