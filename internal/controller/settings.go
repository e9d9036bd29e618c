package controller

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/utils/clock"

	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// Settings are all that the manager can be told.
type Settings struct {
	// Namespace is the manager's own. It holds the certificate authority and the leader's lease.
	Namespace string
	// Namespaces, if there are any, are the only workspaces.
	Namespaces []string
	// ServiceAccounts are the user names of the installation's own pods. Admission believes the
	// attribution that they write.
	ServiceAccounts []string
	// APIURL is how dp reaches the API: a URL, or a path on the Kubernetes API server.
	APIURL string
	// RecordURL holds a credential, so it comes from the environment and is never logged.
	RecordURL string
	// HistoryRetention and EventRetention are how long the record keeps finished runs and their events.
	HistoryRetention, EventRetention time.Duration
	// AuditRetention is how long it keeps audit events and draft history, 30 days at least.
	AuditRetention time.Duration

	// WebhookAddress is where admission listens, and WebhookHost the name by which it is reached.
	WebhookAddress, WebhookHost string
	// WebhookConfiguration names both the mutating and the validating configuration.
	WebhookConfiguration string
	// MetricsAddress and ProbeAddress are "0" to serve none.
	MetricsAddress, ProbeAddress string
	LeaderElection               bool

	ExecutorImage, ExecutorPullPolicy string
	// ExecutorNetworkPolicy has a NetworkPolicy made in each namespace that has executors.
	ExecutorNetworkPolicy bool
	// Heartbeat is how often an executor is heard from. After three silences it counts as lost.
	Heartbeat time.Duration
	// StartTimeout is how long a run waits for a pod.
	StartTimeout time.Duration
	Workspaces   workspace.Policy
	// Clock is what Schedules and Backfills go by.
	Clock clock.PassiveClock
}

func (s *Settings) validate() error {
	if min(s.Heartbeat, s.StartTimeout, s.HistoryRetention, s.EventRetention) <= 0 {
		return errors.New("the heartbeat, the start timeout and the retentions must be above zero")
	}
	if s.AuditRetention < record.MinAuditRetention {
		return fmt.Errorf("the audit retention is %s, and may not be under %s", s.AuditRetention, record.MinAuditRetention)
	}
	if err := s.Workspaces.Validate(); err != nil {
		return fmt.Errorf("the workspace defaults or ceilings: %w", err)
	}
	return nil
}

// DefaultSettings are those of a manager that the chart installs.
func DefaultSettings() Settings {
	return Settings{
		Namespace:            "datapipelines-system",
		HistoryRetention:     90 * 24 * time.Hour,
		EventRetention:       7 * 24 * time.Hour,
		AuditRetention:       record.DefaultAuditRetention,
		WebhookAddress:       ":9443",
		WebhookConfiguration: "datapipelines",
		MetricsAddress:       ":8080",
		ProbeAddress:         ":8081",
		LeaderElection:       true,
		ExecutorPullPolicy:   "IfNotPresent",
		Heartbeat:            15 * time.Second,
		StartTimeout:         3 * time.Minute,
		Clock:                clock.RealClock{},
	}
}
