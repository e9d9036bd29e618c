package review

import (
	"slices"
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

// at is the pair as a sentence about one op sees it. A step that several branches read is told once, by its name.
func (p *flowPair) at(v *version, op *flow.Op) *flowPair {
	here := *p
	if step := v.flows.Steps[op.Query]; step != "" && strings.HasPrefix(p.place, "In part ") {
		here.place = "In the step " + step
	}
	return &here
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
