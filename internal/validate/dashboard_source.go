package validate

import (
	"cmp"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dashboard"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// releases is a catalog that can tell a release, or a body whose release is asked for, from a draft.
type releases interface {
	Released(ref v1alpha1.Ref) bool
}

func (d *dashboardValidator) source(path string, source v1alpha1.Source) {
	pipeline, usable := d.body(path+".pipeline", v1alpha1.KindPipeline, source.Pipeline).(*v1alpha1.PipelineDefinition)
	if !usable {
		return
	}
	ref := source.Pipeline.Ref(v1alpha1.KindPipeline)
	if catalog, knows := d.catalog.(releases); knows && !d.PreviewDrafts && !catalog.Released(ref) {
		d.report(true, fault.SourceNotReleased, path+".pipeline",
			"%s is not released: release it, or set previewDrafts to build on the draft and have both released together", ref)
	}
	if err := plan.ReadOnly(pipeline, d.catalog); err != nil {
		d.report(true, fault.SourceNotReadOnly, path+".pipeline", "%s cannot be a source: %v", ref.ID, err)
	} else if !pipeline.ReturnsRows() {
		d.report(true, fault.DashboardInvalid, path+".pipeline", "%s returns no rows to show", ref.ID)
	}
	if d.filters != nil {
		d.arguments(path+".parameters", ref.ID, pipeline, dashboard.Arguments(source, pipeline, d.filters))
	}
}

func (d *dashboardValidator) arguments(path, id string, pipeline *v1alpha1.PipelineDefinition, arguments dashboard.Values) {
	takes := plan.Undeclared(pipeline)
	maps.Copy(takes, pipeline.Parameters)
	for _, name := range slices.Sorted(maps.Keys(takes)) {
		if _, given := arguments[name]; takes[name].Required && takes[name].FromCaller == nil && !given {
			d.report(true, fault.SourceParameterUnbound, path, "%s requires %s: give it here, or add a filter of that name", id, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		switch parameter, known := takes[name]; {
		case !known:
			d.report(true, fault.SourceParameterInvalid, path+"."+name, "%s has no such parameter%s", id, fault.Suggest(name, maps.Keys(takes)))
		case parameter.FromCaller != nil:
			d.report(true, fault.FromCallerInvalid, path+"."+name, "%s takes it from %s, in a dashboard too; remove it here", id, parameter.FromCaller)
		default:
			d.argument(path+"."+name, id, parameter, arguments[name])
		}
	}
}

func (d *dashboardValidator) argument(path, id string, parameter v1alpha1.Parameter, given apiextensionsv1.JSON) {
	if name, refers := plan.Reference(given); !refers {
		if value, err := plan.Value(parameter, given.Raw); err != nil {
			d.report(true, fault.SourceParameterInvalid, path, "%v", err)
		} else {
			d.portableValue(path, value)
		}
	} else if filter := d.filter(path, name); filter != nil && (filter.Type != parameter.Type || filter.List && !parameter.List) {
		d.report(true, fault.SourceParameterInvalid, path, "the filter %s is %s, and %s takes %s", name,
			typeName(datatype.Type(filter.Type), filter.List), id, typeName(datatype.Type(parameter.Type), parameter.List))
	}
}

// filter finds a control, or reports that there is none.
func (d *dashboardValidator) filter(path, name string) *v1alpha1.Control {
	names := make([]string, len(d.filters.Parameters))
	for i := range d.filters.Parameters {
		if names[i] = d.filters.Parameters[i].Name; names[i] == name {
			return &d.filters.Parameters[i]
		}
	}
	d.report(d.ParameterSet != nil, fault.DashboardObjectUnknown, path, "the dashboard has no filter %s%s", name, fault.Suggest(name, slices.Values(names)))
	return nil
}

// checkWith sees that a release will be able to open the dashboard.
func (d *dashboardValidator) checkWith(path string) {
	if d.filters == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(d.CheckWith.Values)) {
		if filter := d.filter(path+".values."+name, name); filter != nil && filter.FromCaller != nil {
			d.report(true, fault.FromCallerInvalid, path+".values."+name, "it comes from %s; give that in checkWith.caller", filter.FromCaller)
		}
	}
	var parameters []v1alpha1.Parameter
	for _, control := range d.filters.Parameters {
		parameters = append(parameters, control.Parameter)
	}
	for _, ref := range plan.Closure(d.DashboardDefinition, d.catalog) {
		if pipeline, err := plan.ChildOf(d.catalog, ref.Pin); ref.Kind == v1alpha1.KindPipeline && err == nil {
			parameters = slices.AppendSeq(parameters, maps.Values(pipeline.Parameters))
		}
	}
	lacking := map[string]bool{}
	for _, parameter := range parameters {
		if from := parameter.FromCaller; from != nil && d.CheckWith.Caller[from.Attribute]+d.CheckWith.Caller[from.Claim] == "" {
			lacking[cmp.Or(from.Attribute, from.Claim)] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lacking)) {
		d.report(true, fault.SourceParameterUnbound, path+".caller", "give a %s for the release's check to use, which has no caller of its own", name)
	}
}
