package sqltext

import (
	"errors"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// Condition is what may follow a template's if, such as `gt .changed 0`.
type Condition struct{ template *Template }

// ParseCondition reads one, with or without braces around it.
func ParseCondition(text string) (Condition, error) {
	text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "{{"), "}}")
	if strings.Contains(text, "}}") {
		return Condition{}, errors.New("a condition is a single action")
	}
	template, err := Parse("", "{{ if "+text+" }}yes{{ else }}no{{ end }}", nil)
	return Condition{template}, err
}

// Parameters are the names that the condition reads, sorted.
func (c Condition) Parameters() []string { return c.template.Survey(v1alpha1.DuckDB).Parameters }

// Holds evaluates the condition.
func (c Condition) Holds(values map[string]datatype.Value) (bool, error) {
	// A rendering takes in all that it is given, which may be long lists.
	read := map[string]datatype.Value{}
	for _, name := range c.Parameters() {
		if value, known := values[name]; known {
			read[name] = value
		}
	}
	answer, err := c.template.Render(v1alpha1.DuckDB, read)
	return answer.SQL == "yes", err
}
