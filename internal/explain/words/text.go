package words

import (
	"fmt"
	"slices"
	"strings"
)

// List joins words as "a, b and c".
func List(items []string) string { return joined(items, "and") }

// Either joins words as "a, b or c".
func Either(items []string) string { return joined(items, "or") }

func joined(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Some is a List of about the first few, which says how many more there are.
func Some(items []string, few int) string { return List(cut(items, few)) }

func cut(items []string, few int) []string {
	if len(items) <= few+1 {
		return items
	}
	return append(slices.Clone(items[:few]), fmt.Sprintf("%d more", len(items)-few))
}

// Count writes a number with its noun.
func Count(n int, noun string) string { return fmt.Sprint(n, " ", Plural(n, noun, noun+"s")) }

// Plural chooses a word by a number.
func Plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func each[T any](items []T, say func(T) string) []string {
	said := make([]string, len(items))
	for i, item := range items {
		said[i] = say(item)
	}
	return said
}

func distinct(items []string) (kept []string) {
	seen := map[string]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}

// AnyOf is as Some, with "or".
func AnyOf(items []string, few int) string { return Either(cut(distinct(items), few)) }
