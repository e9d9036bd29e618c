package review

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/business"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// rules lists those that the changes bear on. The old version's count too, so that a change cannot
// escape a rule by editing it.
func (r *reviewer) rules() {
	for _, rule := range slices.Concat(r.base.Project.Business.Rules, r.head.Project.Business.Rules) {
		if slices.ContainsFunc(r.Rules, func(listed RuleImpact) bool { return listed.ID == rule.ID }) {
			continue
		}
		impact := RuleImpact{ID: rule.ID, Name: rule.Title(), Owner: rule.Owner, Place: rule.Place}
		if impact.Reason = r.touches(&rule); impact.Reason != "" {
			impact.Touched = true
		} else if impact.Reason = r.mayAffect(&rule); impact.Reason == "" {
			continue
		}
		r.Rules = append(r.Rules, impact)
		r.notify(rule.Owner)
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(r.Rules, func(a, b RuleImpact) int { return rank[a.Touched] - rank[b.Touched] })
}

// touches says why a rule is touched, or "".
func (r *reviewer) touches(rule *business.Rule) string {
	for _, change := range r.Changes {
		if _, changes := r.impacts[change.Node]; !changes {
			continue
		}
		columns := changedColumns(change.Findings)
		for _, scope := range rule.Scopes(change.Node) {
			shared := overlap(scope.Columns, columns)
			switch {
			case change.Status != Modified:
				return change.Node + " was " + string(change.Status) + "."
			case len(shared) > 0:
				return words.List(shared) + " in " + change.Node + " changed."
			case len(scope.Columns) == 0 || len(columns) == 0:
				return change.Node + " changed."
			}
		}
		// A rule on a pipeline covers its nodes.
		pipeline, _, isStep := strings.Cut(change.Node, ":")
		for _, scope := range rule.Scopes(pipeline) {
			if isStep && r.flowsInto(change.Node, pipeline, scope) && (len(scope.Columns) == 0 || r.feedsResult(&change, pipeline)) {
				return change.Node + " changed."
			}
		}
	}
	return ""
}

// feedsResult reports whether a change to a node reaches what its pipeline returns, or that returns nothing.
func (r *reviewer) feedsResult(change *Change, pipeline string) bool {
	whole := r.head.Node(pipeline)
	return whole == nil || len(whole.Copies) == 0 || whole.Copies[0] == change.Node || slices.Contains(change.Affects, whole.Copies[0])
}

// mayAffect says why a rule may be affected by a change upstream of it, or "".
func (r *reviewer) mayAffect(rule *business.Rule) string {
	for _, change := range r.Changes {
		for _, name := range change.Affects {
			for _, scope := range rule.Scopes(name) {
				if r.flowsInto(change.Node, name, scope) {
					return name + " depends on " + change.Node + ", which changed."
				}
			}
		}
	}
	return ""
}

// flowsInto reports whether a change may reach the columns of a rule's scope.
func (r *reviewer) flowsInto(changed, name string, scope v1alpha1.RuleScope) bool {
	impact := r.impacts[changed]
	if len(scope.Columns) == 0 || slices.Contains(impact.Wholly, name) {
		return true
	}
	return slices.ContainsFunc(impact.Columns, func(id explain.ColumnID) bool {
		return id.Node == name && len(overlap(scope.Columns, []string{id.Column})) > 0
	})
}

func overlap(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(x string) bool {
		return !slices.ContainsFunc(b, func(y string) bool { return strings.EqualFold(x, y) })
	})
}

// definitions reports changes to the rules and the glossary themselves.
func (r *reviewer) definitions() {
	old, updated := &r.base.Project.Business, &r.head.Project.Business
	say := func(text string) { r.Definitions = append(r.Definitions, text) }
	gone, added := match(old.Rules, updated.Rules, func(a, b business.Rule) {
		if changes := ruleChanges(a, b); len(changes) > 0 {
			say("The rule “" + a.Title() + "” " + words.List(changes) + ".")
			r.notify(a.Owner, b.Owner)
		}
	}, func(a, b business.Rule) bool { return strings.EqualFold(a.ID, b.ID) })
	for _, rule := range added {
		say("The rule “" + rule.Title() + "” is new.")
		r.notify(rule.Owner)
	}
	for _, rule := range gone {
		say("The rule “" + rule.Title() + "” was removed.")
		r.notify(rule.Owner)
	}
	lost, gained := match(old.Terms, updated.Terms, func(a, b business.Term) {
		if a.Label != b.Label {
			say("The glossary now calls " + b.Name + " “" + b.Label + "”, instead of “" + a.Label + "”.")
		} else if !reflect.DeepEqual(a.Term, b.Term) {
			say("The glossary's entry for " + b.Name + " changed.")
		}
	}, func(a, b business.Term) bool { return strings.EqualFold(a.Name, b.Name) })
	for _, term := range gained {
		say("The glossary now calls " + term.Name + " “" + term.Label + "”.")
	}
	for _, term := range lost {
		say("The glossary no longer has " + term.Name + ".")
	}
}

func ruleChanges(old, updated business.Rule) (changes []string) {
	if old.Name != updated.Name || old.Description != updated.Description {
		changes = append(changes, "now reads “"+strings.TrimSuffix(updated.Title()+": "+updated.Description, ": ")+"”")
	}
	if old.Owner != updated.Owner {
		changes = append(changes, "now belongs to "+cmp.Or(updated.Owner, "nobody")+" instead of "+cmp.Or(old.Owner, "nobody"))
	}
	if was, is := places(old), places(updated); was != is {
		changes = append(changes, "now applies to "+is+" instead of "+was)
	}
	return changes
}

func places(rule business.Rule) string {
	var names []string
	for _, scope := range rule.AppliesTo {
		names = append(names, strings.TrimPrefix(words.List(scope.Columns)+" in "+scope.Model, " in "))
	}
	slices.Sort(names)
	return cmp.Or(words.List(names), "nothing")
}
