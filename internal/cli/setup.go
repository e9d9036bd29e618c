package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/internal/controller"
)

// setupTimeout is under Helm's own five minutes, so that a step can say why it failed.
const setupTimeout = 4 * time.Minute

func init() { commands = append(commands, newSetup) }

func newSetup() *cobra.Command {
	cmd := &cobra.Command{Use: "setup", Short: "Steps that the chart runs in the cluster", Hidden: true}
	cmd.AddCommand(
		setupStep("password", "Make the password of the chart's own PostgreSQL, unless there is one", controller.EnsurePassword),
		setupStep("await-admission", "Wait until the API server calls the webhooks", controller.AwaitAdmission),
	)
	return cmd
}

func setupStep(name, short string, step func(ctx context.Context, c client.Client, namespace string) error) *cobra.Command {
	var flags clusterFlags
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := flags.connect(cmd)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), setupTimeout)
			defer cancel()
			return step(ctx, c, c.namespace)
		},
	}
	flags.register(cmd)
	return cmd
}
