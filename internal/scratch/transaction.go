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

// Write is as for a DB.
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

// Close rolls back whatever is not committed.
func (t *Transaction) Close() { t.session.close() }
