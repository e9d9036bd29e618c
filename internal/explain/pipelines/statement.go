package pipelines

import (
	"errors"
	"fmt"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
)

// statement gives a node its SQL. It returns the tables that any branch names, and whether the
// statement puts values into those that it writes.
func (l *loader) statement(node *explain.Node, spec *v1alpha1.Node, dialect v1alpha1.Dialect, declared map[string]v1alpha1.Parameter) (tables sqltext.Tables, fills bool) {
	node.Text, node.Dialect = spec.SQL, query.Dialect(dialect)
	template, err := l.templates.Statement(spec)
	if err != nil {
		node.Unreadable = fmt.Sprintf("its template cannot be read: %v", err)
		return tables, false
	}
	if node.Text, node.Macros = template.Definition.Body, l.libraries(template.Definition); spec.Template != nil {
		node.Template = template.Definition
	}
	survey := template.Survey(dialect)
	tables.Add(survey.Tables)
	statement, err := sketch(template.Template, dialect, survey.Parameters, declared)
	if err != nil {
		node.Unreadable = fmt.Sprintf("its template gives no SQL without a run's values: %v", err)
		return tables, true
	}
	node.SQL, node.Varies = statement.SQL, survey.Branches
	tables.Add(statement.Tables())
	// Where an action prints a table's name, the survey has a 0.
	for _, names := range []*[]string{&tables.Reads, &tables.Changes, &tables.Creates} {
		*names = slices.DeleteFunc(*names, func(name string) bool { return name == "0" })
	}
	verb := statement.Verb()
	return tables, slices.Contains([]string{"insert", "replace", "update", "merge", "with"}, verb) || verb == "create" && holdsQuery(node)
}

func holdsQuery(node *explain.Node) bool {
	_, err := query.Parse(node.Dialect, node.SQL)
	return !errors.Is(err, query.ErrNotAQuery)
}

// libraries has the body of each library that a template imports, directly or not.
func (l *loader) libraries(definition *v1alpha1.TemplateDefinition) map[string]string {
	var bodies map[string]string
	for _, ref := range plan.Closure(definition, l.Catalog) {
		if library, found := l.Catalog.Definition(ref); found {
			if bodies == nil {
				bodies = map[string]string{}
			}
			bodies[ref.ID] = library.(*v1alpha1.TemplateDefinition).Body
		}
	}
	return bodies
}

// sketch renders a template as for a run that leaves each default alone, and gives every other
// parameter a value. A key whose type is not declared is tried as each type that a template compares.
func sketch(template *sqltext.Template, dialect v1alpha1.Dialect, names []string, declared map[string]v1alpha1.Parameter) (statement sqltext.Statement, err error) {
	for _, undeclared := range []datatype.Type{datatype.String, datatype.Integer, datatype.Date} {
		values := make(map[string]datatype.Value, len(names))
		for _, name := range names {
			parameter, isDeclared := declared[name]
			if !isDeclared {
				parameter.Type = string(undeclared)
			}
			values[name] = standIn(name, parameter)
		}
		if statement, err = template.Sketch(dialect, values); err == nil {
			break
		}
	}
	return statement, err
}

func standIn(name string, parameter v1alpha1.Parameter) datatype.Value {
	var given []byte
	if parameter.Default != nil {
		given = parameter.Default.Raw
	} else if allowed := parameter.Constraints.OneOf; len(allowed) > 0 {
		given = allowed[0].Raw
	}
	if value, err := plan.Value(parameter, given); err == nil && !value.Null {
		return value
	}
	value := datatype.Value{Type: datatype.Type(parameter.Type), Text: validate.SampleTexts[datatype.Type(parameter.Type)]}
	if value.Type == datatype.String || value.Text == "" {
		// As a name, it is one that is not known.
		value = datatype.Value{Type: datatype.String, Text: query.LoopMark + name}
	}
	if parameter.List {
		return datatype.ListOf(value.Type, []datatype.Value{value})
	}
	return value
}
