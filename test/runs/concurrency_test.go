package runs

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// limit makes a name for the site's database, with a maxConcurrency.
func (s *site) limit(name string, runs int) {
	s.t.Helper()
	s.MustApply(manifest("Datasource", name, fmt.Sprintf("{dialect: postgres, urlSecretRef: {name: db, key: uri}, writes: always, maxConcurrency: %d}", runs)))
}

func (s *site) startInLine(pipeline string, changes ...func(*v1alpha1.Execution)) *v1alpha1.Execution {
	s.t.Helper()
	execution := s.start(pipeline, changes...)
	s.Eventually(s.status(execution)).Should(And(HaveField("Phase", v1alpha1.PhasePending),
		HaveField("Conditions", ContainElement(HaveField("Message", ContainSubstring("maxConcurrency"))))))
	return execution
}

func TestARunPastMaxConcurrencyKeepsItsPlaceUnderAnotherManagerAndHasNoPod(t *testing.T) {
	s := newSite(t)
	s.limit("db", 1)
	first := s.startGated()
	second, cancelled, third := s.startInLine("test/gated", dedicated), s.startInLine("test/gated"), s.startInLine("test/gated")
	withSettings(t, func(*controller.Settings) {})
	s.Expect(s.Kubectl("", "patch", "execution", cancelled.Name, "--type=merge", "-p", `{"spec": {"cancel": true}}`)).To(HaveSuffix("patched"))
	s.ends(cancelled, v1alpha1.PhaseAborted, fault.RunAborted)
	s.Expect(s.marks()).To(Equal(1))
	s.Expect(s.pods()).To(HaveLen(1))

	s.openGate()
	for _, run := range []*v1alpha1.Execution{first, second, third} {
		s.succeeds(run)
	}
	s.Expect(second.Status.StartedAt.Time).To(BeTemporally(">", first.Status.FinishedAt.Time))
	s.Expect(third.Status.StartedAt.Time).To(BeTemporally(">", second.Status.FinishedAt.Time))
}

func TestRunsThatNeedSeveralLimitedDatasourcesNeitherExceedThemNorDeadlock(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.db.Run(t, "CREATE TABLE visits (source text, since timestamptz, until timestamptz)")
	s.limit("a", 1)
	s.limit("b", 2)
	visit := func(source, after string) string {
		return fmt.Sprintf(`{id: %[1]s, type: DML, source: %[1]s, dependsOn: [%s], sql: "INSERT INTO visits SELECT '%[1]s', now(), clock_timestamp() FROM pg_sleep(0.05)"}`, source, after)
	}
	pipelines := map[string]string{
		"test.ab": visit("a", "") + "," + visit("b", "a"), "test.ba": visit("b", "") + "," + visit("a", "b"), "test.b": visit("b", ""),
		// A child uses its parent's turn.
		"test.parent": visit("a", "") + ", {id: child, type: PIPELINE, pipeline: {id: test/ab, version: 1}, dependsOn: [a]}",
	}
	for name, nodes := range pipelines {
		s.MustApply(manifest("Pipeline", name, "{nodes: ["+nodes+"]}"))
	}
	var runs []*v1alpha1.Execution
	for range 5 {
		for name := range pipelines {
			runs = append(runs, s.start(name))
		}
	}
	for _, run := range runs {
		s.succeeds(run)
	}
	atOnce := func(source string) int {
		return s.count("SELECT max((SELECT count(*) FROM visits w WHERE w.source = v.source AND v.since BETWEEN w.since AND w.until)) FROM visits v WHERE source = '" + source + "'")
	}
	s.Expect(atOnce("a")).To(Equal(1))
	s.Expect(atOnce("b")).To(BeNumerically("<=", 2))
}
