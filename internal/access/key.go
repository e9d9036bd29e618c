package access

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// KeyKind is the one surface that a key works on.
type KeyKind string

// The kinds of key.
const (
	KeyMCP       KeyKind = "mcp"
	KeyAPI       KeyKind = "api"
	KeyEndpoint  KeyKind = "endpoint"
	KeyDashboard KeyKind = "dashboard"
	KeyServer    KeyKind = "server"
)

// KeyKinds lists them.
var KeyKinds = []KeyKind{KeyMCP, KeyAPI, KeyEndpoint, KeyDashboard, KeyServer}

// Key is an identity of its own, in one workspace. Its JSON is stored, and holds no secret.
type Key struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Kind      KeyKind   `json:"kind"`
	Role      Role      `json:"role"`
	Namespace string    `json:"namespace"`
	Workspace types.UID `json:"workspaceUid"`
	// Datasources, if there are any, are the only ones that it may use.
	Datasources []string `json:"datasources,omitempty"`
	// Paths are the starts of those that an endpoint key may call.
	Paths []string `json:"paths,omitempty"`
	// Dashboards are the ids of those that a dashboard key may show, or of folders that hold them.
	Dashboards []string `json:"dashboards,omitempty"`
	// RequestsPerSecond, if it is set, takes the place of the API's own limit.
	RequestsPerSecond int32             `json:"requestsPerSecond,omitempty"`
	Attributes        map[string]string `json:"attributes,omitempty"`
	CreatedBy         string            `json:"createdBy"`
	CreatedAt         time.Time         `json:"createdAt"`
	ExpiresAt         time.Time         `json:"expiresAt,omitzero"`
}

// keyUsers begins the name by which a key appears in stamps and the audit log.
const keyUsers = "datapipelines:key:"

// IsKey tells a key from a person.
func IsKey(user string) bool { return strings.HasPrefix(user, keyUsers) }

// Identity is who the key is. The id keeps a later key of the same name from owning this one's runs.
func (k *Key) Identity() Identity {
	return Identity{User: keyUsers + k.Name + ":" + k.ID, Key: k}
}

// Unexpired fails with fault.KeyExpired once the key is past its expiry.
func (k *Key) Unexpired() error {
	if k.ExpiresAt.IsZero() || time.Now().Before(k.ExpiresAt) {
		return nil
	}
	return fault.KeyExpired.Errorf("the key %s expired at %s: make a new one", k.Name, k.ExpiresAt.Format(time.RFC3339))
}

// has decides for a key what RBAC decides for a person. Only a server key, which brings what a
// person has released elsewhere, may decide what is live.
func (k *Key) has(namespace string, permission Permission) bool {
	releases := slices.ContainsFunc(v1alpha1.Families, func(f v1alpha1.Family) bool { return Release(f).Name == permission.Name })
	return namespace == k.Namespace && k.Role.Has(permission) && (!releases || k.Kind == KeyServer)
}

// RequireDatasources fails with fault.Forbidden if the identity is a key that may not use them all.
func (i Identity) RequireDatasources(names ...string) error {
	for _, name := range names {
		if i.Key != nil && len(i.Key.Datasources) > 0 && !slices.Contains(i.Key.Datasources, name) {
			return fault.Forbidden.Errorf("the key %s may not use the datasource %s, only %v", i.Key.Name, name, i.Key.Datasources)
		}
	}
	return nil
}

// RequireDashboard fails with fault.DashboardNotBound if the identity is a dashboard key for others only.
func (i Identity) RequireDashboard(id string) error {
	covers := func(bound string) bool { return strings.HasPrefix(v1alpha1.ID(id)+"/", v1alpha1.ID(bound)+"/") }
	if i.Key == nil || i.Key.Kind != KeyDashboard || slices.ContainsFunc(i.Key.Dashboards, covers) {
		return nil
	}
	return fault.DashboardNotBound.Errorf("the key %s is not for this dashboard", i.Key.Name)
}
