// Package flow puts a query in a normal form: the things that happen to its rows, in order, with no
// aliases, no names of steps and no layout left in them. Stories tell a flow, and reviews compare two.
package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// Flow is how the rows of a query come about. The first source of each SELECT is part of the flow
// itself, so a step that only passes rows on leaves no trace in it.
type Flow struct {
	// Query is nil for sources that are joined in brackets, and for a table.
	Query *query.Query
	// Ops starts with a Read or a Combine.
	Ops []*Op
}

// Kind is what an Op does to rows.
type Kind uint8

// The kinds of Op.
const (
	Read    Kind = iota // from a table, a function, VALUES, or from nothing
	Combine             // the branches of a set operation
	Join
	Filter // by one term of a WHERE, a HAVING or a QUALIFY
	Group
	Compute // a value that depends on which rows there are at this point, or on chance
	Distinct
	Sort
	Limit
	Sample
	Pivot
	Opaque // stands for all that a macro, or a name that is not resolved, might read
)

// Op is one thing that happens to rows.
type Op struct {
	Kind Kind
	// Query is the one that it is written in.
	Query *query.Query
	// Source is that of a Read, a Join or a Pivot.
	Source *query.Source
	// Side is the rows that a Join attaches, and Branches are those that a Combine puts together.
	Side     *Flow
	Branches []*Flow
	// Join is the kind that a join has in effect, which a filter may make stricter than it is written.
	Join query.JoinKind
	// Slot tells a Join from the others of its flow.
	Slot string
	// Exprs are a Filter's term, a Join's terms, the keys of a Group or of DISTINCT ON, a Compute's call,
	// the values of a Limit, or the size of a Sample.
	Exprs []query.Expr
	// Key is equal for ops that do the same.
	Key Key
	// head is the one table that a Read or a Combine takes rows from, if it is just one.
	head string
}

// Commutes reports whether two ops give the same rows in either order.
func (o *Op) Commutes(other *Op) bool {
	return o.Kind == Opaque || other.Kind == Opaque ||
		o.Kind == Compute && other.Kind == Compute || o.rowByRow() && other.rowByRow()
}

func (o *Op) rowByRow() bool {
	return o.Kind == Filter || o.Kind == Join && !keepsRight(o.Join) && o.Join != query.Positional && !o.Source.Join.AsOf
}

func keepsRight(kind query.JoinKind) bool { return kind == query.Right || kind == query.Full }

// Head names the table that the flow starts from, if it starts from just one.
func (f *Flow) Head() string { return f.Ops[0].head }

// TableName is the node that a table stands for, or else its name.
func TableName(table *query.Table) string { return cmp.Or(table.Node, strings.Join(table.Name, ".")) }

// Reader makes flows, and keys of their parts. It is not for concurrent use.
type Reader struct {
	flows map[*query.Query]*Flow
	// open are the queries that are being read, the innermost last.
	open []*query.Query
	// paths say how each source's rows get into its flow, and marks where in its flow a call is worked
	// out, or how far out a name reaches.
	paths map[*query.Source]string
	marks map[query.Expr]int
	// padded has the sources whose columns a later RIGHT or FULL JOIN may leave without values.
	padded map[*query.Source]bool
	// loops has the sources by which a recursive query reads itself.
	loops map[*query.Source]bool
	// ranks order the branches of each set operation by what they do.
	ranks   map[*query.Query]int
	keys    map[any]Key
	joins   map[*query.Source]*Op
	counted map[*query.Call]string

	// Steps has the name of each query that has one.
	Steps map[*query.Query]string
	// declared are the CTEs that were met, read or not. A macro might read any, once opaque is true.
	declared []*query.CTE
	opaque   bool
}

// NewReader makes a Reader, which is for one statement and all the queries within it.
func NewReader() *Reader {
	return &Reader{
		flows: map[*query.Query]*Flow{}, paths: map[*query.Source]string{}, marks: map[query.Expr]int{},
		padded: map[*query.Source]bool{}, loops: map[*query.Source]bool{}, ranks: map[*query.Query]int{},
		keys: map[any]Key{}, joins: map[*query.Source]*Op{}, counted: map[*query.Call]string{}, Steps: map[*query.Query]string{},
	}
}

// Of gives the flow of a resolved query.
func (r *Reader) Of(q *query.Query) *Flow {
	if f, done := r.flows[q]; done {
		return f
	}
	r.open = append(r.open, q)
	for _, cte := range q.With {
		r.Steps[cte.Query] = cte.Name
	}
	r.declared = append(r.declared, q.With...)
	r.markOuter(q)
	b := builder{r, &Flow{Query: q}, q}
	switch {
	case q.Select != nil:
		b.selection(q.Select)
	case q.Set != nil:
		b.combine(q.Set)
	default:
		b.values(q.Values)
	}
	if len(q.OrderBy) > 0 {
		b.add(&Op{Kind: Sort, Exprs: OrderExprs(q.OrderBy)}, r.orders(q.OrderBy))
	}
	if q.Limit != nil || q.Offset != nil {
		b.add(&Op{Kind: Limit, Exprs: []query.Expr{q.Limit, q.Offset}}, r.Key(q.Limit), r.Key(q.Offset))
	}
	r.LookedUp(q) // while the queries around them are open, to which they may refer
	r.open = r.open[:len(r.open)-1]
	r.flows[q] = b.flow
	return b.flow
}

// builder adds the ops of one query to a flow.
type builder struct {
	*Reader
	flow  *Flow
	query *query.Query
}

func (b builder) add(op *Op, parts ...any) {
	op.Query, op.Key = b.query, digest(op.Kind, parts)
	b.flow.Ops = append(b.flow.Ops, op)
}

func (b builder) count(matches func(*Op) bool) (n int) {
	for _, op := range b.flow.Ops {
		if matches(op) {
			n++
		}
	}
	return n
}

func (b builder) values(rows [][]query.Expr) {
	keys := make([][]Key, len(rows))
	for i, row := range rows {
		keys[i] = b.each(row)
	}
	b.add(&Op{Kind: Read}, "values", keys)
}

func (b builder) combine(set *query.Set) {
	op := &Op{Kind: Combine}
	whole := map[*Flow]Key{}
	for _, branch := range set.Branches {
		f := b.Of(branch)
		op.Branches, whole[f] = append(op.Branches, f), digest(b.Rows(f), b.columns(branch.Columns, set.ByName))
	}
	ranked, fixed := slices.Clone(op.Branches), 0
	if set.Op == "EXCEPT" {
		fixed = 1
	}
	slices.SortStableFunc(ranked[fixed:], func(x, y *Flow) int { return cmp.Compare(whole[x], whole[y]) })
	var keys []Key
	for rank, f := range ranked {
		b.ranks[f.Query], keys = rank, append(keys, whole[f])
	}
	if head := ranked[0].Head(); !slices.ContainsFunc(ranked, func(f *Flow) bool { return f.Head() != head }) {
		op.head = head
	}
	b.add(op, set.Op, set.All, set.ByName, keys)
}

// Has reports whether a query has been read. A CTE that nothing uses is not.
func (r *Reader) Has(q *query.Query) bool { return r.flows[q] != nil }

// JoinOf is the op that attaches a source, if one does.
func (r *Reader) JoinOf(source *query.Source) *Op { return r.joins[source] }

// Reach is how many queries out a name finds its column.
func (r *Reader) Reach(ref query.Expr) int { return max(r.marks[ref], 0) }

// Counted names the table whose rows an aggregate sums up, if each of them is one row of just that table.
func (r *Reader) Counted(call *query.Call) string { return r.counted[call] }

// LookedUp lists the flows of the subqueries in a query's expressions.
func (r *Reader) LookedUp(q *query.Query) (flows []*Flow) {
	for _, e := range expressions(q) {
		for _, subquery := range find[*query.Subquery](e) {
			flows = append(flows, r.Of(subquery.Query))
		}
	}
	return flows
}
