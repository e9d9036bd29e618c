package record

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
)

// Progress is what a run has produced since it was last stored.
type Progress struct {
	// Events are in order. The one that has an outcome ends the run.
	Events []engine.Event
	Chunks []Chunk
	// Columns are the result's. They come with the last event, and make the result readable.
	Columns []datatype.Column
}

// Chunk is one batch of a result.
type Chunk struct {
	FirstRow int64
	Data     []byte
}

// stillOurs holds while the run $1 is unfinished and has the ticket $2.
const stillOurs = "EXISTS (SELECT FROM runs WHERE id = $1 AND ticket = $2 AND finished_at IS NULL)"

// Store adds to a claimed run in one transaction, and returns its row. What is stored already stays
// as it is, so any number of processes may follow one run.
func (db *DB) Store(ctx context.Context, run *Run, progress *Progress) (*Run, error) {
	batch := &pgx.Batch{}
	batch.Queue("SELECT FROM runs WHERE id = $1 FOR UPDATE", run.ID)
	for _, chunk := range progress.Chunks {
		batch.Queue("INSERT INTO result_chunks SELECT $1, $3, $4 WHERE "+stillOurs+" ON CONFLICT DO NOTHING",
			run.ID, run.Claim.Ticket, chunk.FirstRow, chunk.Data)
	}
	if len(progress.Events) == 0 {
		return db.sendAndRead(ctx, batch, run.ID)
	}
	events, err := json.Marshal(queueChildren(batch, run, stillOurs, progress.Events))
	if err != nil {
		return nil, err
	}
	seqs := make([]int64, len(progress.Events))
	for i := range progress.Events {
		seqs[i] = progress.Events[i].Seq
	}
	batch.Queue(`
		INSERT INTO run_events (run, seq, event)
		SELECT $1, * FROM ROWS FROM (unnest($3::bigint[]), json_array_elements($4)) WHERE `+stillOurs+" ON CONFLICT DO NOTHING",
		run.ID, run.Claim.Ticket, seqs, events)
	outcome := progress.Events[len(progress.Events)-1].Outcome
	if outcome != nil && outcome.Result != nil {
		batch.Queue("INSERT INTO results SELECT $1, $3, now() + $4::interval WHERE "+stillOurs, run.ID, run.Claim.Ticket, progress.Columns, run.ResultTTL)
	}
	queueNews(batch, run, outcome)
	return db.sendAndRead(ctx, batch, run.ID)
}

// End gives a run an outcome that no executor reported, and returns its row. It stores a run that is
// not stored yet. It changes nothing if the run has finished, or has another claim than the caller knows.
func (db *DB) End(ctx context.Context, run *Run, outcome v1alpha1.Outcome) (*Run, error) {
	last := engine.Event{Type: engine.LastEvent(outcome.Phase), Time: time.Now(), Outcome: &outcome}
	batch := &pgx.Batch{}
	queueUpsert(batch, run, "true") // It locks the row, even where it does not write it.
	batch.Queue(`
		INSERT INTO run_events (run, seq, event)
		SELECT $1, (SELECT coalesce(max(seq), 0) + 1 FROM run_events WHERE run = $1), $3 WHERE `+stillOurs, run.ID, run.Claim.Ticket, last)
	batch.Queue("DELETE FROM result_chunks WHERE run = $1 AND "+stillOurs, run.ID, run.Claim.Ticket)
	queueNews(batch, run, &outcome)
	return db.sendAndRead(ctx, batch, run.ID)
}

// queueNews finishes the run if there is an outcome, and tells those who follow it.
func queueNews(batch *pgx.Batch, run *Run, outcome *v1alpha1.Outcome) {
	batch.Queue("SELECT pg_notify($1, $2)", runsChannel, run.ID)
	if outcome == nil {
		return
	}
	batch.Queue("UPDATE runs SET phase = $3, outcome = $4, finished_at = now() WHERE id = $1 AND ticket = $2 AND finished_at IS NULL",
		run.ID, run.Claim.Ticket, outcome.Phase, outcome)
	if run.Dedicated != nil {
		batch.Queue("SELECT pg_notify($1, $2)", poolsChannel, run.Namespace)
	}
}
