package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// planNode is a step of a plan, as far as it decides the order of rows.
type planNode struct {
	Type      string `json:"Node Type"`
	Relation  string `json:"Relation Name"`
	Alias     string
	Index     string `json:"Index Name"`
	Direction string `json:"Scan Direction"`
	Plans     []planNode
}

// steady are the steps whose order does not depend on how wide their rows are.
var steady = []string{
	"Seq Scan", "Index Scan", "Index Only Scan", "Bitmap Heap Scan", "Bitmap Index Scan", "BitmapAnd", "BitmapOr", "Function Scan", "Values Scan",
	"Subquery Scan", "Append", "Merge Append", "Limit", "Result", "Nested Loop", "Memoize", "Materialize", "Gather",
}

// Explain implements source.Explainer.
func (db *database) Explain(ctx context.Context, statement source.Statement) (steps []string, err error) {
	statement.SQL, statement.Split = "EXPLAIN (FORMAT JSON, COSTS OFF) "+statement.SQL, source.Split{}
	rows, err := db.Query(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	lines, err := datatype.Lines(rows)
	if err != nil {
		return nil, err
	}
	var explained [1]struct{ Plan planNode }
	if err := json.Unmarshal([]byte(lines[0][0]), &explained); err != nil {
		return nil, err
	}
	for pending := []planNode{explained[0].Plan}; len(pending) > 0; pending = slices.Concat(pending[0].Plans, pending[1:]) {
		switch node := pending[0]; {
		case !slices.Contains(steady, node.Type):
			return nil, nil
		case node.Type != "Subquery Scan":
			steps = append(steps, fmt.Sprintf("%q", []any{node.Type, node.Relation, node.Alias, node.Index, node.Direction, len(node.Plans)}))
		}
	}
	return steps, nil
}
