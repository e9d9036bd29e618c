package review

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// untouched spares the work of comparing a node of which nothing at all has changed.
func untouched(base, head *explain.Graph, name string) bool {
	old, updated := *base.Node(name), *head.Node(name)
	old.Path, old.DocsPath, old.Tables = updated.Path, updated.DocsPath, updated.Tables
	return reflect.DeepEqual(old, updated) && slices.Equal(base.Parents(name), head.Parents(name))
}

// node lists all that changed in a node that both versions have.
func (c *comparison) node() []Finding {
	c.statement()
	switch spec := c.new.Spec.(type) {
	case nil:
		c.dbtNode()
	case *v1alpha1.Node:
		c.pipelineNode(spec)
	default:
		// Each node of a pipeline is compared by itself, and a template's body as a statement.
		c.fields(c.old.Spec, spec, "nodes", "body")
	}
	return c.findings
}

func (c *comparison) pipelineNode(step *v1alpha1.Node) {
	old, wasStep := c.old.Spec.(*v1alpha1.Node)
	if !wasStep {
		old = &v1alpha1.Node{}
	}
	was, before := words.Write(old)
	verb, after := words.Write(step)
	switch {
	case was+before == verb+after:
	case verb == "":
		c.find(Storage, "No longer "+words.Third(was)+" "+before+".")
	case was == "":
		c.find(Storage, "Now "+words.Third(verb)+" "+after+".")
	default:
		c.find(Storage, "Now "+words.Third(verb)+" "+after+"; it used to "+was+" "+before+".")
	}
	// What Write has no words for.
	rest := func(node *v1alpha1.Node) v1alpha1.Output {
		if node.Output == nil {
			return v1alpha1.Output{}
		}
		return v1alpha1.Output{Rejects: node.Output.Rejects, Create: node.Output.Create, OnNewColumn: node.Output.OnNewColumn}
	}
	c.fields(rest(old), rest(step))
	sorted := func(node v1alpha1.Node) v1alpha1.Node {
		node.DependsOn = slices.Sorted(slices.Values(node.DependsOn))
		return node
	}
	c.fields(sorted(*old), sorted(*step), "sql", "output")
	if c.old.Template != nil && c.new.Template != nil {
		c.fields(c.old.Template, c.new.Template, "body", "description", "displayName", "tests")
	}
}

func (c *comparison) dbtNode() {
	old, updated := c.old, c.new
	if old.Output != updated.Output && old.Output != "" && updated.Output != "" {
		c.find(Storage, "It is now "+words.Storage(updated.Output)+". It used to be "+words.Storage(old.Output)+".")
	} else if old.Output != updated.Output {
		c.find(Storage, map[bool]string{true: "It is now switched on.", false: "It is now switched off."}[updated.Output == ""])
	}
	if old.Settings["rows"] != updated.Settings["rows"] {
		c.find(Input, "The rows in its file changed.")
	}
	c.tests()
	c.fields(old.Settings, updated.Settings, "tests", "rows")
	if updated.Complete && updated.query == nil {
		c.declaredColumns()
	}
	if updated.Kind != explain.Source && updated.Kind != explain.Table {
		c.inputs()
	}
	c.docs()
}

var testWords = map[string]string{"unique": "has no value twice", "not_null": "always has a value"}

func (c *comparison) tests() {
	before, _ := c.old.Settings["tests"].([]string)
	after, _ := c.new.Settings["tests"].([]string)
	gone, added := match(before, after, func(_, _ string) {}, func(a, b string) bool { return a == b })
	tell := func(adverb string, tests []string) {
		for _, test := range tests {
			name, column, _ := strings.Cut(strings.TrimSuffix(test, ")"), "(")
			if phrase := testWords[name]; phrase != "" && !strings.Contains(column, ",") {
				c.find(Check, "It is "+adverb+" tested that "+column+" "+phrase+".")
			} else {
				c.find(Check, "It is "+adverb+" tested with "+test+".")
			}
		}
	}
	tell("now", added)
	tell("no longer", gone)
}

func (c *comparison) declaredColumns() {
	gone, added := match(c.old.Columns, c.new.Columns, func(_, _ explain.Column) {}, func(a, b explain.Column) bool { return a.Name == b.Name })
	for _, column := range gone {
		c.find(Columns, "Loses the column "+column.Name+"."+c.readers(column.Name), column.Name)
	}
	for _, column := range added {
		c.find(Columns, "Gains the column "+column.Name+".", column.Name)
	}
}

// inputs reports the parents that came and went, unless a finding names them already.
func (c *comparison) inputs() {
	gone, added := match(c.old.graph.Parents(c.old.Name), c.new.graph.Parents(c.new.Name), func(_, _ string) {}, func(a, b string) bool { return a == b })
	tell := func(start string, v *version, names []string) {
		names = slices.DeleteFunc(names, func(name string) bool {
			return slices.ContainsFunc(c.findings, func(f Finding) bool {
				return strings.Contains(f.Text, " "+name) || strings.Contains(f.Text, " "+v.say.Table(name))
			})
		})
		if len(names) > 0 {
			c.find(Input, start+words.Some(names, few)+".")
		}
	}
	tell("Now depends on ", c.new, added)
	tell("No longer depends on ", c.old, gone)
}

// docs compares what people wrote about the node.
func (c *comparison) docs() {
	flowed := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	if flowed(c.old.Description) != flowed(c.new.Description) {
		c.add(Finding{Topic: Wording, Text: "Its description changed.", Diff: lineDiff(c.old.Description, c.new.Description)})
	}
	described := func(v *version) map[string]string {
		texts := map[string]string{}
		for _, column := range v.Columns {
			texts[column.Name] = flowed(column.Description)
		}
		return texts
	}
	before, after := described(c.old), described(c.new)
	all := maps.Clone(before)
	maps.Copy(all, after)
	if names := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return before[name] == after[name] }); len(names) > 0 {
		c.find(Wording, "The description of "+words.Some(names, few)+" changed.")
	}
	if !slices.Equal(c.old.Owners, c.new.Owners) {
		c.find(Wording, "It is now owned by "+owners(c.new.Owners)+"; it was owned by "+owners(c.old.Owners)+".")
	}
}

func owners(names []string) string {
	if len(names) == 0 {
		return "nobody"
	}
	return words.List(names)
}
