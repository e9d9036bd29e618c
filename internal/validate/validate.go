// Package validate finds every problem of a document at once. It is pure, so the webhook, the
// controllers and the command line all give the same answer. One mistake gives one problem: a rule
// stays silent about a field that another rule has already refused.
package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Object checks any document of the API against the objects and the limits of its workspace.
func Object(object v1alpha1.Object, catalog plan.Catalog, limits plan.Limits) fault.Problems {
	v := &validator{catalog: catalog, limits: limits, templates: plan.NewTemplates(catalog), children: map[v1alpha1.Ref]*lineage{}}
	switch object := object.(type) {
	case v1alpha1.WorkingCopy:
		v.workingCopy(object)
	case v1alpha1.Version:
		v.version(object)
	case *v1alpha1.Datasource:
		v.datasource(object)
	case *v1alpha1.LakeTable:
		v.lakeTable(object)
	case *v1alpha1.Workspace:
		v.workspace(object)
	case *v1alpha1.Execution:
		v.execution(&object.Spec)
	case *v1alpha1.Schedule:
		v.schedule(object)
	case *v1alpha1.Endpoint:
		v.endpoint(object)
	case *v1alpha1.Backfill:
		v.backfill(object)
	case *v1alpha1.ReleaseRequest:
		v.releaseRequest(&object.Spec)
	}
	return v.problems
}

type validator struct {
	catalog   plan.Catalog
	limits    plan.Limits
	templates *plan.Templates
	// children are the pipelines that have been looked into. One whose look is under way is nil.
	children map[v1alpha1.Ref]*lineage
	// depth is how many pipelines run the one that is being checked.
	depth    int
	problems fault.Problems
}

func (v *validator) definition(path string, definition v1alpha1.Definition) {
	switch definition := definition.(type) {
	case *v1alpha1.PipelineDefinition:
		v.pipeline(path, definition)
	case *v1alpha1.TemplateDefinition:
		v.template(path, definition)
	case *v1alpha1.ParameterSetDefinition:
		v.parameterSet(path, definition)
	case *v1alpha1.VisualizationDefinition:
		v.visualization(path, definition)
	case *v1alpha1.DashboardDefinition:
		v.dashboard(path, definition)
	}
}

// maxMessage keeps a problem short however long the value that it quotes.
const maxMessage = 1000

// refuse records a fault of the document itself.
func (v *validator) refuse(code fault.Code, path, format string, args ...any) {
	v.report(false, code, path, format, args...)
}

// report records a problem, which is dependent if another object has a part in it.
func (v *validator) report(dependent bool, code fault.Code, path, format string, args ...any) {
	v.problems = append(v.problems, fault.Problem{
		Code: code, Path: path, Message: fault.Cut(fmt.Sprintf(format, args...), maxMessage), Dependent: dependent,
	})
}

// oneOf refuses a value that is not among the allowed ones.
func oneOf[T ~string](v *validator, code fault.Code, path string, value T, allowed ...T) bool {
	if slices.Contains(allowed, value) {
		return true
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	choices := strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
	if value == "" {
		v.refuse(code, path, "it is missing; use %s", choices)
	} else {
		v.refuse(code, path, "%q is not %s%s", value, choices, fault.Suggest(string(value), slices.Values(names)))
	}
	return false
}

func item(path string, index int) string { return fmt.Sprintf("%s[%d]", path, index) }
