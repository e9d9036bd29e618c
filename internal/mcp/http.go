package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Serve answers one HTTP request of an authenticated caller.
func (s *Server) Serve(w http.ResponseWriter, r *http.Request, request app.Request) error {
	if app.ReachOf(request.Identity) != app.Agents {
		return fault.SurfaceRefused.Errorf("MCP takes a key of the kind mcp: make one with dp keys create")
	}
	origin := r.Header.Get("Origin")
	if _, host, _ := strings.Cut(origin, "://"); origin != "" && !strings.EqualFold(host, r.Host) {
		return fault.SurfaceRefused.Errorf("another site's pages cannot call MCP: send no Origin")
	}
	return s.ServeLocal(w, r, request)
}

// ServeLocal answers one HTTP request to a project. Whatever token came with it, it is an agent's.
func (s *Server) ServeLocal(w http.ResponseWriter, r *http.Request, request app.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	var message struct {
		ID     json.RawMessage
		Method protocol.MCPMethod
		Params struct{ RequestID json.RawMessage }
	}
	_ = json.Unmarshal(body, &message) // The library says what is wrong with it.
	// A session only tells a key's clients apart, and no replica keeps it. The library is told of
	// none, so it knows a call by its id alone, and would cancel anyone's.
	session := r.Header.Get(server.HeaderKeySessionID)
	if message.Method == protocol.MethodInitialize {
		w.Header().Set(server.HeaderKeySessionID, rand.Text())
	}
	if message.Method == protocol.MethodNotificationCancelled {
		s.calls.cancel(callID{request.User, session, string(message.Params.RequestID)})
		w.WriteHeader(http.StatusAccepted)
		return nil
	}
	r = r.Clone(context.WithValue(asAgent(r.Context(), request), callKey{}, callID{request.User, session, string(message.ID)}))
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header.Del(server.HeaderKeySessionID)
	w.Header().Set("X-Accel-Buffering", "no")
	s.transport.ServeHTTP(w, r)
	return nil
}

type callKey struct{}

// callID is all that tells one call over HTTP from another.
type callID struct{ user, session, id string }

// calls are those that are under way on this replica.
type calls struct {
	mu      sync.Mutex
	running []*call
}

type call struct {
	callID
	stop context.CancelCauseFunc
}

// begin makes a call one that its own client can cancel, until end.
func (cs *calls) begin(ctx context.Context) (_ context.Context, end func()) {
	c := &call{}
	c.callID, _ = ctx.Value(callKey{}).(callID)
	ctx, c.stop = context.WithCancelCause(ctx)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.running = append(cs.running, c)
	return ctx, func() {
		c.stop(nil)
		cs.mu.Lock()
		defer cs.mu.Unlock()
		cs.running = slices.DeleteFunc(cs.running, func(other *call) bool { return other == c })
	}
}

// cancel does nothing without a session, since the call with that id may be another client's.
func (cs *calls) cancel(id callID) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, c := range cs.running {
		if c.callID == id && id.session != "" {
			c.stop(app.ErrCancelled)
		}
	}
}
