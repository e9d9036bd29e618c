package review

import (
	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// replaced says what an op does now, and what it did.
func (c *comparison) replaced(p *flowPair, old, updated *flow.Op) {
	c.contrast(topicOf(updated), old.Exprs, updated.Exprs, func() (was, is, text string) {
		then, rest := c.old.say.Does(old)
		verb, now := c.new.say.Does(updated)
		return then + rest, verb + now, c.measured(p, c.new, updated, "now", verb, now) + "; it used to " + then + " " + rest + "."
	})
}

// contrast adds a finding that sets two phrases side by side. If they read the same, it names each column's
// table, and if they still do it shows the SQL.
func (c *comparison) contrast(topic Topic, old, updated []query.Expr, say func() (was, is, text string)) {
	if finding := c.contrasted(topic, old, updated, say); finding.Topic == Undescribed {
		before, after := c.texts()
		c.undescribed("Its SQL", before, after)
	} else {
		c.add(finding)
	}
}

func (c *comparison) contrasted(topic Topic, old, updated []query.Expr, say func() (was, is, text string)) Finding {
	defer func() { c.old.say.Qualified, c.new.say.Qualified = false, false }()
	for _, qualified := range []bool{false, true} {
		c.old.say.Qualified, c.new.say.Qualified = qualified, qualified
		c.old.say.Inexact, c.new.say.Inexact, c.old.say.Cut, c.new.say.Cut = false, false, false, false
		was, is, text := say()
		if was == is {
			continue
		}
		finding := Finding{Topic: topic, Text: text + caseNote(was, is)}
		if c.old.say.Cut || c.new.say.Cut {
			finding.Diff = lineDiff(sqlOf(old), sqlOf(updated))
		}
		return finding
	}
	return Finding{Topic: Undescribed, Diff: lineDiff(sqlOf(old), sqlOf(updated))}
}

// moves reports the ops that have changed places with one that they do not commute with.
func (c *comparison) moves(p *flowPair, matched [][2]*flow.Op) {
	reported := map[*flow.Op]bool{}
	places := map[*flow.Op]int{}
	for _, ops := range [][]*flow.Op{p.old, p.new} {
		for place, op := range ops {
			places[op] = place
		}
	}
	for _, first := range matched {
		for _, second := range matched {
			a, b := first[1], second[1]
			// Sorting rows that are then filtered is the same as the other way round.
			if a.Kind == flow.Sort && b.Kind == flow.Filter || a.Kind == flow.Filter && b.Kind == flow.Sort {
				continue
			}
			if a.Commutes(b) || first[0].Commutes(second[0]) || reported[a] || reported[b] ||
				places[a] >= places[b] || places[first[0]] < places[second[0]] {
				continue
			}
			reported[a], reported[b] = true, true
			verb, rest := c.step(b)
			c.find(Order, p.now(c.step(a))+" before it "+words.Third(verb)+" "+rest+"; it used to be the other way round.")
		}
	}
}

func (c *comparison) step(op *flow.Op) (verb, rest string) {
	switch op.Kind {
	case flow.Compute:
		return "work", "out " + c.new.say.Value(op.Exprs[0])
	case flow.Join:
		return c.new.say.Joined(op)
	default:
		return c.new.say.Does(op)
	}
}
