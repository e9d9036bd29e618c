package story

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// work says what a node without a statement does, after its name.
func (t *teller) work(step *v1alpha1.Node) string {
	switch step.Type {
	case v1alpha1.NodePipeline:
		return "runs " + pinned(step.Pipeline, "another pipeline") + with(words.Arguments(step.Parameters))
	case v1alpha1.NodeCalculator:
		keys := slices.Sorted(maps.Values(step.ContextKeys))
		if step.ContextKey != "" {
			keys = []string{step.ContextKey}
		}
		text := "works out " + words.List(t.labels(keys)) + " by the calculator " + step.Kind + with(words.Arguments(step.Inputs))
		if kind, err := calculator.Find(step.Kind); err == nil {
			meaning, _, _ := strings.Cut(strings.TrimSuffix(kind.Description, "."), ". ")
			text += ". " + meaning
		}
		return text
	default:
		return t.script(step)
	}
}

func (t *teller) script(step *v1alpha1.Node) string {
	text := "runs a script, " + pinned(step.Template, "which is not named") + ","
	script := t.node.Template
	if script == nil {
		return strings.TrimSuffix(text, ",") + with(words.Arguments(step.Inputs))
	}
	text += map[v1alpha1.ScriptMode]string{
		v1alpha1.ModeRow: " once for each row", v1alpha1.ModeTable: " once, to make rows", v1alpha1.ModeValue: " once, to work out " + t.label(step.ContextKey),
	}[script.Contract.Mode] + with(words.Arguments(step.Inputs))
	switch {
	case step.Strict:
		text += ". A row that the script rejects fails the run"
	case step.Output != nil && step.Output.Rejects != "":
		text += ". The rows that it rejects are set aside as " + step.Output.Rejects
	}
	if description := strings.TrimSuffix(strings.TrimSpace(script.Description), "."); description != "" {
		text += ". Its author says: " + description
	}
	return text
}

func pinned(pin *v1alpha1.Pin, otherwise string) string {
	if pin == nil {
		return otherwise
	}
	return words.Pinned(*pin)
}

func with(arguments string) string {
	if arguments == "" {
		return ""
	}
	return ", with " + arguments
}

// step adds what a pipeline's node does beside its statement.
func (t *teller) step(step *v1alpha1.Node) {
	if verb, rest := words.Write(step); verb != "" {
		t.Writes = []string{"It " + words.Third(verb) + " " + rest + "."}
	}
	if step.Type == v1alpha1.NodeDML || step.Type == v1alpha1.NodeDDL {
		t.Writes = []string{"It changes " + cmp.Or(t.written(), "tables") + " in " + step.Source + "."}
	}
	if step.When != "" {
		t.Summary += " It is skipped unless " + words.When(step.When) + "."
	}
	if t.node.Varies {
		t.Warnings = append(t.Warnings, "parts of its SQL depend on the values of a run; the story is of a run that keeps each default and gives every other parameter")
	}
}

func (t *teller) written() string {
	var tables []string
	for _, child := range t.graph.Children(t.Node) {
		if node := t.graph.Node(child); node.Kind == explain.Table {
			tables = append(tables, cmp.Or(node.Short, child))
		}
	}
	return words.List(tables)
}

// pipeline tells each node as a step, in an order that they may run in.
func (t *teller) pipeline(definition *v1alpha1.PipelineDefinition) {
	t.ReadsFrom = nil
	var outcomes []string
	stories := map[string]*Story{}
	for _, node := range t.graph.Nodes() {
		step, isStep := node.Spec.(*v1alpha1.Node)
		if !isStep || node.Group != t.Node {
			continue
		}
		told := Tell(t.graph, node.Name, t.voice)
		stories[node.Name] = told
		t.include(step, told)
		switch verb, rest := words.Write(step); {
		case step.Target() == v1alpha1.TargetCaller:
			t.Columns, t.Grain, t.GrainColumns = t.acrossNodes(told, stories), told.Grain, told.GrainColumns
			outcomes = append(outcomes, "It returns "+cmp.Or(strings.TrimSuffix(strings.TrimPrefix(told.Grain, "It has "), "."), "the rows of "+told.Title)+".")
		case step.Target() == v1alpha1.TargetDatasource:
			t.Writes = append(t.Writes, "It "+words.Third(verb)+" "+strings.Replace(rest, "its rows", "rows", 1)+".")
		case step.Target() == "" && step.Source != v1alpha1.Scratch:
			t.Writes = append(t.Writes, told.Writes...)
		}
	}
	t.Summary = t.Title + " runs " + words.Count(len(t.Steps), "step")
	if inputs := t.inputs(); inputs != "" {
		t.Summary += " on " + inputs
	}
	t.Summary = join(slices.Concat([]string{t.Summary + "."}, outcomes, t.Writes[:min(len(t.Writes), few)]))
	for _, name := range slices.Sorted(maps.Keys(definition.Parameters)) {
		parameter := definition.Parameters[name]
		t.Parameters = append(t.Parameters, strings.TrimSpace(t.label(name)+" is "+words.Parameter(&parameter)+". "+parameter.Description))
	}
	for _, check := range definition.Checks {
		t.Checks = append(t.Checks, strings.TrimSpace(t.say.Step(check.ID)+": "+words.Check(&check)+". "+check.Description))
	}
}

// acrossNodes tells each column of a result by the node that makes it, where later ones only pass it on.
func (t *teller) acrossNodes(result *Story, stories map[string]*Story) []Column {
	columns := slices.Clone(result.Columns)
	for i := range columns {
		told, column := result, columns[i]
		for range len(stories) {
			from := t.passedOn(told.Node, column.Name)
			parent := stories[from.Node]
			if parent == nil || parent.Unknown {
				break
			}
			place := slices.IndexFunc(parent.Columns, func(c Column) bool { return strings.EqualFold(c.Name, from.Column) && c.How != "" })
			if place < 0 {
				break
			}
			told, column = parent, parent.Columns[place]
		}
		if columns[i].How, columns[i].Inexact = column.How, column.Inexact; column.FromStep != "" {
			columns[i].FromStep = told.Title
		}
	}
	return columns
}

// passedOn gives the column that one of a node is taken from as it is, if there is one.
func (t *teller) passedOn(node, name string) (from explain.ColumnID) {
	if q, _ := t.graph.Query(node); q != nil {
		for _, column := range q.Columns {
			if stored := flow.Trace(column).Column; column.Name == name && stored.Table != nil {
				return explain.ColumnID{Node: stored.Table.Node, Column: stored.Name}
			}
		}
	}
	return from
}

func (t *teller) include(step *v1alpha1.Node, told *Story) {
	name := t.say.Step(step.ID)
	sentences := []string{told.Summary}
	if len(told.Steps) == 1 && step.When == "" {
		sentences = told.Steps[0].Sentences
	}
	t.Steps = append(t.Steps, Step{Name: name, Node: told.Node, Sentences: slices.Concat(sentences, told.Writes)})
	for _, filter := range told.Filters {
		t.Filters = append(t.Filters, name+": "+filter)
	}
	for _, warning := range told.Warnings {
		t.Warnings = append(t.Warnings, step.ID+": "+warning)
	}
	for _, input := range told.ReadsFrom {
		if node := t.graph.Node(input); node.Group != t.Node && node.Kind != explain.Template && !slices.Contains(t.ReadsFrom, input) {
			t.ReadsFrom = append(t.ReadsFrom, input)
		}
	}
}
