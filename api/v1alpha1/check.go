package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// ResultTable is the name under which a check on tempdb reads the rows that go to the caller.
const ResultTable = "result"

// Check is a query whose answer must be as expected.
type Check struct {
	// ID names the check: lowercase letters, digits and underscores, 63 at most.
	ID string `json:"id,omitempty"`
	// Description says in plain words what the check protects.
	Description string `json:"description,omitempty"`
	// Source is the Datasource to query, or tempdb to query a rehearsal's scratch tables. There the
	// caller's rows are the table result, and rows bound for a datasource are output.<node id>.
	Source string `json:"source,omitempty"`
	// SQL is one query. It may bind the pipeline's parameters.
	SQL string `json:"sql,omitempty"`
	// Parameters are the values that the check uses at release, over the pipeline's defaults.
	Parameters map[string]apiextensionsv1.JSON `json:"parameters,omitempty"`
	// Expected is the answer that passes.
	Expected Expectation `json:"expected,omitzero"`
	// EveryRun also runs the check in each run, with that run's parameters, before anything is written.
	EveryRun bool `json:"everyRun,omitempty"`
}

// Expectation holds exactly one of value, range, rowCount and rows.
type Expectation struct {
	// Value is the one value of the query's one row.
	Value *apiextensionsv1.JSON `json:"value,omitempty"`
	// Tolerance is how far a number may be from value.
	Tolerance *apiextensionsv1.JSON `json:"tolerance,omitempty"`
	// Range holds the one value of the query's one row.
	Range *Range `json:"range,omitempty"`
	// RowCount is how many rows the query returns.
	RowCount *int64 `json:"rowCount,omitempty"`
	// Rows are all of the query's rows, in any order, each a list of values.
	Rows []apiextensionsv1.JSON `json:"rows,omitzero"`
}

// Range is an interval that includes its ends. Either may be left out.
type Range struct {
	// Min is the least value that passes.
	Min *apiextensionsv1.JSON `json:"min,omitempty"`
	// Max is the greatest value that passes.
	Max *apiextensionsv1.JSON `json:"max,omitempty"`
}

// Verdict is how a check came out.
type Verdict string

// The verdicts. Only a pass lets a release or a run go on.
const (
	VerdictPass  Verdict = "pass"
	VerdictFail  Verdict = "fail"
	VerdictError Verdict = "error"
)

// CheckResult is what the server saw when it ran a check.
type CheckResult struct {
	// ID is the check's id.
	ID string `json:"id"`
	// Verdict is pass, fail, or error when the query gave no answer to judge.
	Verdict Verdict `json:"verdict"`
	// Observed is the value or the row count that the query gave.
	Observed string `json:"observed,omitempty"`
	// Error says why the check did not pass.
	Error *Failure `json:"error,omitempty"`
}
