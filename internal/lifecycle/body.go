package lifecycle

import (
	"context"
	"errors"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
)

// Body is a definition of any family, with all that it refers to.
type Body struct {
	v1alpha1.Digest
	Definition v1alpha1.Definition
	// Released is true of a release. All that it pins are then releases too.
	Released bool
	Catalog  *Snapshot
}

// TreeHash stands for the body and all that it pins.
func (b *Body) TreeHash() string {
	tree := v1alpha1.Proposal{Draft: b.Digest}
	// What a release pins never changes.
	if !b.Released {
		tree.Dependencies = digests(b.Definition, b.Catalog)
	}
	return tree.Hash()
}

// Pinned tells of one of the body's pins, all of which its catalog has.
func (b *Body) Pinned(ref v1alpha1.Ref) (hash string, released bool) {
	member, _ := b.Catalog.member(ref)
	return hashOf(member), isReleased(member)
}

// Body finds the version that a ref names, or else the working copy, to be shown now. A draft must be
// valid, and comes with its problems. A release was at its gate, and a Datasource that has gone since fails only what uses it.
func (r Reader) Body(ctx context.Context, namespace string, asked v1alpha1.Ref) (*Body, error) {
	// A release never changes, so the API server is asked only about what the cache does not have as one.
	if asked.Version != 0 {
		if body, err := r.Cached().body(ctx, namespace, asked); err == nil && body.Released {
			return body, nil
		}
	}
	return r.body(ctx, namespace, asked)
}

func (r Reader) body(ctx context.Context, namespace string, asked v1alpha1.Ref) (*Body, error) {
	s, err := r.open(ctx, namespace)
	if err != nil {
		return nil, err
	}
	ref, err := r.readTarget(ctx, s, asked)
	if err != nil {
		return nil, err
	}
	member, err := s.target(ref, asked.Version == 0)
	if _, releasing := errors.AsType[*Wait](err); releasing {
		member, _ = s.member(ref)
	} else if err != nil {
		return nil, err
	}
	if member == nil {
		return nil, notFound(s, asked)
	}
	if err := r.gather(ctx, s, member.Definition()); err != nil {
		return nil, err
	}
	body := &Body{v1alpha1.Digest{Ref: ref, Hash: hashOf(member)}, member.Definition(), isReleased(member), s}
	if !body.Released {
		return body, validate.Object(member, s, s.Workspace.Limits()).Err()
	}
	pins := plan.Closure(body.Definition, s)
	if at := slices.IndexFunc(pins, s.unreleased); at >= 0 {
		return nil, fault.DependencyNotReleased.In(ref.Kind).Errorf("%s pins %s, whose release is not there: restore it", ref, pins[at])
	}
	return body, nil
}

// Current is the number of an id's current release. It fails if there is none.
func (r Reader) Current(ctx context.Context, namespace string, name Name) (int32, error) {
	switch workingCopy, err := r.WorkingCopy(ctx, namespace, name); {
	case err != nil:
		return 0, err
	case workingCopy == nil:
		return 0, fault.VersionNotFound.In(name.Kind).Errorf("there is no %s in %s", fault.Cut(name.String(), maxMessage), namespace)
	case workingCopy.Observed().Current == 0:
		return 0, fault.VersionNotReleased.In(name.Kind).Errorf("%s has no release yet: release it, or ask for its draft", name)
	default:
		return workingCopy.Observed().Current, nil
	}
}
