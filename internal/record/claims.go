package record

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// RunLimits bound the runs that are under way in a workspace, those that wait included.
type RunLimits struct {
	Workspace, Identity int32
}

// admissionLock is the class of the advisory locks under which a workspace's runs are counted.
const admissionLock = 0x64705f72

// Admit stores a run, with its claim if it has one, and returns the row that then stands. A row that
// is claimed or finished is left as it is, so the caller has the run only if its own ticket comes
// back. A new run beyond the limits is not stored, and the error is fault.ConcurrencyLimit.
func (db *DB) Admit(ctx context.Context, run *Run, limits RunLimits) (*Run, error) {
	var all, own int32
	batch := &pgx.Batch{}
	batch.Queue("SELECT pg_advisory_xact_lock($1, hashtext($2))", admissionLock, run.Workspace)
	queueUpsert(batch, run, `
		EXISTS (SELECT FROM runs WHERE id = $1) OR (
			SELECT count(*) < $19 AND count(*) FILTER (WHERE requested_by = $12) < $20
			FROM runs WHERE workspace = $4 AND finished_at IS NULL)`, limits.Workspace, limits.Identity)
	if run.Claim.Ticket == "" {
		batch.Queue("SELECT pg_notify($1, $2)", poolsChannel, run.Namespace)
	}
	stored, err := db.sendAndRead(ctx, batch, run.ID)
	switch {
	case err != nil || stored != nil:
		return stored, err
	case db.pool.QueryRow(ctx, `
		SELECT count(*), count(*) FILTER (WHERE requested_by = $2) FROM runs WHERE workspace = $1 AND finished_at IS NULL`,
		run.Workspace, storable(run.RequestedBy)).Scan(&all, &own) == nil && limits.Workspace-all <= limits.Identity-own:
		return nil, fault.ConcurrencyLimit.Errorf(
			"%s has %d runs under way, its limit: try again when some have finished, or raise the Workspace's limits.maxRuns", run.Namespace, limits.Workspace)
	default:
		return nil, fault.ConcurrencyLimit.Errorf(
			"%q has %d runs under way in %s, the limit for one identity: try again when some have finished, or raise the Workspace's limits.maxRunsPerIdentity",
			run.RequestedBy, limits.Identity, run.Namespace)
	}
}

// queueUpsert writes a run's row if the condition holds, unless that is claimed or finished already.
func queueUpsert(batch *pgx.Batch, r *Run, condition string, more ...any) {
	batch.Queue(`
		INSERT INTO runs (id, name, kind, workspace, namespace, pipeline, version, body_hash, draft, rehearsal, parameters,
		                  requested_by, correlation_id, result_ttl, memory_mb, dedicated, executor, ticket, phase)
		SELECT $1::uuid, $2, $3, $4::uuid, $5, $6, $7, $8, $9, $10, $11, $12::text, $13, $14, $15, $16, $17, $18::text,
		       CASE WHEN $18 <> '' THEN 'RUNNING' ELSE 'PENDING' END
		WHERE `+condition+`
		ON CONFLICT (id) DO UPDATE SET
			(version, body_hash, draft, memory_mb, dedicated, executor, ticket, phase) =
			(excluded.version, excluded.body_hash, excluded.draft, excluded.memory_mb, excluded.dedicated,
			 excluded.executor, excluded.ticket, excluded.phase)
		WHERE runs.phase = 'PENDING'`,
		append([]any{
			r.ID, r.Name, r.Kind, r.Workspace, r.Namespace, storable(r.Pipeline.ID), r.Pipeline.Version, r.Hash, r.Draft, r.Rehearsal, r.Parameters,
			storable(r.RequestedBy), storable(r.CorrelationID), r.ResultTTL, r.MemoryMb, r.Dedicated, r.Claim.Executor, r.Claim.Ticket,
		}, more...)...)
}

// Load is what a workspace asks of its executors.
type Load struct {
	// Unfinished are the runs under way.
	Unfinished []*Run
	// Recent names the executors that took a run in the period that was asked about.
	Recent []string
	// LastUsed is when the latest run ended, or began if it has not. It is zero if there was none.
	LastUsed time.Time
}

// Load reads a workspace's load.
func (db *DB) Load(ctx context.Context, workspace types.UID, recent time.Duration) (load Load, err error) {
	if load.Unfinished, err = db.queryRuns(ctx, "WHERE workspace = $1 AND finished_at IS NULL ORDER BY created_at", workspace); err != nil {
		return load, err
	}
	var lastUsed *time.Time
	err = db.pool.QueryRow(ctx, `
		SELECT array(SELECT DISTINCT executor FROM runs WHERE workspace = $1 AND created_at > now() - $2::interval),
		       (SELECT coalesce(finished_at, created_at) FROM runs WHERE workspace = $1 ORDER BY created_at DESC LIMIT 1)`,
		workspace, recent).Scan(&load.Recent, &lastUsed)
	if lastUsed != nil {
		load.LastUsed = *lastUsed
	}
	return load, unavailable(err)
}
