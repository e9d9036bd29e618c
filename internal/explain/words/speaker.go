// Package words puts expressions and the ops of a flow into plain English. SQL's NULL is "missing".
// What it has no words for is shown as SQL, and is marked inexact.
package words

import (
	"cmp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/business"
	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Voice is the choice of names for tables and columns.
type Voice uint8

// The voices. Values in quotes, and the names of functions and macros, are the same in all.
const (
	// Technical keeps the names in the SQL.
	Technical Voice = iota
	// Business uses the glossary's labels, and turns other names into words.
	Business
	// Mixed names tables as Business does. Columns keep their names unless the glossary has others.
	Mixed
)

// maxSQL bounds a piece of SQL that stands in for words, and maxName a name that is made of others.
const maxSQL, maxName = 80, 400

// Speaker says things about one node.
type Speaker struct {
	voice  Voice
	graph  *explain.Graph
	flows  *flow.Reader
	tables map[string]string
	// combined has the name of each set operation's rows, which many branches may share.
	combined map[*flow.Op]string
	// Qualified says of every column which table it is from.
	Qualified bool
	// Inexact is set whenever something is shown as SQL, and Cut whenever part of something is left unsaid.
	Inexact, Cut bool
	// whole lists all of a list, however long.
	whole bool
	// Inline may give words to say in the place of a column's name.
	Inline func(*query.Ref) string
	// bySource names the source of each column, and attached is the one that is "it".
	bySource bool
	attached *query.Source
	// depth is how many subqueries deep it is.
	depth int
}

// New makes a Speaker for a node of a graph, whose queries are read by flows.
func New(g *explain.Graph, node string, flows *flow.Reader, voice Voice) *Speaker {
	s := &Speaker{voice: voice, graph: g, flows: flows, tables: map[string]string{}, combined: map[*flow.Op]string{}}
	names := append(slices.Clone(g.Parents(node)), node)
	shorts, users := make([]string, len(names)), map[string]int{}
	for i, name := range names {
		shorts[i] = s.short(name)
		users[shorts[i]]++
	}
	for i, name := range names[:len(names)-1] {
		if users[shorts[i]] > 1 {
			shorts[i] = name
		}
	}
	// The node itself is left out, so that orders may call stg_orders by the same word.
	labels := g.Project.Business.Tables(shorts[:len(shorts)-1])
	for i, name := range names[:len(names)-1] {
		if s.tables[name] = shorts[i]; voice != Technical {
			s.tables[name] = labels[shorts[i]]
		}
		if own := s.short(node); voice == Business && s.tables[name] == g.Project.Business.Tables([]string{own})[own] {
			s.tables[name] = "upstream " + s.tables[name]
		}
	}
	return s
}

func (s *Speaker) short(name string) string {
	if node := s.graph.Node(name); node != nil {
		// Later nodes know a node's rows by their table.
		if step, is := node.Spec.(*v1alpha1.Node); is && step.Target() == v1alpha1.TargetScratch {
			return step.Output.Table
		}
		return cmp.Or(node.Short, name)
	}
	return name
}

// Table is what a node, a table or a step is called.
func (s *Speaker) Table(name string) string {
	if label, known := s.tables[name]; known {
		return label
	}
	short := s.short(name)
	if s.voice == Technical {
		return short
	}
	return s.graph.Project.Business.Tables([]string{short})[short]
}

// Step is what a CTE, or a node of a pipeline, is called.
func (s *Speaker) Step(name string) string {
	if s.voice == Business {
		return business.Humanize(name)
	}
	return name
}

// Column is what a column of a node is called. The node may be "".
func (s *Speaker) Column(node, name string) string {
	book := &s.graph.Project.Business
	label := book.Column(s.short(node), name)
	if strings.Contains(name, query.LoopMark) {
		return unknowns.Replace(name)
	}
	if s.voice == Technical || s.voice == Mixed && label == business.Humanize(name) {
		return name
	}
	return label
}

// Source is what the rows of an entry of a FROM are called: by their step, unless that only passes a table on.
func (s *Speaker) Source(source *query.Source) string {
	switch inner := flow.Inner(source); {
	case source.Table != nil:
		return s.Table(flow.TableName(source.Table))
	case source.Call != nil:
		return s.rowsOf(source.Call)
	case source.Pivot != nil:
		return s.Source(source.Pivot.Source)
	case inner == nil:
		return List(each(source.Group, s.Source))
	case source.CTE != nil && source.CTE.Recursive:
		return s.Step(source.CTE.Name)
	case source.CTE != nil && !s.passesOn(inner):
		return s.Step(source.CTE.Name)
	case source.CTE != nil && inner.Select != nil:
		return s.Source(inner.Select.From[0])
	case source.Join != nil && source.Alias != "" && !s.passesOn(inner):
		return s.Step(source.Alias)
	default:
		return s.Rows(s.flows.Of(inner))
	}
}

// passesOn reports whether a query gives the rows of one source as they are, with no column worked out.
func (s *Speaker) passesOn(q *query.Query) bool {
	ops := s.flows.Of(q).Ops
	last := ops[len(ops)-1]
	return q.Select != nil && len(q.Select.From) == 1 && (last.Query != q || last.Kind == flow.Read) &&
		!slices.ContainsFunc(q.Columns, func(c *query.Column) bool { return WorksOut(c.Expr) })
}

// WorksOut reports whether an expression is more than a constant, or a column under a new name or type.
func WorksOut(e query.Expr) bool {
	switch e := e.(type) {
	case nil, *query.Ref, *query.Literal:
		return false
	case *query.Cast:
		return WorksOut(e.Expr)
	default:
		return true
	}
}

// Rows is what the rows of a flow are called.
func (s *Speaker) Rows(f *flow.Flow) string {
	var name string
	switch first := f.Ops[0]; {
	case first.Kind == flow.Combine:
		if s.combined[first] == "" {
			s.combined[first] = fault.Cut(Some(distinct(each(first.Branches, s.Rows)), 4), maxName)
		}
		name = s.combined[first]
	case first.Source == nil && first.Query.Select == nil:
		name = "a fixed list of " + Count(len(first.Query.Values), "row")
	case first.Source == nil:
		name = "a fixed row"
	default:
		name = s.Source(first.Source)
	}
	if slices.ContainsFunc(f.Ops, func(op *flow.Op) bool { return op.Kind == flow.Group }) {
		return "the summary of " + name
	}
	return name
}

func (s *Speaker) rowsOf(call *query.Call) string {
	switch name, isMacro := call.Macro(); {
	case isMacro:
		s.Inexact = true
		return "the rows that the macro " + name + " gives" + s.macroArguments(call)
	case slices.Contains([]string{"unnest", "explode", "flatten"}, call.Name) && len(call.Args) == 1:
		return "the items of " + s.part(call.Args[0])
	case slices.Contains([]string{"generate_series", "generate_date_array"}, call.Name) && len(call.Args) >= 2:
		return "a series from " + s.part(call.Args[0]) + " to " + s.part(call.Args[1]) + prefixed(" in steps of ", List(each(call.Args[2:], s.part)))
	default:
		return "the rows of " + s.sql(call)
	}
}

func (s *Speaker) ref(e *query.Ref) string {
	if e.Local {
		return cmp.Or(moments[strings.ToLower(e.Name[0])], strings.Join(e.Name, "."))
	}
	name, table := e.Name[max(len(e.Name)-1-len(e.Fields), 0)], ""
	if origin, traced := flow.OriginOf(e); traced {
		if origin.Column.Table != nil {
			table = flow.TableName(origin.Column.Table)
		}
		// A position in GROUP BY, or an expression without a name, is spoken of as what it is.
		if expr := origin.Column.Expr; expr != nil && e.Source == nil && query.SQL(expr) == origin.Column.Name {
			return s.Value(expr)
		}
		if s.Inline != nil {
			if text := s.Inline(e); text != "" {
				return text
			}
		}
		if s.Qualified && table != "" {
			return "the " + s.Column(table, origin.Column.Name) + " of " + s.Table(table)
		}
	}
	parts := []string{s.Column(table, name)}
	for _, field := range e.Fields {
		parts = append(parts, s.Column("", field))
	}
	text := strings.Join(parts, ".")
	switch {
	case e.Source == nil:
		return text
	case !s.Qualified && s.attached != nil && flow.Within(e, s.attached):
		return "its " + text
	case s.Qualified || s.bySource:
		return "the " + text + " of " + s.Source(e.Source)
	default:
		return text
	}
}

// unknowns marks the places in a name or a text that only a run can fill.
var unknowns = strings.NewReplacer(query.MacroPrefix, "‹macro› ", query.LoopMark, "‹each› ")

// sql stands in for words.
func (s *Speaker) sql(e query.Expr) string {
	s.Inexact = true
	bare := query.Printer{Instead: func(e query.Expr) (string, bool) {
		if ref, is := e.(*query.Ref); is {
			return strings.Join(ref.Name[max(len(ref.Name)-1-len(ref.Fields), 0):], "."), true
		}
		return "", false
	}}
	text := strings.ReplaceAll(bare.Expr(e), query.MacroPrefix, "")
	s.Cut = s.Cut || len(text) > maxSQL
	return "the SQL " + fault.Cut(text, maxSQL)
}

// parts are the first few of some expressions, and a count of the rest.
func (s *Speaker) parts(exprs []query.Expr, few int) []string {
	if s.whole {
		return each(exprs, s.part)
	}
	s.Cut = s.Cut || len(exprs) > few+1
	return cut(each(exprs, s.part), few)
}

// Whole is a Condition with no list cut short.
func (s *Speaker) Whole(e query.Expr) string {
	s.whole = true
	defer func() { s.whole = false }()
	return s.Condition(e)
}
