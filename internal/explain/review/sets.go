package review

import (
	"slices"
	"strconv"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// branch is one of the new version's, with the place that sentences about it start with.
type branch struct {
	query *query.Query
	place string
}

// parts lists the branches of a set operation, with those of the unions within a union in their places.
// It notes in distinct those whose duplicates are removed.
func parts(combine *flow.Op, within bool, distinct map[*flow.Flow]bool) (all []*flow.Flow) {
	within = within || !combine.Query.Set.All
	for _, f := range combine.Branches {
		if set := f.Query.Set; set != nil && len(f.Ops) == 1 && set.Op == "UNION" && combine.Query.Set.Op == "UNION" {
			all = append(all, parts(f.Ops[0], within, distinct)...)
		} else {
			all, distinct[f] = append(all, f), within
		}
	}
	return all
}

// partsOf lists what those branches put into a column.
func partsOf(column *query.Column) (all []*query.Column) {
	for _, part := range column.Branches {
		if all = append(all, part); part.Query != nil && part.Query.Set != nil {
			all = append(all, partsOf(part)...)
		}
	}
	return all
}

// pairBranches pairs the branches that two flows start from, and reports those that came or went.
func (c *comparison) pairBranches(p *flowPair) {
	old, updated := p.old[0], p.new[0]
	switch {
	case old.Kind == flow.Combine && updated.Kind == flow.Combine:
		c.compareSets(p, old, updated)
	case updated.Kind == flow.Combine:
		if kept, others := c.unstack(&p.new, p.old); kept != nil {
			c.find(Union, p.now(c.new.besides(updated, others))+".")
		}
	case old.Kind == flow.Combine:
		if kept, others := c.unstack(&p.old, p.new); kept != nil {
			c.find(Union, p.noLonger(c.old.besides(old, others))+".")
		}
	}
}

// unstack puts, in the place of a set operation that only one version has, the branch that the other has.
func (c *comparison) unstack(stacked *[]*flow.Op, plain []*flow.Op) (kept *flow.Flow, others []*flow.Flow) {
	combine, head := (*stacked)[0], (&flow.Flow{Ops: plain}).Head()
	i := slices.IndexFunc(combine.Branches, func(branch *flow.Flow) bool { return branch.Head() == head && branch.Ops[0].Kind != flow.Combine })
	if i < 0 || i > 0 && combine.Query.Set.Op == "EXCEPT" {
		return nil, nil
	}
	kept = combine.Branches[i]
	*stacked, c.lone[kept.Query] = slices.Concat(kept.Ops, (*stacked)[1:]), true
	return kept, slices.Delete(slices.Clone(combine.Branches), i, i+1)
}

// besides says what some branches do to the rows of the others.
func (v *version) besides(combine *flow.Op, branches []*flow.Flow) (verb, rest string) {
	var names []string
	for _, branch := range branches {
		if name := v.say.Filtered(branch); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	set, duplicates := combine.Query.Set, ""
	if !set.All && len(branches) == len(combine.Branches)-1 {
		duplicates = ", with duplicate rows removed"
	}
	switch set.Op {
	case "EXCEPT":
		return "take", "away the rows that are also in " + words.AnyOf(names, few) + duplicates
	case "INTERSECT":
		return "keep", "only the rows that are also in " + words.Some(names, few) + duplicates
	default:
		return "include", "the rows of " + words.Some(names, few) + duplicates
	}
}

func (c *comparison) compareSets(p *flowPair, old, updated *flow.Op) {
	was, is := old.Query.Set, updated.Query.Set
	distinct := map[*flow.Flow]bool{}
	before, after := parts(old, false, distinct), parts(updated, false, distinct)
	changed := map[bool][]string{} // by whether their duplicates are now removed
	// What is taken away from is not interchangeable with what is taken away.
	role := func(a, b *flow.Flow) bool {
		return was.Op != "EXCEPT" && is.Op != "EXCEPT" || (a == old.Branches[0]) == (b == updated.Branches[0])
	}
	sameRows := both(role, func(a, b *flow.Flow) bool { return c.old.flows.Rows(a) == c.new.flows.Rows(b) })
	sameColumns := func(a, b *flow.Flow) bool {
		return slices.EqualFunc(a.Query.Columns, b.Query.Columns, func(x, y *query.Column) bool { return c.old.flows.Column(x) == c.new.flows.Column(y) })
	}
	sameHead := both(role, func(a, b *flow.Flow) bool { return a.Head() == b.Head() })
	sameName := func(a, b *flow.Flow) bool { return c.old.say.Branch(a) == c.new.say.Branch(b) }
	gone, added := match(before, after, func(a, b *flow.Flow) {
		c.branches[a.Query] = branch{b.Query, c.partName(after, b)}
		c.pairFlows(a, b, c.branches[a.Query].place)
		if name := c.new.say.Branch(b); distinct[a] != distinct[b] && !slices.Contains(changed[distinct[b]], name) {
			changed[distinct[b]] = append(changed[distinct[b]], name)
		}
	}, both(sameRows, sameColumns), both(sameHead, sameColumns), sameRows, both(sameHead, sameName), sameHead)

	swapped := is.Op == "EXCEPT" && slices.Contains(added, updated.Branches[0])
	if was.Op != is.Op || swapped {
		verb, rest := c.old.say.Combined(old)
		c.find(Union, p.now(c.new.say.Combined(updated))+"; it used to "+verb+" "+rest+".")
		return
	}
	if len(added) > 0 {
		c.find(Union, p.now(c.new.besides(updated, added))+".")
	}
	if len(gone) > 0 {
		c.find(Union, p.noLonger(c.old.besides(old, gone))+".")
	}
	if names := changed[true]; names != nil {
		c.find(Duplicates, p.now("remove", "duplicate rows when it puts the rows of "+words.Some(names, few)+" together")+"; it used to keep them.")
	}
	if names := changed[false]; names != nil {
		c.find(Duplicates, p.now("keep", "duplicate rows when it puts the rows of "+words.Some(names, few)+" together")+"; it used to remove them.")
	}
	if was.ByName != is.ByName {
		c.find(Union, p.now("line", "the columns of its parts up by "+map[bool]string{true: "name", false: "position"}[is.ByName])+".")
	}
}

// partName is the place of a branch.
func (c *comparison) partName(all []*flow.Flow, branch *flow.Flow) string {
	name := c.new.say.Branch(branch)
	namesake := func(other *flow.Flow) bool { return other != branch && c.new.say.Branch(other) == name }
	if slices.ContainsFunc(all, namesake) {
		return "In part " + strconv.Itoa(slices.Index(all, branch)+1) + " of the rows that it puts together"
	}
	return "In the part that comes from " + name
}
