// Package bump does a repository's bookkeeping after an edit: it gives each changed body a new
// number, moves the pins that followed the old one, and keeps a manifest of each older version that
// something still pins. It changes only those numbers in the files, and leaves all else as written.
package bump

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

// Plan is what has to change.
type Plan struct {
	// Notes say what changes, a line each.
	Notes []string
	// Files has the new text of each file that changes.
	Files map[string][]byte
}

// name is an id, within a family and a namespace.
type name struct{ namespace, kind, id string }

func nameOf(member v1alpha1.Member) name {
	id := member.GetName()
	if version, ok := member.(v1alpha1.Version); ok {
		id = version.Request().ID
	}
	return name{member.GetNamespace(), member.Family(), v1alpha1.ID(id)}
}

// numbered is one version of a name.
type numbered struct {
	name
	version int32
}

// numberOf says which version a document is. A working copy with no spec.release is none.
func numberOf(member v1alpha1.Member) (numbered, bool) {
	if version, ok := member.(v1alpha1.Version); ok {
		return numbered{nameOf(member), version.Request().Version}, true
	}
	if release := member.(v1alpha1.WorkingCopy).Release(); release != nil {
		return numbered{nameOf(member), release.Version}, true
	}
	return numbered{}, false
}

func pinsOf(member v1alpha1.Member) (pins []numbered) {
	for _, ref := range member.Definition().Pins() {
		pins = append(pins, numbered{name{member.GetNamespace(), ref.Kind, ref.ID}, ref.Version})
	}
	return pins
}

// file is a file's text as it now stands, and the documents that it holds.
type file struct {
	path    string
	text    []byte
	members []v1alpha1.Member
	// scheduled are the versions that its Schedules, Backfills and Endpoints pin. Those pins never move.
	scheduled []numbered
}

func parse(path string, text []byte) *file {
	f := &file{path: path, text: text}
	set, _ := manifest.Read([]string{"-"}, bytes.NewReader(text)) // Memory can always be read.
	for _, document := range set.Documents {
		if member, ok := document.Object.(v1alpha1.Member); ok {
			f.members = append(f.members, member)
		}
		if ref := runBy(document.Object).Ref(v1alpha1.KindPipeline); ref.Version != 0 {
			f.scheduled = append(f.scheduled, numbered{name{document.Object.GetNamespace(), ref.Kind, ref.ID}, ref.Version})
		}
	}
	return f
}

// runBy is the pipeline that an object goes on running, if it is of such a kind.
func runBy(object v1alpha1.Object) v1alpha1.Pin {
	switch object := object.(type) {
	case v1alpha1.Recurring:
		return object.Recurrence().Pipeline
	case *v1alpha1.Endpoint:
		return object.Spec.Pipeline
	default:
		return v1alpha1.Pin{}
	}
}

type bumper struct {
	*history
	files []*file
	// moves says where each pin that followed a changed body has to go.
	moves map[numbered]int32
	plan  Plan
}

// Make compares the manifests of a folder, which are at the given paths, with those of a Git commit.
func Make(ctx context.Context, dir, base string, paths []string) (*Plan, error) {
	past, err := readHistory(ctx, dir, base)
	if err != nil {
		return nil, err
	}
	b := &bumper{history: past, moves: map[numbered]int32{}, plan: Plan{Files: map[string][]byte{}}}
	keptPath := filepath.Join(dir, keptFile)
	for _, path := range slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == keptPath }) {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		b.files = append(b.files, parse(path, text))
	}
	if err := b.settle(); err != nil {
		return nil, err
	}
	if err := b.keep(keptPath); err != nil {
		return nil, err
	}
	return &b.plan, nil
}

// settle repeats until nothing changes, since moving a pin changes a body, which moves its own pins.
func (b *bumper) settle() error {
	rounds := 3
	for _, f := range b.files {
		rounds += 3 * len(f.members)
	}
	for range rounds {
		moves, changed := maps.Clone(b.moves), false
		for i, f := range b.files {
			edits, err := b.editsOf(f)
			if err != nil {
				return fault.BumpFailed.Errorf("%s: %w", f.path, err)
			}
			if len(edits) > 0 {
				b.files[i], changed = parse(f.path, apply(f.text, edits)), true
				b.plan.Files[f.path] = b.files[i].text
			}
		}
		if !changed && maps.Equal(moves, b.moves) {
			return nil
		}
	}
	return fault.BumpFailed.Errorf("the numbers do not settle: do some pins form a cycle?")
}

func (b *bumper) editsOf(f *file) (edits []edit, err error) {
	source := source{text: f.text, json: filepath.Ext(f.path) == ".json"}
	for _, member := range f.members {
		workingCopy, ok := member.(v1alpha1.WorkingCopy)
		if !ok {
			continue
		}
		more, err := b.movePins(&source, workingCopy)
		// The number is decided once the body has stopped changing.
		if err == nil && len(more) == 0 && workingCopy.Release() != nil {
			more, err = b.renumber(&source, workingCopy)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", workingCopy.Family(), workingCopy.GetName(), err)
		}
		edits = append(edits, more...)
	}
	return edits, nil
}

func (b *bumper) movePins(source *source, workingCopy v1alpha1.WorkingCopy) (edits []edit, err error) {
	for _, pin := range pinsOf(workingCopy) {
		to, moves := b.moves[pin]
		if !moves {
			continue
		}
		more, err := source.movePin(workingCopy, pin, to)
		if err != nil {
			return nil, err
		}
		if edits = append(edits, more...); len(more) > 0 {
			b.note("%s %s: pins %s v%d, not v%d", workingCopy.Family(), nameOf(workingCopy).id, pin.id, to, pin.version)
		}
	}
	return edits, nil
}

func (b *bumper) renumber(source *source, workingCopy v1alpha1.WorkingCopy) ([]edit, error) {
	now, _ := numberOf(workingCopy)
	release := v1alpha1.Release{Version: b.numberFor(workingCopy)}
	b.follow(now, release.Version)
	if before, existed := b.base[now.name]; existed {
		b.follow(numbered{now.name, before.Release().Version}, release.Version)
		// A reason overrode the checks of one version, and must not override the next one's.
		if reason := workingCopy.Release().Reason; reason != before.Release().Reason {
			release.Reason = reason
		}
	}
	if release.Version == now.version {
		return nil, nil
	}
	b.note("%s %s: version %d, not %d", now.kind, now.id, release.Version, now.version)
	return source.setRelease(workingCopy, release)
}

// follow has the pins at one number go to another, where they then stay.
func (b *bumper) follow(from numbered, to int32) {
	b.moves[from] = to
	delete(b.moves, numbered{from.name, to})
}

// numberFor keeps a number that this body had before, or that no body has had.
func (b *bumper) numberFor(workingCopy v1alpha1.WorkingCopy) int32 {
	now, _ := numberOf(workingCopy)
	same := func(other v1alpha1.Member) bool {
		return other != nil && v1alpha1.Hash(other.Definition()) == v1alpha1.Hash(workingCopy.Definition())
	}
	switch earlier, before := b.bodies[now], b.base[now.name]; {
	case same(earlier):
		return now.version
	case same(before):
		return before.Release().Version
	case earlier == nil:
		return now.version
	default:
		return b.highest[now.name] + 1
	}
}

func (b *bumper) note(format string, args ...any) {
	b.plan.Notes = append(b.plan.Notes, fmt.Sprintf(format, args...))
}
