package api

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

func TestAnAuthorRegistersALakesTablesAndIntrospectsThem(t *testing.T) {
	t.Parallel()
	s, bucket := newEmptySite(t), servers.Bucket(t)
	servers.Python(t, bucket, `write("orders/day=2026-01-31/0.parquet", {"id": pa.array([1, 2], pa.int32())})`)
	ready := func(name, state string) {
		t.Helper()
		s.Expect(s.Kubectl("", "wait", "laketable/"+name, "--for=condition=Ready="+state, "--timeout=60s")).To(ContainSubstring("condition met"))
	}
	s.MustApply(manifest("LakeTable", "raw-orders", "{datasource: lake, format: parquet, location: orders}"))
	ready("raw-orders", "False")
	s.Secret("lake", bucket)
	s.MustApply(manifest("Datasource", "lake", "{dialect: lake, urlSecretRef: {name: lake, key: uri}}"))
	ready("raw-orders", "True")
	denial, _ := s.Kubectl(manifest("LakeTable", "out", "{datasource: lake, format: csv, location: /etc}"), "apply", "-f", "-")
	s.Expect(denial).To(ContainSubstring("lake.table.invalid"))

	const at, tables = "/datasources/lake", "/datasources/lake/lake-tables"
	const orders = `{"table": "sales.orders", "format": "parquet", "location": "orders", "description": "All of them"}`
	author := s.person("author")
	s.Expect(s.person("viewer").call("POST "+tables, orders).Status).To(Equal(403))
	for range 2 {
		s.Expect(author.must("POST "+tables, orders).text("name")).To(Equal("lake.sales.orders"))
	}
	s.Expect(author.call("POST "+tables, `{"table": "raw_orders", "format": "csv", "location": "orders"}`)).To(refused(409, "lake.table.conflict"))
	s.Expect(author.call("PUT "+tables, `{"tables": [{"table": "fine", "format": "csv", "location": "a"}, {"table": "b", "format": "orc", "location": "b"}]}`).
		text("details.problems.*.path")).To(Equal(`["tables[1].format"]`))
	imported := author.must("PUT "+tables, `{"tables": [%s, {"table": "raw_orders", "format": "parquet", "location": "orders/day=2026-01-31"}, {"table": "broken", "format": "csv", "location": "none"}]}`, orders)
	s.Expect(imported.text("registered") + imported.text("changed") + imported.text("unchanged")).To(Equal(`["broken"]["raw_orders"]["sales.orders"]`))
	s.Expect(author.must("GET " + tables).text("items.*.table")).To(Equal(`["broken","sales.orders","raw_orders"]`))

	s.Expect(author.must("POST " + at + "/test").text("server_version")).To(HavePrefix("DuckDB"))
	s.Expect(author.must("GET " + at + "/schemas").text("items")).To(Equal(`["main","sales"]`))
	s.Expect(author.must("GET " + at + "/tables?schema=sales").text("items.*.comment")).To(Equal(`["All of them"]`))
	columns := author.must("GET " + at + "/tables/orders/columns?schema=sales")
	s.Expect(columns.text("columns.*.name") + columns.text("columns.*.type")).To(Equal(`["id","day"]["INTEGER","DATE"]`))
	s.Expect(author.must("GET " + at + "/tables/raw_orders/stats").text("bytes")).To(MatchRegexp(`^\d{3}$`))
	s.Expect(author.must("GET " + at + "/tables/raw_orders/rows").text("rows")).To(Equal("[[1],[2]]"))
	s.Expect(author.call("GET " + at + "/tables/broken/columns")).To(refused(422, "datasource.lake.table_unavailable"))
	s.Expect(author.call("GET " + at + "/tables/absent/columns")).To(refused(404, "datasource.table.not_found"))

	s.MustApply(manifest("LakeTable", "twin", "{datasource: lake, table: raw_orders, format: parquet, location: orders}"))
	ready("raw-orders", "False")
	s.Expect(author.call("POST "+at+"/probe", `{"sql": "FROM raw_orders"}`)).To(refused(409, "lake.table.conflict"))
	s.MustApply(manifest("LakeTable", "twin", "{datasource: lake, table: renamed, format: parquet, location: orders}"))
	ready("raw-orders", "True")
	agent, _ := s.key("agent", `"kind": "mcp", "role": "author"`)
	s.Expect(agent.tool("lake_tables_register", `{"datasource": "lake", "table": "more", "format": "jsonl", "location": "more"}`).text("name")).To(Equal("lake.more"))
	s.Expect(agent.tool("lake_tables_unregister", `{"datasource": "lake", "table": "sales.orders"}`).Code).To(BeEmpty())
	s.Expect(author.call("POST "+at+"/probe", `{"sql": "FROM sales.orders"}`)).To(refused(404, "lake.table.not_found"))
}

func TestOnlyAReleaserChangesALakeTableThatAReleaseNames(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	s.Secret("lake", servers.Bucket(t))
	lake := func(writes string) {
		s.MustApply(manifest("Datasource", "lake", "{dialect: lake, urlSecretRef: {name: lake, key: uri}, writes: "+writes+"}"))
	}
	lake("released")
	const tables = "/datasources/lake/lake-tables"
	const put = `{"tables": [{"table": %q, "format": "parquet", "location": %q, "description": %q}]}`
	author, releaser := s.person("author"), s.person("releaser")
	for _, table := range []string{"orders", "report", "other", "pinned"} {
		author.must("PUT "+tables, put, table, table+".parquet", "")
	}
	s.release("daily", `nodes: [{id: sum, type: DQL, source: lake, sql: "SELECT count(*) AS n FROM\nOrders",
		output: {target: datasource, datasource: lake, table: report, mode: replace}}]`)
	s.MustApply(manifest("Template", "test.read", `{release: {version: 1}, body: "SELECT * FROM pinned"}`))
	s.release("weekly", `nodes: [{id: read, type: DQL, source: lake, template: {id: test/read, version: 1}}]`)

	denied := refused(403, "auth.permission.denied")
	for _, table := range []string{"orders", "report", "pinned"} {
		s.Expect(author.call("PUT "+tables, put, table, "other.parquet", "")).To(denied)
		s.Expect(author.call("DELETE " + tables + "/" + table)).To(denied)
		author.must("PUT "+tables, put, table, table+".parquet", "Anyone may say what it is")
	}
	author.must("PUT "+tables, put, "other", "moved.parquet", "")
	releaser.must("DELETE " + tables + "/report")
	s.Expect(author.call("PUT "+tables, put, "report", "orders.parquet", "")).To(denied)

	lake("always")
	s.Eventually(func() int { return author.call("PUT "+tables, put, "report", "sandbox.parquet", "").Status }, "1m").Should(Equal(200))
}

// behind is a cache that has heard of no change to these LakeTables.
type behind struct {
	client.Reader
	tables v1alpha1.LakeTableList
}

func (b *behind) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	b.tables.DeepCopyInto(into.(*v1alpha1.LakeTableList))
	return nil
}

func TestAmongManyLakeTablesARunOrAWriteTakesItsOwnAsTheyAreNow(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	table := func(n int, location string) string {
		return manifest("LakeTable", fmt.Sprintf("sales.t%03d", n), "{datasource: lake, format: csv, location: "+location+"}") + "---\n"
	}
	var many strings.Builder
	for n := range 101 {
		many.WriteString(table(n, "first"))
	}
	s.MustApply(manifest("Datasource", "lake", "{dialect: lake, path: lake}"))
	s.Expect(s.Kubectl(many.String(), "create", "--validate=false", "-f", "-")).To(HaveSuffix("created"))
	s.Eventually(func() string {
		return s.admin.must("GET /datasources/lake/lake-tables?offset=99").text("items.*.table")
	}).Should(Equal(`["sales.t099","sales.t100"]`))

	cache := &behind{}
	s.Expect(s.List(t.Context(), &cache.tables, client.InNamespace(s.Namespace))).To(Succeed())
	taken := func() string {
		run := &plan.Plan{Datasources: []string{"lake"}, Steps: []plan.Step{{Statement: source.Statement{SQL: "SELECT * FROM\nSales.T007, sales.t101"}}}}
		configs, err := dispatch.NewCredentials(cache, s.User).Named(t.Context(), s.Namespace, run)
		s.Expect(err).NotTo(HaveOccurred())
		return configs["lake"].Tables
	}
	s.MustApply(table(7, "moved") + table(8, "unnamed"))
	s.Expect(taken()).To(And(ContainSubstring("moved"), Not(ContainSubstring("unnamed"))))
	s.MustApply(table(101, "added"))
	s.Expect(taken()).To(ContainSubstring("added"))

	s.MustApply(table(102, "new") + table(9, "changed"))
	const tables, spec = "/datasources/lake/lake-tables", `{"table": "sales.%s", "format": "csv", "location": %q}`
	s.Expect(s.admin.call("POST "+tables, fmt.Sprintf(spec, "t102", "other"))).To(refused(409, "lake.table.conflict"))
	s.Expect(s.admin.must("POST "+tables, spec, "t009", "changed").text("name")).To(Equal("sales.t009"))
	s.admin.must("DELETE " + tables + "/sales.t009")
	s.Expect(s.admin.call("DELETE " + tables + "/sales.t009")).To(refused(404, "lake.table.not_found"))
}
