package access

import (
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Identity is someone whom Kubernetes or an identity provider has authenticated, or a key. Its JSON is stored.
type Identity struct {
	User   string              `json:"user"`
	UID    string              `json:"uid,omitempty"`
	Groups []string            `json:"groups,omitempty"`
	Extra  map[string][]string `json:"extra,omitempty"`
	// Claims are those of the ID token, for a person who has signed in with OIDC.
	Claims map[string]apiextensionsv1.JSON `json:"claims,omitempty"`
	// Key is set for a key, whose own role decides in place of RBAC.
	Key *Key `json:"key,omitempty"`
}

// Authenticated is the identity of a request.
func Authenticated(user authenticationv1.UserInfo) Identity {
	identity := Identity{User: user.Username, UID: user.UID, Groups: user.Groups}
	if len(user.Extra) > 0 {
		identity.Extra = map[string][]string{}
		for key, values := range user.Extra {
			identity.Extra[key] = values
		}
	}
	return identity
}

// Requester is the identity that admission stamped on an object as it was created. Its User is
// empty, and it may do nothing, when the object has no stamp.
func Requester(object metav1.Object) Identity {
	by := v1alpha1.RequestedBy.Of(object)
	return Identity{User: by.User, UID: by.UID, Groups: by.Groups, Extra: by.Extra, Claims: by.Claims}
}

// Caller is what fills the parameters that have fromCaller, in a run for this identity.
func (i Identity) Caller() plan.Caller {
	if i.Key != nil {
		return plan.CallerWith(i.Key.Attributes)
	}
	return plan.Caller{Claims: i.Claims}
}

// IsServiceAccount tells a program in the cluster, such as Flux, from a person.
func IsServiceAccount(user string) bool { return strings.HasPrefix(user, "system:serviceaccount:") }
