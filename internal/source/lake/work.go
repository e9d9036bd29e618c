package lake

import (
	"context"
	"fmt"
	"path/filepath"
	"sync/atomic"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// work is one call's DuckDB, and the folder that goes with it.
type work struct {
	*Lake
	ctx context.Context
	db  *scratch.DB
	// mentions are those of a query.
	mentions mentions
	// inPlace has the paths of the files that DuckDB reads where they are, by key.
	inPlace map[string]string
	// names counts the files and tables that have been made, and copied the bytes that have been fetched.
	names, copied atomic.Int64
}

// newPath is a name in the call's folder.
func (w *work) newPath() string {
	return filepath.Join(w.db.Folder(), fmt.Sprint(w.names.Add(1), ".parquet"))
}

// newTable is a name that no registered table can have.
func (w *work) newTable() string { return fmt.Sprint("rows ", w.names.Add(1)) }

func (w *work) exec(sql string) error { return w.db.Script(w.ctx, sql) }

// ask gives all the rows of a small query.
func (w *work) ask(sql string) (lines [][]datatype.Value, err error) {
	rows, err := w.db.Query(w.ctx, source.Statement{SQL: sql})
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns := rows.Columns()
	err = datatype.Each(rows, func(batch *datatype.Batch) error {
		for row := range batch.Len {
			line := make([]datatype.Value, len(columns))
			for i, column := range columns {
				if line[i].Null = batch.Vectors[i].Null[row]; !line[i].Null {
					line[i].Text = string(column.AppendText(nil, &batch.Vectors[i], row))
				}
			}
			lines = append(lines, line)
		}
		return nil
	})
	return lines, err
}

func quote(name string) string { return sqltext.Quote(v1alpha1.DuckDB, name) }

// inTable says which table a failure is about.
func inTable(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s: %w", name, err)
}
