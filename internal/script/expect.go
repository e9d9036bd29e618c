package script

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// SuiteTimeout bounds all the tests of a template together.
const SuiteTimeout = time.Minute

// Clock reads the time that a test has its script see.
func Clock(test *v1alpha1.ScriptTest) (time.Time, error) {
	now, err := datatype.FromText(datatype.Timestamp, cmp.Or(test.Now, "2026-01-01"))
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339Nano, now.Text)
}

// Test runs one test of a template. A result that is not as expected is fault.ScriptTestFailed; any
// other error means that the test did not run to its end.
func Test(ctx context.Context, template *v1alpha1.TemplateDefinition, test *v1alpha1.ScriptTest) error {
	evaluation, err := Evaluate(ctx, template, test)
	switch code, refusal := fault.CodeOf(err), fault.Code(test.Expected.Refusal); {
	case err != nil && !slices.Contains(fault.ScriptRefusals, code):
		return err
	case code != refusal && refusal == "":
		return fault.ScriptTestFailed.Errorf("%s (%s)", err.Error(), code)
	case code != refusal && err == nil:
		return fault.ScriptTestFailed.Errorf("the script succeeded, and %s was expected", refusal)
	case code != refusal:
		return fault.ScriptTestFailed.Errorf("%s was expected, and the script failed with %s: %s", refusal, code, err.Error())
	case refusal != "":
		return nil
	}
	if err := evaluation.compare(&test.Expected); err != nil {
		return fault.ScriptTestFailed.Errorf("%s", err.Error())
	}
	return nil
}

// compare names the first difference.
func (e *Evaluation) compare(expected *v1alpha1.ScriptExpectation) error {
	var reasons []string
	for _, reject := range e.rejects {
		reasons = append(reasons, reject[0].Text)
	}
	if !slices.Equal(reasons, expected.Rejects) {
		return fmt.Errorf("the script rejected rows for %s, and %q was expected", fault.Cut(fmt.Sprintf("%q", reasons), 500), expected.Rejects)
	}
	var raw json.RawMessage
	if expected.Output != nil {
		raw = expected.Output.Raw
	}
	if e.contract.Output.IsTable() {
		return e.compareRows(raw)
	}
	value, err := Literal(e.contract.Output, raw)
	if err != nil {
		return fmt.Errorf("expected.output: %w", err)
	}
	return differ("the value", e.value, value)
}

func (e *Evaluation) compareRows(raw json.RawMessage) error {
	table, err := newGiven(e.contract.Output, raw)
	var rows [][]datatype.Value
	if err == nil {
		rows, err = collect(table.fields, table)
	}
	if err != nil {
		return fmt.Errorf("expected.output: %w", err)
	}
	if len(e.rows) != len(rows) {
		return fmt.Errorf("the number of rows is %d, and %d was expected", len(e.rows), len(rows))
	}
	for i, row := range rows {
		for j, f := range table.fields {
			if err := differ(fmt.Sprintf("row %d: column %q", i+1, f.Name), e.rows[i][j], row[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

func differ(what string, got, expected datatype.Value) error {
	if got.Null == expected.Null && slices.EqualFunc(got.Items(), expected.Items(), same) {
		return nil
	}
	return fmt.Errorf("%s is %s, and %s was expected", what, fault.Cut(string(jsonOf(got)), 300), fault.Cut(string(jsonOf(expected)), 300))
}

func same(a, b datatype.Value) bool {
	switch {
	case a.Type == Object:
		return reflect.DeepEqual(treeOf(a), treeOf(b))
	case a.Type.IsNumber() && isFinite(a) && isFinite(b):
		return datatype.Compare(a, b) == 0
	default:
		return a.Text == b.Text
	}
}

func treeOf(object datatype.Value) (tree any) {
	_ = json.Unmarshal([]byte(object.Text), &tree) // An OBJECT is JSON.
	forgetNulls(tree)
	return tree
}

// forgetNulls drops the members that are null, as an API server drops them from what is expected.
func forgetNulls(tree any) {
	switch tree := tree.(type) {
	case map[string]any:
		maps.DeleteFunc(tree, func(_ string, member any) bool { return member == nil })
		for _, member := range tree {
			forgetNulls(member)
		}
	case []any:
		for _, element := range tree {
			forgetNulls(element)
		}
	}
}
