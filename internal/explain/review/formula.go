package review

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// brief is how long the words for both versions of a formula may be, before only its changed parts are told.
const brief = 220

// changedFormula says how a column is made now, and how it was.
func (c *comparison) changedFormula(pair *columnPair, found *links) *Finding {
	name := c.new.say.Column(c.new.Name, pair.name)
	if pair.name == query.Rest {
		name = "What it passes on"
	}
	if pair.place != "" {
		name = pair.place + ", " + name
	}
	old, updated := pair.old.Formula(), pair.new.Formula()
	var parts []part
	if old != nil && updated != nil && c.sameJoins(pair.old, pair.new) {
		parts = c.narrow(old, updated, found)
	}
	finding := c.contrasted(Formula, []query.Expr{old}, []query.Expr{updated}, func() (was, is, text string) {
		was, is = c.old.made(pair.old), c.new.made(pair.new)
		if a, b := c.old.attachedBy(pair.old), c.new.attachedBy(pair.new); was == is && a != b && c.new.say.Qualified && (old == nil || len(pair.old.Joins) == len(pair.new.Joins)) {
			was, is = was+a, is+b
		}
		long := len(was)+len(is) > brief || c.old.say.Cut || c.new.say.Cut
		if !long || len(parts) == 0 || parts[0].old == old || len(parts) > few {
			return was, is, name + " is now " + is + "; it used to be " + was + "."
		}
		c.old.say.Cut, c.new.say.Cut = false, false
		was, is, text = c.tellParts(parts)
		return was, is, name + " is worked out differently: " + text + "."
	})
	if finding.Topic == Undescribed {
		if finding.Text = name + " changed in a way that cannot be put in words."; finding.Diff == "" {
			finding.Diff = lineDiff(c.texts())
		}
	}
	return &finding
}

func (v *version) attachedBy(origin flow.Origin) string {
	if len(origin.Joins) == 0 {
		return ", of the main row"
	}
	return ", attached " + v.say.Match(v.flows.JoinOf(origin.Joins[0]))
}

// part is a piece of a formula that changed. A case of a CASE may be in one version only.
type part struct {
	old, new         query.Expr
	oldCase, newCase *query.When
	// list is the value that old or new lists are held against.
	list query.Expr
}

// narrow lists the smallest pieces of two expressions that differ.
func (c *comparison) narrow(old, updated query.Expr, found *links) (parts []part) {
	if c.align(old, updated, found) {
		return nil
	}
	whole := []part{{old: old, new: updated}}
	if a, is := old.(*query.Case); is {
		if b, is := updated.(*query.Case); is {
			if parts = c.narrowCases(a, b, found); parts == nil {
				return whole
			}
			return parts
		}
	}
	if parts = c.narrowLists(old, updated, found); parts != nil {
		return parts
	}
	if old == nil || updated == nil || flow.Shape(old) != flow.Shape(updated) || len(flow.Operands(old)) != len(flow.Operands(updated)) {
		return whole
	}
	for i, a := range flow.Operands(old) {
		b := flow.Operands(updated)[i]
		inner := c.narrow(a, b, found)
		// A bare constant or name says too little on its own.
		if len(inner) > 0 && inner[0].old == a && len(a.Operands()) == 0 && len(b.Operands()) == 0 {
			return whole
		}
		parts = append(parts, inner...)
	}
	if _, isSubquery := old.(*query.Subquery); isSubquery || parts == nil {
		return whole
	}
	return parts
}

func (c *comparison) narrowLists(old, updated query.Expr, found *links) (parts []part) {
	was, before, excluded, wasList := listOf(old)
	value, after, excludes, isList := listOf(updated)
	if !wasList || !isList || excluded != excludes || len(before)+len(after) <= few || !c.align(was, value, found) {
		return nil
	}
	gone, added := c.alignSets(before, after, found)
	in := func(values []query.Expr) query.Expr { return &query.Operation{Op: "IN", Args: values} }
	return []part{{list: value, old: in(gone), new: in(added)}}
}

func (c *comparison) narrowCases(old, updated *query.Case, found *links) (parts []part) {
	last, ordered := -1, true
	places := map[query.Expr]int{}
	sameIf := func(a, b query.When) bool { return c.align(a.If, b.If, found) }
	sameThen := func(a, b query.When) bool { return c.align(a.Then, b.Then, found) }
	gone, added := match(old.Whens, updated.Whens, func(a, b query.When) {
		places[a.If] = slices.Index(updated.Whens, b)
		if lists := c.narrowLists(a.If, b.If, found); lists != nil && sameThen(a, b) && !sameIf(a, b) {
			lists[0].newCase = &b
			parts = append(parts, lists...)
		} else if !sameIf(a, b) || !sameThen(a, b) {
			parts = append(parts, part{oldCase: &a, newCase: &b})
		}
	}, both(sameIf, sameThen), sameIf, sameThen)
	for _, arm := range old.Whens {
		if place, kept := places[arm.If]; kept {
			ordered, last = ordered && place > last, place
		}
	}
	if !ordered {
		return nil // The first case that holds decides, so their order is part of the formula.
	}
	for i := range gone {
		parts = append(parts, part{oldCase: &gone[i]})
	}
	for i := range added {
		parts = append(parts, part{newCase: &added[i]})
	}
	if !c.align(old.Else, updated.Else, found) {
		parts = append(parts, part{oldCase: &query.When{Then: old.Else}, newCase: &query.When{Then: updated.Else}})
	}
	return parts
}

func (c *comparison) tellParts(parts []part) (was, is, text string) {
	var clauses []string
	for _, p := range parts {
		var before, after, clause string
		switch {
		case p.list != nil:
			before, after, clause = c.tellList(p)
		case p.oldCase == nil && p.newCase == nil:
			before, after = c.old.say.Value(p.old), c.new.say.Value(p.new)
			clause = "where it used " + before + ", it now uses " + after
		case p.oldCase == nil:
			after = c.new.say.Arm(*p.newCase)
			clause = "it has a new case, " + after
		case p.newCase == nil:
			before = c.old.say.Arm(*p.oldCase)
			clause = "it no longer has the case " + before
		default:
			before, after = c.old.say.Arm(*p.oldCase), c.new.say.Arm(*p.newCase)
			clause = "the case " + before + " is now " + after
		}
		if before == after {
			return "", "", ""
		}
		was, is, clauses = was+before, is+after, append(clauses, clause)
	}
	return was, is, strings.Join(clauses, "; ")
}

func (c *comparison) tellList(p part) (was, is, text string) {
	values := func(list query.Expr) string {
		var said []string
		for _, value := range list.Operands() {
			said = append(said, c.new.say.Value(value))
		}
		return words.List(said)
	}
	was, is = values(p.old), values(p.new)
	var changes []string
	if is != "" {
		changes = append(changes, "gains "+is)
	}
	if was != "" {
		changes = append(changes, "loses "+was)
	}
	text = "the list that " + c.new.say.Value(p.list) + " is held against"
	if p.newCase != nil {
		text += " for " + c.new.say.Value(p.newCase.Then)
	}
	return was, is, text + " " + strings.Join(changes, ", and ")
}
