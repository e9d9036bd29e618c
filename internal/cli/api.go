package cli

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"

	"github.com/datapipelines-dev/datapipelines/internal/apipod"
)

func init() { commands = append(commands, newAPI) }

func newAPI() *cobra.Command {
	settings := apipod.DefaultSettings()
	var level slog.Level
	cmd := &cobra.Command{
		Use:   "api",
		Short: "Serve REST, events and MCP",
		Long: `Serve REST, events and MCP. Any number of replicas may run.

The URL of the record's PostgreSQL comes from DP_RECORD_URL, the OIDC client's secret from
DP_OIDC_CLIENT_SECRET, and the cluster from the pod's service account or KUBECONFIG.
Traces go to OTEL_EXPORTER_OTLP_ENDPOINT, if that is set.`,
		GroupID: groupServers,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runPod(cmd.Context(), "dp-api", level, func(cluster *rest.Config, recordURL string) error {
				settings.RecordURL, settings.OIDC.ClientSecret = recordURL, os.Getenv("DP_OIDC_CLIENT_SECRET")
				return apipod.Run(cmd.Context(), cluster, settings)
			})
		},
	}
	bindAPISettings(cmd.Flags(), &settings)
	cmd.Flags().TextVar(&level, "log-level", slog.LevelInfo, "debug, info, warn or error")
	return cmd
}

func bindAPISettings(flags *pflag.FlagSet, s *apipod.Settings) {
	flags.StringVar(&s.Namespace, "namespace", s.Namespace, "the installation's own namespace")
	flags.StringSliceVar(&s.Namespaces, "namespaces", nil, "the only namespaces to serve (default all)")
	flags.StringVar(&s.Address, "address", s.Address, "where to serve REST and MCP")
	flags.StringVar(&s.EndpointsAddress, "endpoints-address", s.EndpointsAddress, "where to serve published endpoints, and nothing else")
	flags.StringVar(&s.MetricsAddress, "metrics-address", s.MetricsAddress, "where to serve /metrics, or 0")
	flags.StringVar(&s.ProbeAddress, "probe-address", s.ProbeAddress, "where to serve /healthz and /readyz, or 0")
	flags.DurationVar(&s.SessionLifetime, "session-lifetime", s.SessionLifetime, "how long a person stays signed in")
	flags.DurationVar(&s.DisconnectGrace, "disconnect-grace", s.DisconnectGrace, "how long a run goes on after the client that streams it has left")
	flags.DurationVar(&s.Limits.Heartbeat, "stream-heartbeat", s.Limits.Heartbeat, "the longest that a stream is silent")
	flags.Int64Var(&s.Limits.BodyBytes, "max-body-bytes", s.Limits.BodyBytes, "the largest request")
	flags.IntVar(&s.Limits.RequestsPerSecond, "requests-per-second", s.Limits.RequestsPerSecond, "the rate for each identity, on each replica")
	flags.IntVar(&s.Limits.Streams, "max-streams", s.Limits.Streams, "the streams and long calls of each identity, on each replica")
	flags.StringVar(&s.OIDC.URL, "url", "", "the API's own URL, to which the identity provider sends browsers back")
	flags.StringVar(&s.OIDC.Issuer, "oidc-issuer", "", "the identity provider's URL; without it, people sign in only with dp login")
	flags.StringVar(&s.OIDC.ClientID, "oidc-client-id", "", "the API's name there")
	flags.StringSliceVar(&s.OIDC.Scopes, "oidc-scopes", s.OIDC.Scopes, "what to ask for beside openid")
	flags.StringVar(&s.OIDC.UsernameClaim, "oidc-username-claim", s.OIDC.UsernameClaim, "the claim that is a person's Kubernetes user")
	flags.StringVar(&s.OIDC.GroupsClaim, "oidc-groups-claim", s.OIDC.GroupsClaim, "the claim that is their groups")
	flags.StringVar(&s.OIDC.Prefix, "oidc-prefix", s.OIDC.Prefix, "what comes before the user and each group")
	flags.StringVar(&s.PromotionURL, "promotion-url", "", "the API of the next deployment")
	flags.DurationVar(&s.Heartbeat, "heartbeat", s.Heartbeat, "as the manager's")
	flags.DurationVar(&s.StartTimeout, "start-timeout", s.StartTimeout, "as the manager's")
	flags.Func("workspace-defaults", "a Workspace's `spec`, as the manager's", workspaceSpecInto(&s.Workspaces.Defaults))
	flags.Func("workspace-ceilings", "a Workspace's `spec`, as the manager's", workspaceSpecInto(&s.Workspaces.Ceilings))
}
