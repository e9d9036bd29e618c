package app

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
)

// scratchRoot is the top-level folder that an agent may start without asking.
const scratchRoot = "test"

type creation struct {
	DocumentID
	Definition     v1alpha1.Definition `json:"definition"`
	ConfirmNewRoot bool                `json:"confirm_new_root,omitempty" doc:"An agent sets this once a person has agreed to a new top-level folder."`
}

// Expectation ties a change to the body that its maker has read.
type Expectation struct {
	DocumentID
	Hash string `json:"expected_hash" header:"If-Match" doc:"The hash that was last read."`
}

type edit struct {
	Expectation
	Definition v1alpha1.Definition `json:"definition"`
}

// draftOf gives a body an object, and refuses it for any problem, also one that admission would only warn of.
func (c *Call) draftOf(ctx context.Context, name lifecycle.Name, body v1alpha1.Definition) (v1alpha1.WorkingCopy, *lifecycle.Snapshot, error) {
	draft := v1alpha1.FamilyOf(name.Kind).NewWorkingCopy()
	draft.SetNamespace(c.Namespace)
	draft.SetName(v1alpha1.ObjectName(name.ID))
	reflect.ValueOf(draft.Definition()).Elem().Set(reflect.ValueOf(body).Elem())
	catalog, err := c.reader().For(ctx, draft)
	if err != nil {
		return nil, nil, err
	}
	return draft, catalog, validate.Object(draft, catalog, c.workspace.Limits()).Err()
}

func (c familyCall) create(ctx context.Context, in *creation) (*Document, error) {
	draft, _, err := c.draftOf(ctx, c.name(in.ID), in.Definition)
	if err == nil && c.Surface == v1alpha1.SurfaceMCP && !in.ConfirmNewRoot {
		err = c.knownRoot(ctx, in.ID)
	}
	if err != nil {
		return nil, err
	}
	return c.save(ctx, draft, "")
}

func rootOf(id string) string {
	root, _, _ := strings.Cut(v1alpha1.ID(id), "/")
	return root
}

// knownRoot keeps agents from starting a top-level folder each, since an id is never renamed.
func (c *Call) knownRoot(ctx context.Context, id string) error {
	workingCopies, err := c.members(ctx, ofEveryFamily(v1alpha1.Family.NewWorkingCopyList)...)
	roots := []string{scratchRoot}
	for _, workingCopy := range workingCopies {
		roots = append(roots, rootOf(workingCopy.GetName()))
	}
	if err != nil || slices.Contains(roots, rootOf(id)) {
		return err
	}
	slices.Sort(roots)
	return detailed{
		fault.NewRoot.Errorf("%s would be a new top-level folder: use one of details.roots, or ask a person and send confirm_new_root", rootOf(id)),
		Details{Roots: slices.Compact(roots)},
	}
}

func (c familyCall) update(ctx context.Context, in *edit) (*Document, error) {
	draft, _, err := c.draftOf(ctx, c.name(in.ID), in.Definition)
	if err != nil {
		return nil, err
	}
	return c.save(ctx, draft, in.Hash)
}

func (c familyCall) save(ctx context.Context, draft v1alpha1.WorkingCopy, expectedHash string) (*Document, error) {
	if err := c.lifecycle().Save(ctx, lifecycle.NameOf(draft), draft, expectedHash); err != nil {
		return nil, withCurrent(err)
	}
	stored, err := c.workingCopy(ctx, draft.GetName())
	if err != nil {
		return nil, err
	}
	// Another write may have come since. Its hash must not go to someone who has not read its body.
	v1alpha1.CopyDefinition(stored, draft)
	stored.Observed().Hash = ""
	return documentOf(stored), nil
}

// withCurrent adds to a conflict what the writer has to rebase on.
func withCurrent(err error) error {
	if conflict, ok := errors.AsType[*lifecycle.Conflict](err); ok {
		return detailed{err, Details{Current: documentOf(conflict.Current)}}
	}
	return err
}

func (c familyCall) purge(ctx context.Context, in *Expectation) (Done, error) {
	return Done{}, withCurrent(c.lifecycle().Purge(ctx, c.name(in.ID), in.Hash))
}
