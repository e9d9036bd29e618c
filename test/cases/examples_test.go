package cases_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/servers"
)

func TestTheCalendarExampleFollowsItsWorkspacesFiscalYear(t *testing.T) {
	stdout, stderr, _ := dpPrints(t, "", "run", "demo/quarter_close", "-f", "../../examples/calendar", "-p", "as_of=2026-08-14", "-o", "csv", "-q")
	NewWithT(t).Expect(stdout).To(Equal("first_day,last_day,days,due_on\n2026-05-01,2026-07-31,92,2026-08-10\n"), stderr)
}

func TestTheScriptsExampleRunsAndValidateRunsItsTests(t *testing.T) {
	g, file := NewWithT(t), "../../examples/scripts/scripts.yaml"
	stdout, stderr, _ := dpPrints(t, "", "run", "demo/payments", "-f", file, "-o", "csv", "-q")
	g.Expect(stdout).To(Equal("total_eur,rejected,top_reason\n111.75,1,no amount in the memo\n"), stderr)

	_, stderr, status := dpPrints(t, strings.Replace(contents(t, file), "amount * input", "amount / input", 1), "validate", "-f", "-")
	g.Expect(status).To(Equal(2))
	g.Expect(stderr).To(ContainSubstring(`spec.tests[1]: converts_dollars: row 1: column "amount_eur" is 11.17, and 9.05 was expected`))
}

func TestTheChildrenExampleComparesTwoDaysAndReplacesOneInTheWarehouse(t *testing.T) {
	g, db := NewWithT(t), servers.Postgres.New(t)
	run := func(args string) string {
		stdout, stderr, status := dpPrints(t, "", strings.Fields("run -f ../../examples/children -o csv -q "+args)...)
		g.Expect(status).To(BeZero(), stderr)
		return stdout
	}
	const header = "region,revenue,change\n"
	g.Expect(run("demo/day_on_day")).To(Equal(header + "apac,75.00,-5.00\nemea,130.30,30.20\n"))
	g.Expect(run("demo/day_on_day -p regions=amer -p regions=emea -p min_revenue=100")).To(Equal(header + "emea,130.30,30.20\n"))

	for _, args := range []string{"-p day=2026-01-01", "-p day=2026-01-02", "-p day=2026-01-02"} {
		run("demo/publish_day --datasource warehouse=" + db.URL + " " + args)
	}
	g.Expect(db.Run(t, "SELECT day, count(*), sum(revenue) FROM daily_revenue GROUP BY 1 ORDER BY 1")).
		To(Equal([]string{"2026-01-01|3|220.10", "2026-01-02|3|225.30"}))
}

// copyOf puts an example in a folder where it may make files.
func copyOf(t *testing.T, example string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	NewWithT(t).Expect(os.CopyFS(dir, os.DirFS("../../examples/"+example))).To(Succeed())
	return dir
}

func TestTheMirrorExampleMakesItsTableAndGainsANewColumn(t *testing.T) {
	g, dir := NewWithT(t), copyOf(t, "mirror")
	shop, mirror := servers.SQLite.File(dir+"/shop.db"), servers.DuckDB.File(dir+"/mirror.duckdb")
	mirrored := func(change string) []string {
		shop.Run(t, change)
		_, stderr, status := dpPrints(t, "", "run", "shop/mirror", "-f", dir)
		g.Expect(status).To(BeZero(), stderr)
		return mirror.Run(t, "FROM products ORDER BY sku")
	}
	g.Expect(mirrored(contents(t, dir+"/shop.sql"))).To(Equal([]string{"007|12.50", "a-1|3.00"}))
	g.Expect(mirrored("ALTER TABLE products ADD since DATE; UPDATE products SET price = 13, since = '2026-01-31' WHERE sku = '007'")).
		To(Equal([]string{"007|13.00|2026-01-31", "a-1|3.00|"}))
}

func TestTheTrinoExampleJoinsThereAndKeepsTheAnswerInAFile(t *testing.T) {
	g, dir, cluster := NewWithT(t), copyOf(t, "trino"), servers.Trino.New(t)
	_, stderr, status := dpPrints(t, "", "run", "tpch/revenue_by_nation", "-f", dir, "--datasource", "cluster="+cluster.URL, "-p", "since=1998-06-01")
	g.Expect(status).To(BeZero(), stderr)
	g.Expect(servers.SQLite.File(dir+"/reports.db").Run(t, "SELECT 25 = count(*), sum(lines), printf('%.2f', sum(revenue)) FROM revenue")).To(Equal(cluster.Run(t, `
		SELECT 1, count(*), sum(CAST(extendedprice AS decimal(12,2))) FROM tpch.tiny.lineitem
		WHERE orderkey IN (SELECT orderkey FROM tpch.tiny.orders WHERE orderdate >= DATE '1998-06-01')`)))
}
