package executor

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/pki"
)

const (
	callTimeout     = 10 * time.Second
	idleConnections = 64
	idleTimeout     = 10 * time.Minute
	maxAnswer       = 1024
)

// Dialer makes clients that speak as the control plane.
type Dialer struct {
	roots       *x509.CertPool
	certificate func() (*tls.Certificate, error)
}

// NewDialer trusts the executors whose certificates are the authority's.
func NewDialer(authority *pki.Authority) *Dialer {
	return &Dialer{roots: authority.Roots(), certificate: authority.Renewing(ControlPlane)}
}

// Client calls one executor, over connections that it keeps warm.
type Client struct {
	url       string
	transport *http.Transport
	// asker is the line that reads take, once there has been one.
	asker   atomic.Pointer[asker]
	dialing *semaphore.Weighted
}

// Client sends nothing to a server at the address whose certificate lacks the ServerName.
func (d *Dialer) Client(address, serverName string) *Client {
	return &Client{url: "https://" + address + "/v1/runs", dialing: semaphore.NewWeighted(1), transport: &http.Transport{
		MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: idleTimeout, DisableCompression: true,
		// A dial outlives the call that began it.
		TLSHandshakeTimeout: 2 * callTimeout,
		TLSClientConfig: &tls.Config{
			MinVersion: tls.VersionTLS13, RootCAs: d.roots, ServerName: serverName,
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return d.certificate() },
		},
	}}
}

// Close lets go of the idle connections, and of the line.
func (c *Client) Close() {
	c.transport.CloseIdleConnections()
	if a := c.asker.Load(); a != nil {
		a.close()
	}
}

// Reserve sets memory aside for a run, and returns its ticket. It fails with ErrNoRoom if there is none within patience.
func (c *Client) Reserve(ctx context.Context, assignment *Assignment, patience time.Duration) (ticket string, err error) {
	body, err := json.Marshal(assignment)
	if err != nil {
		return "", err
	}
	return c.call(ctx, http.MethodPost, "?patience="+patience.String(), bytes.NewReader(body))
}

// Cancel stops a run, which then ends as aborted for this reason. It may fail with ErrUnknownTicket.
func (c *Client) Cancel(ctx context.Context, ticket, reason string) error {
	_, err := c.call(ctx, http.MethodPost, "/"+ticket+"/cancel", strings.NewReader(reason))
	return err
}

// Release has the executor forget a run, and stop it if need be.
func (c *Client) Release(ctx context.Context, ticket string) error {
	_, err := c.call(ctx, http.MethodDelete, "/"+ticket, nil)
	return err
}

// Message is one of an event, the result's columns and a batch of its rows, or else a heartbeat.
type Message struct {
	Event   *engine.Event
	Columns []datatype.Column
	// Batch holds Rows rows, as datatype.AppendBatch writes them.
	Batch []byte
	Rows  int64
}

// Follow starts a run unless it has started, and passes on what follows the event numbered after. It
// returns nil once it has passed on the last event, and may fail with ErrUnknownTicket.
func (c *Client) Follow(ctx context.Context, ticket string, after int64, heartbeat time.Duration, receive func(Message)) error {
	body, err := c.open(ctx, http.MethodPost, fmt.Sprintf("/%s/follow?after=%d&heartbeat=%s", ticket, after, heartbeat), nil)
	if err != nil {
		return err
	}
	defer body.Close()
	for frames := bufio.NewReader(body); ; {
		message, err := readMessage(frames, maxFrame)
		if err != nil {
			return err
		}
		if message.Event != nil && message.Event.Outcome != nil {
			// Reading to the end frees the connection for the next call.
			_, _ = frames.Discard(1)
			receive(message)
			return nil
		}
		receive(message)
	}
}

func readMessage(r io.Reader, limit int) (message Message, err error) {
	kind, payload, err := readFrame(r, limit)
	switch {
	case err != nil, kind == frameHeartbeat:
	case kind == frameEvent:
		err = decode(payload, &message.Event)
	case kind == frameColumns:
		err = decode(payload, &message.Columns)
	case kind == frameChunk && len(payload) > 4:
		message.Rows, message.Batch = int64(binary.LittleEndian.Uint32(payload)), payload[4:]
	default:
		err = fmt.Errorf("a frame of kind %q cannot be read", kind)
	}
	return message, err
}

func (c *Client) call(ctx context.Context, method, path string, content io.Reader) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	body, err := c.open(ctx, method, path, content)
	if err != nil {
		return "", err
	}
	defer body.Close()
	answer, err := io.ReadAll(io.LimitReader(body, maxAnswer))
	return string(answer), err
}

func (c *Client) open(ctx context.Context, method, path string, content io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, content)
	if err != nil {
		return nil, err
	}
	// The transport itself, since a redirect must never be followed.
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	switch response.StatusCode {
	case http.StatusServiceUnavailable:
		return nil, ErrNoRoom
	case http.StatusGone:
		return nil, ErrUnknownTicket
	default:
		return nil, fmt.Errorf("the executor answered %s: %s", response.Status, bytes.TrimSpace(answer))
	}
}
