package app

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func init() {
	define(Operation{
		Name: "calculators_list", Route: "GET /calculators", Permission: access.ReadWorkspace, Reach: Clients,
		Summary: "List what a CALCULATOR node can work out: periods, fiscal years, business days, rounding and defaults. Prefer one to date arithmetic in SQL.",
	}, (*Call).listCalculators)
	define(Operation{
		Name: "calculators_get", Route: "GET /calculators/{kind}", Permission: access.ReadWorkspace, Reach: Clients,
		Summary: "Read a calculator's typed inputs, their defaults, its outputs and an example.",
	}, (*Call).getCalculator)
}

// CalculatorSummary is a calculator at a glance.
type CalculatorSummary struct {
	Kind        string `json:"kind"`
	Signature   string `json:"signature" doc:"An input with ? is optional, and one with [] is a list."`
	Description string `json:"description"`
}

func (*Call) listCalculators(context.Context, *Done) (list List[CalculatorSummary], err error) {
	for _, kind := range calculator.Catalog() {
		list.Items = append(list.Items, CalculatorSummary{kind.Name, kind.Signature(), kind.Description})
	}
	return list, nil
}

type calculatorName struct {
	Kind string `json:"kind" doc:"Such as period_start." audit:"name"`
}

func (*Call) getCalculator(_ context.Context, in *calculatorName) (*calculator.Kind, error) {
	kind, err := calculator.Find(in.Kind)
	if err != nil {
		return nil, fault.CalculatorNotFound.Errorf("%w", err)
	}
	return kind, nil
}
