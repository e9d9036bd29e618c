package remote

import (
	"bufio"
	"bytes"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/rest"
)

// A stream that breaks is opened again, until the API has been away for so long.
const (
	reconnectPause    = 500 * time.Millisecond
	reconnectPatience = 2 * time.Minute
)

// Follow gives each of a run's events to observe, once and in order, and returns its outcome.
func (c *Client) Follow(ctx context.Context, run string, observe func(app.RunEvent)) (*v1alpha1.Outcome, error) {
	f := follower{Client: c, run: run, observe: observe, heard: time.Now()}
	for {
		outcome, err := f.read(ctx)
		if err == nil || fault.CodeOf(err).Entry().Status != http.StatusServiceUnavailable || time.Since(f.heard) > reconnectPatience {
			return outcome, err
		}
		select {
		case <-time.After(reconnectPause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

type follower struct {
	*Client
	run     string
	observe func(app.RunEvent)
	last    int64
	heard   time.Time
}

// read follows for as long as one connection lasts.
func (f *follower) read(ctx context.Context) (*v1alpha1.Outcome, error) {
	body, err := f.open(ctx, http.MethodGet, rest.Prefix+Path(nil, "executions", f.run, "events"), nil,
		map[string]string{"Last-Event-ID": strconv.FormatInt(f.last, 10), "DP-Result-Page-Rows": "1"})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	for lines := bufio.NewReader(body); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return nil, fault.ClusterUnavailable.Errorf("the stream of events broke: %w", err)
		}
		f.heard = time.Now()
		data, isData := bytes.CutPrefix(line, []byte("data: "))
		if !isData {
			continue
		}
		if err := failureIn(data); err != nil {
			return nil, err
		}
		var event app.RunEvent
		if err := decode(data, &event); err != nil {
			return nil, err
		}
		f.last = event.Seq
		if f.observe(event); event.Outcome != nil {
			return event.Outcome, nil
		}
	}
}
