package validate

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// maxTrials bounds how many of a template's own strings are tried as the values of its parameters.
const maxTrials = 8

var sampleTexts = map[datatype.Type]string{
	datatype.Boolean: "true", datatype.Integer: "1", datatype.BigInteger: "1", datatype.Decimal: "1", datatype.BigDecimal: "1",
	datatype.String: "sample_value_for_validation", datatype.Binary: "AA==",
	datatype.Date: "2026-01-31", datatype.Time: "08:05:00.000000", datatype.Timestamp: "2026-01-31T08:05:00.000000Z",
}

// survey reads a template in each of its dialects, and keeps the parameters that all of them see.
func survey(template *sqltext.Template, dialects []v1alpha1.Dialect) sqltext.Survey {
	agreed := template.Survey(dialects[0])
	for _, dialect := range dialects[1:] {
		seen := template.Survey(dialect).Parameters
		agreed.Parameters = slices.DeleteFunc(agreed.Parameters, func(name string) bool {
			_, found := slices.BinarySearch(seen, name)
			return !found
		})
	}
	return agreed
}

// render renders a body with sample values, and returns the statements that came out. declared is
// nil where no pipeline says what types the parameters have.
func (v *validator) render(b body, declared map[string]sample) []sqltext.Statement {
	if b.whole == nil {
		return nil
	}
	var statements []sqltext.Statement
	var failures []error
	for _, dialect := range b.dialects {
		rendered, err := trials(b.whole, dialect, declared)
		if err != nil {
			failures = append(failures, err)
		} else if statements == nil {
			statements = rendered
		}
	}
	switch {
	case len(failures) < len(b.dialects):
	case dependsOnValues(failures[0]) || errors.Is(failures[0], sqltext.ErrTooMuchWork):
		v.report(b.dependent, fault.TemplateRenderFailed, b.path, "with sample values: %v", failures[0])
	default:
		v.report(b.dependent, fault.StatementInvalid, b.path, "%v", failures[0])
	}
	return statements
}

// trials renders a template with a value for every parameter, then with only those that a run must
// give, then with each string that the template tests for. It fails if any gives faulty SQL, or if
// none gives any.
func trials(template *sqltext.Template, dialect v1alpha1.Dialect, declared map[string]sample) ([]sqltext.Statement, error) {
	surveyed := template.Survey(dialect)
	full, sparse, typesKnown := map[string]datatype.Value{}, map[string]datatype.Value{}, declared != nil
	for _, name := range surveyed.Parameters {
		parameter := declared[name]
		typesKnown = typesKnown && parameter.full.Type != ""
		full[name] = cmp.Or(parameter.full, datatype.Value{Type: datatype.String, Text: sampleTexts[datatype.String]})
		sparse[name] = cmp.Or(parameter.sparse, datatype.Value{Type: datatype.String, Null: true})
	}
	sets := []map[string]datatype.Value{full, sparse}
	for _, literal := range surveyed.Literals[:min(len(surveyed.Literals), maxTrials)] {
		set := maps.Clone(full)
		for name, value := range set {
			if value.Type == datatype.String && !value.List {
				set[name] = datatype.Value{Type: datatype.String, Text: literal}
			}
		}
		sets = append(sets, set)
	}
	var statements []sqltext.Statement
	var first error
	for i, set := range sets {
		if i > 0 && maps.Equal(set, full) {
			continue
		}
		statement, err := template.Render(dialect, set)
		switch first = cmp.Or(first, err); {
		case err == nil:
			statements = append(statements, statement)
		case !dependsOnValues(err):
			return nil, err
		}
	}
	if statements == nil && typesKnown {
		return nil, first
	}
	return statements, nil
}

func dependsOnValues(err error) bool {
	_, inAction := errors.AsType[sqltext.ActionError](err)
	return inAction || errors.Is(err, sqltext.ErrEmpty)
}
