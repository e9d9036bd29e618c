package cases_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestManifestsAndADbtProjectAreExplainedWithoutADatabase(t *testing.T) {
	g := NewWithT(t)
	prints := func(args string) string {
		stdout, stderr, status := dpPrints(t, "", strings.Fields(args)...)
		g.Expect(status).To(BeZero(), stderr)
		g.Expect(stderr).To(BeEmpty())
		return stdout
	}
	const report = " finance/revenue/monthly_report -f ../../examples/monthly-revenue "
	g.Expect(prints("explain" + report)).To(ContainSubstring("revenue"))
	g.Expect(prints("lineage" + report + "revenue")).To(HaveSuffix("\n        <- pg-prod.orders.total\n"))
	g.Expect(prints("lineage" + report + "-o json")).To(ContainSubstring(`"node": "mysql-prod.customers"`))
	g.Expect(prints("graph" + report + "-o mermaid")).To(And(HavePrefix("flowchart LR\n"), ContainSubstring(`[("pg-prod.orders")]`)))
	g.Expect(prints("lineage pg-prod.orders total --impact -f ../../examples/monthly-revenue")).To(ContainSubstring("pg-warehouse.monthly_revenue_cache.revenue\n"))
	g.Expect(prints("graph --project ../../examples/dbt")).To(MatchRegexp(`(?m)^stg_orders +model +\S+`))

	_, stderr, status := dpPrints(t, "", "explain", "stg_ordres", "--project", "../../examples/dbt")
	g.Expect(status).To(Equal(2))
	g.Expect(stderr).To(ContainSubstring(`did you mean "stg_orders"? (graph.node.not_found)`))
}
