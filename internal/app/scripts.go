package app

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/script"
)

func init() {
	templates := v1alpha1.FamilyOf(v1alpha1.KindTemplate)
	defineFor(templates, Operation{
		Name: "evaluate", Route: "POST /{id}/evaluate", Permission: access.Probe, Reach: Clients, Patient: true,
		Summary: "Run a JavaScript or JSONata template on an input of your own, with its contract and invariants, and give its output and rejects.",
	}, familyCall.evaluate)
	defineFor(templates, Operation{
		Name: "run_tests", Route: "POST /{id}/tests/run", Permission: access.Probe, Reach: Clients, Patient: true,
		Summary: "Run a script's tests, and give their verdicts. Saving runs none, and a release runs them again.",
	}, familyCall.runTests)
}

type evaluateRequest struct {
	Working
	Input map[string]apiextensionsv1.JSON `json:"input,omitempty" doc:"As a test has it: a list of rows for each table, and each value."`
	Now   string                          `json:"now,omitempty" doc:"The timestamp that the script's clock shows. The default is the present."`
}

func (c familyCall) evaluate(ctx context.Context, in *evaluateRequest) (result script.Result, err error) {
	call := v1alpha1.ScriptTest{Input: in.Input, Now: cmp.Or(in.Now, string(datatype.AppendTimestamp(nil, time.Now().UnixMicro())))}
	if _, err := script.Clock(&call); err != nil {
		return result, fault.FieldInvalid.Errorf("now: %w", err)
	}
	template, catalog, err := c.script(ctx, &in.Working)
	if err != nil {
		return result, err
	}
	run, err := c.dispatch(ctx, c.newRun(record.KindProbe), plan.Evaluation(template, call), catalog)
	if err != nil {
		return result, err
	}
	if failure := run.Outcome.Error; failure != nil {
		return result, fault.Code(failure.Code).Errorf("%s", failure.Message)
	}
	stored, err := c.Record.Result(ctx, run, 0, 1)
	if err != nil {
		return result, err
	}
	err = datatype.Each(stored, func(batch *datatype.Batch) error { return json.Unmarshal(batch.Vectors[0].At(0), &result) })
	return result, err
}

func (c familyCall) runTests(ctx context.Context, in *Working) (Verdicts, error) {
	template, catalog, err := c.script(ctx, in)
	if err != nil {
		return Verdicts{}, err
	}
	return c.verdicts(ctx, func() *record.Run { return c.newRun(record.KindChecks) }, catalog, plan.Tests(template))
}

// script reads a template that is one. Admission has seen to it that it is valid, since it pins nothing.
func (c familyCall) script(ctx context.Context, in *Working) (*v1alpha1.TemplateDefinition, plan.Catalog, error) {
	pin, catalog, err := c.pinTemplate(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	template, err := plan.ScriptOf(catalog, pin)
	return template, catalog, err
}
