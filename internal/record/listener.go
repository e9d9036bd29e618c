package record

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"k8s.io/apimachinery/pkg/types"
)

// The channels on which commits are announced. A notification only ever shortens a wait: each
// reader also looks by itself now and then.
const (
	runsChannel  = "datapipelines_runs"  // a run's id
	poolsChannel = "datapipelines_pools" // a namespace
)

const (
	reconnectPause = time.Second
	// A connection that has been quiet for so long is asked whether it is still there.
	quietPeriod = 10 * time.Second
)

// WatchRun returns a channel that has a value when the run may have new events or have ended.
func (db *DB) WatchRun(id types.UID) (news <-chan struct{}, stop func()) {
	signal := make(chan struct{}, 1)
	return signal, db.listener.subscribe(topic{runsChannel, string(id)}, func(string) {
		select {
		case signal <- struct{}{}:
		default:
		}
	})
}

// WatchPools calls changed, which must not block, when a namespace may need more or fewer executors.
func (db *DB) WatchPools(changed func(namespace string)) (stop func()) {
	return db.listener.subscribe(topic{channel: poolsChannel}, changed)
}

// topic is a channel, with the one payload that is of interest or none for all.
type topic struct{ channel, payload string }

type subscriber struct{ notify func(payload string) }

// listener shares one connection, made on first use, among all who wait in this process.
type listener struct {
	start func()
	close context.CancelFunc

	mu          sync.Mutex
	subscribers map[topic]map[*subscriber]bool
}

func newListener(config *pgx.ConnConfig) *listener {
	ctx, cancel := context.WithCancel(context.Background())
	l := &listener{close: cancel, subscribers: map[topic]map[*subscriber]bool{}}
	l.start = sync.OnceFunc(func() {
		go func() {
			for ctx.Err() == nil {
				l.listen(ctx, config)
				time.Sleep(reconnectPause)
			}
		}()
	})
	return l
}

func (l *listener) subscribe(t topic, notify func(payload string)) (stop func()) {
	l.start()
	s := &subscriber{notify}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.subscribers[t] == nil {
		l.subscribers[t] = map[*subscriber]bool{}
	}
	l.subscribers[t][s] = true
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if delete(l.subscribers[t], s); len(l.subscribers[t]) == 0 {
			delete(l.subscribers, t)
		}
	}
}

// listen returns when its connection fails. Those who query the record report why.
func (l *listener) listen(ctx context.Context, config *pgx.ConnConfig) {
	connection, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return
	}
	defer connection.Close(ctx)
	if _, err := connection.Exec(ctx, "LISTEN "+runsChannel+"; LISTEN "+poolsChannel); err != nil {
		return
	}
	l.catchUp()
	for {
		notification, err := nextNotification(ctx, connection)
		if err != nil {
			return
		}
		l.deliver(topic{notification.Channel, notification.Payload}, notification.Payload)
		l.deliver(topic{channel: notification.Channel}, notification.Payload)
	}
}

func nextNotification(ctx context.Context, connection *pgx.Conn) (*pgconn.Notification, error) {
	for {
		waiting, cancel := context.WithTimeout(ctx, quietPeriod)
		notification, err := connection.WaitForNotification(waiting)
		cancel()
		if !pgconn.Timeout(err) {
			return notification, err
		}
		asking, cancel := context.WithTimeout(ctx, connectTimeout)
		err = connection.Ping(asking)
		cancel()
		if err != nil {
			return nil, err
		}
	}
}

func (l *listener) deliver(t topic, payload string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for s := range l.subscribers[t] {
		s.notify(payload)
	}
}

// catchUp wakes those who wait for one payload, which may have come while nobody listened.
func (l *listener) catchUp() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for t, subscribers := range l.subscribers {
		for s := range subscribers {
			if t.payload != "" {
				s.notify(t.payload)
			}
		}
	}
}
