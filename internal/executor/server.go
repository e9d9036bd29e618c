package executor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const (
	headerTimeout = 10 * time.Second
	expiryPeriod  = 5 * time.Second
	maxReason     = 1024
)

// Settings are all that an executor can be told.
type Settings struct {
	// Address takes the control plane's calls, and ProbeAddress the kubelet's.
	Address, ProbeAddress string
	// TLSDir has the certificate, its key and the authority's certificate.
	TLSDir string
	// SpillDir takes scratch databases' overflow, and results until they are stored.
	SpillDir string
	// FilesDir holds the datasources that are files. Without it there are none.
	FilesDir string
	// MemoryMb is the size of a pool pod. It is 0 in a dedicated one, which turns no run away.
	MemoryMb int
}

// Serve is an executor. When ctx ends it drains: it takes no new run, and returns once those that it
// has are finished and stored.
func Serve(ctx context.Context, settings Settings) error {
	tlsConfig, err := serverTLS(settings.TLSDir)
	if err != nil {
		return fmt.Errorf("reading the executor's certificate: %w", err)
	}
	if err := os.MkdirAll(settings.SpillDir, 0o700); err != nil {
		return err
	}
	// Drivers keep their temporary files there too, since a pod can write nowhere else.
	if err := os.Setenv("TMPDIR", settings.SpillDir); err != nil {
		return err
	}
	rs := newRuns(settings)
	calls := &http.Server{Addr: settings.Address, Handler: rs.routes(), TLSConfig: tlsConfig, ReadHeaderTimeout: headerTimeout}
	probes := &http.Server{Addr: settings.ProbeAddress, Handler: probeRoutes(), ReadHeaderTimeout: headerTimeout}
	defer calls.Close()
	defer probes.Close()
	failed := make(chan error, 2)
	go func() { failed <- calls.ListenAndServeTLS("", "") }()
	go func() { failed <- probes.ListenAndServe() }()

	defer context.AfterFunc(ctx, rs.drain)()
	for expiry := time.Tick(expiryPeriod); ; {
		select {
		case now := <-expiry:
			rs.expire(now)
		case err := <-failed:
			return err
		case <-rs.drained:
			rs.engine.Close()
			return nil
		}
	}
}

func probeRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.Handle("GET /metrics", promhttp.Handler())
	return mux
}

func (rs *runs) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/runs", rs.handleReserve)
	mux.HandleFunc("POST /v1/runs/line", rs.handleLine)
	mux.HandleFunc("POST /v1/runs/{ticket}/follow", rs.handleFollow)
	mux.HandleFunc("POST /v1/runs/{ticket}/cancel", rs.handleCancel)
	mux.HandleFunc("DELETE /v1/runs/{ticket}", func(_ http.ResponseWriter, r *http.Request) { rs.release(r.PathValue("ticket")) })
	return mux
}

func (rs *runs) handleReserve(w http.ResponseWriter, r *http.Request) {
	text, _ := io.ReadAll(http.MaxBytesReader(w, r.Body, maxAssignment)) // A part of it cannot be decoded.
	assignment, err := decodeAssignment(text)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	patience, _ := time.ParseDuration(r.URL.Query().Get("patience")) // Without it, there is none.
	ticket, err := rs.reserveWithin(r.Context(), patience, assignment)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, ticket) // If it is lost, the reservation expires.
}

func (rs *runs) handleCancel(w http.ResponseWriter, r *http.Request) {
	reason, _ := io.ReadAll(io.LimitReader(r.Body, maxReason))
	if !rs.abort(r.PathValue("ticket"), string(reason)) {
		w.WriteHeader(http.StatusGone)
	}
}

func (rs *runs) handleFollow(w http.ResponseWriter, r *http.Request) {
	after, afterErr := strconv.ParseInt(r.FormValue("after"), 10, 64)
	heartbeat, heartbeatErr := time.ParseDuration(r.FormValue("heartbeat"))
	if errors.Join(afterErr, heartbeatErr) != nil || heartbeat <= 0 {
		http.Error(w, "after or heartbeat is missing", http.StatusBadRequest)
		return
	}
	run, execute := rs.start(r.PathValue("ticket"), true)
	if run == nil {
		w.WriteHeader(http.StatusGone)
		return
	} else if execute != nil {
		go execute()
	}
	_ = run.stream(r.Context(), w, after, heartbeat) // The caller sees that the last event is missing.
}

// Events wait this long for company, so that a short run's go out in one write.
const gatherTime = 25 * time.Millisecond

// stream sends the events that follow after, as they happen, up to the last.
func (o *output) stream(ctx context.Context, w http.ResponseWriter, after int64, heartbeat time.Duration) error {
	for beats := time.Tick(heartbeat); ; {
		events, grown := o.after(after)
		for i := range events {
			if err := o.send(w, &events[i]); err != nil || events[i].Outcome != nil {
				return err
			}
			after = events[i].Seq
		}
		if err := http.NewResponseController(w).Flush(); err != nil {
			return err
		}
		select {
		case <-grown:
			select {
			case <-time.After(gatherTime):
			case <-o.ended:
			}
		case <-beats:
			if err := writeFrame(w, frameHeartbeat, nil); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
