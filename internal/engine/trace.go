package engine

import (
	"context"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Spans hold names, counts and codes. SQL and messages can quote data, so they stay out.
var tracer = otel.Tracer("datapipelines.dev/engine")

// traceRun starts the span of a run on its executor.
func traceRun(ctx context.Context) (context.Context, func(*v1alpha1.Outcome)) {
	ctx, span := tracer.Start(ctx, "execute", trace.WithSpanKind(trace.SpanKindServer))
	return ctx, func(outcome *v1alpha1.Outcome) {
		if outcome.Error != nil {
			span.SetStatus(codes.Error, outcome.Error.Code)
		}
		span.End()
	}
}

// traceNode starts the span of a task, to be ended by the task's goroutine.
func traceNode(ctx context.Context, t *task) (context.Context, func()) {
	ctx, span := tracer.Start(ctx, "node "+t.ID)
	return ctx, func() {
		if t.err != nil {
			span.SetStatus(codes.Error, string(fault.CodeOf(t.err)))
		}
		span.SetAttributes(attribute.Int64("dp.rows", t.rows.Load()))
		span.End()
	}
}

// traceStatement starts the span of a query, a write or another statement, on the named source.
func traceStatement(ctx context.Context, operation, source string) (context.Context, trace.Span) {
	return tracer.Start(ctx, operation+" "+source, trace.WithSpanKind(trace.SpanKindClient))
}
