package apipod

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/rest"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// Settings are all that the API pod can be told.
type Settings struct {
	// Namespace is the installation's own. It holds the certificate authority.
	Namespace string
	// Namespaces, if there are any, are the only workspaces.
	Namespaces []string
	// RecordURL holds a credential, so it comes from the environment and is never logged.
	RecordURL string

	// Address is where REST and MCP are served, over plain HTTP.
	Address string
	// EndpointsAddress serves the published endpoints, as Address does, and nothing else.
	EndpointsAddress string
	// MetricsAddress and ProbeAddress are "0" to serve none.
	MetricsAddress, ProbeAddress string

	SessionLifetime time.Duration
	// DisconnectGrace is how long a run goes on after the client that streams it has left.
	DisconnectGrace time.Duration
	Limits          rest.Limits
	// OIDC is off without an issuer. Its client secret comes from the environment.
	OIDC rest.OIDC
	// PromotionURL is the API of the next deployment, if there is one.
	PromotionURL string

	// Heartbeat, StartTimeout and Workspaces must be as the manager's.
	Heartbeat, StartTimeout time.Duration
	Workspaces              workspace.Policy
}

// DefaultSettings are those of an API pod that the chart installs.
func DefaultSettings() Settings {
	manager := controller.DefaultSettings()
	return Settings{
		Namespace:        manager.Namespace,
		Address:          ":8000",
		EndpointsAddress: ":8001",
		MetricsAddress:   manager.MetricsAddress,
		ProbeAddress:     manager.ProbeAddress,
		SessionLifetime:  8 * time.Hour,
		DisconnectGrace:  30 * time.Second,
		Limits:           rest.Limits{BodyBytes: 2 << 20, RequestsPerSecond: 100, Streams: 50, Heartbeat: 15 * time.Second},
		OIDC:             rest.OIDC{Scopes: []string{"email", "profile"}, UsernameClaim: "email", GroupsClaim: "groups", Prefix: "oidc:"},
		Heartbeat:        manager.Heartbeat,
		StartTimeout:     manager.StartTimeout,
	}
}

func (s *Settings) validate() error {
	if min(s.SessionLifetime, s.DisconnectGrace, s.Limits.Heartbeat, s.Heartbeat, s.StartTimeout) <= 0 ||
		min(s.Limits.BodyBytes, int64(s.Limits.RequestsPerSecond), int64(s.Limits.Streams)) <= 0 {
		return errors.New("every limit and every length of time must be above zero")
	}
	if s.OIDC.Issuer != "" && (s.OIDC.ClientID == "" || !strings.HasPrefix(s.OIDC.URL, "http")) {
		return errors.New("OIDC takes a client id, and the API's own URL")
	}
	if err := s.Workspaces.Validate(); err != nil {
		return fmt.Errorf("the workspace defaults or ceilings: %w", err)
	}
	return nil
}
