package record

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/internal/engine"
)

const (
	// Rows wait this long for company, so that thousands share one commit.
	backlogPause = 100 * time.Millisecond
	// Past maxBacklog bytes the record is behind. Each row counts rowBytes beside its JSON.
	maxBacklog, rowBytes = 32 << 20, 1 << 10
	storeTimeout         = 30 * time.Second
	// lastTries is how long a process that stops goes on trying to store its backlog.
	lastTries = 5 * time.Second

	uniqueViolation = "23505"
)

var (
	runColumns = []string{
		"id", "workspace", "namespace", "kind", "name", "pipeline", "version", "body_hash", "draft", "rehearsal", "parameters", "requested_by",
		"correlation_id", "result_ttl", "created_at", "memory_mb", "executor", "phase", "finished_at", "outcome",
	}
	auditColumns = []string{"workspace", "at", "name", "actor", "surface", "kind", "id", "version", "details"}
)

// backlog holds the rows that nobody waits for: the history and the audit events of quick reads.
type backlog struct {
	start    func()
	stopping <-chan struct{}
	stop     func()
	stopped  sync.WaitGroup

	mu   sync.Mutex
	next group
	// bytes counts the group that is being stored, too.
	bytes int
}

// group is what one transaction stores.
type group struct {
	runs, audit [][]any
	parents     []parent
	bytes       int
}

// parent is a run, with the event that has the runs that it made.
type parent struct {
	run  *Run
	last engine.Event
}

func (db *DB) newBacklog() *backlog {
	life, stop := context.WithCancel(context.Background())
	b := &backlog{stopping: life.Done(), stop: stop}
	b.start = sync.OnceFunc(func() { b.stopped.Go(func() { db.workOff(b) }) })
	return b
}

// NoteRun stores a run that has finished with no claim, and keeps neither its events nor its rows.
// It returns at once: the row is committed within a moment, and before Close returns.
func (db *DB) NoteRun(r *Run, last *engine.Event) {
	parameters, outcome := jsonOf(r.Parameters), jsonOf(r.Outcome)
	row := []any{
		uuidOf(r.ID), uuidOf(r.Workspace), r.Namespace, string(r.Kind), r.Name, storable(r.Pipeline.ID), r.Pipeline.Version, r.Hash, r.Draft, r.Rehearsal,
		parameters, storable(r.RequestedBy), storable(r.CorrelationID), r.ResultTTL, r.CreatedAt, r.MemoryMb, r.Claim.Executor,
		storable(string(r.Outcome.Phase)), time.Now(), outcome,
	}
	db.backlog.add(len(parameters)+len(outcome)+rowBytes*len(last.Children), func(next *group) {
		if next.runs = append(next.runs, row); len(last.Children) > 0 {
			next.parents = append(next.parents, parent{r, *last})
		}
	})
}

// NoteAudit stores an audit event as NoteRun does a run.
func (db *DB) NoteAudit(workspace types.UID, e *AuditEvent) {
	details := jsonOf(&e.Details)
	row := []any{uuidOf(workspace), e.Time, e.Name, storable(e.Actor), string(e.Surface), e.Subject.Kind, storable(e.Subject.ID), e.Subject.Version, details}
	db.backlog.add(len(details), func(next *group) { next.audit = append(next.audit, row) })
}

// Behind reports whether so much has been noted and not stored that nothing more should be started.
func (db *DB) Behind() bool {
	db.backlog.mu.Lock()
	defer db.backlog.mu.Unlock()
	return db.backlog.bytes > maxBacklog
}

// jsonOf gives text that PostgreSQL takes whatever a caller sent, since one bad row would hold all others back.
func jsonOf(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		return []byte("null")
	}
	return bytes.ToValidUTF8(text, []byte("\uFFFD"))
}

func uuidOf(id types.UID) [16]byte {
	parsed, _ := uuid.Parse(string(id)) // It is Kubernetes' or ours.
	return parsed
}

func (b *backlog) add(bytes int, put func(next *group)) {
	b.start()
	b.mu.Lock()
	defer b.mu.Unlock()
	put(&b.next)
	b.next.bytes += rowBytes + bytes
	b.bytes += rowBytes + bytes
}

// take gives the next group in place of one that is stored.
func (b *backlog) take(stored group) (next group) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.bytes -= stored.bytes
	next, b.next = b.next, group{}
	return next
}

// workOff stores group after group, each until it is in.
func (db *DB) workOff(b *backlog) {
	var current group
	for pause := backlogPause; ; {
		select {
		case <-time.After(pause):
		case <-b.stopping:
			db.finishBacklog(b, current)
			return
		}
		if current.bytes == 0 {
			current = b.take(current)
		}
		if err := db.storeGroup(current, storeTimeout); err != nil {
			slog.Error("the history of quick reads cannot be stored; trying again", "error", err)
			pause = reconnectPause
			continue
		}
		current, pause = b.take(current), backlogPause
	}
}

func (db *DB) finishBacklog(b *backlog, current group) {
	deadline := time.Now().Add(lastTries)
	for _, left := range []group{current, b.take(current)} {
		err := db.storeGroup(left, lastTries)
		for ; err != nil && time.Now().Before(deadline); err = db.storeGroup(left, lastTries) {
			time.Sleep(backlogPause)
		}
		if err != nil {
			slog.Error("stopping with history that could not be stored", "runs", len(left.runs), "audit_events", len(left.audit), "error", err)
		}
	}
}

func (db *DB) storeGroup(g group, timeout time.Duration) error {
	if g.bytes == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	err := pgx.BeginFunc(ctx, db.pool, func(tx pgx.Tx) error {
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{"runs"}, runColumns, pgx.CopyFromRows(g.runs)); err != nil {
			return err
		}
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{"audit_events"}, auditColumns, pgx.CopyFromRows(g.audit)); err != nil || len(g.parents) == 0 {
			return err
		}
		var children pgx.Batch
		for _, p := range g.parents {
			queueChildren(&children, p.run, "ticket = $2", []engine.Event{p.last})
		}
		return tx.SendBatch(ctx, &children).Close()
	})
	// The ids are new, so an earlier try was committed and its answer lost.
	if refusal, refused := errors.AsType[*pgconn.PgError](err); refused && refusal.Code == uniqueViolation {
		return nil
	}
	return err
}

// close returns once all that was noted is stored, or cannot be.
func (b *backlog) close() {
	b.stop()
	b.stopped.Wait()
}
