package access

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"

	"k8s.io/client-go/transport"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// callerExtra is the one extra that the API pod may impersonate, and only as itself.
const callerExtra = "datapipelines.dev/caller"

// Caller is someone for whom the API pod writes to Kubernetes. The pod says so in each write, and
// admission then judges and stamps it as the caller's own: its rules are written once, and the pod
// needs no right to impersonate anyone.
type Caller struct {
	Identity
	Surface v1alpha1.Surface `json:"surface"`
}

type callerKey struct{}

// OnBehalfOf makes the writes under ctx the caller's, through a transport that is Delegating.
func OnBehalfOf(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// Delegating wraps the transport of a client that Kubernetes knows as self.
func Delegating(self string) transport.WrapperFunc {
	return func(next http.RoundTripper) http.RoundTripper { return delegating{self, next} }
}

type delegating struct {
	self string
	next http.RoundTripper
}

func (d delegating) RoundTrip(request *http.Request) (*http.Response, error) {
	caller, delegated := request.Context().Value(callerKey{}).(Caller)
	if !delegated || request.Method == http.MethodGet {
		return d.next.RoundTrip(request)
	}
	text, _ := json.Marshal(caller) // It holds only text and times.
	extra := map[string][]string{callerExtra: {base64.RawURLEncoding.EncodeToString(text)}}
	return transport.NewImpersonatingRoundTripper(transport.ImpersonationConfig{UserName: d.self, Extra: extra}, d.next).RoundTrip(request)
}

// Delegated says for whom one of our pods acts, if it does. Anyone else's word counts for nothing.
// A caller who cannot be read is nobody, and may do nothing.
func Delegated(pod Identity) (caller Caller, delegated bool) {
	values := pod.Extra[callerExtra]
	if len(values) == 0 {
		return caller, false
	}
	if text, err := base64.RawURLEncoding.DecodeString(values[0]); err != nil || json.Unmarshal(text, &caller) != nil {
		return Caller{}, true
	}
	return caller, true
}
