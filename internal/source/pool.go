package source

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxIdle     = 8
	maxIdleTime = time.Minute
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
	expiry *time.Timer
}

// Get returns a connection on which begin succeeded. begin changes no data, so an idle connection
// on which it fails can be dropped for a new one.
func (p *Pool[C]) Get(ctx context.Context, begin func(context.Context, C) error) (conn C, err error) {
	if ctx.Err() != nil {
		return conn, Cause(ctx)
	}
	if conn, found := p.take(); found {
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

func (p *Pool[C]) take() (conn C, found bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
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
	if p.closed || len(p.idle) == maxIdle {
		conn.Close()
		return
	}
	entry := &idler[C]{conn: conn}
	entry.expiry = time.AfterFunc(maxIdleTime, func() {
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
