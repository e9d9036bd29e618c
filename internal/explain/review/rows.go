package review

import (
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// few is how many names a sentence lists before it counts the rest.
const few = 6

var topics = map[flow.Kind]Topic{
	flow.Read: Input, flow.Combine: Union, flow.Join: Join, flow.Filter: Filter, flow.Group: Grain, flow.Compute: Grain,
	flow.Distinct: Duplicates, flow.Sort: Order, flow.Limit: Limit, flow.Sample: Limit, flow.Pivot: Grain,
}

func topicOf(op *flow.Op) Topic {
	if _, isTop := topOf(op); isTop {
		return Duplicates
	}
	return topics[op.Kind]
}

func topOf(op *flow.Op) (flow.Top, bool) {
	if op.Kind != flow.Filter {
		return flow.Top{}, false
	}
	return flow.TopOf(op.Exprs[0])
}

// compareFlows reports each op that came, went, changed or moved.
func (c *comparison) compareFlows(p *flowPair) {
	c.compareStarts(p)
	var found links
	var matched [][2]*flow.Op
	pair := func(a, b *flow.Op) { matched = append(matched, [2]*flow.Op{a, b}) }
	gone, added := match(p.old[1:], p.new[1:], pair, func(a, b *flow.Op) bool {
		return a.Kind == b.Kind && (p.ops[a] == b || a.Kind != flow.Join && c.sameOp(a, b, &found))
	})
	for _, ops := range matched {
		if ops[0].Kind == flow.Join {
			c.compareJoins(p.at(c.new, ops[1]), ops[0], ops[1], &found)
		}
	}
	gone, added = match(gone, added, func(a, b *flow.Op) {
		pair(a, b)
		c.changedOp(p.at(c.new, b), a, b, &found)
	}, both(related, func(a, b *flow.Op) bool { return c.old.flows.Steps[a.Query] == c.new.flows.Steps[b.Query] }), related)
	if len(ofKind(gone, flow.Opaque)) > 0 && len(ofKind(added, flow.Opaque)) > 0 {
		before, after := c.texts()
		c.add(Finding{
			Topic: Undescribed, Diff: lineDiff(before, after),
			Text: "It uses a macro or a name that cannot be followed, and something that this might read has changed.",
		})
	}
	for _, op := range added {
		c.addedOp(p.at(c.new, op), op)
	}
	for _, op := range gone {
		c.removedOp(p.at(c.old, op), op)
	}
	c.moves(p, matched)
	c.deciding = append(c.deciding, c.follow(found)...)
}

func (c *comparison) compareStarts(p *flowPair) {
	old, updated := p.old[0], p.new[0]
	var found links
	switch was, is := tableOf(old), tableOf(updated); {
	case old.Key == updated.Key, old.Kind == flow.Combine && updated.Kind == flow.Combine:
	case was != "" && is != "" && was != is:
		c.find(Input, p.now("read", is+" instead of "+was)+".")
	case callOf(old) != nil && c.align(callOf(old), callOf(updated), &found):
		c.deciding = append(c.deciding, c.follow(found)...)
	default:
		c.replaced(p, old, updated)
	}
}

func tableOf(op *flow.Op) string {
	if op.Source == nil || op.Source.Table == nil {
		return ""
	}
	return flow.TableName(op.Source.Table)
}

func callOf(op *flow.Op) query.Expr {
	if op.Source == nil || op.Source.Call == nil {
		return nil
	}
	return op.Source.Call
}

// sameOp reports whether two ops of one kind do the same, but for what it adds to found.
func (c *comparison) sameOp(old, updated *flow.Op, found *links) bool {
	switch old.Kind {
	case flow.Opaque, flow.Pivot:
		return old.Key == updated.Key
	case flow.Sort:
		return c.sameOrder(old, updated, found)
	case flow.Group, flow.Distinct:
		trial := *found
		gone, added := c.alignSets(keysOf(old), keysOf(updated), &trial)
		same := len(gone)+len(added) == 0 && (old.Exprs == nil) == (updated.Exprs == nil)
		if old.Kind == flow.Group && (old.Query.Select.GroupingSets != nil || updated.Query.Select.GroupingSets != nil) {
			same = old.Key == updated.Key
		}
		if same = same && (old.Kind == flow.Group || old.Exprs == nil || c.sameOrder(old, updated, &trial)); same {
			*found = trial
		}
		return same
	case flow.Compute:
		// A column that uses the value reports what changed in it.
		return c.align(old.Exprs[0], updated.Exprs[0], new(links))
	default:
		a, wasTop := topOf(old)
		b, isTop := topOf(updated)
		if wasTop && isTop {
			return a.Count == b.Count && c.align(a.Call, b.Call, found)
		}
		return c.alignAll(old.Exprs, updated.Exprs, found)
	}
}

func (c *comparison) sameOrder(old, updated *flow.Op, found *links) bool {
	a, b := old.Query.OrderBy, updated.Query.OrderBy
	return flow.Directions(a) == flow.Directions(b) && c.alignAll(flow.OrderExprs(a), flow.OrderExprs(b), found)
}

func keysOf(op *flow.Op) []query.Expr {
	if op.Kind == flow.Distinct && op.Exprs == nil {
		return flow.Passed(op.Query.Columns)
	}
	return op.Exprs
}

// related reports whether one op is best told as a change to the other.
func related(old, updated *flow.Op) bool {
	switch {
	case old.Kind != updated.Kind || old.Kind == flow.Join || old.Kind == flow.Compute || old.Kind == flow.Opaque:
		return false
	case old.Kind != flow.Filter:
		return true
	case topicOf(old) == Duplicates || topicOf(updated) == Duplicates:
		return topicOf(old) == topicOf(updated)
	default:
		return slices.ContainsFunc(namesIn(old.Exprs...), func(name string) bool { return slices.Contains(namesIn(updated.Exprs...), name) })
	}
}

func (c *comparison) changedOp(p *flowPair, old, updated *flow.Op, found *links) {
	switch {
	case old.Kind == flow.Filter && c.changedList(p, old, updated, found):
	case old.Kind == flow.Distinct && old.Exprs == nil && updated.Exprs == nil:
		gone, added := c.alignSets(keysOf(old), keysOf(updated), found)
		if len(added) > 0 {
			c.find(Duplicates, p.now("tell", "duplicates apart by "+c.new.say.Values(added)+" too")+", so it may keep more rows.")
		}
		if len(gone) > 0 {
			c.find(Duplicates, p.noLonger("tell", "duplicates apart by "+c.old.say.Values(gone))+", so it may keep fewer rows.")
		}
	case old.Kind == flow.Group && c.old.say.Grouped(old) != c.new.say.Grouped(updated):
		c.alignSets(old.Exprs, updated.Exprs, found)
		c.find(Grain, p.now(c.new.say.Does(updated))+"; it used to be "+c.old.say.Grouped(old)+".")
	default:
		c.replaced(p, old, updated)
	}
}

func (c *comparison) addedOp(p *flowPair, op *flow.Op) {
	switch verb, rest := c.new.say.Does(op); {
	case verb == "":
	case op.Kind == flow.Filter:
		c.filters = append(c.filters, loneFilter{p, op, c.new})
	case op.Kind == flow.Join && len(op.Exprs) > 0 && c.new.flows.Repeats(op, c.new.graph):
		c.find(Join, p.now(verb, rest)+". A row with several matches is repeated for each.")
	case op.Kind == flow.Limit && op.Query.OrderBy != nil:
		c.find(Limit, p.now(verb, rest)+", by "+c.new.say.Order(op.Query.OrderBy)+".")
	default:
		c.find(topicOf(op), p.now(verb, rest)+".")
	}
}

func (c *comparison) removedOp(p *flowPair, op *flow.Op) {
	switch verb, rest := c.old.say.Does(op); {
	case verb == "":
	case op.Kind == flow.Filter:
		c.filters = append(c.filters, loneFilter{p, op, c.old})
	case op.Kind == flow.Join:
		text := p.noLonger(c.old.say.Joined(op))
		if rows, _ := c.old.say.Unmatched(op); op.Join == query.Inner || op.Join == query.Right {
			text += ", which used to drop " + rows
		}
		c.find(Join, text+".")
	case op.Kind == flow.Limit:
		c.find(Limit, p.noLonger("stop", "at "+c.old.say.Limit(op))+".")
	default:
		c.find(topicOf(op), p.noLonger(verb, rest)+".")
	}
}

func (c *comparison) compareJoins(p *flowPair, old, updated *flow.Op, found *links) {
	plain := func(op *flow.Op) bool {
		return len(op.Exprs) > 0 && !op.Source.Join.AsOf && slices.Contains([]query.JoinKind{query.Inner, query.Left, query.Right, query.Full}, op.Join)
	}
	gone, added := c.alignSets(old.Exprs, updated.Exprs, found)
	if !plain(old) || !plain(updated) {
		was, is := old.Source.Join, updated.Source.Join
		if old.Join != updated.Join || was.AsOf != is.AsOf || was.Natural != is.Natural || len(gone)+len(added) > 0 {
			c.replaced(p, old, updated)
		}
		return
	}
	left, right := c.new.say.Unmatched(updated)
	keptLeft, keptRight := words.Keeps(old.Join)
	keepsLeft, keepsRight := words.Keeps(updated.Join)
	c.fate(p, left, keptLeft, keepsLeft)
	c.fate(p, right, keptRight, keepsRight)
	if len(gone)+len(added) > 0 {
		c.contrast(Join, old.Exprs, updated.Exprs, func() (was, is, text string) {
			was, is = c.old.say.Match(old), c.new.say.Match(updated)
			return was, is, p.now("match", c.new.say.Source(updated.Source)+" "+is) + "; it used to match " + was + "."
		})
	}
}

func (c *comparison) fate(p *flowPair, rows string, kept, keeps bool) {
	switch {
	case kept && !keeps:
		c.find(Join, p.now("drop", rows)+"; it used to keep them.")
	case keeps && !kept:
		c.find(Join, p.now("keep", rows)+"; it used to drop them.")
	}
}
