package record

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// How long audit events and draft edits are kept.
const (
	DefaultAuditRetention = 365 * 24 * time.Hour
	MinAuditRetention     = 30 * 24 * time.Hour
)

// AuditEvent is one line of the audit log.
type AuditEvent struct {
	// Seq orders the events. The record sets it.
	Seq  int64     `json:"seq"`
	Time time.Time `json:"time"`
	// Name says what happened, such as pipeline.version.released.
	Name    string           `json:"name"`
	Actor   string           `json:"actor"`
	Surface v1alpha1.Surface `json:"surface"`
	Subject v1alpha1.Ref     `json:"subject"`
	Details AuditDetails     `json:"details,omitzero"`
	// Once keeps an event that several replicas report from being stored twice.
	Once string `json:"-"`
}

// AuditDetails is what an event has to add.
type AuditDetails struct {
	// Hash is the body's.
	Hash string `json:"hash,omitempty"`
	// Author is who wrote the body.
	Author string `json:"author,omitempty"`
	// Commit is the Git commit that asked.
	Commit string `json:"commit,omitempty"`
	// Reason is why failed checks were overridden, or why an action was refused.
	Reason string `json:"reason,omitempty"`
	// Note is an author's note, or a releaser's comment.
	Note string `json:"note,omitempty"`
	// With is the version whose request included this one.
	With *v1alpha1.Ref `json:"with,omitempty"`
	// Previous is the release that was current before.
	Previous     int32                  `json:"previous,omitempty"`
	Dependencies []v1alpha1.Digest      `json:"dependencies,omitempty"`
	Checks       []v1alpha1.CheckResult `json:"checks,omitempty"`
	// Suspended is how a Schedule was saved.
	Suspended bool `json:"suspended,omitempty"`

	// CorrelationID is that of the request to the API.
	CorrelationID string `json:"correlationId,omitempty"`
	// Tool is what an agent called, and Outcome is ok or the failure's code.
	Tool      string `json:"tool,omitempty"`
	Outcome   string `json:"outcome,omitempty"`
	ElapsedMs int64  `json:"elapsedMs,omitempty"`
	// Run is the one that answered a call to an endpoint, and Cached says that it had done so before.
	Run    types.UID `json:"run,omitempty"`
	Cached bool      `json:"cached,omitempty"`
	// Count is how many calls were turned away within a second of the first.
	Count int `json:"count,omitempty"`
	// SQLHash and SQLLength are all that is kept of a probe's statement.
	SQLHash   string `json:"sqlHash,omitempty"`
	SQLLength int    `json:"sqlLength,omitempty"`
}

func queueAuditEvent(batch *pgx.Batch, workspace types.UID, event AuditEvent) {
	batch.Queue(`
		INSERT INTO audit_events (workspace, at, name, actor, surface, kind, id, version, details, once)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, nullif($10, '')) ON CONFLICT DO NOTHING`,
		workspace, event.Time, event.Name, event.Actor, event.Surface,
		event.Subject.Kind, event.Subject.ID, event.Subject.Version, event.Details, event.Once)
}

// Audit stores an event that is no part of a commit.
func (db *DB) Audit(ctx context.Context, workspace types.UID, event AuditEvent) error {
	var batch pgx.Batch
	queueAuditEvent(&batch, workspace, event)
	return unavailable(db.pool.SendBatch(ctx, &batch).Close())
}

// AuditFilter chooses events. A field that is zero chooses all.
type AuditFilter struct {
	ID    string
	Actor string
	Name  string
	Since time.Time
	// NoCalls leaves out the calls of endpoints, without which an actor's events have an index.
	NoCalls bool

	Offset, Limit int
}

// AuditLog lists a workspace's events, the latest first.
func (db *DB) AuditLog(ctx context.Context, workspace types.UID, filter AuditFilter) ([]AuditEvent, error) {
	rows, _ := db.pool.Query(ctx, `
		SELECT seq, at, name, actor, surface, kind, id, version, details FROM audit_events
		WHERE workspace = $1 AND ($2 IN ('', id) OR id = $8) AND $3 IN ('', actor) AND $4 IN ('', name)
		  AND at >= $5 AND (NOT $9 OR name <> 'endpoint.called')
		ORDER BY seq DESC OFFSET $6 LIMIT nullif($7::bigint, 0)`,
		plannedEachTime, workspace, filter.ID, filter.Actor, filter.Name, filter.Since, filter.Offset, filter.Limit, v1alpha1.ID(filter.ID), filter.NoCalls)
	events, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (e AuditEvent, err error) {
		err = row.Scan(&e.Seq, &e.Time, &e.Name, &e.Actor, &e.Surface, &e.Subject.Kind, &e.Subject.ID, &e.Subject.Version, &e.Details)
		e.Time = e.Time.UTC()
		return e, err
	})
	return events, unavailable(err)
}

// PruneAudit removes the audit events and draft edits that are older than the retention.
func (db *DB) PruneAudit(ctx context.Context, retention time.Duration) error {
	_, err := db.pool.Exec(ctx, `
		WITH edits AS (DELETE FROM draft_edits WHERE at < $1)
		DELETE FROM audit_events WHERE at < $1`, time.Now().Add(-retention))
	return unavailable(err)
}
