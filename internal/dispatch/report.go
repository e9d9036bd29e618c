package dispatch

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/trace"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// The label is workspace, since Prometheus gives namespace to the pod that it scrapes.
var (
	finished = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "dp_runs_total", Help: "Runs that have finished.",
	}, []string{"workspace", "kind", "phase", "code"})
	underWay = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "dp_runs_in_flight", Help: "Runs that this process is placing or following.",
	}, []string{"workspace"})
	duration = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "dp_run_duration_seconds", Help: "How long runs took on their executors.", Buckets: prometheus.ExponentialBuckets(0.01, 4, 11),
	}, []string{"workspace", "kind"})
	startDelay = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "dp_run_wait_seconds", Help: "How long runs waited for an executor.", Buckets: prometheus.ExponentialBuckets(0.004, 4, 9),
	}, []string{"workspace"})
	rowsMoved = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "dp_rows_total", Help: "Rows that the nodes of finished runs moved or changed.",
	}, []string{"workspace"})
)

// report logs and counts a finished run. A failure's message is left to the record, since it may
// quote a workspace's data.
func report(ctx context.Context, run *record.Run) {
	outcome := &run.Outcome
	code := cmp.Or(outcome.Error, &v1alpha1.Failure{}).Code
	fields := []any{
		"run", run.ID, "correlation_id", run.CorrelationID, "workspace", run.Namespace, "kind", run.Kind, "name", run.Name,
		"pipeline", run.Pipeline.ID, "version", run.Pipeline.Version, "executor", run.Claim.Executor, "phase", outcome.Phase, "code", code,
	}
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		fields = append(fields, "trace_id", span.TraceID().String())
	}
	if outcome.StartedAt != nil && outcome.FinishedAt != nil {
		fields = append(fields, "duration_ms", outcome.FinishedAt.Sub(outcome.StartedAt.Time).Milliseconds())
	}
	count(run)
	slog.InfoContext(ctx, "run finished", fields...)
}

// count is all that is reported of a quick read: a line for each would cost more than the read.
func count(run *record.Run) {
	outcome := &run.Outcome
	finished.WithLabelValues(run.Namespace, string(run.Kind), string(outcome.Phase), cmp.Or(outcome.Error, &v1alpha1.Failure{}).Code).Inc()
	if outcome.StartedAt != nil && outcome.FinishedAt != nil {
		duration.WithLabelValues(run.Namespace, string(run.Kind)).Observe(outcome.FinishedAt.Sub(outcome.StartedAt.Time).Seconds())
	}
	for _, node := range outcome.Nodes {
		rowsMoved.WithLabelValues(run.Namespace).Add(float64(max(node.Rows, 0)))
	}
}
