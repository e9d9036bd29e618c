package story

import (
	"cmp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// finalStep names the statement's own SELECT.
const finalStep = "result"

// walk gathers the ops of a statement by the query that each is written in.
type walk struct {
	*teller
	seen   map[*flow.Op]bool
	walked map[*flow.Flow]bool
	ops    map[*query.Query][]*flow.Op
	// tables are those that it reads, the main one first.
	tables []string
	told   map[*query.Query]bool
}

func (w *walk) flow(f *flow.Flow) {
	if w.walked[f] {
		return
	}
	w.walked[f] = true
	for _, op := range f.Ops {
		if w.seen[op] {
			continue
		}
		w.seen[op], w.ops[op.Query] = true, append(w.ops[op.Query], op)
		if op.Kind == flow.Read && op.Source != nil && op.Source.Table != nil {
			if name := w.say.Source(op.Source); !slices.Contains(w.tables, name) {
				w.tables = append(w.tables, name)
			}
		}
		for _, inner := range w.flows.Within(op) {
			w.flow(inner)
		}
	}
	if f.Query != nil {
		for _, inner := range w.flows.LookedUp(f.Query) {
			w.flow(inner)
		}
	}
}

// steps tells a query, after those that it reads. One that only passes rows on is left out.
func (w *walk) steps(q *query.Query) {
	if w.told == nil {
		w.told = map[*query.Query]bool{}
	}
	if w.told[q] {
		return
	}
	w.told[q] = true
	for _, cte := range q.With {
		if w.flows.Has(cte.Query) {
			w.steps(cte.Query)
		}
	}
	name := cmp.Or(w.flows.Steps[q], finalStep)
	sentences, does := w.sentences(q, name)
	if does || w.flows.Steps[q] == "" && len(w.Steps) == 0 {
		w.Steps = append(w.Steps, Step{Name: w.say.Step(name), Sentences: sentences})
	}
}

// sentences also reports whether the query does more than to pass rows on.
func (w *walk) sentences(q *query.Query, step string) (sentences []string, does bool) {
	if q.Select != nil && len(q.Select.From) > 0 {
		sentences, does = w.start(q.Select.From, step)
	}
	for _, op := range w.ops[q] {
		verb, rest := w.say.Does(op)
		if verb == "" || op.Kind == flow.Read && op.Source != nil {
			continue
		}
		does, sentences = true, append(sentences, sentence(verb, rest))
		if _, isTop := flow.TopOf(firstOf(op.Exprs)); op.Kind == flow.Filter && !isTop {
			w.filter(step, verb, rest)
		}
		for _, branch := range op.Branches {
			if told, branchDoes := w.sentences(branch.Query, step); branchDoes {
				sentences = append(sentences, "One part: "+join(told))
			}
		}
	}
	var worked []string
	for _, column := range q.Columns {
		if q.Select != nil && words.WorksOut(column.Expr) {
			worked = append(worked, strings.Replace(w.label(column.Name), query.Rest, "further columns", 1))
		}
	}
	if len(worked) > 0 {
		does, sentences = true, append(sentences, "Work out "+words.Some(worked, 2*few)+".")
	}
	return sentences, does
}

// start tells where a SELECT's rows come from. A subquery there is told in place, or before it if it is joined.
func (w *walk) start(from []*query.Source, step string) (sentences []string, does bool) {
	for _, source := range from[1:] {
		if source.Query != nil && source.Alias != "" {
			w.steps(source.Query)
		}
	}
	if first := from[0]; first.Query != nil {
		for _, cte := range first.Query.With {
			w.steps(cte.Query)
		}
		return w.sentences(first.Query, step)
	}
	return []string{"Start with " + w.say.Source(from[0]) + "."}, false
}

func (w *walk) filter(step, verb, rest string) {
	text := sentence(words.Third(verb), rest)
	if step != finalStep {
		text = "In the step " + w.say.Step(step) + ", " + words.Third(verb) + " " + rest + "."
	}
	if !slices.Contains(w.Filters, text) {
		w.Filters = append(w.Filters, text)
	}
}

// mainFilters says which rows the result is made of, if that can be said briefly.
func (w *walk) mainFilters(f *flow.Flow) string {
	const brief = 160
	var said []string
	length := 0
	for _, op := range f.Ops {
		if op.Kind == flow.Filter || op.Kind == flow.Limit {
			verb, rest := w.say.Does(op)
			said, length = append(said, words.Third(verb)+" "+rest), length+len(rest)
		}
	}
	switch {
	case length > brief || len(said) > 2:
		return "leaves rows out by " + words.Count(len(said), "condition")
	case len(said) == 2:
		return said[0] + ", and " + said[1]
	default:
		return join(said)
	}
}

// worksOut reports whether a column of the result is more than another one under a new name or type.
func (w *walk) worksOut(q *query.Query, name string) bool {
	i := slices.IndexFunc(q.Columns, func(c *query.Column) bool { return c.Name == name })
	return i >= 0 && name != query.Rest && words.WorksOut(flow.Trace(q.Columns[i]).Formula())
}

func firstOf(exprs []query.Expr) query.Expr {
	if len(exprs) == 0 {
		return nil
	}
	return exprs[0]
}
