package source

import (
	"context"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// Explainer is a Database that can say how it would find a query's rows.
type Explainer interface {
	// Explain gives the same steps for two queries only if they give their rows in the same order. It
	// gives none where that order may depend on how wide the rows are, as in a sort or a hash join.
	Explain(ctx context.Context, statement Statement) (steps []string, err error)
}

// Choose gives the places of the wanted columns, and the names of the others. Rows need a column, so
// if none is wanted the first is kept.
func Choose(columns []datatype.Column, wanted func(name string) bool) (kept []int, dropped []string) {
	none := !slices.ContainsFunc(columns, func(column datatype.Column) bool { return wanted(column.Name) })
	for place, column := range columns {
		if wanted(column.Name) || none && place == 0 {
			kept = append(kept, place)
		} else {
			dropped = append(dropped, column.Name)
		}
	}
	return kept, dropped
}

// Narrow gives a query that leaves the columns which are not wanted on the server, and their names. It
// gives the query as it is unless the server would find the same rows in the same way: with fewer
// columns it might read an index instead. Whatever fails here is for the query itself to report.
func Narrow(ctx context.Context, db Database, dialect v1alpha1.Dialect, whole Statement, wanted func(string) bool) (Statement, []string) {
	explainer, explains := db.(Explainer)
	if !explains {
		return whole, nil
	}
	selecting := func(list, rest string) Statement {
		around := whole
		around.SQL, around.Split = "SELECT "+list+" FROM ("+whole.SQL+"\n) AS whole"+rest, Split{}
		return around
	}
	described, err := db.Query(ctx, selecting("*", " LIMIT 0"))
	if err != nil {
		return whole, nil
	}
	columns := described.Columns()
	err = datatype.Each(described, func(*datatype.Batch) error { return nil })
	described.Close()
	kept, dropped := Choose(columns, func(name string) bool { return wanted(name) || strings.EqualFold(name, whole.Split.Column) })
	if err != nil || len(dropped) == 0 || datatype.CheckNames(columns) != nil {
		return whole, nil
	}
	names := make([]string, len(kept))
	for i, place := range kept {
		names[i] = sqltext.Quote(dialect, columns[place].Name)
	}
	narrow := selecting(strings.Join(names, ", "), "")
	before, _ := explainer.Explain(ctx, whole)
	if after, _ := explainer.Explain(ctx, narrow); len(before) == 0 || !slices.Equal(before, after) {
		return whole, nil
	}
	narrow.Split = whole.Split
	return narrow, dropped
}
