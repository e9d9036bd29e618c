package source

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxIdle     = 16
	maxIdleTime = time.Minute
	// Past maxIdle, a connection is kept only for the next call of a burst.
	burstTime = time.Second
	// wakeTimeout is how long an idle connection has to answer. One that a firewall forgot never does.
	wakeTimeout = 5 * time.Second
)

// Pool keeps connections between calls. It limits only the idle ones: a limit on those in use
// would deadlock nodes that hold one to read and wait for another to write.
type Pool[C interface{ Close() }] struct {
	Dial func(context.Context) (C, error)

	mutex  sync.Mutex
	idle   []*idler[C]
	closed bool
}

type idler[C any] struct {
	conn   C
	since  time.Time
	expiry *time.Timer
}

// Get returns a connection on which begin succeeded. begin changes no data, so an idle connection
// on which it fails can be dropped for a new one.
func (p *Pool[C]) Get(ctx context.Context, begin func(context.Context, C) error) (conn C, err error) {
	if ctx.Err() != nil {
		return conn, Cause(ctx)
	}
	if conn, found := p.take(maxIdleTime); found {
		waking, cancel := context.WithTimeout(ctx, wakeTimeout)
		defer cancel()
		if begin(waking, conn) == nil && waking.Err() == nil {
			return conn, nil
		}
		conn.Close()
	}
	if conn, err = p.Dial(ctx); err == nil {
		if err = begin(ctx, conn); err != nil {
			conn.Close()
		}
	}
	return conn, Failure(ctx, fault.ConnectionFailed, err)
}

// Awake returns a connection that answered a moment ago, and so need not be asked whether it is there.
func (p *Pool[C]) Awake() (conn C, found bool) { return p.take(wakeTimeout) }

func (p *Pool[C]) take(within time.Duration) (conn C, found bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 || time.Since(p.idle[len(p.idle)-1].since) > within {
		return conn, false
	}
	newest := p.idle[len(p.idle)-1]
	p.remove(newest)
	return newest.conn, true
}

// Put takes back a connection that has no session state.
func (p *Pool[C]) Put(conn C) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		conn.Close()
		return
	}
	entry, keep := &idler[C]{conn: conn, since: time.Now()}, maxIdleTime
	if len(p.idle) >= maxIdle {
		keep = burstTime
	}
	entry.expiry = time.AfterFunc(keep, func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if p.remove(entry) {
			conn.Close()
		}
	})
	p.idle = append(p.idle, entry)
}

func (p *Pool[C]) remove(entry *idler[C]) (found bool) {
	at := slices.Index(p.idle, entry)
	if at < 0 {
		return false
	}
	entry.expiry.Stop()
	p.idle = slices.Delete(p.idle, at, at+1)
	return true
}

// Close closes the idle connections, and those in use as they come back.
func (p *Pool[C]) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, entry := range p.idle {
		entry.expiry.Stop()
		entry.conn.Close()
	}
	p.idle, p.closed = nil, true
}
