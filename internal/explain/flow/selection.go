package flow

import (
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// volatile are the functions that give another value each time, so that using one value twice is not
// the same as calling them twice.
var volatile = []string{
	"random", "rand", "uuid", "uuidv4", "uuidv7", "gen_random_uuid", "generate_uuid", "uuid_string", "nextval", "uniform", "clock_timestamp",
}

// Multiplies reports whether an op is a function in a select list that makes several rows of one.
func (o *Op) Multiplies() bool { return o.Kind == Compute && multiplies(o.Exprs[0].(*query.Call)) }

func multiplies(c *query.Call) bool {
	return slices.Contains([]string{"unnest", "explode", "generate_subscripts", "regexp_split_to_table", "json_array_elements", "jsonb_array_elements"}, c.Name)
}

// selection adds the clauses of a SELECT, in the order in which they take effect.
func (b builder) selection(s *query.Select) {
	if len(s.From) == 0 {
		b.add(&Op{Kind: Read}, "nothing")
		b.filters(s.Where)
	} else {
		b.sources(s.From, Terms(s.Where), "")
	}
	b.sample(s.Sample)
	calls := callsIn(slices.Concat(results(b.query), s.GroupBy))
	b.group(s, calls)
	b.filters(s.Having)
	for _, call := range calls {
		if call.Over != nil || slices.Contains(volatile, call.Name) || multiplies(call) {
			bare := b.call(call)
			key := digest(Compute, []any{bare})
			b.marks[call] = b.count(func(op *Op) bool {
				return op.Key == key && (op.Query != b.query || call.Over == nil)
			})
			b.add(&Op{Kind: Compute, Exprs: []query.Expr{call}}, bare)
		}
	}
	b.filters(s.Qualify)
	switch {
	case len(s.DistinctOn) > 0:
		b.add(&Op{Kind: Distinct, Exprs: s.DistinctOn}, b.set(s.DistinctOn), b.orders(b.query.OrderBy))
	case s.Distinct:
		b.add(&Op{Kind: Distinct}, sorted(b.columns(b.query.Columns, false)))
	}
	b.guard(s)
}

func (b builder) sample(size string) {
	if size != "" {
		b.add(&Op{Kind: Sample, Exprs: []query.Expr{&query.Literal{Kind: query.String, Text: size}}}, size)
	}
}

func (b builder) filters(condition query.Expr) {
	for _, term := range Terms(condition) {
		b.filter(term)
	}
}

func (b builder) filter(term query.Expr) {
	if !alwaysTrue(term) {
		b.add(&Op{Kind: Filter, Exprs: []query.Expr{term}}, b.Key(term))
	}
}

func alwaysTrue(term query.Expr) bool {
	return slices.Contains([]string{"true", "1 = 1"}, query.SQL(term))
}

func (b builder) group(s *query.Select, calls []*query.Call) {
	grouped := len(s.GroupBy) > 0 || s.Having != nil || s.GroupingSets != nil
	for _, call := range calls {
		if call.Over == nil && call.Aggregates() {
			grouped, b.marks[call] = true, b.count(func(op *Op) bool { return op.Kind == Group })
			if b.count(func(op *Op) bool { return op.Kind != Read && op.Kind != Filter && op.Kind != Opaque }) == 0 {
				b.counted[call] = b.flow.Head()
			}
		}
	}
	if !grouped {
		return
	}
	var sets []Key
	for _, places := range s.GroupingSets {
		var keys []query.Expr
		for _, place := range places {
			keys = append(keys, s.GroupBy[place])
		}
		sets = append(sets, digest(b.set(keys)))
	}
	b.add(&Op{Kind: Group, Exprs: s.GroupBy}, b.set(s.GroupBy), sorted(sets))
}

// guard makes all the columns in scope count, where something in a SELECT may read one unseen.
func (b builder) guard(s *query.Select) {
	blind := false
	for _, e := range expressions(b.query) {
		query.Walk(e, func(e query.Expr) bool {
			blind = blind || readsUnseen(e)
			return !blind
		})
	}
	if !blind {
		return
	}
	b.opaque = true
	var columns []Key
	for _, open := range b.open {
		if open.Select == nil {
			continue
		}
		for _, source := range members(open.Select.From...) {
			if inner := Inner(source); inner != nil && !slices.Contains(b.open, inner) {
				b.Of(inner)
				columns = append(columns, digest(b.columns(inner.Columns, true)))
			}
		}
	}
	b.add(&Op{Kind: Opaque}, columns, s.GroupAll)
}

func readsUnseen(e query.Expr) bool {
	switch e := e.(type) {
	case *query.Ref:
		return e.Column == nil && !e.Local
	case *query.Star:
		return e.Pattern != nil
	case *query.Call:
		_, isMacro := e.Macro()
		return isMacro || !CountsRows(e) && slices.ContainsFunc(e.Args, func(arg query.Expr) bool { _, is := arg.(*query.Star); return is })
	default:
		return false
	}
}

// markOuter notes how far out each name of a query reaches that is not of its own sources.
func (r *Reader) markOuter(q *query.Query) {
	if q.Select != nil {
		// An alias in a WHERE gives way to a table's column of that name, which may not be known.
		for _, ref := range Refs(q.Select.Where) {
			if ref.Source == nil {
				r.marks[ref] = doubtful
			}
		}
	}
	for _, e := range expressions(q) {
		for _, ref := range Refs(e) {
			for distance := range r.open {
				if s := r.open[len(r.open)-1-distance].Select; s != nil && slices.Contains(members(s.From...), ref.Source) {
					r.marks[ref] = distance
					break
				}
			}
		}
	}
}

// results are the expressions of a query that may hold aggregates and windows.
func results(q *query.Query) []query.Expr {
	all := OrderExprs(q.OrderBy)
	if s := q.Select; s != nil {
		for _, item := range s.Items {
			all = append(all, item.Expr)
		}
		all = append(append(all, s.Having, s.Qualify), s.DistinctOn...)
	}
	return all
}

// expressions are all that a query has, short of those of the queries within it.
func expressions(q *query.Query) []query.Expr {
	all := slices.Concat(results(q), slices.Concat(q.Values...), []query.Expr{q.Limit, q.Offset})
	if s := q.Select; s != nil {
		all = append(append(all, s.Where), s.GroupBy...)
		for _, source := range members(s.From...) {
			if source.Join != nil {
				all = append(all, source.Join.On)
			}
			if source.Call != nil {
				all = append(all, source.Call)
			}
		}
	}
	return all
}

func callsIn(exprs []query.Expr) (calls []*query.Call) {
	for _, e := range exprs {
		calls = append(calls, find[*query.Call](e)...)
	}
	return calls
}

// OrderExprs lists the keys of an ORDER BY.
func OrderExprs(orders []query.Order) (exprs []query.Expr) {
	for _, order := range orders {
		exprs = append(exprs, order.Expr)
	}
	return exprs
}
