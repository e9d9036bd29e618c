package story

import (
	"fmt"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// Text writes the story for a terminal, which nothing in it can command.
func (s *Story) Text() string {
	var text strings.Builder
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&text, "\n%s\n", title)
		}
		for _, line := range lines {
			fmt.Fprintf(&text, "  %s\n", printable(line))
		}
	}
	fmt.Fprintln(&text, printable(s.Summary))
	if s.Description != "" {
		section("Its author says", []string{s.Description})
	}
	var steps, columns, rules []string
	for i, step := range s.Steps {
		steps = append(steps, fmt.Sprintf("%d. %s", i+1, step.Name))
		for _, sentence := range step.Sentences {
			steps = append(steps, "   "+sentence)
		}
	}
	for _, column := range s.Columns {
		columns = append(columns, strings.TrimSuffix(column.Label+": "+strings.TrimSpace(column.How+" "+column.Definition), ": "))
	}
	for _, rule := range s.Rules {
		line := rule.Name
		if len(rule.Columns) > 0 {
			line += ", in " + words.List(rule.Columns)
		}
		if rule.Owner != "" {
			line += " (owner: " + rule.Owner + ")"
		}
		rules = append(rules, line)
	}
	section("Parameters", s.Parameters)
	section("Steps", steps)
	section("Filters", s.Filters)
	section("Columns", columns)
	section("Output", s.Writes)
	section("Checks", s.Checks)
	section("Business rules", rules)
	section("Warnings", s.Warnings)
	return text.String()
}

func printable(line string) string { return result.Printable(strings.ReplaceAll(line, "\n", " ")) }

func join(sentences []string) string { return strings.Join(sentences, " ") }
