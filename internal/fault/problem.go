package fault

import (
	"fmt"
	"slices"
	"strings"
)

// Problem is one fault in a document.
type Problem struct {
	Code Code `json:"code"`
	// Path is the field, such as spec.nodes[2].template.
	Path    string `json:"path"`
	Message string `json:"message"`
	// Dependent is true when the fault lies between this document and another object, so that
	// applying the other may clear it. Admission only warns of such a problem.
	Dependent bool `json:"dependent,omitempty"`
}

func (p Problem) String() string {
	if p.Path == "" {
		return fmt.Sprintf("%s (%s)", p.Message, p.Code)
	}
	return fmt.Sprintf("%s: %s (%s)", p.Path, p.Message, p.Code)
}

// Problems is everything that is wrong with a document. As an error it has its first problem's code.
type Problems []Problem

// Add records a fault of the document itself.
func (ps *Problems) Add(code Code, path, format string, args ...any) {
	*ps = append(*ps, Problem{Code: code, Path: path, Message: fmt.Sprintf(format, args...)})
}

// Split separates the faults of the document itself from those that depend on another object.
func (ps Problems) Split() (own, dependent Problems) {
	own = slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return p.Dependent })
	dependent = slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return !p.Dependent })
	return own, dependent
}

// Except leaves out the problems of fields that others have spoken of: one mistake is one problem.
func (ps Problems) Except(said Problems) Problems {
	paths := make(map[string]bool, len(said))
	for _, problem := range said {
		paths[problem.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return paths[p.Path] })
}

// Err returns the problems as an error, or nil when there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, problem := range ps {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

func (ps Problems) code() Code { return ps[0].Code }
