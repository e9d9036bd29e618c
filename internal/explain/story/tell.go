package story

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// few is how many names a sentence lists before it counts the rest.
const few = 4

// teller makes the story of one node.
type teller struct {
	*Story
	graph *explain.Graph
	node  *explain.Node
	voice words.Voice
	flows *flow.Reader
	say   *words.Speaker
}

// Tell gives the story of a node, or nil if the graph has none of that name.
func Tell(g *explain.Graph, name string, voice words.Voice) *Story {
	node := g.Node(name)
	if node == nil {
		return nil
	}
	flows := flow.NewReader()
	t := &teller{graph: g, node: node, voice: voice, flows: flows, say: words.New(g, name, flows, voice)}
	t.Story = &Story{Node: name, Title: cmp.Or(node.Short, name), Description: strings.TrimSpace(node.Description), ReadsFrom: g.Parents(name)}
	if voice == words.Business {
		t.Title = cmp.Or(node.Label, g.Project.Business.Tables([]string{t.Title})[t.Title])
	}
	t.tell()
	for _, rule := range g.Project.Business.RulesOf(name) {
		told := Rule{ID: rule.ID, Name: rule.Title(), Owner: rule.Owner}
		for _, scope := range rule.Scopes(name) {
			told.Columns = append(told.Columns, scope.Columns...)
		}
		t.Rules = append(t.Rules, told)
	}
	for _, warning := range g.Warnings {
		if warning.Node == name && !slices.ContainsFunc(t.Warnings, func(told string) bool { return strings.HasSuffix(warning.Message, told) }) {
			t.Warnings = append(t.Warnings, warning.Message)
		}
	}
	return t.Story
}

func (t *teller) tell() {
	q, err := t.graph.Query(t.Node)
	step, isStep := t.node.Spec.(*v1alpha1.Node)
	pipeline, isPipeline := t.node.Spec.(*v1alpha1.PipelineDefinition)
	verb, rest := t.say.Edit(t.node)
	switch {
	case isPipeline:
		t.pipeline(pipeline)
	case q != nil:
		t.query(q)
	case isStep && !step.HasStatement():
		t.Summary = t.Title + " " + t.work(step) + "."
	case verb != "":
		t.Summary = t.Title + " " + words.Third(verb) + " " + rest + "."
	case t.node.SQL != "" && err == nil:
		t.unknown("its statement is not a query", "only a query, or a plain UPDATE or DELETE, can be put in words")
	case err != nil:
		t.unknown("its SQL cannot be read", err.Error())
	default:
		t.Summary = t.Title + " is " + t.nature() + "."
	}
	if q == nil && !isPipeline {
		t.declaredColumns()
	}
	switch {
	case isStep:
		t.step(step)
	case t.node.Spec == nil && t.node.Output != "":
		t.Writes = []string{"It is " + words.Storage(t.node.Output) + "."}
	}
}

func (t *teller) unknown(reason, warning string) {
	t.Summary, t.Unknown = "What "+t.Title+" does is unknown, because "+reason+".", true
	t.Warnings = append(t.Warnings, warning)
}

// nature is a noun phrase for a node that has no SQL.
func (t *teller) nature() string {
	inputs := t.inputs()
	switch t.node.Kind {
	case explain.Source:
		return "a table that is filled elsewhere, and is only read here"
	case explain.Seed:
		return "a list that is kept in a file of the project"
	case explain.Table:
		return "a table that is filled by " + inputs
	case explain.Endpoint:
		return "an endpoint that answers with the rows of " + inputs
	case explain.Schedule:
		return "a schedule that runs " + inputs
	default:
		noun := strings.Replace("a "+strings.ReplaceAll(string(t.node.Kind), "_", " "), "a e", "an e", 1)
		if inputs == "" {
			return noun
		}
		return noun + " that uses " + inputs
	}
}

func (t *teller) inputs() string {
	var names []string
	for _, parent := range t.ReadsFrom {
		names = append(names, t.say.Table(parent))
	}
	return words.Some(names, few)
}

func (t *teller) query(q *query.Query) {
	// The manager tells what authors write, and must outlive a query whose shape nobody foresaw.
	defer func() {
		if cause := recover(); cause != nil {
			*t.Story = Story{Node: t.Node, Title: t.Title, Description: t.Description, ReadsFrom: t.ReadsFrom}
			t.unknown("its SQL cannot be put in words", fmt.Sprint("telling it failed: ", cause))
		}
	}()
	f := t.flows.Of(q)
	w := walk{teller: t, result: q, told: map[*query.Query]bool{}, seen: map[*flow.Op]bool{}, walked: map[*flow.Flow]bool{}, ops: map[*query.Query][]*flow.Op{}}
	w.flow(f)
	w.steps(q)
	t.columns(q)

	grain := t.grain(f, q)
	t.Grain = "It has " + grain + "."
	t.Summary = t.Title + " is made from " + cmp.Or(words.Some(w.tables, few), t.say.Rows(f)) + ", and has " + grain + "."
	var worked []string
	for _, column := range t.Columns {
		if w.worksOut(q, column.Name) {
			worked = append(worked, column.Label)
		}
	}
	if main := w.mainFilters(f); main != "" {
		t.Summary += " It " + main + "."
	}
	if len(worked) > 0 {
		t.Summary += " It works out " + words.Some(worked, few) + "."
	}
}

// grain is a noun phrase for the rows.
func (t *teller) grain(f *flow.Flow, q *query.Query) string {
	grain := t.flows.Grain(f, t.graph)
	fans := grain.Fans
	grain.Fans = nil
	names, identified := t.flows.Columns(grain, q)
	var text string
	switch by := grain.By; {
	case grain.Unique && len(grain.Keys) == 0 && by.Kind != flow.Filter && by.Kind != flow.Distinct:
		text = "a single row"
	case grain.Unique && len(grain.Keys) == 0:
		text = "one row at most"
	case by.Kind == flow.Distinct && by.Exprs == nil && (len(grain.Keys) > few || !identified):
		text = "one row for each different combination of " + t.say.Values(grain.Keys)
	case identified && len(names) > 1:
		text = "one row for each combination of " + words.Some(t.labels(names), 2*few)
	case identified:
		text = "one row for each " + t.label(names[0])
	case by.Kind == flow.Group:
		text = t.say.Grouped(by)
	case by.Kind == flow.Filter || by.Kind == flow.Distinct:
		text = "one row for each " + t.say.Values(grain.Keys)
	case by.Kind == flow.Pivot && by.Source.Pivot.Unpivot:
		text = "one row for each value that it turns into a row"
	case by.Kind == flow.Pivot:
		text = "one row for each combination of the columns that it does not spread out"
	case by.Kind == flow.Combine && !by.Query.Set.All:
		text = "one row for each different row" + t.kept(f, by) + " the " + strconv.Itoa(len(by.Branches)) + " parts that it puts together"
	case by.Kind == flow.Combine:
		text = "one row for each row" + t.kept(f, by) + " the " + strconv.Itoa(len(by.Branches)) + " parts that it puts together"
	default:
		text = "one row for each row" + t.kept(f, by) + " " + t.say.Rows(&flow.Flow{Ops: []*flow.Op{by}})
	}
	if len(fans) == 0 && identified {
		t.GrainColumns = names
	}
	return text + t.repeats(fans)
}

// kept says whether all of a table's rows get through.
func (t *teller) kept(f *flow.Flow, read *flow.Op) string {
	drops := func(op *flow.Op) bool {
		keeps, _ := words.Keeps(op.Join)
		return op.Kind == flow.Filter || op.Kind == flow.Limit || op.Kind == flow.Sample || op.Kind == flow.Join && !keeps && op.Join != query.Cross
	}
	if slices.ContainsFunc(f.Ops, drops) || read.Kind == flow.Combine && read.Query.Set.Op != "UNION" {
		return " that it keeps from"
	}
	return " of"
}

func (t *teller) repeats(fans []*flow.Op) (text string) {
	var matched, paired, added []string
	for _, op := range fans {
		_, addsRows := words.Keeps(op.Join)
		switch {
		case op.Kind == flow.Compute:
			paired = append(paired, "the items of a list")
		case len(op.Exprs) == 0:
			paired = append(paired, t.say.Source(op.Source))
		default:
			matched = append(matched, t.say.Source(op.Source))
		}
		if addsRows {
			added = append(added, t.say.Source(op.Source))
		}
	}
	if len(paired) > 0 {
		text += ", repeated for each row of " + words.Some(paired, few)
	}
	if len(matched) > 0 {
		text += " (more if it has several matches in " + words.AnyOf(matched, few) + ")"
	}
	if len(added) > 0 {
		text += ", and one for each unmatched row of " + words.Some(added, few)
	}
	return text
}

func (t *teller) label(column string) string { return t.say.Column(t.Node, column) }

func (t *teller) labels(columns []string) []string {
	labels := make([]string, len(columns))
	for i, column := range columns {
		labels[i] = t.label(column)
	}
	return labels
}

func sentence(verb, rest string) string { return words.Capital(verb) + " " + rest + "." }
