package flow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// Grain is what one row of a flow stands for.
type Grain struct {
	// By is the last op that decides it: a Read, a Combine, a Group, a Distinct, a Pivot or a Filter that keeps one row.
	By *Op
	// Unique says that no two rows were alike in Keys after it. With no keys there was one row at most.
	Unique bool
	Keys   []query.Expr
	// Fans are the joins since then that are not known to find one match at most, or that add rows of their own.
	Fans []*Op
}

// upstream is how many models back a table's identifying columns are looked for.
const upstream = 2

// Grain works out what one row of a flow stands for. The graph tells what is known of its tables.
func (r *Reader) Grain(f *Flow, graph *explain.Graph) Grain { return r.grains(graph, upstream).of(f) }

// Repeats reports whether a join may give a row several times.
func (r *Reader) Repeats(join *Op, graph *explain.Graph) bool {
	return !r.grains(graph, upstream).toOne(join)
}

type grains struct {
	*Reader
	graph *explain.Graph
	reach int
	known map[*Flow]Grain
	// tables has what identifiers has answered.
	tables map[string][]string
}

func (r *Reader) grains(graph *explain.Graph, reach int) *grains {
	return &grains{r, graph, reach, map[*Flow]Grain{}, map[string][]string{}}
}

var uniqueTest = regexp.MustCompile(`^unique\((\w+)\)$`)

// identifiers are the columns that identify a row of a table, by its SQL or else by a test of dbt's.
func (g *grains) identifiers(table string) []string {
	node := g.graph.Node(table)
	if node == nil {
		return nil
	}
	// The rows of an incremental model or of a snapshot are those of many runs.
	if q, _ := g.graph.Query(table); q != nil && q.Into == nil && g.reach > 0 && node.Kind == explain.Model && node.Output != "incremental" {
		r := NewReader()
		parent := r.grains(g.graph, g.reach-1)
		parent.tables = g.tables
		if names, all := r.Columns(parent.of(r.Of(q)), q); all {
			return names
		}
	}
	tests, _ := node.Settings["tests"].([]string)
	for _, test := range tests {
		if match := uniqueTest.FindStringSubmatch(test); match != nil {
			return match[1:]
		}
	}
	return nil
}

func (g *grains) of(f *Flow) Grain {
	grain, known := g.known[f]
	if known {
		return grain
	}
	for _, op := range f.Ops {
		switch op.Kind {
		case Read:
			grain = g.read(op)
		case Combine, Pivot:
			grain = Grain{By: op}
		case Group:
			grain = Grain{By: op, Unique: op.Query.Select.GroupingSets == nil, Keys: op.Exprs}
		case Distinct:
			if op.Exprs != nil {
				grain = Grain{By: op, Unique: true, Keys: op.Exprs}
			} else if _, kept := g.Columns(grain, op.Query); !kept {
				grain = Grain{By: op, Unique: true, Keys: Passed(slices.DeleteFunc(slices.Clone(op.Query.Columns), isConstant))}
			}
		case Filter:
			// Numbers that were given before a join may be repeated by it.
			if top, is := TopOf(op.Exprs[0]); is && top.Single() {
				grain = Grain{By: op, Unique: true, Keys: top.Call.Over.PartitionBy, Fans: after(f, top.Call, grain.Fans)}
			}
		case Join, Compute:
			if op.Multiplies() || op.Kind == Join && !g.toOne(op) {
				grain.Fans = append(slices.Clip(grain.Fans), op)
			}
		default:
		}
	}
	g.known[f] = grain
	return grain
}

func after(f *Flow, call *query.Call, joins []*Op) []*Op {
	numbered := slices.IndexFunc(f.Ops, func(op *Op) bool { return op.Kind == Compute && op.Exprs[0] == query.Expr(call) })
	return slices.DeleteFunc(slices.Clone(joins), func(join *Op) bool { return slices.Index(f.Ops, join) < numbered })
}

func (g *grains) read(op *Op) Grain {
	grain := Grain{By: op, Unique: op.Source == nil && op.Query.Select != nil}
	if op.Source != nil && op.Source.Table != nil {
		table := TableName(op.Source.Table)
		if _, asked := g.tables[table]; !asked {
			g.tables[table] = g.identifiers(table)
		}
		for _, name := range g.tables[table] {
			grain.Unique = true
			grain.Keys = append(grain.Keys, &query.Ref{Name: []string{name}, Column: &query.Column{Name: name, Table: op.Source.Table}})
		}
	}
	return grain
}

func isConstant(column *query.Column) bool {
	e := column.Expr
	if cast, is := e.(*query.Cast); is {
		e = cast.Expr
	}
	_, is := e.(*query.Literal)
	return is
}

// Passed makes an expression of each column.
func Passed(columns []*query.Column) (exprs []query.Expr) {
	for _, column := range columns {
		exprs = append(exprs, &query.Ref{Name: []string{column.Name}, Column: column})
	}
	return exprs
}

// toOne reports whether a join is sure to leave at most one row for each that it had.
func (g *grains) toOne(op *Op) bool {
	switch {
	case keepsRight(op.Join):
		return false
	case op.Join == query.Semi || op.Join == query.Anti || op.Source.Join.AsOf:
		return true
	}
	var matched []Key
	for _, term := range op.Exprs {
		if o, is := term.(*query.Operation); is && o.Op == "=" {
			for i, arg := range o.Args {
				ref, isRef := arg.(*query.Ref)
				own := func(other *query.Ref) bool { return other.Source == nil || other.Source == op.Source }
				if isRef && ref.Source == op.Source && len(ref.Fields) == 0 && !slices.ContainsFunc(Refs(o.Args[1-i]), own) {
					matched = append(matched, g.Column(ref.Column))
				}
			}
		}
	}
	side := g.of(op.Side)
	return side.Unique && len(side.Fans) == 0 && !slices.ContainsFunc(side.Keys, func(key query.Expr) bool { return !slices.Contains(matched, g.Key(key)) })
}

// Columns names the columns of a query that identify its rows, if they are all among its results.
func (r *Reader) Columns(grain Grain, q *query.Query) (names []string, all bool) {
	if !grain.Unique || len(grain.Fans) > 0 {
		return nil, false
	}
	for _, key := range grain.Keys {
		i := slices.IndexFunc(q.Columns, func(c *query.Column) bool { return r.Column(c) == r.Key(key) })
		if i < 0 || q.Columns[i].Name == query.Rest {
			return nil, false
		}
		if name := q.Columns[i].Name; !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) }) {
			names = append(names, name)
		}
	}
	return names, true
}
