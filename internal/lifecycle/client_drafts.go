package lifecycle

import (
	"context"
	"fmt"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Conflict is the cause of a <family>.version.conflict. It carries what the writer has to rebase on.
type Conflict struct{ Current v1alpha1.WorkingCopy }

func (c *Conflict) Error() string {
	by := v1alpha1.EditedBy.Of(c.Current)
	return fmt.Sprintf("%s now has the hash %s, as %q left it: read it again, and make the edit on top", NameOf(c.Current), hashOf(c.Current), by.User)
}

func unchanged(workingCopy v1alpha1.WorkingCopy, expectedHash string) error {
	if hashOf(workingCopy) == expectedHash {
		return nil
	}
	return fault.VersionConflict.In(workingCopy.Family()).Errorf("%w", &Conflict{workingCopy})
}

// Save writes a body as an id's draft, provided that the working copy still has the hash that the
// writer last read. With "" for that hash, it makes a new working copy.
func (c *Client) Save(ctx context.Context, name Name, body v1alpha1.Member, expectedHash string) error {
	return write(ctx, func() error {
		workingCopy, err := c.Draft(ctx, name)
		if expectedHash == "" && fault.CodeOf(err) == fault.VersionNotFound.In(name.Kind) {
			workingCopy = v1alpha1.FamilyOf(name.Kind).NewWorkingCopy()
			workingCopy.SetNamespace(c.namespace)
			workingCopy.SetName(v1alpha1.ObjectName(name.ID))
			v1alpha1.CopyDefinition(workingCopy, body)
			return c.cluster.Create(ctx, workingCopy)
		}
		if err != nil {
			return err
		}
		if err := unchanged(workingCopy, expectedHash); err != nil {
			return err
		}
		v1alpha1.CopyDefinition(workingCopy, body)
		return c.cluster.Update(ctx, workingCopy)
	})
}

// Purge drops an id's draft, provided that it still has the hash. The working copy goes back to the
// current release, or is deleted if there is none.
func (c *Client) Purge(ctx context.Context, name Name, expectedHash string) error {
	return write(ctx, func() error {
		workingCopy, err := c.Draft(ctx, name)
		if err != nil {
			return err
		}
		if err := unchanged(workingCopy, expectedHash); err != nil {
			return err
		}
		if !StandingOf(workingCopy).Draft {
			return notDraft(workingCopy)
		}
		if workingCopy.Observed().Current == 0 {
			return remove(ctx, c.cluster, workingCopy)
		}
		return c.reset(ctx, workingCopy)
	})
}

// reset gives a working copy the body of its current release.
func (c *Client) reset(ctx context.Context, workingCopy v1alpha1.WorkingCopy) error {
	current, err := c.Version(ctx, NameOf(workingCopy).At(workingCopy.Observed().Current))
	if err != nil {
		return err
	}
	v1alpha1.CopyDefinition(workingCopy, current)
	return c.cluster.Update(ctx, workingCopy)
}

func notDraft(workingCopy v1alpha1.WorkingCopy) error {
	return fault.VersionNotDraft.In(workingCopy.Family()).Errorf(
		"%s has no draft: it is the same as version %d", NameOf(workingCopy), workingCopy.Observed().Current)
}
