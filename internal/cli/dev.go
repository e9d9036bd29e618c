package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/local"
	"github.com/datapipelines-dev/datapipelines/internal/telemetry"
)

func init() { commands = append(commands, newDev) }

type devOptions struct {
	dir      string
	port     uint16
	settings controller.Settings
	level    slog.Level
}

func newDev() *cobra.Command {
	options := devOptions{settings: controller.DefaultSettings()}
	cmd := &cobra.Command{
		Use:   "dev",
		Short: "Run a whole installation on this machine, kept in a folder",
		Long: `Run a whole installation on this machine, kept in a folder: kube-apiserver, etcd, PostgreSQL, the
manager, the API and executors. It listens on loopback only, and runs until it is interrupted.

kube-apiserver and etcd come from KUBEBUILDER_ASSETS, or are downloaded; postgres comes from PATH.
Once it is ready, DIR/env holds the shell exports with which kubectl and dp reach it, and the API's
DP_URL and a DP_TOKEN for the workspace default. DP_ENDPOINTS_URL serves published endpoints alone.`,
		GroupID: groupServers,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context()) },
	}
	cmd.Flags().StringVar(&options.dir, "dir", ".dp", "the folder that holds its data")
	cmd.Flags().Uint16Var(&options.port, "port", 0, "the API's port (default the one of last time, or any that is free)")
	bindRunSettings(cmd.Flags(), &options.settings, &options.level)
	return cmd
}

func (o *devOptions) run(ctx context.Context) error {
	// Appending leaves the log of a dp dev that has the folder already whole.
	logPath := filepath.Join(o.dir, "logs", "manager.log")
	if err := os.MkdirAll(filepath.Dir(logPath), 0o700); err != nil {
		return err
	}
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	collectLessOften()
	flush, err := telemetry.Start(ctx, "dp-manager", log, o.level)
	if err != nil {
		return err
	}
	defer flush()

	fmt.Fprintf(os.Stderr, "Starting in %s\n", o.dir)
	plane, err := local.Start(ctx, o.dir, o.settings, local.APISettings(o.port))
	if err != nil {
		return err
	}
	defer plane.Stop()
	token, err := plane.Token(ctx)
	if err != nil {
		return err
	}
	env, err := plane.Publish(map[string]string{
		"KUBECONFIG": plane.KubeconfigPath(), "DP_URL": plane.Settings.APIURL, "DP_TOKEN": token, "DP_ENDPOINTS_URL": "http://" + plane.API.EndpointsAddress,
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Ready, with the API at %s. In another shell:\n\n  source %s\n  kubectl get dp\n  dp login --link    # for the web UI\n\nCtrl-C stops it, and keeps the data.\n", plane.Settings.APIURL, env)
	return plane.Wait(ctx)
}
