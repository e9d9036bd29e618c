package validate

import (
	"maps"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dashboard"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

const maxControls = 64

// setValidator holds a lookup and a rule to what a node's statement and its condition are held to.
type setValidator struct {
	*pipelineValidator
	// earlier has the controls that were checked so far. Only they may be used, so there is no cycle.
	earlier map[string]bool
}

func (v *validator) parameterSet(path string, definition *v1alpha1.ParameterSetDefinition) {
	v.prose(path, definition.DisplayName, definition.Description)
	if !v.counted(fault.ParameterSetInvalid, path, "parameters", len(definition.Parameters), 1, maxControls) {
		return
	}
	// With keysUnknown, a name that is missing is left for setValidator.declared to report.
	s := setValidator{earlier: map[string]bool{}, pipelineValidator: &pipelineValidator{
		validator: v, keysUnknown: true, rendered: map[use]rendered{}, samples: v.context(path, &v1alpha1.PipelineDefinition{}),
	}}
	delete(s.samples, plan.IntervalStart)
	delete(s.samples, plan.IntervalEnd)
	for i := range definition.Parameters {
		s.control(item(path+".parameters", i), &definition.Parameters[i])
	}
}

// counted checks the length of a list. It reports false if that is too long to look into.
func (v *validator) counted(code fault.Code, path, field string, count, least, most int) bool {
	if count < least || count > most {
		v.refuse(code, path+"."+field, "there are %d; give from %d to %d", count, least, most)
	}
	return count <= most
}

func (s setValidator) control(path string, control *v1alpha1.Control) {
	if s.parameterName(path+".name", control.Name) && s.earlier[control.Name] {
		s.refuse(fault.ParameterDuplicate, path+".name", "another parameter is already called %s", control.Name)
	}
	sampled := s.parameter(path, control.Parameter)
	if s.fieldsAgree(path, control) && sampled.full.Type != "" {
		s.options(path, control)
	}
	s.rule(path+".hiddenWhen", control.HiddenWhen)
	s.rule(path+".disabledWhen", control.DisabledWhen)
	if control.OptionsFrom != nil {
		s.lookup(path+".optionsFrom", control.Query())
	} else if control.DefaultFrom != nil {
		s.lookup(path+".defaultFrom", control.Query())
	}
	s.samples[control.Name], s.earlier[control.Name] = sampled, true
}

func (s setValidator) fieldsAgree(path string, control *v1alpha1.Control) bool {
	switch {
	case control.FromCaller != nil && (control.IsChoice() || control.Default != nil && control.Required || control.DefaultFrom != nil || control.HiddenWhen+control.DisabledWhen != ""):
		s.refuse(fault.ParameterSetInvalid, path+".fromCaller", "no one sets this parameter, so it has no options, default or rules")
	case len(control.Options) > 0 && control.OptionsFrom != nil:
		s.refuse(fault.ParameterSetInvalid, path+".optionsFrom", "give either options or optionsFrom, not both")
	case control.DefaultFrom != nil && control.IsChoice():
		s.refuse(fault.ParameterSetInvalid, path+".defaultFrom", "a choice takes its default from default, or from its query's column is_default")
	case control.DefaultFrom != nil && control.Default != nil:
		s.refuse(fault.ParameterSetInvalid, path+".defaultFrom", "give either default or defaultFrom, not both")
	default:
		return s.counted(fault.ParameterSetInvalid, path, "options", len(control.Options), 0, dashboard.MaxOptions)
	}
	return false
}

func (s setValidator) options(path string, control *v1alpha1.Control) {
	offered, before := map[string]bool{}, len(s.problems)
	for i, option := range control.Options {
		at := item(path+".options", i) + ".value"
		if option.Value == nil {
			s.refuse(fault.ParameterSetInvalid, at, "it is missing; write an option as {value: emea, label: Europe}")
			continue
		}
		switch value, err := dashboard.Item(control, option.Value.Raw); {
		case err != nil:
			s.refuse(fault.ParameterSetInvalid, at, "%v", err)
		case offered[datatype.Key(value.Items())]:
			s.refuse(fault.ParameterDuplicate, at, "an earlier option has this value")
		case s.portableValue(at, value):
			offered[datatype.Key(value.Items())] = true
		}
	}
	if control.Default == nil || len(control.Options) == 0 || len(s.problems) > before {
		return
	}
	value, _ := plan.Value(control.Parameter, control.Default.Raw) // One that cannot be read was refused, and has no items.
	if value.Type != "" && slices.ContainsFunc(value.Items(), func(item datatype.Value) bool { return !offered[datatype.Key(item.Items())] }) {
		s.refuse(fault.ParameterSetInvalid, path+".default", "it is not among the options")
	}
}

func (s setValidator) rule(path, rule string) {
	if rule != "" {
		s.declared(false, path, s.condition(path, rule), func(name string) bool { return s.earlier[name] })
	}
}

func (s setValidator) lookup(path string, query *v1alpha1.Node) {
	statement := s.parse(path, query)
	if statement == nil {
		return
	}
	s.declared(statement.dependent, statement.path, statement.linked.Parameters, func(name string) bool {
		_, isKey := s.samples[name]
		return isKey
	})
	s.statement(query, statement)
}

func (s setValidator) declared(dependent bool, path string, names []string, known func(string) bool) {
	for _, name := range names {
		if !known(name) {
			s.report(dependent, fault.ParameterUnordered, path, "it uses %s, which is not a parameter before this one%s", name, fault.Suggest(name, maps.Keys(s.earlier)))
		}
	}
}
