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
	if rows := s.unmatchedOnly(term); rows != "" {
		return "keep", "only " + rows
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
		if verb, rest := s.Does(op); isTop || s.unmatchedOnly(op.Exprs[0]) != "" || verb != "keep" || s.FilterSubject(op) == "groups" {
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
