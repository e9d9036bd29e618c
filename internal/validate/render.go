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

// SampleTexts has a value of each type, for rendering a template without a run.
var SampleTexts = map[datatype.Type]string{
	datatype.Boolean: "true", datatype.Integer: "1", datatype.BigInteger: "1", datatype.Decimal: "1", datatype.BigDecimal: "1",
	datatype.String: "sample_value_for_validation", datatype.Binary: "AA==",
	datatype.Date: "2026-01-31", datatype.Time: "08:05:00.000000", datatype.Timestamp: "2026-01-31T08:05:00.000000Z",
}

// survey reads a template in each of its dialects, and keeps the parameters that all of them see.
func survey(template *sqltext.Template, dialects []v1alpha1.Dialect) sqltext.Survey {
	agreed := template.Survey(dialects[0])
	agreed.Parameters = slices.Clone(agreed.Parameters)
	for _, dialect := range dialects[1:] {
		seen := template.Survey(dialect).Parameters
		agreed.Parameters = slices.DeleteFunc(agreed.Parameters, func(name string) bool {
			_, found := slices.BinarySearch(seen, name)
			return !found
		})
	}
	return agreed
}

// rendered is what came of rendering a body with sample values.
type rendered struct {
	tables sqltext.Tables
	// sessionVerb and changingVerb start a statement that only affects its session, and one that changes data.
	sessionVerb, changingVerb string
	failure                   error
}

// render tries a body in each of its dialects. declared is nil where no pipeline says what types
// the parameters have.
func render(b body, declared map[string]sample) (r rendered) {
	if b.whole == nil {
		return r
	}
	var statements []sqltext.Statement
	var failures []error
	for _, dialect := range b.dialects {
		tried, err := trials(b.whole, dialect, declared)
		if err != nil {
			failures = append(failures, err)
		} else if statements == nil {
			statements = tried
		}
	}
	if len(failures) == len(b.dialects) {
		r.failure = failures[0]
	}
	for _, statement := range slices.Backward(statements) {
		r.tables.Add(statement.Tables())
		if statement.OnlyAffectsSession() {
			r.sessionVerb = statement.Verb()
		} else if statement.Changes() {
			r.changingVerb = statement.Verb()
		}
	}
	return r
}

// renderFailure reports why a body gave no statement, if it failed.
func (v *validator) renderFailure(b body, failure error) {
	switch {
	case failure == nil:
	case dependsOnValues(failure) || errors.Is(failure, sqltext.ErrTooMuchWork):
		v.report(b.dependent, fault.TemplateRenderFailed, b.path, "with sample values: %v", failure)
	default:
		v.report(b.dependent, fault.StatementInvalid, b.path, "%v", failure)
	}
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
		full[name] = cmp.Or(parameter.full, datatype.Value{Type: datatype.String, Text: SampleTexts[datatype.String]})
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
