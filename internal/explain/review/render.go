package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// listed is how many nodes a line names before it counts the rest.
const listed = 12

// format is a way to write a review. Each of its functions takes plain text.
type format struct {
	heading, paragraph, item, diff func(text string) string
	owner                          func(name string) string
}

// Text writes the review for a terminal, which nothing in it can command.
func (r *Review) Text() string {
	return r.write(format{
		heading:   func(text string) string { return "\n" + printable(text) + "\n" },
		paragraph: func(text string) string { return printable(text) + "\n" },
		item:      func(text string) string { return "  - " + printable(text) + "\n" },
		diff:      func(text string) string { return indented(text, "      ") },
		owner:     func(name string) string { return "  - " + printable(name) + "\n" },
	})
}

// Markdown writes the review for a pull request. Whatever came from the project stays text in it.
func (r *Review) Markdown() string {
	return "## What this change means\n\n" + r.write(format{
		heading:   func(text string) string { return "\n### " + Escape(text) + "\n\n" },
		paragraph: func(text string) string { return Escape(text) + "\n" },
		item:      func(text string) string { return "- " + Escape(text) + "\n" },
		diff: func(text string) string {
			fence := "```"
			for strings.Contains(text, fence) {
				fence += "`"
			}
			return "\n" + indented(fence+"diff\n"+text+"\n"+fence, "  ") + "\n"
		},
		owner: func(name string) string {
			if handle.MatchString(name) {
				return "- " + name + "\n"
			}
			return "- " + Escape(name) + "\n"
		},
	})
}

var (
	// handle is an owner whom GitHub should notify.
	handle = regexp.MustCompile(`^@[A-Za-z0-9][A-Za-z0-9-]*(/[A-Za-z0-9][A-Za-z0-9-]*)?$`)
	// markup has no underscore within a word, which Markdown leaves alone.
	markup = regexp.MustCompile("[\\\\`*\\[\\]<>&|~#$]|\\b_+|_+\\b|^[-+=]|^\\d+[.)]")
	// live is what GitHub turns into a link or a mention even when it is escaped.
	live = regexp.MustCompile(`@|://|(?i:www)\.|\\#|:[a-z+-]`)
)

// Escape makes any text one line of Markdown that shows just that text.
func Escape(text string) string {
	text = markup.ReplaceAllStringFunc(printable(strings.TrimSpace(text)), func(mark string) string {
		if last := len(mark) - 1; mark[0] != '_' {
			return mark[:last] + `\` + mark[last:]
		}
		return strings.Repeat(`\_`, len(mark))
	})
	// A word joiner is not seen, and keeps the two characters from being read together.
	const joiner = "&#8288;"
	return live.ReplaceAllStringFunc(text, func(mark string) string {
		if mark == "@" || mark == `\#` {
			return mark + joiner
		}
		return mark[:1] + joiner + mark[1:]
	})
}

func printable(text string) string { return result.Printable(strings.ReplaceAll(text, "\n", " ")) }

func indented(text, indent string) string {
	var lines strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		lines.WriteString(indent + result.Printable(strings.ReplaceAll(line, "\t", "    ")) + "\n")
	}
	return lines.String()
}

func (r *Review) write(f format) string {
	var out strings.Builder
	section := func(title string, line func(string) string, items []string) {
		if len(items) > 0 {
			out.WriteString(f.heading(title))
		}
		for _, item := range items {
			out.WriteString(line(item))
		}
	}
	out.WriteString(f.paragraph(r.Summary))
	for _, change := range r.Changes {
		out.WriteString(f.heading(change.title()))
		for _, finding := range change.Findings {
			if out.WriteString(f.item(finding.Text)); finding.Diff != "" {
				out.WriteString(f.diff(finding.Diff))
			}
		}
	}
	section("May be affected", f.item, r.reachLines())
	section("Business rules touched", f.item, r.ruleLines(true))
	section("Business rules that may be affected", f.item, r.ruleLines(false))
	section("Changes to the rules and the glossary", f.item, r.Definitions)
	section("Owners to tell", f.owner, r.Owners)
	section("New warnings", f.item, r.Warnings)
	if r.Retold != nil {
		section("Summed up by "+r.Retold.Model+", which may be wrong", f.item, r.Retold.Lines)
	}
	return out.String()
}

func (c *Change) title() string {
	if c.Status == Modified {
		return c.Node
	}
	return c.Node + " (" + string(c.Status) + ")"
}

// reachLines group what is affected by its kind, starting with what people see.
func (r *Review) reachLines() (lines []string) {
	kinds := []explain.Kind{explain.Dashboard, explain.Endpoint, explain.Exposure, explain.Schedule, explain.ParameterSet, explain.Pipeline, explain.Table}
	groups := map[string][]string{}
	titles := make([]string, len(kinds), len(kinds)+2)
	for i, kind := range kinds {
		titles[i] = words.Capital(strings.ReplaceAll(string(kind), "_", " ")) + "s"
	}
	for _, reached := range r.Affected {
		title, name := "Models", reached.Node
		_, bare, qualified := strings.Cut(name, ":")
		if i := slices.Index(kinds, reached.Kind); i >= 0 {
			if title = titles[i]; qualified && reached.Kind.Consumes() {
				name = bare
			}
		} else if qualified {
			title = "Steps"
		}
		if reached.Pinned {
			name += " (once its pin moves)"
		}
		groups[title] = append(groups[title], name)
	}
	for _, title := range append(titles, "Steps", "Models") {
		if names := groups[title]; names != nil {
			lines = append(lines, title+": "+words.Some(names, listed))
		}
	}
	return lines
}

func (r *Review) ruleLines(touched bool) (lines []string) {
	for _, rule := range r.Rules {
		if rule.Touched != touched {
			continue
		}
		owner := "no owner"
		if rule.Owner != "" {
			owner = "owner: " + rule.Owner
		}
		lines = append(lines, fmt.Sprintf("%s (%s; %s): %s", rule.Name, owner, rule.Place, rule.Reason))
	}
	return lines
}

// Lines gives the review as sentences, at most so many and each cut to a length, for a status.
func (r *Review) Lines(most, length int) []string {
	var lines []string
	for _, change := range r.Changes {
		for _, finding := range change.Findings {
			lines = append(lines, change.title()+": "+finding.Text)
		}
	}
	closing := slices.Concat(prefixedAll("May be affected. ", r.reachLines()), prefixedAll("Rule touched: ", r.ruleLines(true)), prefixedAll("Rule that may be affected: ", r.ruleLines(false)))
	lines = slices.Concat([]string{r.Summary}, lines, closing)
	if len(lines) > most {
		lines = append(lines[:most-1], fmt.Sprintf("%d more lines; dp diff shows them all.", len(lines)-most+1))
	}
	for i, line := range lines {
		lines[i] = fault.Cut(printable(line), length)
	}
	return lines
}

func prefixedAll(prefix string, lines []string) []string {
	for i, line := range lines {
		lines[i] = prefix + line
	}
	return lines
}
