package scratch

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// Transaction runs one statement at a time. All of them see the same data, and the same now().
type Transaction struct{ session *session }

// Begin starts a transaction whose statements stop when ctx ends.
func (db *DB) Begin(ctx context.Context) (*Transaction, error) {
	db.service.note("", "")
	return db.begin(ctx)
}

func (db *DB) begin(ctx context.Context) (*Transaction, error) {
	s, err := db.connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.execSQL("BEGIN"); err != nil {
		s.close()
		return nil, err
	}
	return &Transaction{session: s}, nil
}

// Exec is as for a DB.
func (t *Transaction) Exec(statement source.Statement) (int64, error) {
	return t.session.exec(statement)
}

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

// borrowedRows leave their session open.
type borrowedRows struct{ *rows }

func (b borrowedRows) Close() { b.free() }

// Commit does so unless the context has ended. It is not interrupted, so its outcome is known.
func (t *Transaction) Commit() error {
	if !t.session.unwatch() {
		return source.Cause(t.session.ctx)
	}
	t.session.ctx = context.WithoutCancel(t.session.ctx)
	return t.session.execSQL("COMMIT")
}

// Close rolls back whatever is not committed.
func (t *Transaction) Close() { t.session.close() }
