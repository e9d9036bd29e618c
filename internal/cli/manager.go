package cli

import (
	"cmp"
	"errors"
	"log/slog"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
)

func init() { commands = append(commands, newManager) }

func newManager() *cobra.Command {
	settings := controller.DefaultSettings()
	var level slog.Level
	cmd := &cobra.Command{
		Use:   "manager",
		Short: "Run the controllers and the admission webhooks",
		Long: `Run the controllers and the admission webhooks.

The URL of the record's PostgreSQL comes from DP_RECORD_URL, and the cluster from the pod's service
account or KUBECONFIG. Traces go to OTEL_EXPORTER_OTLP_ENDPOINT, if that is set.`,
		GroupID: groupServers,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings.WebhookHost = cmp.Or(settings.WebhookHost, "datapipelines-webhook."+settings.Namespace+".svc")
			settings.APIURL = cmp.Or(settings.APIURL, "/api/v1/namespaces/"+settings.Namespace+"/services/datapipelines-api:http/proxy")
			return runPod(cmd.Context(), "dp-manager", level, func(cluster *rest.Config, recordURL string) error {
				settings.RecordURL = recordURL
				return controller.Run(cmd.Context(), cluster, settings)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&settings.Namespace, "namespace", settings.Namespace, "the manager's own namespace, for its Secrets and its lease")
	flags.StringSliceVar(&settings.Namespaces, "namespaces", nil, "the only namespaces to serve (default all)")
	flags.StringSliceVar(&settings.ServiceAccounts, "service-accounts", nil, "the installation's own users, each as system:serviceaccount:NAMESPACE:NAME")
	flags.StringVar(&settings.APIURL, "api-url", "", "the URL by which dp reaches the API (default Kubernetes' proxy to the port http of the Service datapipelines-api)")
	flags.StringVar(&settings.WebhookAddress, "webhook-address", settings.WebhookAddress, "where admission listens")
	flags.StringVar(&settings.WebhookHost, "webhook-host", "", "the name of the webhooks' Service (default datapipelines-webhook.NAMESPACE.svc)")
	flags.StringVar(&settings.WebhookConfiguration, "webhook-configuration", settings.WebhookConfiguration, "the name of both webhook configurations")
	flags.StringVar(&settings.MetricsAddress, "metrics-address", settings.MetricsAddress, "where to serve /metrics, or 0")
	flags.StringVar(&settings.ProbeAddress, "probe-address", settings.ProbeAddress, "where to serve /healthz and /readyz, or 0")
	flags.BoolVar(&settings.LeaderElection, "leader-elect", settings.LeaderElection, "run the controllers only while holding the lease")
	flags.StringVar(&settings.ExecutorImage, "executor-image", "", "the image of executor pods")
	flags.StringVar(&settings.ExecutorPullPolicy, "executor-pull-policy", settings.ExecutorPullPolicy, "its pull policy")
	flags.BoolVar(&settings.ExecutorNetworkPolicy, "executor-network-policy", false, "make a NetworkPolicy that lets only the control plane reach executors")
	bindRunSettings(flags, &settings, &level)
	_ = errors.Join(cmd.MarkFlagRequired("executor-image"), cmd.MarkFlagRequired("service-accounts")) // The flags are there.
	return cmd
}

// bindRunSettings adds the flags that dp dev shares with dp manager.
func bindRunSettings(flags *pflag.FlagSet, settings *controller.Settings, level *slog.Level) {
	flags.DurationVar(&settings.Heartbeat, "heartbeat", settings.Heartbeat, "how often an executor is heard from; after three silences it is lost")
	flags.DurationVar(&settings.StartTimeout, "start-timeout", settings.StartTimeout, "how long a run waits for an executor")
	flags.DurationVar(&settings.HistoryRetention, "history-retention", settings.HistoryRetention, "how long the record keeps finished runs")
	flags.DurationVar(&settings.EventRetention, "event-retention", settings.EventRetention, "how long it keeps their events")
	flags.DurationVar(&settings.AuditRetention, "audit-retention", settings.AuditRetention, "how long it keeps the audit log, 720h at least")
	flags.Func("workspace-defaults", "a Workspace's `spec`, as JSON or YAML, that fills in what each leaves out", workspaceSpecInto(&settings.Workspaces.Defaults))
	flags.Func("workspace-ceilings", "a Workspace's `spec` whose amounts none may exceed", workspaceSpecInto(&settings.Workspaces.Ceilings))
	flags.TextVar(level, "log-level", slog.LevelInfo, "debug, info, warn or error")
}

func workspaceSpecInto(spec *v1alpha1.WorkspaceSpec) func(string) error {
	return func(text string) error { return yaml.UnmarshalStrict([]byte(text), spec) }
}
