package releases

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func TestAScriptIsReleasedOnlyOnceItsTestsPassOnAnExecutor(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	script := template("team/double", "return {k: input.t.k * 3}")
	w.Expect(yaml.UnmarshalStrict([]byte(`
type: javascript
contract: {mode: row, inputs: {t: {columns: [{name: k, type: INTEGER}]}}, output: {columns: [{name: k, type: DECIMAL, precision: 5, scale: 0}]}}
tests: [{name: empty}, {name: doubles, input: {t: [{k: 2}, {k: null}]}, expected: {output: [{k: 4.0}, {k: 0}]}}]`), &script.Spec)).To(Succeed())
	w.mustPut(w.author, script)

	w.Expect(w.release(script)).To(failWith(fault.ScriptTestFailed))
	w.Expect(w.releaseAs(w.releaser, script, "no reason overrides a test")).To(failWith(fault.ScriptTestFailed))
	w.Expect(w.version(script, 1, stalled).Observed().Checks).To(HaveExactElements(
		HaveField("Verdict", v1alpha1.VerdictPass),
		And(HaveField("Verdict", v1alpha1.VerdictFail), HaveField("Error.Message", `row 1: column "k" is 6, and 4 was expected`))))

	script.Spec.Body = "return {k: input.t.k * 2}"
	w.mustPut(w.author, script)
	w.Expect(w.release(script)).To(Succeed())
	w.Expect(w.version(script, 1, ready).Observed().Hash).To(Equal(v1alpha1.Hash(script.Definition())))
}
