package api

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/harness"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

func TestEveryDialectIsIntrospectedAndProbed(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	for _, server := range []servers.Server{servers.Postgres, servers.MySQL, servers.MariaDB} {
		db, name, dialect, odd := server.New(t), string(server), "mysql", "`Odd ' name`"
		if server == servers.Postgres {
			dialect, odd = "postgres", `"Odd ' name"`
		}
		db.Run(t, "CREATE TABLE "+odd+" (id int PRIMARY KEY, note varchar(9)); INSERT INTO "+odd+" VALUES (1, 'a'), (2, NULL); CREATE VIEW seen AS SELECT 1 AS n")
		s.Secret(name, db.URL)
		s.MustApply(manifest("Datasource", name, "{dialect: "+dialect+", urlSecretRef: {name: "+name+", key: uri}, writes: always}"))
		at := "/datasources/" + name
		table := at + "/tables/Odd%20'%20name"

		s.Expect(s.admin.must("POST " + at + "/test").text("server_version")).To(MatchRegexp(`^\d+\.`))
		tables := s.admin.must("GET " + at + "/tables")
		s.Expect(tables.text("items.*.name") + tables.text("items.*.kind")).To(Equal(`["Odd ' name","seen"]["table","view"]`))
		schema := tables.text("items.0.schema")
		s.Expect(s.admin.must("GET " + at + "/schemas?limit=200").at("items").value).To(ContainElement(schema))
		for _, query := range []string{"", "?schema=" + schema} {
			columns := s.admin.must("GET " + table + "/columns" + query)
			s.Expect(columns.text("columns.*.name") + columns.text("columns.*.nullable") + columns.text("columns.*.primary_key")).To(Equal(`["id","note"][false,true][true,null]`))
			s.Expect(columns.text("columns.1.type")).To(HaveSuffix("(9)"))
			s.Expect(s.admin.must("GET " + table + "/stats" + query).text("indexes")).To(MatchRegexp(`UNIQUE.*\(id\)`))
			s.Expect(s.admin.must("GET " + table + "/rows" + query).text("rows")).To(Equal(`[[1,"a"],[2,null]]`))
		}
		s.Expect(s.admin.call("GET " + at + "/tables/absent/columns")).To(refused(404, "datasource.table.not_found"))

		probed := s.admin.must("POST "+at+"/probe", `{"sql": %q, "parameters": {"least": {"type": "INTEGER", "default": 1}}, "limit": 1}`, "SELECT id FROM "+odd+" WHERE id >= :least ORDER BY id")
		s.Expect(probed.text("rows") + probed.text("has_more")).To(Equal("[[1]]true"))
		s.Expect(s.admin.call("POST "+at+"/probe", `{"sql": %q}`, "DELETE FROM "+odd).Status).To(BeElementOf(400, 502))
		s.Expect(db.Run(t, "SELECT count(*) FROM "+odd)).To(Equal([]string{"2"}))
	}
	s.Expect(s.Kubectl("", "get", "executions", "-o", "name")).To(BeEmpty())
}

func TestFilesAndTrinoAreIntrospectedAndProbed(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	files, trino := filepath.Join(harness.Files, s.Namespace), servers.Trino.New(t)
	s.Expect(os.MkdirAll(files, 0o700)).To(Succeed())
	s.Secret("trino", trino.URL)
	for _, db := range []servers.Database{servers.SQLite.File(files + "/sqlite"), servers.DuckDB.File(files + "/duckdb"), trino} {
		name, where := string(db.Server), "urlSecretRef: {name: trino, key: uri}"
		db.Run(t, `CREATE TABLE "odd ' name" (code varchar, price decimal(6,2)); INSERT INTO "odd ' name" VALUES ('007', 1.5); CREATE VIEW seen AS SELECT 1 AS n`)
		at := "/datasources/" + name
		table := at + "/tables/odd%20'%20name"
		if db.Server.IsFile() {
			where = "path: " + name
			db.Run(t, `CREATE INDEX by_code ON "odd ' name" (code)`)
		}
		s.MustApply(manifest("Datasource", name, "{dialect: "+name+", "+where+"}"))

		s.Expect(s.admin.must("POST " + at + "/test").text("server_version")).To(MatchRegexp(`\d`))
		tables := s.admin.must("GET " + at + "/tables")
		s.Expect(tables.text("items.*.name") + tables.text("items.*.kind")).To(Equal(`["odd ' name","seen"]["table","view"]`))
		schema := tables.text("items.0.schema")
		s.Expect(s.admin.must("GET " + at + "/schemas?limit=200").at("items").value).To(ContainElement(schema))
		for _, query := range []string{"", "?schema=" + schema} {
			columns := s.admin.must("GET " + table + "/columns" + query)
			s.Expect(strings.ToLower(columns.text("columns.*.name") + columns.text("columns.*.type"))).To(Equal(`["code","price"]["varchar","decimal(6,2)"]`))
			s.Expect(strings.Contains(s.admin.must("GET "+table+"/stats"+query).Body, "by_code")).To(Equal(db.Server.IsFile()))
			s.Expect(s.admin.must("GET " + table + "/rows" + query).Body).To(ContainSubstring(`[["007",1.50]]`))
		}
		s.Expect(s.admin.call("GET " + at + "/tables/absent/columns")).To(refused(404, "datasource.table.not_found"))
	}
	said, _ := s.Kubectl(manifest("Datasource", "out", "{dialect: sqlite, path: ../other/shop.db}"), "apply", "-f", "-")
	s.Expect(said).To(ContainSubstring("is invalid: spec.path"))
}

func TestAProbeStopsAtItsLimitAndItsTimeoutAndWritesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const probe = "POST /datasources/db/probe"
	s.Expect(s.admin.must(probe, `{"sql": "SELECT generate_series(1, 2000000000) AS n", "timeout_seconds": 60}`).text("row_count")).To(Equal("50"))
	s.Expect(s.admin.call(probe, `{"sql": "SELECT pass()", "timeout_seconds": 1}`).Status).To(Equal(504))
	s.Expect(s.admin.call(probe, `{"sql": "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone"}`).Status).To(BeElementOf(400, 502))
	s.Expect(s.db.Run(t, "SELECT count(*) FROM orders")).To(Equal([]string{"3"}))
	s.Expect(s.admin.call(probe, `{"sql": "SELECT :undeclared"}`).text("details.problems.*.path")).To(Equal(`["sql"]`))
	s.Expect(s.admin.must("POST /datasources/tempdb/probe", `{"sql": "SELECT 6 * 7 AS n"}`).text("rows")).To(Equal("[[42]]"))
	s.Expect(s.person("viewer").must("GET /executions?kind=probe").text("items")).To(Equal("[]"))

	const nodes = "POST /pipelines/sales.by-id/nodes/"
	s.Expect(s.admin.must(nodes+"fetch/run", `{"parameters": {"least": 3}}`).text("rows.*.1")).To(Equal(`["north"]`))
	s.Expect(s.admin.must(nodes+"report/run", `{"limit": 2}`).text("rows.*.0")).To(Equal(`[1,2]`))
	s.Expect(s.admin.call(nodes + "absent/run")).To(refused(400, "pipeline.node.standalone_execution_refused"))
}

func TestDatasourcesAreWrittenByWhoeverMayReadTheirSecret(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signIn(s.User)
	const spec = `"dialect": "postgres", "url_secret_ref": {"name": "db", "key": "uri"}`
	owner.must("POST /datasources", `{"name": "copy", %s}`, spec)
	s.Expect(owner.call("POST /datasources", `{"name": "copy", %s}`, spec)).To(refused(409, "datasource.name.taken"))
	owner.must("PUT /datasources/copy", `{"writes": "never", %s}`, spec)
	s.Expect(s.Kubectl("", "get", "datasource", "copy", "-o", "jsonpath={.spec.writes}")).To(Equal("never"))
	s.Expect(owner.call("DELETE /datasources/db")).To(refused(409, "datasource.deletion.in_use"))
	owner.must("DELETE /datasources/copy")
	s.Expect(owner.must("GET /datasources").text("items.*.name")).To(Equal(`["db"]`))
}

func TestFactsComeBackInIntrospectionAndGoStaleWithTheirColumns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	record := func(kind, refs, more string) answer {
		return s.admin.call("POST /facts", `{"datasource": "db", "kind": %q, "fact": "Something learned.", "refs": [%s] %s}`, kind, refs, more)
	}
	const total, region = `{"table": "orders", "column": "total"}`, `{"table": "orders", "column": "region"}`
	s.Expect(record("unit", `{"table": "orders", "column": "absent"}`, "")).To(refused(400, "semantics.fact.ref_unresolved"))
	s.Expect(record("unit", total, `, "evidence_sql": "SELECT 1 / 0"`)).To(refused(422, "semantics.fact.evidence_failed"))
	s.Expect(record("unit", total, `, "evidence_sql": "SELECT 1 WHERE false"`)).To(refused(422, "semantics.fact.evidence_failed"))
	unit := record("unit", total, `, "evidence_sql": "SELECT min(total) FROM orders"`)
	s.Expect(unit.text("observed.rows")).To(Equal(`[["10.50"]]`), unit.Body)
	meaning, rival := record("enum_meaning", region, "").text("id"), record("enum_meaning", region, "").text("id")
	record("grain", `{"table": "orders"}`, "")
	record("definition", "", "")

	columns := func(path string) string { return s.admin.must("GET /datasources/db/tables/orders/columns").text(path) }
	s.Expect(columns("facts.*.trust")).To(Equal(`["observed","asserted","asserted","asserted"]`))
	s.Expect(columns("facts.*.conflict")).To(Equal(`[null,true,true,null]`))
	s.Expect(s.admin.must("GET /datasources/db/tables?q=orders").text("items.0.facts.*.kind")).To(Equal(`["grain"]`))
	s.Expect(s.admin.must("GET /datasources/db").text("facts.*.kind")).To(Equal(`["definition"]`))
	s.admin.must("POST /facts/"+rival+"/retire", `{"reason": "Said twice."}`)

	s.db.Run(t, "ALTER TABLE orders ALTER total TYPE bigint")
	s.Expect(columns("facts.*.trust")).To(Equal(`["stale","needs_review","needs_review"]`))
	s.admin.must("POST /facts/" + meaning + "/verify")
	record("unit", total, `, "supersedes": "`+unit.text("id")+`"`)
	s.Expect(columns("facts.*.trust")).To(Equal(`["verified","needs_review","asserted"]`))

	s.db.Run(t, "DROP TABLE orders")
	s.admin.must("GET /datasources/db/tables")
	s.Expect(s.admin.must("GET /facts?table=orders&include_retired=true").text("items.*.trust")).To(Equal(`["retired","stale","retired","stale","stale"]`))
}

func TestAskingForATableWithoutItsSchemaLeavesItsFactsAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.db.Run(t, "CREATE SCHEMA archive; CREATE TABLE archive.refunds (id int)")
	s.admin.must("POST /facts", `{"datasource": "db", "kind": "grain", "fact": "One row a refund.", "refs": [{"schema": "archive", "table": "refunds"}]}`)
	s.Expect(s.admin.call("GET /datasources/db/tables/refunds/columns").Status).To(Equal(404))
	s.Expect(s.admin.must("GET /facts").text("items.*.trust")).To(Equal(`["asserted"]`))
}

func TestEvidenceIsRunOnlyForWhoeverMayProbe(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.MustApply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: fact-writer}
rules: [{apiGroups: [datapipelines.dev], resources: [logins, datasources/facts], verbs: [create]}]
`)
	writer := s.signIn(s.As("writer", "fact-writer"))
	const fact = `{"datasource": "db", "kind": "definition", "fact": "Revenue leaves refunds out.", "evidence_sql": %q}`
	writer.must("POST /facts", fact, "")
	s.Expect(writer.call("POST /facts", fact, "SELECT * FROM orders")).To(refused(403, "auth.permission.denied"))
}
