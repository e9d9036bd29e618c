package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AnnotationAPI is where admission tells a Login's maker how to reach the API: by a URL, or by a
// path on the Kubernetes API server.
const AnnotationAPI = "datapipelines.dev/api"

// LoginName is the name of the Login that a secret redeems. A name cannot change, so no one can put
// a secret of their own into someone else's Login.
func LoginName(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// LoginSpec says what token is wanted.
type LoginSpec struct {
	// Lifetime is how long the token is to last. The API's session lifetime is the default and the most.
	Lifetime Duration `json:"lifetime,omitempty"`
}

// Login proves to the API who made it. dp makes one, and at once trades its secret for a token.
// +kubebuilder:object:root=true
type Login struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec LoginSpec `json:"spec,omitzero"`
}

// LoginList is a list of Logins.
// +kubebuilder:object:root=true
type LoginList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Login `json:"items"`
}

func init() { register(&Login{}, &LoginList{}) }
