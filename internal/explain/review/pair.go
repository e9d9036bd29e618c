package review

import (
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// flowPair is a flow of the old version, and the one that took its place.
type flowPair struct {
	old, new []*flow.Op
	// place starts a sentence about a flow other than the statement's own: "When attaching orders".
	place string
	// ops pairs the joins, which are told apart by what they attach.
	ops map[*flow.Op]*flow.Op
	// noted is set once the pair has been queued.
	noted bool
}

// now starts a sentence about what the new version does.
func (p *flowPair) now(verb, rest string) string { return p.start("now", verb, rest) }

// noLonger starts a sentence about what only the old version did.
func (p *flowPair) noLonger(verb, rest string) string { return p.start("no longer", verb, rest) }

func (p *flowPair) start(adverb, verb, rest string) string {
	text := adverb + " " + words.Third(verb) + " " + rest
	if p.place == "" {
		return words.Capital(text)
	}
	return p.place + ", it " + text
}

// match pairs the members of two lists, by each test in turn, and returns those that are left over.
func match[T any](old, updated []T, pair func(a, b T), tests ...func(a, b T) bool) (gone, added []T) {
	gone, added = slices.Clone(old), slices.Clone(updated)
	for _, test := range tests {
		gone = slices.DeleteFunc(gone, func(a T) bool {
			i := slices.IndexFunc(added, func(b T) bool { return test(a, b) })
			if i >= 0 {
				pair(a, added[i])
				added = slices.Delete(added, i, i+1)
			}
			return i >= 0
		})
	}
	return gone, added
}

// pairFlows pairs two flows and all that they join and stack, and queues them for comparison.
func (c *comparison) pairFlows(old, updated *flow.Flow, place string) {
	c.queue(c.pairSources(old, updated, place))
}

func (c *comparison) queue(p *flowPair) {
	if !p.noted {
		p.noted, c.pending = true, append(c.pending, p)
	}
}

func (c *comparison) pairSources(old, updated *flow.Flow, place string) *flowPair {
	key := [2]*flow.Flow{old, updated}
	if p := c.paired[key]; p != nil {
		return p
	}
	p := &flowPair{old: old.Ops, new: updated.Ops, place: place, ops: map[*flow.Op]*flow.Op{}}
	c.paired[key] = p
	c.pairBranches(p)
	sameHead := func(a, b *flow.Op) bool { return a.Side.Head() == b.Side.Head() }
	sameName := func(a, b *flow.Op) bool { return strings.EqualFold(a.Source.Name(), b.Source.Name()) }
	sameTerms := func(a, b *flow.Op) bool {
		return len(a.Exprs) > 0 && slices.Equal(namesIn(a.Exprs...), namesIn(b.Exprs...))
	}
	sameRows := func(a, b *flow.Op) bool { return c.old.flows.Rows(a.Side) == c.new.flows.Rows(b.Side) }
	match(ofKind(p.old, flow.Join), ofKind(p.new, flow.Join), func(a, b *flow.Op) {
		p.ops[a], c.joins[a.Source], c.shifted = b, b.Source, c.shifted || a.Slot != b.Slot && sameHead(a, b)
		c.pairFlows(a.Side, b.Side, "When attaching "+c.new.say.Source(b.Source))
	},
		both(both(sameRows, sameTerms), sameName), both(sameRows, sameTerms), both(sameHead, sameName), both(sameHead, sameTerms),
		func(a, b *flow.Op) bool { return sameHead(a, b) && (a.Side.Head() != "" || sameRows(a, b)) }, both(sameName, sameTerms),
	)
	return p
}

func both[T any](first, second func(a, b T) bool) func(a, b T) bool {
	return func(a, b T) bool { return first(a, b) && second(a, b) }
}

func ofKind(ops []*flow.Op, kind flow.Kind) []*flow.Op {
	return slices.DeleteFunc(slices.Clone(ops), func(op *flow.Op) bool { return op.Kind != kind })
}

// namesIn lists the columns that expressions read, by the names that they started with.
func namesIn(exprs ...query.Expr) (names []string) {
	for _, e := range exprs {
		for _, ref := range flow.Refs(e) {
			name := ref.Name[len(ref.Name)-1]
			if origin, traced := flow.OriginOf(ref); traced && origin.Column.Table != nil {
				name = origin.Column.Name
			}
			names = append(names, strings.ToLower(name))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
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
		names = append(names, v.say.Filtered(branch))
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
	gone, added := match(old.Branches, updated.Branches, func(a, b *flow.Flow) {
		c.branches[a.Query] = b.Query
		c.pairFlows(a, b, c.partName(updated, b))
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
	rows := "duplicate rows when it puts " + c.new.say.Rows(&flow.Flow{Ops: p.new[:1]}) + " together"
	switch {
	case was.All && !is.All:
		c.find(Duplicates, p.now("remove", rows)+"; it used to keep them.")
	case !was.All && is.All:
		c.find(Duplicates, p.now("keep", rows)+"; it used to remove them.")
	}
	if was.ByName != is.ByName {
		c.find(Union, p.now("line", "the columns of its parts up by "+map[bool]string{true: "name", false: "position"}[is.ByName])+".")
	}
}

// partName is the place of a branch.
func (c *comparison) partName(combine *flow.Op, branch *flow.Flow) string {
	name := c.new.say.Branch(branch)
	namesake := func(other *flow.Flow) bool { return other != branch && c.new.say.Branch(other) == name }
	if slices.ContainsFunc(combine.Branches, namesake) {
		return "In part " + strconv.Itoa(slices.Index(combine.Branches, branch)+1) + " of the rows that it puts together"
	}
	return "In the part that comes from " + name
}
