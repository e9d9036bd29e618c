package fault

import (
	"fmt"
	"iter"
	"strings"
)

// Suggest returns `; did you mean "x"?` for the known name that given is a likely slip for, or "".
func Suggest(given string, known iter.Seq[string]) string {
	if meant := Closest(given, known); meant != "" {
		return fmt.Sprintf("; did you mean %q?", meant)
	}
	return ""
}

// Closest returns the known name that given is a likely slip for, or "".
func Closest(given string, known iter.Seq[string]) string {
	const longest = 253
	if len(given) > longest {
		return ""
	}
	best, fewest := "", min(len(given)/3, 2)+1
	for name := range known {
		edits := distance(fold(given), fold(name))
		if edits < fewest || edits == fewest && best != "" && name < best {
			best, fewest = name, edits
		}
	}
	return best
}

var separators = strings.NewReplacer("_", "", "-", "")

// fold makes depends_on, dependsOn and DEPENDS-ON the same.
func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// distance counts the insertions, deletions, replacements and swaps of neighbours between two names.
// Names whose lengths are far apart get only a lower bound.
func distance(a, b string) int {
	if apart := max(len(a)-len(b), len(b)-len(a)); apart > 3 {
		return apart
	}
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			replaced := last[j]
			if a[i] != b[j] {
				replaced++
			}
			row[j+1] = min(replaced, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
