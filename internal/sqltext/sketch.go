package sqltext

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// Sketch renders a statement to be read, and never to be run. The values only choose its branches:
// a parameter stays :name, and a constant that an action prints is written out.
func (t *Template) Sketch(dialect v1alpha1.Dialect, values map[string]datatype.Value) (Statement, error) {
	text, slots, err := t.execute(values)
	if err != nil {
		return Statement{}, err
	}
	parts := strings.Split(text, string(slotMark))
	for i := 1; i < len(parts); i += 2 {
		number, _ := strconv.Atoi(parts[i])
		parts[i] = slots[number].sketch(dialect, values)
	}
	text = strings.Join(parts, "")
	tokens, err := Scan(dialect, text)
	if err == nil {
		tokens, err = single(tokens)
	}
	return Statement{SQL: text, words: significant(tokens)}, err
}

// field matches a name that an action reads, such as .region.
var field = regexp.MustCompile(`\.([A-Za-z_]\w*)`)

func (p printed) sketch(dialect v1alpha1.Dialect, values map[string]datatype.Value) string {
	if p.name != nil {
		quoted := make([]string, len(p.name))
		for i, part := range p.name {
			quoted[i] = Quote(dialect, part)
		}
		return strings.Join(quoted, ".")
	}
	var binds []string
	for _, match := range field.FindAllStringSubmatch(p.spelling, -1) {
		if _, isParameter := values[match[1]]; isParameter {
			binds = append(binds, ":"+match[1])
		}
	}
	switch function, _, isCall := strings.Cut(p.spelling, " "); {
	case isCall && binds != nil && functionNames[function] != nil:
		return " " + Quote(dialect, function) + "(" + strings.Join(binds, ", ") + ")"
	case binds != nil:
		return " " + binds[len(binds)-1]
	case !isCall && strings.ContainsAny(p.spelling[:1], ".$"):
		// A macro's argument or a loop's item can be told only by its value.
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if value := values[name]; value == p.value || value.List && slices.Contains(value.Items(), p.value) {
				return " :" + name
			}
		}
	}
	return constant(dialect, p.value)
}

func constant(dialect v1alpha1.Dialect, value datatype.Value) string {
	switch text := value.Text; {
	case value.Null:
		return "NULL"
	case value.Type.IsNumber() || value.Type == datatype.Boolean:
		return " " + text
	case dialect == v1alpha1.MySQL:
		return "'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(text) + "'"
	default:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
}
