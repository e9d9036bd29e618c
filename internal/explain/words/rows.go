package words

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// Subject is what the rows are called that some terms are about: by their table, if that is just one.
func (s *Speaker) Subject(terms ...query.Expr) string {
	var tables []string
	for _, term := range terms {
		for _, ref := range flow.Refs(term) {
			tables = append(tables, s.tableOf(ref))
		}
	}
	if tables = distinct(tables); len(tables) != 1 || tables[0] == "" {
		return "rows"
	}
	if name := s.Table(tables[0]); len(name) <= maxSubject/2 {
		return s.counted(name)
	}
	return "rows"
}

// maxSubject is the length from which a sentence reads better with "rows" than with the names of tables.
const maxSubject = 50

func (s *Speaker) tableOf(ref *query.Ref) string {
	if origin, traced := flow.OriginOf(ref); traced && origin.Column.Table != nil {
		return flow.TableName(origin.Column.Table)
	}
	return ""
}

// counted makes a name fit for "leaves out ...": orders is, and patient becomes "patient rows".
func (s *Speaker) counted(name string) string {
	switch {
	case strings.HasPrefix(name, "the ") || strings.HasPrefix(name, "a "):
		return "rows of " + name
	case strings.HasSuffix(name, "s") && !strings.HasSuffix(name, "ss") && !strings.HasSuffix(name, "us") && !strings.HasSuffix(name, "is"):
		return name
	default:
		return name + " rows"
	}
}

// Kept says what a filter does, as a verb in its plain form and what follows that.
func (s *Speaker) Kept(term query.Expr, subject string) (verb, rest string) {
	if top, is := flow.TopOf(term); is {
		return "keep", "only " + s.Top(top)
	}
	if clause, is := s.Exclusion(term); is {
		return "leave", "out " + subject + " where " + clause
	}
	if query.SQL(term) == "false" || query.SQL(term) == "1 = 0" {
		return "leave", "out every row"
	}
	return "keep", "only " + subject + " where " + s.Condition(term)
}

// Top is a noun phrase for the rows that a Top keeps.
func (s *Speaker) Top(top flow.Top) string {
	text := s.First(top.Count, top.Call.Over.PartitionBy, top.Call.Over.OrderBy)
	if top.Call.Name != "row_number" {
		return text + ", and any that tie"
	}
	return text
}

// First is a noun phrase for the first rows of each group.
func (s *Speaker) First(count string, keys []query.Expr, orders []query.Order) string {
	groups := prefixed(" for each ", s.Values(keys))
	orders = slices.DeleteFunc(slices.Clone(orders), func(o query.Order) bool {
		return slices.ContainsFunc(keys, func(key query.Expr) bool { return s.flows.Key(key) == s.flows.Key(o.Expr) })
	})
	switch {
	case count != "1":
		return "the first " + count + " rows" + groups + prefixed(", by ", s.Order(orders))
	case len(orders) == 0:
		return "one row" + groups + ", which may be any of them"
	case orders[0].Nulls != "":
		return "the first row" + groups + ", by " + s.Order(orders)
	default:
		return "the row with the " + extreme(orders[0].Expr, orders[0].Descending) + " " + s.part(orders[0].Expr) + groups + prefixed(", with ties settled by ", s.Order(orders[1:]))
	}
}

// Sides are the names of the rows that a join starts from, and of those that it attaches.
func (s *Speaker) Sides(join *flow.Op) (left, right string) {
	var sources []string
	for _, term := range join.Exprs {
		for _, ref := range flow.Refs(term) {
			if ref.Source != nil && !flow.Within(ref, join.Source) {
				sources = append(sources, s.Source(ref.Source))
			}
		}
	}
	left, right = "rows", s.Source(join.Source)
	if sources = distinct(sources); len(sources) == 1 && sources[0] != right {
		left = s.counted(sources[0])
	}
	return left, right
}

// Unmatched are noun phrases for the rows of each side of a join that have no match in the other.
func (s *Speaker) Unmatched(join *flow.Op) (left, right string) {
	rows, side := s.Sides(join)
	without := " without a match in "
	if s.voice != Technical && s.counted(side) == side {
		without = " without matching "
	}
	return rows + without + side, s.counted(side) + " that match nothing"
}

// Keeps says whether a join keeps the unmatched rows of each side.
func Keeps(kind query.JoinKind) (left, right bool) {
	return kind == query.Left || kind == query.Full, kind == query.Right || kind == query.Full
}

// Match says what a join matches rows by, starting with a preposition.
func (s *Speaker) Match(join *flow.Op) string {
	// The columns of the other side can do without a long name of their source, if that is the first.
	s.attached, s.bySource = join.Source, !fromFirst(join) || len(s.Source(join.Query.Select.From[0])) <= maxSubject/2
	defer func() { s.attached, s.bySource = nil, false }()
	var same []string
	var others []query.Expr
	for _, term := range join.Exprs {
		if o, is := term.(*query.Operation); is && o.Op == "=" {
			a, isRef := o.Args[0].(*query.Ref)
			b, alsoRef := o.Args[1].(*query.Ref)
			if isRef && alsoRef && !s.Qualified && strings.EqualFold(a.Name[len(a.Name)-1], b.Name[len(b.Name)-1]) {
				same = append(same, s.Column(s.tableOf(a), a.Name[len(a.Name)-1]))
				continue
			}
		}
		others = append(others, term)
	}
	parts := []string{prefixed("by ", List(same)), prefixed("where ", s.Conditions(others))}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// fromFirst reports whether a join matches its source with the first one only.
func fromFirst(join *flow.Op) bool {
	return !slices.ContainsFunc(join.Exprs, func(term query.Expr) bool {
		return slices.ContainsFunc(flow.Refs(term), func(ref *query.Ref) bool {
			return !flow.Within(ref, join.Source) && !flow.Within(ref, join.Query.Select.From[0])
		})
	})
}

// Joined says what a join does, as a verb in its plain form and what follows that.
func (s *Speaker) Joined(join *flow.Op) (verb, rest string) {
	rows, side := s.Sides(join)
	match := prefixed(" ", s.Match(join))
	switch {
	case join.Join == query.Semi:
		return "keep", "only " + rows + " that have a match in " + side + match
	case join.Join == query.Anti:
		return "keep", "only " + rows + " that have no match in " + side + match
	case join.Join == query.Positional:
		return "attach", side + " row by row, in the order that they come in"
	case join.Source.Join.AsOf:
		return "attach", "the nearest row of " + side + match
	case join.Source.Call != nil && len(flow.Refs(join.Source.Call)) > 0:
		return "repeat", "each row for each of " + side + match
	case len(join.Exprs) == 0 && !join.Source.Join.Natural:
		return "pair", "each row with every row of " + side
	default:
		return "attach", side + match
	}
}

// Fate says what becomes of the rows that a join finds no match for. It is "" where that goes without saying.
func (s *Speaker) Fate(join *flow.Op) string {
	left, right := s.Unmatched(join)
	switch {
	case len(join.Exprs) == 0:
		left = "rows with none to pair with"
	case s.voice == Technical || len(left) > maxSubject:
		left = "rows without a match"
	}
	switch join.Join {
	case query.Inner:
		if join.Source.Join.Kind == query.Left {
			return left + " are dropped after all, because a later condition needs one"
		}
		return left + " are dropped"
	case query.Left:
		return left + " are kept"
	case query.Right:
		return left + " are dropped, but " + right + " are kept"
	case query.Full:
		return left + " are kept, and so are " + right
	default:
		return ""
	}
}

// Grouped is a noun phrase for the rows that a Group leaves.
func (s *Speaker) Grouped(op *flow.Op) string {
	switch {
	case op.Query.Select.GroupingSets != nil:
		return "rows of totals at " + Count(len(op.Query.Select.GroupingSets), "level") + ", by " + s.Values(op.Exprs)
	case len(op.Exprs) == 0:
		return "a single row"
	default:
		return "one row for each " + s.Values(op.Exprs)
	}
}

// Limit is a noun phrase for the rows that a Limit keeps.
func (s *Speaker) Limit(op *flow.Op) string {
	limit, offset := op.Exprs[0], op.Exprs[1]
	rows := "the rows"
	switch {
	case limit != nil && text(limit) == "1":
		rows = "the first row"
	case limit != nil:
		rows = "the first " + s.part(limit) + " rows"
	}
	if offset != nil {
		rows += " after skipping " + s.part(offset)
	}
	return rows
}

// Deduplicated says what a Distinct does, as a verb in its plain form and what follows that.
func (s *Speaker) Deduplicated(op *flow.Op) (verb, rest string) {
	if op.Exprs == nil {
		return "remove", "duplicate rows"
	}
	return "keep", "only " + s.First("1", op.Exprs, op.Query.OrderBy)
}

// Combined says what a set operation does with its branches, as a verb in its plain form and what follows that.
func (s *Speaker) Combined(op *flow.Op) (verb, rest string) {
	names := each(op.Branches, s.Branch)
	set, duplicates := op.Query.Set, ", removing duplicates"
	if set.All {
		duplicates = ", keeping duplicates"
	}
	switch different := distinct(names); {
	case set.Op == "EXCEPT":
		return "take", "the rows of " + names[0] + " that are not in " + Either(names[1:]) + duplicates
	case set.Op == "INTERSECT":
		return "take", "the rows that are in each of " + List(names) + duplicates
	case len(different) < len(names):
		return "stack", Count(len(names), "part") + " made from " + Some(different, maxListed) + duplicates
	default:
		return "stack", "the rows of " + Some(names, maxListed) + duplicates
	}
}

// Branch is what the rows of a branch of a set operation are called.
func (s *Speaker) Branch(f *flow.Flow) string {
	if q := f.Query; q.Select != nil && len(q.Select.From) > 0 {
		return s.Source(q.Select.From[0])
	}
	return s.Rows(f)
}

// Pivoted says what a Pivot does, as a verb in its plain form and what follows that.
func (s *Speaker) Pivoted(op *flow.Op) (verb, rest string) {
	pivot := op.Source.Pivot
	var entries []query.Expr
	for _, entry := range pivot.In {
		entries = append(entries, entry.Exprs...)
	}
	if pivot.Unpivot {
		return "turn", "the columns " + s.Values(entries) + " into rows"
	}
	item := func(item query.Item) string { return s.part(item.Expr) }
	return "make", "a column of " + List(each(pivot.Values, item)) + " for each " + List(each(pivot.For, item)) + prefixed(" among ", s.Values(entries))
}

// Does says what an op does, as a verb in its plain form and what follows that. The verb is "" for an
// op that changes no row.
func (s *Speaker) Does(op *flow.Op) (verb, rest string) {
	switch op.Kind {
	case flow.Read:
		return "start", "with " + s.Rows(&flow.Flow{Ops: []*flow.Op{op}})
	case flow.Combine:
		return s.Combined(op)
	case flow.Join:
		verb, rest = s.Joined(op)
		return verb, rest + prefixed("; ", s.Fate(op))
	case flow.Filter:
		return s.Kept(op.Exprs[0], s.FilterSubject(op))
	case flow.Group:
		return "combine", "the rows into " + s.Grouped(op)
	case flow.Distinct:
		return s.Deduplicated(op)
	case flow.Sort:
		return "sort", "the rows by " + s.Order(op.Query.OrderBy)
	case flow.Limit:
		return "keep", "only " + s.Limit(op)
	case flow.Sample:
		return "read", "only a sample of the rows (" + text(op.Exprs[0]) + ")"
	case flow.Pivot:
		return s.Pivoted(op)
	default:
		if op.Multiplies() {
			return "repeat", "each row for each of " + s.rowsOf(op.Exprs[0].(*query.Call))
		}
		return "", ""
	}
}

// FilterSubject is the Subject of a filter. After a grouping its rows are no table's.
func (s *Speaker) FilterSubject(op *flow.Op) string {
	if slices.Contains(flow.Terms(op.Query.Select.Having), op.Exprs[0]) {
		return "groups"
	}
	return s.Subject(op.Exprs...)
}

// Filtering says what the filters of one step do together, in as few sentences as it can.
func (s *Speaker) Filtering(filters []*flow.Op) (said [][2]string) {
	var kept []query.Expr
	for _, op := range filters {
		_, isTop := flow.TopOf(op.Exprs[0])
		if verb, rest := s.Does(op); isTop || verb != "keep" || s.FilterSubject(op) == "groups" {
			said = append(said, [2]string{verb, rest})
		} else {
			kept = append(kept, op.Exprs[0])
		}
	}
	if len(kept) > 0 {
		said = slices.Insert(said, 0, [2]string{"keep", "only " + s.Subject(kept...) + " where " + s.Conditions(kept)})
	}
	return said
}

// Third puts a verb in the third person.
func Third(verb string) string {
	if strings.HasSuffix(verb, "ch") {
		return verb + "es"
	}
	return verb + "s"
}

// Capital starts a text, which starts with one of our own words, with a capital.
func Capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// Excepted says which columns are left out of a Rest.
func (s *Speaker) Excepted(rest *query.Column) string {
	return prefixed(" except ", List(each(flow.Excluded(rest), func(name string) string { return s.Column("", name) })))
}

// Filtered is a Branch with its own filters.
func (s *Speaker) Filtered(f *flow.Flow) string {
	if f.Query.Select == nil {
		return s.Branch(f)
	}
	return s.Branch(f) + prefixed(" where ", s.Conditions(flow.Terms(f.Query.Select.Where)))
}
