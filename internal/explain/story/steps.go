package story

import (
	"cmp"
	"slices"
	"strconv"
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
	result *query.Query
	// numbers are worked out for a filter that is told without them.
	numbers []query.Expr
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
		if op.Kind == flow.Filter {
			if top, is := flow.TopOf(op.Exprs[0]); is {
				w.numbers = append(w.numbers, top.Call)
			}
		}
		for _, branch := range op.Branches {
			w.flow(branch)
		}
		if op.Side != nil {
			w.flow(op.Side)
		}
	}
}

// steps tells a query, after those that it reads. One that only passes rows on is left out.
func (w *walk) steps(q *query.Query) {
	if w.told[q] {
		return
	}
	w.told[q] = true
	for _, cte := range q.With {
		if w.flows.Has(cte.Query) {
			w.flow(w.flows.Of(cte.Query))
			w.steps(cte.Query)
		}
	}
	name := cmp.Or(w.flows.Steps[q], finalStep)
	sentences, does := w.sentences(q, name)
	if !does && q == w.result && len(w.Steps) == 0 {
		sentences, does = append(sentences, "Pass its rows on as they are."), true
	}
	if does {
		w.Steps = append(w.Steps, Step{Name: w.say.Step(name), Sentences: sentences})
	}
}

// sentences also reports whether the query does more than to pass rows on.
func (w *walk) sentences(q *query.Query, step string) (sentences []string, does bool) {
	if q.Select != nil && len(q.Select.From) > 0 {
		sentences, does = w.start(q.Select.From, step)
	}
	for ops := w.ops[q]; len(ops) > 0; {
		op, run := ops[0], 1
		for op.Kind == flow.Filter && run < len(ops) && ops[run].Kind == flow.Filter {
			run++
		}
		told := w.tellOps(ops[:run], step)
		ops, sentences, does = ops[run:], append(sentences, told...), does || len(told) > 0
	}
	for _, inner := range w.flows.LookedUp(q) {
		w.flow(inner)
	}
	var worked []string
	for _, column := range q.Columns {
		if q.Select != nil && words.WorksOut(column.Expr) && !slices.Contains(w.numbers, column.Expr) {
			worked = append(worked, strings.Replace(w.label(column.Name), query.Rest, "further columns", 1))
		}
	}
	if len(worked) > 0 {
		does, sentences = true, append(sentences, "Work out "+words.Some(worked, 2*few)+".")
	}
	return sentences, does
}

// tellOps tells one op, or a run of filters.
func (w *walk) tellOps(ops []*flow.Op, step string) (sentences []string) {
	op := ops[0]
	if op.Kind == flow.Filter {
		for _, filter := range ops {
			w.filter(step, filter)
		}
		for _, said := range w.say.Filtering(ops) {
			sentences = append(sentences, sentence(said[0], said[1]))
		}
		return sentences
	}
	if verb, rest := w.say.Does(op); verb != "" && (op.Kind != flow.Read || op.Source == nil) {
		sentences = []string{sentence(verb, rest)}
	}
	var parts []string
	for i, branch := range op.Branches {
		if told, does := w.sentences(branch.Query, step); does {
			parts = append(parts, "Part "+strconv.Itoa(i+1)+": "+join(told))
		}
	}
	if len(parts) > 2*few+1 {
		parts = append(parts[:2*few], strconv.Itoa(len(parts)-2*few)+" more parts are not told here.")
	}
	return append(sentences, parts...)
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

func (w *walk) filter(step string, op *flow.Op) {
	verb, rest := w.say.Does(op)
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
	filters := slices.DeleteFunc(slices.Clone(f.Ops), func(op *flow.Op) bool { return op.Kind != flow.Filter })
	for _, does := range w.say.Filtering(filters) {
		said = append(said, words.Third(does[0])+" "+does[1])
	}
	if last := f.Ops[len(f.Ops)-1]; last.Kind == flow.Limit {
		said = append(said, "stops at "+w.say.Limit(last))
	}
	if text := strings.Join(said, ", and "); len(text) <= brief || len(filters) == 0 {
		return text
	}
	return "narrows its rows down by " + words.Count(len(filters), "condition")
}

// worksOut reports whether a column of the result is more than another one under a new name or type.
func (w *walk) worksOut(q *query.Query, name string) bool {
	i := slices.IndexFunc(q.Columns, func(c *query.Column) bool { return c.Name == name })
	return i >= 0 && name != query.Rest && words.WorksOut(flow.Trace(q.Columns[i]).Formula())
}
