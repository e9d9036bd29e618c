package record

import (
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	eventsAtOnce = 1000
	// recheck bounds the wait when a notification is lost with its connection.
	recheck = 2 * time.Second
)

// Events yields the stored events of a run that follow the one numbered after. With follow, it goes
// on until the run's last. The numbers rise, but may have gaps. An error is the last thing yielded,
// and is fault.EventsExpired when the events are no longer kept.
func (db *DB) Events(ctx context.Context, run types.UID, after int64, follow bool) iter.Seq2[engine.Event, error] {
	return func(yield func(engine.Event, error) bool) {
		news, stop := db.WatchRun(run)
		defer stop()
		for {
			events, finished, err := db.eventsAfter(ctx, run, after)
			if err != nil {
				yield(engine.Event{}, err)
				return
			}
			for _, event := range events {
				if after = event.Seq; !yield(event, nil) {
					return
				}
			}
			if len(events) == eventsAtOnce {
				continue
			}
			if finished || !follow {
				return
			}
			select {
			case <-news:
			case <-time.After(recheck):
			case <-ctx.Done():
				yield(engine.Event{}, context.Cause(ctx))
				return
			}
		}
	}
}

// eventsAfter reads whether the run has finished before it reads the events, so none can be missed.
func (db *DB) eventsAfter(ctx context.Context, run types.UID, after int64) (events []engine.Event, finished bool, err error) {
	var kept bool
	batch := &pgx.Batch{}
	batch.Queue(`
		SELECT NOT EXISTS (SELECT FROM runs WHERE id = $1 AND finished_at IS NULL),
		       EXISTS (SELECT FROM run_events WHERE run = $1 AND seq = 1)`, run).
		QueryRow(func(row pgx.Row) error { return row.Scan(&finished, &kept) })
	batch.Queue("SELECT event, seq FROM run_events WHERE run = $1 AND seq > $2 ORDER BY seq LIMIT $3", run, after, eventsAtOnce).
		Query(func(rows pgx.Rows) (err error) {
			events, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (event engine.Event, err error) {
				err = row.Scan(&event, &event.Seq)
				return event, err
			})
			return err
		})
	if err := db.pool.SendBatch(ctx, batch).Close(); err != nil {
		return nil, false, unavailable(err)
	}
	if finished && !kept {
		return nil, true, fault.EventsExpired.Errorf("the events of run %s are no longer kept", run)
	}
	return events, finished, nil
}
