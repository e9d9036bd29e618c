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

// ballast is never touched, so it takes no memory, but the collector counts it as live. A server whose
// heap is small would otherwise be collected every few hundred requests.
var ballast []byte //nolint:unused // being there is its use

func collectLessOften() { ballast = make([]byte, 32<<20) }

// runPod gives a server of the control plane what it takes from its environment.
func runPod(ctx context.Context, name string, level slog.Level, serve func(cluster *rest.Config, recordURL string) error) error {
	recordURL := os.Getenv("DP_RECORD_URL")
	if recordURL == "" {
		return invalidInput{errors.New("set DP_RECORD_URL to the URL of the record's PostgreSQL")}
	}
	collectLessOften()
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
