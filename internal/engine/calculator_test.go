package engine_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

const lastMonth = "{id: window, type: CALCULATOR, kind: trailing_periods, inputs: {date: $current_date, unit: month}, contextKeys: {start: first, end: last}}, "

func TestACalculatorsKeysAreBoundInEveryDialect(t *testing.T) {
	for _, server := range []servers.Server{servers.Postgres, servers.MySQL} {
		db := server.New(t)
		db.Run(t, "CREATE TABLE days (day date); INSERT INTO days VALUES ('2028-01-31'), ('2028-02-29'), ('2028-03-01')")
		r := pipeline(t, nodes(lastMonth, node("q", "DQL", "db", "SELECT day FROM days WHERE day BETWEEN :first AND :last", "dependsOn: [window]")), db)
		r.request.Now = time.Date(2028, 3, 31, 12, 0, 0, 0, time.UTC)
		r.Expect(r.succeeds()).To(Equal(`[["2028-02-29"]]`))
	}
}

func TestACallerWhoGivesACalculatorsKeysSkipsItAndNotItsReaders(t *testing.T) {
	r := pipeline(t, nodes(lastMonth,
		"{id: next, type: CALCULATOR, kind: add_days, inputs: {date: $last, days: 1}, contextKey: next, when: .last, dependsOn: [window]}, ",
		node("q", "DQL", "tempdb", "SELECT :first AS first, :next AS next", "dependsOn: [next]")))
	_, err := plan.Run(r.give("first", `"2026-01-05"`).request, r.workspace)
	r.Expect(fault.CodeOf(err)).To(Equal(fault.CalculatorKeysPartial))

	r.request.Parameters["last"] = r.request.Parameters["first"]
	r.Expect(r.run().Nodes[0].Phase).To(Equal(v1alpha1.PhaseSkipped))
	r.Expect(r.rows).To(Equal(`[["2026-01-05","2026-01-06"]]`))

	_, err = plan.Run(r.give("next", `"soon"`).request, r.workspace)
	r.Expect(fault.CodeOf(err)).To(Equal(fault.ParameterInvalid))
}

func TestACalculatorTakesItsTypeFromAQuerysKey(t *testing.T) {
	spec := func(query string) string {
		return nodes(node("mark", "DQL", "tempdb", query, toContext),
			"{id: since, type: CALCULATOR, kind: if_null, inputs: {value: $mark, default: 2020-01-01}, contextKey: since, dependsOn: [mark]}, ",
			"{id: back, type: CALCULATOR, kind: add_days, inputs: {date: $since, days: -1}, contextKey: back, dependsOn: [since]}, ",
			node("q", "DQL", "tempdb", "SELECT :back AS back", "dependsOn: [back]"))
	}
	r := pipeline(t, spec("SELECT NULL::DATE AS mark"))
	r.Expect(r.succeeds()).To(Equal(`[["2019-12-31"]]`))

	pipeline(t, spec("SELECT 'text' AS mark")).fails(fault.CalculatorFailed, "inputs.date: $since is STRING, and DATE is needed here")
}
