package record

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Trust says how far a fact can be relied on.
type Trust string

// The levels of trust.
const (
	Asserted    Trust = "asserted"
	Observed    Trust = "observed"
	Verified    Trust = "verified"
	NeedsReview Trust = "needs_review"
	Stale       Trust = "stale"
	Retired     Trust = "retired"
)

// Fact is something that was learned about a datasource. Its JSON is stored.
type Fact struct {
	ID         string    `json:"id"`
	Datasource string    `json:"datasource"`
	Kind       string    `json:"kind"`
	Text       string    `json:"fact"`
	Refs       []FactRef `json:"refs,omitempty"`
	Trust      Trust     `json:"trust" doc:"asserted, observed (its evidence ran), verified (by a person), needs_review (its table has changed), stale (what it is about has) or retired."`
	Evidence   Evidence  `json:"evidence,omitzero"`
	Supersedes string    `json:"supersedes,omitempty"`
	RecordedBy string    `json:"recordedBy"`
	RecordedAt time.Time `json:"recordedAt"`
	// Conflict is worked out as facts are read.
	Conflict bool `json:"conflict,omitempty" doc:"Another fact of this kind is about the same columns."`
}

// FactRef is a table or a column that a fact is about, as it was then.
type FactRef struct {
	Schema string `json:"schema"`
	Table  string `json:"table"`
	Column string `json:"column,omitempty"`
	Type   string `json:"type,omitempty"`
	// Shape is a hash of the names and types of the table's columns.
	Shape string `json:"shape"`
}

// In reports whether the ref is to a table, or to one of its columns.
func (r FactRef) In(schema, table string) bool { return r.Schema == schema && r.Table == table }

// Evidence is a query that the server ran. Its rows are not kept, since whoever may read facts may not read data.
type Evidence struct {
	SQL     string `json:"sql,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// AddFact stores a fact with its audit event, and retires the one that it supersedes.
func (db *DB) AddFact(ctx context.Context, workspace types.UID, fact *Fact, event AuditEvent) error {
	return db.audited(ctx, workspace, &event, func(tx pgx.Tx) error {
		if fact.Supersedes != "" {
			if err := retire(ctx, tx, workspace, fact.Supersedes); err != nil {
				return err
			}
		}
		_, err := tx.Exec(ctx, "INSERT INTO facts (id, workspace, datasource, fact) VALUES ($1, $2, $3, $4)", fact.ID, workspace, fact.Datasource, fact)
		return err
	})
}

// RetireFact retires a fact, and stores the audit event with that. It fails with fault.FactNotFound.
func (db *DB) RetireFact(ctx context.Context, workspace types.UID, id string, event AuditEvent) error {
	return db.audited(ctx, workspace, &event, func(tx pgx.Tx) error { return retire(ctx, tx, workspace, id) })
}

func retire(ctx context.Context, tx pgx.Tx, workspace types.UID, id string) error {
	retired, err := tx.Exec(ctx, "UPDATE facts SET retired = true WHERE workspace = $1 AND id = $2 AND NOT retired", workspace, storable(id))
	if err == nil && retired.RowsAffected() == 0 {
		return noFact(id)
	}
	return err
}

func noFact(id string) error {
	return fault.FactNotFound.Errorf("there is no fact %q, or it was retired", storable(id))
}

// ReviseFact stores a fact's trust and refs, with the audit event that says why.
func (db *DB) ReviseFact(ctx context.Context, workspace types.UID, fact *Fact, event AuditEvent) error {
	return db.audited(ctx, workspace, &event, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "UPDATE facts SET fact = $3 WHERE workspace = $1 AND id = $2", workspace, fact.ID, fact)
		return err
	})
}

// Fact finds one that is not retired. It fails with fault.FactNotFound.
func (db *DB) Fact(ctx context.Context, workspace types.UID, id string) (fact Fact, err error) {
	err = db.pool.QueryRow(ctx, "SELECT fact FROM facts WHERE workspace = $1 AND id = $2 AND NOT retired", workspace, storable(id)).Scan(&fact)
	if errors.Is(err, pgx.ErrNoRows) {
		return fact, noFact(id)
	}
	return fact, unavailable(err)
}

// Facts lists those of a datasource, or of all if it is "", the oldest first.
func (db *DB) Facts(ctx context.Context, workspace types.UID, datasource string, withRetired bool) ([]Fact, error) {
	rows, _ := db.pool.Query(ctx, `
		SELECT fact, retired FROM facts WHERE workspace = $1 AND $2 IN ('', datasource) AND ($3 OR NOT retired) ORDER BY seq`,
		workspace, storable(datasource), withRetired) // The rows carry the error.
	facts, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (fact Fact, err error) {
		var retired bool
		if err = row.Scan(&fact, &retired); retired {
			fact.Trust = Retired
		}
		return fact, err
	})
	return facts, unavailable(err)
}
