package review

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// A node's SQL is one rendering of its template. This file looks at what that rendering does not show.

// maxDiff bounds the lines that a finding shows, in bytes.
const maxDiff = 4000

func lineDiff(before, after string) string {
	lines := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) + "\n" }
	_, hunks, _ := strings.Cut(udiff.Unified("before", "after", lines(before), lines(after)), "+++ after\n")
	return fault.Cut(strings.TrimSuffix(hunks, "\n"), maxDiff)
}

func sqlOf(exprs []query.Expr) string {
	var lines []string
	for _, e := range exprs {
		lines = append(lines, strings.ReplaceAll(query.SQL(e), " WHEN ", "\nWHEN "))
	}
	return strings.Join(lines, "\n")
}

// tokens is SQL without its layout, its comments and the case of its words. What cannot be cut up stays whole.
func (v *version) tokens(sql string) (kept []string) {
	scanned, err := sqltext.Scan(v1alpha1.Dialect(v.Dialect), strings.TrimPrefix(sql, "\uFEFF"))
	if err != nil {
		return []string{sql}
	}
	for _, token := range scanned {
		switch {
		case token.Kind == sqltext.Word && (v.Dialect != query.MySQL || sqlWords.MatchString(token.Text)):
			kept = append(kept, strings.ToLower(token.Text))
		case token.Kind != sqltext.Space || strings.HasPrefix(token.Text, "/*!"):
			kept = append(kept, token.Text)
		}
	}
	return kept
}

// sqlWords are folded in MySQL too, where the case of a table's name counts.
var sqlWords = regexp.MustCompile(`(?i)^(select|from|where|and|or|not|in|is|null|as|on|join|set|update|delete|insert|into|values|create|table)$`)

// quotingChanged reports whether a name now means another thing, in a dialect where quotes keep its case.
func (c *comparison) quotingChanged() bool {
	fold := map[query.Dialect]func(string) string{query.Postgres: strings.ToLower, query.Snowflake: strings.ToUpper}[c.new.Dialect]
	if fold == nil {
		return false
	}
	spellings := func(v *version) map[string][]string {
		found := map[string][]string{}
		for _, token := range v.tokens(v.SQL) {
			name := fold(token)
			if strings.HasPrefix(token, `"`) {
				name = strings.Trim(token, `"`)
			}
			if !strings.HasPrefix(token, "'") {
				found[fold(name)] = append(found[fold(name)], name)
			}
		}
		return found
	}
	before := spellings(c.old)
	for name, after := range spellings(c.new) {
		distinct := func(all []string) []string { return slices.Compact(slices.Sorted(slices.Values(all))) }
		if was := before[name]; was != nil && !slices.Equal(distinct(was), distinct(after)) {
			return true
		}
	}
	return false
}

// blocksMoved reports whether a block stands elsewhere in SQL that is otherwise the same.
func (c *comparison) blocksMoved() bool {
	layout := func(v *version) []piece {
		return slices.DeleteFunc(v.pieces(v.Text, true), func(p piece) bool { return strings.HasPrefix(p.text, "config (") })
	}
	before := layout(c.old)
	return slices.ContainsFunc(before, func(p piece) bool { return p.under != "" }) &&
		slices.Equal(c.old.tokens(c.old.SQL), c.new.tokens(c.new.SQL)) && !slices.EqualFunc(before, layout(c.new), samePiece)
}

// hiddenParts reports changes to what the SQL of either version does not show.
func (c *comparison) hiddenParts() {
	explained := c.old.SQL != c.new.SQL && slices.ContainsFunc(c.findings, func(f Finding) bool { return f.Topic != Wording })
	c.macros(explained)
	if c.old.Text == c.new.Text {
		return
	}
	before, after := c.old.pieces(c.old.Text, false), c.new.pieces(c.new.Text, false)
	if slices.EqualFunc(before, after, samePiece) && !c.blocksMoved() {
		return
	}
	gone, added := match(before, after, func(_, _ piece) {}, samePiece)
	// Where the SQL shows a change, a piece that is rendered or that prints a value is taken to be its cause.
	hidden := slices.DeleteFunc(slices.Concat(added, gone), func(p piece) bool {
		return explained && !p.mayHide(before) && !p.mayHide(after)
	})
	if explained && len(hidden) == 0 {
		return
	}
	text := "Its template changed in a way that cannot be put in words. What it gives may differ for some runs or settings."
	if len(hidden) > 0 {
		text = hiddenText(hidden[0], text)
	}
	c.add(Finding{Topic: Undescribed, Text: text, Diff: lineDiff(c.old.Text, c.new.Text)})
}

func hiddenText(p piece, otherwise string) string {
	condition, underIf := strings.CutPrefix(p.under, "if ")
	switch {
	case strings.Contains(p.under+p.text, "not is_incremental"):
		return "A part that depends on whether a run adds to the existing table changed, in a way that cannot be put in words."
	case strings.Contains(p.under+p.text, "is_incremental"):
		return "The part that applies only when a run adds to the existing table changed, in a way that cannot be put in words."
	case underIf && strings.HasPrefix(condition, "."):
		return "A part that depends on whether " + words.When(condition) + " changed, in a way that cannot be put in words."
	case strings.HasPrefix(p.text, "if "):
		return "Part of its SQL now applies under other conditions than before."
	default:
		return otherwise
	}
}

// macros reports those that changed. One whose change is told by its effect is only named.
func (c *comparison) macros(explained bool) {
	for _, name := range slices.Sorted(maps.Keys(c.new.Macros)) {
		before, called := c.old.Macros[name]
		after := c.new.Macros[name]
		if !called || slices.EqualFunc(c.old.pieces(before, true), c.new.pieces(after, true), samePiece) {
			continue
		}
		if explained {
			c.add(Finding{Topic: Setting, Text: "It uses " + name + ", which changed.", Diff: lineDiff(before, after), Columns: changedColumns(c.findings)})
		} else {
			c.undescribed("It uses "+name+", which", before, after)
		}
	}
}

// unrendered compares scripts, libraries, and templates that give no SQL.
func (c *comparison) unrendered() {
	before, after := c.old.Text, c.new.Text
	template, isTemplate := c.new.Spec.(*v1alpha1.TemplateDefinition)
	switch script := c.new.Kind == explain.Script || isTemplate && template.IsScript() || strings.HasSuffix(c.new.Path, ".py"); {
	case script && lineDiff(before, after) != "":
		c.undescribed("Its script", before, after)
	case !script && !slices.EqualFunc(c.old.pieces(before, true), c.new.pieces(after, true), samePiece):
		c.undescribed("Its template", before, after)
	}
	c.macros(false)
}
