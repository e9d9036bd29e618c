package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/datapipelines-dev/datapipelines/internal/telemetry"
)

// runPod gives a server of the control plane what it takes from its environment.
func runPod(ctx context.Context, name string, level slog.Level, serve func(cluster *rest.Config, recordURL string) error) error {
	recordURL := os.Getenv("DP_RECORD_URL")
	if recordURL == "" {
		return invalidInput{errors.New("set DP_RECORD_URL to the URL of the record's PostgreSQL")}
	}
	flush, err := telemetry.Start(ctx, name, os.Stderr, level)
	if err != nil {
		return err
	}
	defer flush()
	cluster, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	return serve(cluster, recordURL)
}
