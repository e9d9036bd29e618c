package manifest

import (
	"context"
	"fmt"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/script"
)

// TestScripts runs the tests of every script in a valid set, on this machine.
func (s *Set) TestScripts(ctx context.Context) (problems []Problem) {
	for _, document := range s.Documents {
		var template *v1alpha1.TemplateDefinition
		var path string
		switch object := document.Object.(type) {
		case *v1alpha1.Template:
			template, path = &object.Spec.TemplateDefinition, "spec"
		case *v1alpha1.TemplateVersion:
			template, path = &object.Spec.Definition, "spec.definition"
		default:
			continue
		}
		for _, problem := range testScript(ctx, path, template) {
			problems = append(problems, document.locate(problem))
		}
	}
	return inOrder(problems)
}

func testScript(ctx context.Context, path string, template *v1alpha1.TemplateDefinition) (problems fault.Problems) {
	ctx, cancel := context.WithTimeoutCause(ctx, script.SuiteTimeout, fault.ScriptTestFailed.Errorf("the tests took longer than %s in all", script.SuiteTimeout))
	defer cancel()
	for i := 0; i < len(template.Tests) && ctx.Err() == nil; i++ {
		if err := script.Test(ctx, template, &template.Tests[i]); err != nil {
			problems.Add(fault.CodeOf(err), fmt.Sprintf("%s.tests[%d]", path, i), "%s: %v", template.Tests[i].Name, err)
		}
	}
	return problems
}
