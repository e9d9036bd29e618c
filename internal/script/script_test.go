package script_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/script"
)

// template reads the members of a template's spec.
func template(t *testing.T, language v1alpha1.Language, body, spec string) *v1alpha1.TemplateDefinition {
	t.Helper()
	definition := &v1alpha1.TemplateDefinition{Type: language, Body: body}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+spec+"}"), definition)).To(Succeed())
	return definition
}

func test(t *testing.T, members string) *v1alpha1.ScriptTest {
	t.Helper()
	var test v1alpha1.ScriptTest
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+members+"}"), &test)).To(Succeed())
	return &test
}

// evaluate gives the result as JSON, or else the failure as "code: message".
func evaluate(t *testing.T, template *v1alpha1.TemplateDefinition, input string) string {
	t.Helper()
	evaluation, err := script.Evaluate(t.Context(), template, test(t, "now: 2026-08-14T09:30:00Z, input: {"+input+"}"))
	if err != nil {
		return fmt.Sprintf("%s: %v", strings.TrimPrefix(string(fault.CodeOf(err)), "pipeline.script."), err)
	}
	result, err := json.Marshal(evaluation.Result())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(result)
}

func giving(output string) string { return "contract: {mode: value, output: {" + output + "}}" }

const (
	numbers = "{columns: [{name: k, type: INTEGER}]}"
	byRow   = "contract: {mode: row, rejects: true, inputs: {t: " + numbers + "}, output: " + numbers + "}, "
	byTable = "contract: {mode: table, rejects: true, inputs: {t: " + numbers + ", u: " + numbers + "}, output: " + numbers + "}, "
	three   = "t: [{k: 1}, {k: 2}, {k: 3}]"
)

func TestARowScriptDropsMultipliesAndRejectsRowsInBothLanguages(t *testing.T) {
	for language, body := range map[v1alpha1.Language]string{
		v1alpha1.JavaScript: `const k = input.t.k++; return k == 1 ? null : k == 2 ? [{k}, {k: -k}, {}] : reject("odd")`,
		v1alpha1.JSONata:    `t.k = 2 ? [t, {"k": -t.k}, {"k": absent}] : t.k = 3 ? $reject("odd")`,
	} {
		NewWithT(t).Expect(evaluate(t, template(t, language, body, byRow), three)).
			To(Equal(`{"output":[{"k":2},{"k":-2},{"k":null}],"rejects":[{"reason":"odd","data":{"k":3}}]}`))
	}
}

func TestATableScriptSeesEveryTableWhole(t *testing.T) {
	for language, body := range map[v1alpha1.Language]string{
		v1alpha1.JavaScript: `return [{k: input.t.length + input.u.length}, reject("last", input.t.at(-1)), reject("bare")]`,
		v1alpha1.JSONata:    `[{"k": $count(t) + $count(u)}, $reject("last", t[-1]), $reject("bare")]`,
	} {
		NewWithT(t).Expect(evaluate(t, template(t, language, body, byTable), three+", u: [{k: 9}]")).
			To(Equal(`{"output":[{"k":4}],"rejects":[{"reason":"last","data":{"k":3}},{"reason":"bare"}]}`))
	}
}

func TestAValueIsExactOrRefused(t *testing.T) {
	const money = "type: DECIMAL, precision: 5, scale: 2"
	for _, c := range [][3]string{
		{money, "2.665", `{"output":2.66}`},
		{money, "2.675", `{"output":2.68}`},
		{money, "-0.001", `{"output":0.00}`},
		{money, "999.995", "precision_lost: the value: 1000.00 does not fit DECIMAL(5,2)"},
		{money, "'1.005'", "precision_lost"},
		{money, "0 / 0", "value_type_mismatch: the value: the script gave NaN"},
		{"type: DECIMAL", "0.1 + 0.2", `{"output":0.30000000000000004}`},
		{"type: DECIMAL", "1 / 0", "value_type_mismatch"},
		{"type: BIGINTEGER", "2n ** 100n", `{"output":"1267650600228229401496703205376"}`},
		{"type: BIGINTEGER", "2 ** 53", "precision_lost"},
		{"type: BIGDECIMAL", "0.1 + 0.2", "precision_lost"},
		{"type: BIGDECIMAL, precision: 50, scale: 2", "'1e40'", `{"output":"1` + strings.Repeat("0", 40) + `.00"}`},
		{"type: INTEGER", "1.5", "value_type_mismatch"},
		{"type: INTEGER", "2 ** 31", "value_type_mismatch"},
		{"type: INTEGER, required: true", "null", "value_type_mismatch"},
		{"type: INTEGER, list: true", "[1, '2']", `{"output":[1,2]}`},
		{"type: INTEGER, list: true", "[1, null]", "value_type_mismatch: the value: item 2"},
		{"type: BOOLEAN", "1", "value_type_mismatch"},
		{"type: STRING", "1", "value_type_mismatch"},
		{"type: STRING", "'😀'.slice(1)", "value_type_mismatch: the value: the text has been cut"},
		{"type: STRING", `'😀\ufffd'`, "{\"output\":\"😀\ufffd\"}"},
		{"type: STRING", "'x'.repeat(2 ** 20 + 1)", "value_too_large"},
		{"type: DATE", "new Date(2026, 0, 31)", `{"output":"2026-01-31"}`},
		{"type: DATE", "new Date()", "value_type_mismatch"},
		{"type: TIMESTAMP", "new Date()", `{"output":"2026-08-14T09:30:00.000000Z"}`},
		{"type: TIMESTAMP", "new Date(NaN)", "value_type_mismatch"},
		{"type: OBJECT", "({a: [1, null]})", `{"output":{"a":[1,null]}}`},
		{"type: OBJECT", "({a: NaN})", "value_type_mismatch: the value: TypeError: JSON cannot hold a"},
		{"type: OBJECT", "Promise.resolve(1)", "value_type_mismatch"},
	} {
		if got := evaluate(t, template(t, v1alpha1.JavaScript, "return "+c[1], giving(c[0])), ""); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s as %s gave %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestADecimalIsRoundedHalfEvenFromItsShortestDigits(t *testing.T) {
	spec := "contract: {mode: row, inputs: {t: {columns: [{name: x, type: STRING}]}}, output: {columns: [{name: x, type: DECIMAL, precision: 15, scale: 2}]}}"
	var input, want []string
	for seed := range 3000 {
		thousandths := rapid.Int64Range(-1e14, 1e14).Example(seed)
		cents, rest := thousandths/10, thousandths%10
		if size := max(rest, -rest); size > 5 || size == 5 && cents%2 != 0 {
			cents += rest / size
		}
		input = append(input, "{x: "+strconv.Quote(big.NewRat(thousandths, 1000).FloatString(3))+"}")
		want = append(want, `{"x":`+big.NewRat(cents, 100).FloatString(2)+"}")
	}
	got := evaluate(t, template(t, v1alpha1.JavaScript, "return {x: Number(input.t.x)}", spec), "t: ["+strings.Join(input, ", ")+"]")
	NewWithT(t).Expect(got).To(Equal(`{"output":[` + strings.Join(want, ",") + "]}"))
}

func TestAFailureNamesItsRowAndItsCause(t *testing.T) {
	const js, jsonata = v1alpha1.JavaScript, v1alpha1.JSONata
	for _, c := range []struct {
		language          v1alpha1.Language
		body, input, want string
	}{
		{js, "if (input.t.k == 2)\n throw new Error('no')\nreturn null", three, "evaluation_failed: row 2 of t: line 2: Error: no"},
		{js, "return (", "", "evaluation_failed: the body: SyntaxError"},
		{js, "function main(input) { return input.t }", three, "evaluation_failed: row 1 of t: the script returned nothing"},
		{js, "return {get k() { throw 'getter' }}", three, "evaluation_failed: row 1 of t: getter"},
		{js, "return {K: 1}", three, `row_shape_mismatch: row 1 of t: a row has "K", which is not a column of the contract's output; did you mean "k"?`},
		{js, "return Promise.resolve(input.t)", three, "row_shape_mismatch"},
		{js, "return [input.t, , input.t]", three, "row_shape_mismatch: row 1 of t: the script gave undefined"},
		{js, "return {k: 'one'}", three, `value_type_mismatch: row 1 of t: column "k"`},
		{js, "return reject()", three, `value_type_mismatch: row 1 of t: column "reason"`},
		{js, "return null", "t: [{k: 1.5}]", `input_contract_violation: input t: row 1: column "k"`},
		{js, "return null", "t: [{j: 1}]", `input_contract_violation: input t: row 1: the contract has no column "j"`},
		{js, "return Array(100000).fill(input.t)", three, "value_too_large"},
		{jsonata, "t.k +", "", "evaluation_failed: the body: S0207 at character 5"},
		{jsonata, `t.k + "a"`, three, "evaluation_failed: row 1 of t: T2002"},
	} {
		if got := evaluate(t, template(t, c.language, c.body, byRow), c.input); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s gave %.200s, want %s", c.body, got, c.want)
		}
	}
}

func TestInvariantsJudgeWhatReallyWentInAndCameOut(t *testing.T) {
	g := NewWithT(t)
	const kept = byTable + "invariants: [{name: kept, expression: '$count(rows) + $count(rejects) = $count(inputs.t)'}]"
	g.Expect(evaluate(t, template(t, v1alpha1.JavaScript, "return input.t.map(r => r.k > 1 ? r : reject('low'))", kept), three)).To(HavePrefix(`{"output"`))
	g.Expect(evaluate(t, template(t, v1alpha1.JavaScript, "input.t.pop(); Array.isArray = () => false; return input.t", kept), three)).
		To(Equal("invariant_failed: invariant kept: it gave false, not true"))
	g.Expect(evaluate(t, template(t, v1alpha1.JSONata, "-1", giving("type: INTEGER")+", invariants: [{name: truthy, expression: value}]"), "")).
		To(Equal("invariant_failed: invariant truthy: it gave -1, not true"))
}

func TestATestPassesOnlyOnWhatItExpects(t *testing.T) {
	halves := template(t, v1alpha1.JavaScript, `return input.t.k > 0 ? {k: input.t.k / 2} : reject("low")`, byRow)
	for members, want := range map[string]string{
		"": "",
		"input: {t: [{k: 2}, {k: 0}]}, expected: {output: [{k: '1'}], rejects: [low]}":   "",
		"input: {t: [{k: 1}]}, expected: {refusal: pipeline.script.value_type_mismatch}": "",
		"input: {t: [{k: 2}]}, expected: {refusal: pipeline.script.value_type_mismatch}": "the script succeeded",
		"input: {t: [{k: 1}]}, expected: {refusal: pipeline.script.timeout}":             "pipeline.script.timeout was expected",
		"input: {t: [{k: 1}]}, expected: {output: [{k: 1}]}":                             "it is not a whole number",
		"input: {t: [{k: 2}]}":                               "the number of rows is 1, and 0 was expected",
		"input: {t: [{k: 2}]}, expected: {output: [{}]}":     `row 1: column "k" is 1, and null was expected`,
		"input: {t: [{k: 0}]}":                               `rejected rows for ["low"]`,
		"input: {t: [{k: 2}]}, expected: {output: [{j: 1}]}": "expected.output: row 1",
	} {
		err := script.Test(t.Context(), halves, test(t, members))
		if want == "" && err != nil || want != "" && (fault.CodeOf(err) != fault.ScriptTestFailed || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gave %v, want %q", members, err, want)
		}
	}
}
