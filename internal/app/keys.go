package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

// maxKeyBytes bounds a key's datasources and attributes, which travel in a header of each write.
const maxKeyBytes = 8 << 10

const maxKeyRate = 1_000_000

func init() {
	define(Operation{
		Name: "auth_me", Route: "GET /auth/me", Permission: access.ReadWorkspace, Reach: People | Programs | Servers,
		Summary: "Say who the caller is.",
	}, (*Call).me)
	define(Operation{
		Name: "keys_create", Route: "POST /auth/api-keys", Permission: access.ManageKeys, Reach: People, Writes: true,
		Summary: "Make a key. This answer is the only place that ever holds its secret.",
	}, (*Call).createKey)
	define(Operation{
		Name: "keys_list", Route: "GET /auth/api-keys", Permission: access.ManageKeys, Reach: People,
		Summary: "List the workspace's keys.",
	}, (*Call).listKeys)
	define(Operation{
		Name: "keys_revoke", Route: "DELETE /auth/api-keys/{name}", Permission: access.ManageKeys, Reach: People, Writes: true,
		Summary: "Revoke a key, at once and on every replica.",
	}, (*Call).revokeKey)
}

// Me is the caller.
type Me struct {
	User      string      `json:"user"`
	Groups    []string    `json:"groups,omitempty"`
	Workspace string      `json:"workspace,omitempty"`
	ExpiresAt time.Time   `json:"expires_at,omitzero"`
	Key       *access.Key `json:"key,omitempty"`
}

func (c *Call) me(context.Context, *Done) (Me, error) {
	return Me{User: c.User, Groups: c.Groups, Workspace: c.Namespace, ExpiresAt: c.ExpiresAt, Key: c.Key}, nil
}

// KeyRequest describes a key to make.
type KeyRequest struct {
	Name              string            `json:"name" doc:"Lowercase letters, digits and hyphens."`
	Kind              access.KeyKind    `json:"kind" doc:"mcp, api, endpoint, dashboard or server."`
	Role              access.Role       `json:"role,omitempty" doc:"viewer (the default), author, releaser or admin. A server key is a releaser."`
	ExpiresIn         v1alpha1.Duration `json:"expires_in,omitempty" doc:"Such as 720h. Without it the key lasts until it is revoked."`
	Datasources       []string          `json:"datasources,omitempty" doc:"The only datasources that it may use. Without any, all."`
	Paths             []string          `json:"paths,omitempty" doc:"For an endpoint key, the starts of the paths that it may call, such as /sales/v1, or / for all."`
	Dashboards        []string          `json:"dashboards,omitempty" doc:"For a dashboard key, the ids of those that it may show, or of their folders."`
	RequestsPerSecond int32             `json:"requests_per_second,omitempty" doc:"For an endpoint key, its rate on each API pod, in place of the API's own."`
	Attributes        map[string]string `json:"attributes,omitempty" doc:"What is known of its holder, such as a customer id."`
}

// NewKey is a key with its secret.
type NewKey struct {
	access.Key
	Token string `json:"key"`
}

func (r *KeyRequest) validate() (problems fault.Problems) {
	if len(validation.IsDNS1123Label(r.Name)) > 0 {
		problems.Add(fault.NameInvalid, "name", "a key's name has up to 63 lowercase letters, digits and hyphens")
	}
	if !slices.Contains(access.KeyKinds, r.Kind) {
		problems.Add(fault.FieldInvalid, "kind", "use one of %v", access.KeyKinds)
	}
	if !slices.Contains(access.Roles, r.Role) {
		problems.Add(fault.FieldInvalid, "role", "use one of %v", access.Roles)
	} else if r.Kind == access.KeyServer && r.Role != access.Releaser {
		problems.Add(fault.FieldInvalid, "role", "a server key is a %s", access.Releaser)
	}
	if len(r.Datasources) > 0 && r.Role.Has(access.ReadOthersRuns) {
		problems.Add(fault.FieldInvalid, "datasources", "the role %s reads everyone's results, from any datasource: give a lesser one", r.Role)
	} else if len(r.Datasources) > 0 && r.Kind == access.KeyServer {
		problems.Add(fault.FieldInvalid, "datasources", "a server key brings in releases, whatever datasources they use")
	}
	r.validateBinding(&problems)
	if r.ExpiresIn != "" && r.ExpiresIn.Or(0) <= 0 {
		problems.Add(fault.FieldInvalid, "expires_in", "give a length of time, such as 720h")
	}
	if len(wire.Marshal(r)) > maxKeyBytes {
		problems.Add(fault.FieldInvalid, "attributes", "a key's datasources and attributes may have %d bytes in all", maxKeyBytes)
	}
	return problems
}

func (r *KeyRequest) validateBinding(problems *fault.Problems) {
	if r.Kind != access.KeyEndpoint && (len(r.Paths) > 0 || r.RequestsPerSecond != 0) {
		problems.Add(fault.FieldInvalid, "kind", "only an endpoint key has paths, or a rate of its own")
	}
	for i, path := range r.Paths {
		if err := endpoint.CheckBinding(path); err != nil {
			problems.Add(fault.CodeOf(err), fmt.Sprintf("paths[%d]", i), "%v", err)
		}
	}
	if r.Kind != access.KeyDashboard && len(r.Dashboards) > 0 {
		problems.Add(fault.FieldInvalid, "kind", "only a dashboard key has dashboards")
	}
	for i, id := range r.Dashboards {
		if len(validation.IsDNS1123Subdomain(v1alpha1.ObjectName(id))) > 0 {
			problems.Add(fault.NameInvalid, fmt.Sprintf("dashboards[%d]", i), "give an id such as sales/overview, or a folder such as sales")
		}
	}
	within(problems, "requests_per_second", int64(r.RequestsPerSecond), maxKeyRate)
}

func (c *Call) createKey(ctx context.Context, in *KeyRequest) (*NewKey, error) {
	if in.Role == "" {
		if in.Role = access.Viewer; in.Kind == access.KeyServer {
			in.Role = access.Releaser
		}
	}
	if problems := in.validate(); len(problems) > 0 {
		return nil, problems
	}
	// As in RBAC, no one grants what they do not have.
	if err := c.require(ctx, in.Role.Permissions()...); err != nil {
		return nil, err
	}
	key := access.Key{
		ID: access.NewKeyID(), Name: in.Name, Kind: in.Kind, Role: in.Role, Namespace: c.Namespace, Workspace: c.workspace.UID,
		Paths: in.Paths, Dashboards: in.Dashboards, RequestsPerSecond: in.RequestsPerSecond,
		Datasources: in.Datasources, Attributes: in.Attributes, CreatedBy: c.User, CreatedAt: time.Now().UTC().Truncate(time.Millisecond),
	}
	if in.ExpiresIn != "" {
		key.ExpiresAt = key.CreatedAt.Add(in.ExpiresIn.Or(0))
	}
	secret := access.NewSecret()
	stored, err := access.HashSecret(ctx, secret)
	if err != nil {
		return nil, err
	}
	event := c.event("auth.api_key.created", named("Key", key.Name))
	event.Details.Note = string(key.Kind) + " key " + key.ID + ", " + string(key.Role)
	return &NewKey{Key: key, Token: access.KeyPrefix + key.ID + "." + secret}, c.Record.AddKey(ctx, &key, stored, event)
}

func (c *Call) listKeys(ctx context.Context, in *Paging) (List[access.Key], error) {
	offset, limit, err := in.bounds()
	if err != nil {
		return List[access.Key]{}, err
	}
	keys, err := c.Record.Keys(ctx, c.workspace.UID, offset, limit+1)
	return firstOf(keys, limit), err
}

func (c *Call) revokeKey(ctx context.Context, in *ObjectName) (*access.Key, error) {
	key, err := c.Record.RevokeKey(ctx, c.workspace.UID, in.Name, c.event("auth.api_key.revoked", named("Key", in.Name)))
	outwaitLeases(key)
	return key, err
}

// named is the subject of an audit event on something that has no versions.
func named(kind, name string) v1alpha1.Ref {
	return v1alpha1.Ref{Kind: kind, Pin: v1alpha1.Pin{ID: name}}
}
