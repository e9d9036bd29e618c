package scratch

import (
	"context"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// Transaction runs one statement at a time. All of them see the same data, and the same now().
type Transaction struct{ session *session }

// Begin starts a transaction whose statements stop when ctx ends.
func (db *DB) Begin(ctx context.Context) (*Transaction, error) {
	db.service.note("", "")
	s, err := db.connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.begin(); err != nil {
		s.close()
		return nil, err
	}
	return &Transaction{session: s}, nil
}

// Exec is as for a DB.
func (t *Transaction) Exec(statement source.Statement) (int64, error) {
	return t.session.change(statement)
}

// Script is as for a DB.
func (t *Transaction) Script(sql string) error { return t.session.execSQL(sql) }

// Write is as for a DB. The table may be in the schema temp.
func (t *Transaction) Write(table string, rows datatype.Rows) (int64, error) {
	return t.session.write(table, rows)
}

// Query is as for a DB. Close its rows before the next statement.
func (t *Transaction) Query(statement source.Statement) (source.Rows, error) {
	r, err := t.session.query(statement)
	if err != nil {
		return nil, err
	}
	return borrowedRows{r}, nil
}

// Plan gives the optimizer's plan for a query, as JSON. Nothing is run.
func (t *Transaction) Plan(query source.Statement) (plan string, err error) {
	prepared, err := t.session.prepare(source.Statement{SQL: query.SQL})
	if err != nil {
		return "", err
	}
	defer mapping.DestroyPrepare(&prepared)
	switch mapping.PreparedStatementType(prepared) {
	case mapping.StatementTypeSelect:
	case mapping.StatementTypeMulti:
		return "", fault.QueryFailed.Errorf("the columns of a PIVOT must be known before its rows are read: list its values with IN, or pivot in tempdb")
	default:
		return "", source.ErrNotAQuery
	}
	query.SQL = "EXPLAIN (FORMAT JSON)\n" + query.SQL
	rows, err := t.Query(query)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	err = datatype.Each(rows, func(batch *datatype.Batch) error {
		plan = string(batch.Vectors[1].At(0))
		return nil
	})
	return plan, err
}

// borrowedRows leave their session open.
type borrowedRows struct{ *rows }

func (b borrowedRows) Close() { b.free() }

// Commit does so unless the context has ended. It is not interrupted, so its outcome is known.
func (t *Transaction) Commit() error { return t.session.commit() }

// Close rolls back whatever is not committed.
func (t *Transaction) Close() { t.session.close() }
