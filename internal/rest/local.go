package rest

import (
	"cmp"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Door says who may call a project's server. It takes no cookie, since a browser would send one to
// every port of the machine.
type Door struct {
	// PersonToken, if there is one, lets its holder save and decide, under the name Person.
	PersonToken, Person string
	// AgentToken lets its holder do all else. Without one anyone may, so the server has to be on loopback.
	AgentToken string
}

var localLimits = Limits{BodyBytes: 8 << 20, RequestsPerSecond: 1000, Streams: 100}

// NewLocal routes the operations of a project on disk.
func NewLocal(local *app.Local, door Door) *Server {
	s := newServer(local, local.Operations(), localLimits)
	s.admit = func(_ http.ResponseWriter, r *http.Request) (app.Request, error) {
		credential, err := door.admit(r)
		return app.Request{Credential: credential, Surface: v1alpha1.SurfaceREST}, err
	}
	return s
}

func (d Door) admit(r *http.Request) (*app.Credential, error) {
	// Another site's name can be made to lead here, and its pages would then be of the same origin.
	if d.AgentToken == "" && !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return nil, fault.ProjectOriginRefused.Errorf("this server answers to localhost only")
	}
	_, origin, _ := strings.Cut(r.Header.Get("Origin"), "://")
	if site := r.Header.Get("Sec-Fetch-Site"); site == "cross-site" || site == "same-site" || site == "" && r.Header.Get("Origin") != "" && origin != r.Host {
		return nil, fault.ProjectOriginRefused.Errorf("another site's pages cannot call this server")
	}
	token := bearerOf(r)
	is := func(known string) bool { return subtle.ConstantTimeCompare([]byte(token), []byte(known)) == 1 }
	switch {
	case is(d.AgentToken):
		return &app.Credential{}, nil
	case token == "":
		return nil, fault.CredentialMissing.Errorf("send a token that the server printed when it started, as Authorization: Bearer")
	case is(d.PersonToken):
		return &app.Credential{Identity: access.Identity{User: cmp.Or(d.Person, "person")}}, nil
	}
	return nil, fault.SessionInvalid.Errorf("that is not this server's token, which is new each time that it starts")
}

// isLoopback reports whether a host is this machine, whatever DNS says.
func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
