package record

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// chunksAtOnce bounds the memory of a reader, which holds no connection between its reads.
const chunksAtOnce = 8

// Result is a run's rows from some offset on. It is a datatype.Rows.
type Result struct {
	// Total counts all the rows, whatever the offset.
	Total     int64
	ExpiresAt time.Time

	ctx     context.Context
	db      *DB
	run     *Run
	columns []datatype.Column
	// next is the row that Read gives first, and end the one before which it stops.
	next, end int64
	chunks    []Chunk
}

// Result reads up to limit of a run's rows, from offset on; a limit of 0 means all. It fails with
// fault.ResultIncomplete, fault.ResultAbsent or fault.ResultExpired, and the rows with the last.
func (db *DB) Result(ctx context.Context, run *Run, offset, limit int64) (*Result, error) {
	if err := RequireResult(run); err != nil {
		return nil, err
	}
	r := &Result{Total: run.Outcome.Result.Rows, ctx: ctx, db: db, run: run, next: max(offset, 0)}
	if r.end = r.Total; limit > 0 && limit < r.Total-r.next {
		r.end = r.next + limit
	}
	err := db.pool.QueryRow(ctx, "SELECT columns, expires_at FROM results WHERE run = $1 AND expires_at > now()", run.ID).Scan(&r.columns, &r.ExpiresAt)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, r.expired()
	}
	return r, unavailable(err)
}

// RequireResult fails unless a run has succeeded, and returned rows.
func RequireResult(run *Run) error {
	switch outcome := run.Outcome; {
	case !outcome.Phase.Finished():
		return fault.ResultIncomplete.Errorf("the run is %s: wait until it has finished", outcome.Phase)
	case outcome.Phase != v1alpha1.PhaseSucceeded:
		return fault.ResultAbsent.Errorf("the run is %s, so it has no result", outcome.Phase)
	case outcome.Result == nil:
		return fault.ResultAbsent.Errorf("no node of the pipeline returns rows to the caller")
	default:
		return nil
	}
}

func (r *Result) expired() error {
	if r.run.ResultTTL == 0 {
		return fault.ResultExpired.Errorf("the rows went straight to whoever asked, and were not kept")
	}
	return fault.ResultExpired.Errorf("the result was kept for %s: run the pipeline again, or raise the Workspace's retention.results", r.run.ResultTTL)
}

// Columns implements datatype.Rows.
func (r *Result) Columns() []datatype.Column { return r.columns }

// Read implements datatype.Rows.
func (r *Result) Read(batch *datatype.Batch) error {
	if r.next >= r.end {
		return io.EOF
	}
	if len(r.chunks) == 0 {
		if err := r.fetch(); err != nil {
			return err
		}
	}
	chunk := r.chunks[0]
	r.chunks = r.chunks[1:]
	if err := datatype.DecodeBatch(chunk.Data, r.columns, batch); err != nil {
		return err
	}
	from, to := int(r.next-chunk.FirstRow), int(min(r.end-chunk.FirstRow, int64(batch.Len)))
	if from < 0 || from >= to {
		return datatype.ErrCorrupt
	}
	batch.Keep(from, to)
	r.next += int64(batch.Len)
	return nil
}

func (r *Result) fetch() (err error) {
	rows, _ := r.db.pool.Query(r.ctx, `
		SELECT first_row, data FROM result_chunks
		WHERE run = $1 AND first_row < $3 AND first_row >= (SELECT max(first_row) FROM result_chunks WHERE run = $1 AND first_row <= $2)
		ORDER BY first_row LIMIT $4`, r.run.ID, r.next, r.end, chunksAtOnce) // The rows carry the error.
	if r.chunks, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Chunk]); err == nil && len(r.chunks) == 0 {
		return r.expired()
	}
	return unavailable(err)
}
