package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/story"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// reviewer puts the changes of all nodes together.
type reviewer struct {
	*Review
	base, head *explain.Graph
	// impacts are those of Changes, by node. One that changes no row has none.
	impacts map[string]explain.Impact
}

// Compare reviews the change from one version of a dbt project's nodes to another. Folders also looks beyond them.
func Compare(base, head *explain.Graph) *Review {
	r := compare(base, head)
	r.Summary = r.summary("No model, seed, snapshot, source or exposure changed in meaning.")
	return r.Review
}

const nothingChanged = "Nothing changed in meaning."

func compare(base, head *explain.Graph) *reviewer {
	r := &reviewer{Review: &Review{}, base: base, head: head, impacts: map[string]explain.Impact{}}
	for _, node := range head.Nodes() {
		switch {
		case derived(node):
		case base.Node(node.Name) == nil:
			r.whole(head, node, Added)
		case !untouched(base, head, node.Name):
			if findings := newComparison(base, head, node.Name).node(); len(findings) > 0 {
				r.record(head, node, Modified, findings)
			}
		}
	}
	for _, node := range base.Nodes() {
		if head.Node(node.Name) == nil && !derived(node) {
			r.whole(base, node, Removed)
		}
	}
	r.reach()
	r.rules()
	r.definitions()
	for _, warning := range head.Warnings {
		if !slices.ContainsFunc(base.Warnings, func(old explain.Warning) bool { return old.Node == warning.Node && old.Message == warning.Message }) {
			r.Warnings = append(r.Warnings, strings.TrimPrefix(cmp.Or(warning.Node, warning.Path)+": "+warning.Message, ": "))
		}
	}
	return r
}

// derived reports whether a node is in a graph only because another names it: a datasource's table,
// which no file defines, or an earlier version of a pipeline, which never changes.
func derived(node *explain.Node) bool {
	return node.Kind == explain.Table || node.Kind == explain.Source && node.Path == "" || strings.Contains(node.Name, "@v")
}

func (r *reviewer) whole(g *explain.Graph, node *explain.Node, status Status) {
	other := map[Status]*explain.Graph{Added: r.base, Removed: r.head}[status]
	if _, isStep := node.Spec.(*v1alpha1.Node); isStep && other.Node(node.Group) == nil {
		return // The story of its pipeline has it.
	}
	told := story.Tell(g, node.Name, words.Mixed)
	findings := []Finding{{Topic: Whole, Text: told.Summary}}
	switch {
	case status == Removed:
		findings[0].Text = "It is gone."
		left := slices.DeleteFunc(slices.Clone(g.Children(node.Name)), func(child string) bool { return child == node.Group || r.head.Node(child) == nil })
		if len(left) > 0 {
			findings[0].Text += " It fed " + words.Some(left, few) + "."
		}
	case node.Kind == explain.Pipeline:
		for _, step := range told.Steps {
			findings = append(findings, Finding{Topic: Whole, Text: "Step " + step.Name + ": " + strings.Join(step.Sentences, " ")})
		}
	case node.Spec != nil && len(told.Writes) > 0:
		findings[0].Text += " " + strings.Join(told.Writes, " ")
	}
	if told.Unknown && status == Added {
		findings[0].Diff = lineDiff("", node.Text)
	}
	r.record(g, node, status, findings)
}

func (r *reviewer) record(g *explain.Graph, node *explain.Node, status Status, findings []Finding) {
	change := Change{Node: node.Name, Kind: node.Kind, Path: node.Path, Status: status, Findings: findings}
	if slices.ContainsFunc(findings, changesRows) {
		impact := r.impact(g, node, changedColumns(findings))
		reaches := map[string]bool{}
		for _, name := range impact.Nodes {
			reaches[name] = true
		}
		for _, reached := range r.head.Nodes() {
			if reaches[reached.Name] && reached.Name != node.Name {
				change.Affects = append(change.Affects, reached.Name)
			}
		}
		r.impacts[node.Name] = impact
	}
	r.Changes = append(r.Changes, change)
}

// impact is what a change reaches in either version, since only the old one knows what read a column that is gone.
func (r *reviewer) impact(g *explain.Graph, node *explain.Node, columns []string) (all explain.Impact) {
	starts := []string{node.Name}
	switch node.Kind {
	case explain.Template, explain.ParameterSet, explain.Visualization:
		// A new version goes further only with what moves its pin to it, which is then a change of its own.
		return explain.Impact{Nodes: g.Children(node.Name)}
	case explain.Pipeline:
		// Its parameters and settings bear on all that its nodes write.
		starts = append(starts, slices.DeleteFunc(g.Upstream(node.Name), func(name string) bool { return g.Node(name).Group != node.Name })...)
	default:
	}
	for _, version := range []*explain.Graph{r.base, r.head} {
		for _, start := range starts {
			impact := version.Impact(start, columns...)
			all.Nodes = append(all.Nodes, slices.DeleteFunc(impact.Nodes, func(name string) bool { return slices.Contains(starts, name) })...)
			all.Columns, all.Wholly = append(all.Columns, impact.Columns...), append(all.Wholly, impact.Wholly...)
		}
	}
	return all
}

func changesRows(f Finding) bool { return f.Topic != Wording && f.Topic != Check }

// changedColumns lists the only columns that some findings change. It is nil if they may change any.
func changedColumns(findings []Finding) (columns []string) {
	for _, f := range findings {
		// What a step's new pin changes is among its other findings.
		if changesRows(f) && len(f.Columns) == 0 && (f.Topic != Pin || len(findings) == 1) {
			return nil
		}
		columns = append(columns, f.Columns...)
	}
	return slices.Compact(slices.Sorted(slices.Values(columns)))
}

func (r *reviewer) change(name string) *Change {
	if i := slices.IndexFunc(r.Changes, func(change Change) bool { return change.Node == name }); i >= 0 {
		return &r.Changes[i]
	}
	return nil
}

// reach lists what the changes flow into, and who owns any of it.
func (r *reviewer) reach() {
	reached, owners := map[string]bool{}, map[string]bool{}
	for _, change := range r.Changes {
		for _, name := range change.Affects {
			reached[name] = true
		}
		if _, changes := r.impacts[change.Node]; changes {
			reached[change.Node] = true
		}
	}
	for name := range reached {
		for _, g := range []*explain.Graph{r.base, r.head} {
			if node := g.Node(name); node != nil {
				for _, owner := range append(slices.Clip(node.Owners), g.Project.Business.Owner(name)) {
					owners[owner] = true
				}
			}
		}
	}
	for _, node := range r.head.Nodes() {
		if reached[node.Name] && r.change(node.Name) == nil {
			r.Affected = append(r.Affected, Reached{Node: node.Name, Kind: node.Kind})
		}
	}
	r.notify(slices.Collect(maps.Keys(owners))...)
}

func (r *reviewer) notify(owners ...string) {
	owners = slices.DeleteFunc(append(owners, r.Owners...), func(owner string) bool { return owner == "" })
	r.Owners = slices.Compact(slices.Sorted(slices.Values(owners)))
}

func (r *reviewer) summary(ifNone string) string {
	counts := map[Status]int{}
	for _, change := range r.Changes {
		counts[change.Status]++
	}
	var parts []string
	for _, status := range []Status{Modified, Added, Removed} {
		if n := counts[status]; n > 0 {
			parts = append(parts, words.Count(n, "part")+" "+strings.Replace(string(status), "modified", "changed", 1))
		}
	}
	switch {
	case len(parts) == 0 && len(r.Definitions) == 0:
		return ifNone
	case len(parts) == 0:
		return "Only the rules or the glossary changed."
	case len(r.Affected) == 0:
		return words.List(parts) + "."
	default:
		return words.List(parts) + ", which may affect " + words.Count(len(r.Affected), "other") + "."
	}
}
