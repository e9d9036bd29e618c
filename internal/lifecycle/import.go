package lifecycle

import (
	"context"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Import asks for releases from another workspace to be released here under the same numbers, as
// applying what Export gives would. The last of the versions is the one that pins the others. It
// writes nothing if a number is taken or a datasource is missing, and does not wait: see AwaitRelease.
func (c *Client) Import(ctx context.Context, versions []v1alpha1.Version) error {
	if err := c.importable(ctx, versions); err != nil {
		return err
	}
	root := versions[len(versions)-1]
	workingCopy, err := c.WorkingCopy(ctx, NameOf(root))
	if err != nil {
		return err
	}
	// Declaring an older number would switch back to it.
	older := workingCopy != nil && workingCopy.Observed().Highest > root.Request().Version
	if !older {
		if err := replaceable(workingCopy, root); err != nil {
			return err
		}
		versions = versions[:len(versions)-1]
	}
	for _, version := range versions {
		if err := c.importVersion(ctx, version); err != nil {
			return err
		}
	}
	if older {
		return nil
	}
	return c.declare(ctx, workingCopy, root)
}

func (c *Client) importable(ctx context.Context, versions []v1alpha1.Version) error {
	var missing []string
	for _, version := range versions {
		ref := v1alpha1.RefOf(version)
		existing, err := c.reader.Version(ctx, c.namespace, ref)
		if err != nil {
			return err
		}
		if existing != nil && stateOf(existing).Committed() && hashOf(existing) != hashOf(version) {
			return fault.VersionImmutable.In(ref.Kind).Errorf("%s is released in %s with another body", ref, c.namespace)
		}
		for _, name := range v1alpha1.DatasourcesOf(version.Definition()) {
			if found, err := get(ctx, c.cluster, c.namespace, name, &v1alpha1.Datasource{}); err != nil {
				return err
			} else if found == nil && !slices.Contains(missing, name) {
				missing = append(missing, name)
			}
		}
	}
	if len(missing) > 0 {
		return fault.ImportLacksDatasource.Errorf("%s lacks these Datasources: %s", c.namespace, strings.Join(missing, ", "))
	}
	return nil
}

// replaceable refuses to write over what Git says, or over someone's draft. The working copy may be nil.
func replaceable(workingCopy v1alpha1.WorkingCopy, root v1alpha1.Version) error {
	switch {
	case workingCopy == nil:
		return nil
	case workingCopy.Release() != nil && v1alpha1.RequestedBy.Of(workingCopy).Surface == v1alpha1.SurfaceGit:
		return managedByGit(NameOf(root))
	case workingCopy.Release() == nil && StandingOf(workingCopy).Draft && hashOf(workingCopy) != hashOf(root):
		return fault.VersionConflict.In(root.Family()).Errorf("%s has a draft there, which would be lost: purge it first", NameOf(root))
	default:
		return nil
	}
}

func (c *Client) importVersion(ctx context.Context, version v1alpha1.Version) error {
	return write(ctx, func() error {
		existing, err := c.reader.Version(ctx, c.namespace, v1alpha1.RefOf(version))
		if err != nil || existing != nil && stateOf(existing).Committed() {
			return err
		}
		wanted := freeze(version, *version.Request())
		wanted.SetNamespace(c.namespace)
		_, err = submit(ctx, c.cluster, wanted, existing)
		return err
	})
}

// declare makes a working copy ask for a version, and returns once the manager has filed that.
func (c *Client) declare(ctx context.Context, read v1alpha1.WorkingCopy, root v1alpha1.Version) error {
	name := NameOf(root)
	err := write(ctx, func() error {
		workingCopy, err := c.reader.WorkingCopy(ctx, c.namespace, name)
		switch {
		case err != nil:
			return err
		case workingCopy == nil:
			workingCopy = v1alpha1.FamilyOf(name.Kind).NewWorkingCopy()
			workingCopy.SetNamespace(c.namespace)
			workingCopy.SetName(v1alpha1.ObjectName(name.ID))
		case read == nil || read.GetGeneration() != workingCopy.GetGeneration():
			return fault.VersionConflict.In(name.Kind).Errorf("%s was changed during the import: try again", name)
		}
		workingCopy.SetRelease(&v1alpha1.Release{Version: root.Request().Version, Dependencies: root.Request().Dependencies})
		if v1alpha1.CopyDefinition(workingCopy, root); workingCopy.GetResourceVersion() == "" {
			return c.cluster.Create(ctx, workingCopy)
		}
		return c.cluster.Update(ctx, workingCopy)
	})
	if err != nil {
		return err
	}
	return poll(ctx, func(ctx context.Context) (bool, error) {
		filed, err := c.reader.Version(ctx, c.namespace, v1alpha1.RefOf(root))
		return filed != nil && hashOf(filed) == hashOf(root), err
	})
}
