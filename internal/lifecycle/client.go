package lifecycle

import (
	"context"
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// FieldManager is the name under which the command line writes.
const FieldManager = "dp"

// polling looks often at first, since the manager mostly answers within milliseconds.
var polling = wait.Backoff{Duration: 5 * time.Millisecond, Factor: 1.3, Steps: 20, Cap: 50 * time.Millisecond}

// Client makes the lifecycle's requests in one workspace. It has no rights of its own, and decides
// nothing that matters: each request is a write that admission and the Keeper judge, as they would
// the same write from kubectl.
type Client struct {
	// Selector, if it is set, spares a client that has no cache the lists of a crowded workspace.
	Selector Selector

	cluster   client.Client
	reader    Reader
	namespace string
}

// NewClient makes a client that writes as the given one, which must not read from a cache.
func NewClient(cluster client.Client, namespace string) *Client {
	return Reader{&workspace.Directory{Cache: cluster}}.Client(cluster, namespace)
}

// Client is NewClient for a process that has a cache, from which it takes releases and long lists.
func (r Reader) Client(cluster client.Client, namespace string) *Client {
	directory := *r.Directory
	directory.Live = cluster
	return &Client{cluster: cluster, reader: Reader{&directory}, namespace: namespace}
}

// Find says which family an id is in. Where several have it, kind must choose; otherwise it may be "".
func (c *Client) Find(ctx context.Context, kind, id string) (Name, error) {
	if kind != "" {
		return nameOfKind(kind, id)
	}
	id = v1alpha1.ID(id)
	for _, exists := range []func(context.Context, Name) (bool, error){c.hasWorkingCopy, c.hasVersions} {
		var names []Name
		for _, family := range v1alpha1.Families {
			found, err := exists(ctx, Name{family.Kind, id})
			if err != nil {
				return Name{}, err
			}
			if found {
				names = append(names, Name{family.Kind, id})
			}
		}
		if len(names) > 1 {
			return Name{}, fault.FieldInvalid.Errorf("%s is both a %s and a %s: say which kind", id, names[0].Kind, names[1].Kind)
		}
		if len(names) == 1 {
			return names[0], nil
		}
	}
	return Name{}, fault.VersionNotFound.In(v1alpha1.KindPipeline).Errorf("nothing in %s has the id %s", c.namespace, id)
}

// nameOfKind reads a kind and an id as a person spells them.
func nameOfKind(kind, id string) (Name, error) {
	family, found := v1alpha1.FindFamily(kind)
	if !found {
		return Name{}, fault.FieldInvalid.Errorf("%q is not a kind that has versions", kind)
	}
	return Name{family.Kind, v1alpha1.ID(id)}, nil
}

func (c *Client) hasWorkingCopy(ctx context.Context, name Name) (bool, error) {
	workingCopy, err := c.reader.WorkingCopy(ctx, c.namespace, name)
	return workingCopy != nil, err
}

func (c *Client) hasVersions(ctx context.Context, name Name) (bool, error) {
	versions, err := c.Versions(ctx, name)
	return len(versions) > 0, err
}

// Versions lists an id's versions, in order.
func (c *Client) Versions(ctx context.Context, name Name) (versions []v1alpha1.Version, err error) {
	objects, answered, err := c.selected(ctx, Selection{VersionsOf: name.At(0)})
	if !answered {
		return versionsOf(ctx, c.reader.lister(ctx, c.namespace, v1alpha1.FamilyOf(name.Kind).NewVersionList()), c.namespace, name)
	}
	for _, object := range objects {
		versions = append(versions, object.(v1alpha1.Version))
	}
	return versions, err
}

// Version reads one version.
func (c *Client) Version(ctx context.Context, ref v1alpha1.Ref) (v1alpha1.Version, error) {
	version, err := c.reader.Version(ctx, c.namespace, ref)
	if version == nil && err == nil {
		err = fault.VersionNotFound.In(ref.Kind).Errorf("there is no %s in %s", ref, c.namespace)
	}
	return version, err
}

// WorkingCopy reads a working copy, once the manager has looked at it. It is nil when there is none.
func (c *Client) WorkingCopy(ctx context.Context, name Name) (workingCopy v1alpha1.WorkingCopy, err error) {
	err = poll(ctx, func(ctx context.Context) (bool, error) {
		workingCopy, err = c.reader.WorkingCopy(ctx, c.namespace, name)
		return workingCopy == nil || workingCopy.Observed().ObservedGeneration > 0, err
	})
	return workingCopy, err
}

// Draft reads a working copy that must exist, and that Git must not manage.
func (c *Client) Draft(ctx context.Context, name Name) (v1alpha1.WorkingCopy, error) {
	workingCopy, err := c.WorkingCopy(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case workingCopy == nil:
		return nil, c.noWorkingCopy(name)
	case workingCopy.Release() != nil:
		return nil, managedByGit(name)
	default:
		return workingCopy, nil
	}
}

func (c *Client) noWorkingCopy(name Name) error {
	return fault.VersionNotFound.In(name.Kind).Errorf("%s has no working copy in %s", name, c.namespace)
}

// gather reads all that a body refers to. The workspace's settings are not among it.
func (c *Client) gather(ctx context.Context, definition v1alpha1.Definition) (*Snapshot, error) {
	s := newSnapshot(&workspace.Workspace{Name: c.namespace})
	return s, c.reader.gather(ctx, s, definition)
}

func poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return polling.DelayFunc().Until(ctx, true, true, done)
}

// write repeats a read and a write until no other write comes between them.
func write(ctx context.Context, attempt func() error) error {
	return Refusal(poll(ctx, func(context.Context) (bool, error) {
		err := attempt()
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			return false, nil
		}
		return true, err
	}))
}

// Refusal turns a denial by admission back into the failure that it was, and one by RBAC into
// fault.Forbidden. Any other error stays as it is.
func Refusal(err error) error {
	denial, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || denial.ErrStatus.Details == nil {
		return err
	}
	var problems fault.Problems
	for _, cause := range denial.ErrStatus.Details.Causes {
		if message, ours := strings.CutSuffix(cause.Message, " ("+string(cause.Type)+")"); ours {
			problems.Add(fault.Code(cause.Type), cause.Field, "%s", message)
		}
	}
	switch {
	case len(problems) > 0 && apierrors.IsInvalid(err):
		return problems
	case len(problems) > 0:
		return problems[0].Code.Errorf("%s", problems[0].Message)
	case apierrors.IsForbidden(err):
		return fault.Forbidden.Default(err)
	default:
		return err
	}
}
