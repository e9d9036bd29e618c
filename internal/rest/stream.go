package rest

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

// EventError ends a stream that cannot go on. It has no id, and its data is a failure's envelope.
const EventError = "error"

func streams(op *app.Operation) bool { return op.Output.Implements(reflect.TypeFor[app.Streamer]()) }

// writeStream answers with server-sent events.
func (s *Server) writeStream(w http.ResponseWriter, r *http.Request, stream app.Streamer) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	if ofRun, is := stream.(*app.Stream); is {
		w.Header().Set(HeaderExecutionID, string(ofRun.Run.ID))
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	messages := make(chan []byte, 1)
	go func(correlationID string) {
		defer close(messages)
		for event, err := range stream.Events(ctx) {
			messages <- message(event, logged(ctx, correlationID, err), correlationID)
		}
	}(w.Header().Get(HeaderCorrelationID))

	heartbeat := time.NewTicker(s.limits.Heartbeat)
	defer heartbeat.Stop()
	// Once the client has left, the messages are still taken, until their sender has seen that too.
	// A message that has another behind it goes out with that one.
	for text, open := []byte(": connected\n\n"), true; open; {
		if _, err := (&sender{w: w}).Write(text); err != nil || len(messages) == 0 && http.NewResponseController(w).Flush() != nil {
			cancel()
		}
		select {
		case text, open = <-messages:
		case <-heartbeat.C:
			text = []byte(": heartbeat\n\n")
		}
	}
}

func message(event app.Event, err error, correlationID string) []byte {
	if err != nil {
		failure := Envelope{SchemaVersion: schemaVersion, CorrelationID: correlationID, Error: new(app.Describe(err))}
		return fmt.Appendf(nil, "event: %s\ndata: %s\n\n", EventError, wire.Marshal(failure))
	}
	return fmt.Appendf(nil, "id: %d\nevent: %s\ndata: %s\n\n", event.ID, event.Type, wire.Marshal(event.Data))
}
