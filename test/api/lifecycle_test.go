package api

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func selecting(what string) string {
	return fmt.Sprintf(`{"nodes": [{"id": "only", "type": "DQL", "source": "tempdb", "sql": %q}]}`, "SELECT "+what)
}

const pinning = `{"id": "team/report", "definition": {
	"parameters": {"minTotal": {"type": "INTEGER", "default": 0}},
	"nodes": [{"id": "only", "type": "DQL", "source": "db", "template": {"id": "team/sql/orders", "version": 1}}],
	"checks": [{"id": "some", "source": "db", "sql": "SELECT id FROM orders", "expected": {"row_count": 3}}]}}`

// draftBoth writes a pipeline and the template that it pins, and returns the pipeline's hash.
func draftBoth(author caller) string {
	author.must("POST /templates", `{"id": "team/sql/orders", "definition": {"description": "Large orders", "body": "SELECT id FROM orders WHERE total > :minTotal"}}`)
	return author.must("POST /pipelines", pinning).Header.Get("ETag")
}

func releaseBoth(releaser caller, hash string) answer {
	tree := releaser.must("GET /pipelines/team.report/release").text("tree_hash")
	return releaser.with("If-Match", hash).call("POST /pipelines/team.report/release", `{"tree_hash": %q}`, tree)
}

func TestAFamilyGoesThroughItsWholeLifecycleOverREST(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	author, releaser := s.person("author"), s.person("releaser").on(s.replica())
	const report = "/pipelines/team.report"
	standing := func() string {
		read := releaser.must("GET " + report)
		return fmt.Sprint(read.text("state"), " ", read.text("version"), " over ", read.text("current_version"))
	}
	first := draftBoth(author)
	s.Expect(standing()).To(Equal("DRAFT 1 over "))
	s.Expect(s.Kubectl("", "get", "pipeline", "team.report", "-o", "jsonpath={.spec.checks[0].expected.rowCount} {.spec.parameters.minTotal.type}")).To(Equal("3 INTEGER"))
	s.Expect(author.must("GET /templates?prefix=team&q=LARGE").text("")).To(And(ContainSubstring(`"folders":["team/sql"]`), ContainSubstring("team/sql/orders")))
	s.Expect(author.must("GET /templates/team.sql.orders/used-by").text("items.*.id")).To(Equal(`["team/report"]`))
	s.Expect(author.must("POST /templates/team.sql.orders/render", `{"parameters": {"minTotal": {"type": "INTEGER", "default": 5}}}`).text("sql")).To(ContainSubstring("total > $1"))

	s.Expect(releaser.with("If-Match", first).call("POST " + report + "/release")).To(refused(409, "pipeline.release.dependency_not_released"))
	s.Expect(releaser.with("If-Match", first).call("POST "+report+"/release", `{"tree_hash": "0"}`)).To(refused(409, "pipeline.release.plan_conflict"))
	s.Expect(releaseBoth(releaser, "0")).To(refused(409, "pipeline.version.conflict"))
	released := releaseBoth(releaser, first)
	s.Expect([]string{released.text("state"), released.text("edited_by.user"), released.text("released_by.user"), released.text("checks.0.verdict")}).
		To(Equal([]string{"RELEASED", "author", "releaser", "pass"}), released.Body)

	second := author.with("If-Match", first).must("PUT "+report, `{"definition": %s}`, selecting("2 AS n")).text("hash")
	s.Expect(standing()).To(Equal("DRAFT 2 over 1"))
	stale := releaser.with("If-Match", first).call("PUT "+report, `{"definition": %s}`, selecting("3 AS n"))
	s.Expect(stale).To(refused(409, "pipeline.version.conflict"))
	s.Expect(stale.text("details.current.hash")).To(Equal(second))

	request := author.must("POST /release-requests", `{"id": "team/report", "note": "A constant."}`)
	s.Expect(releaser.must("GET /release-requests?phase=OPEN").text("items.*.name")).To(ContainSubstring(request.text("name")))
	releaser.must("POST /release-requests/"+request.text("name")+"/decision", `{"approve": %q}`, request.text("hash"))
	s.Eventually(standing).Should(Equal("RELEASED 2 over 2"))

	releaser.must("POST "+report+"/current", `{"version": 1}`)
	s.Expect(standing()).To(Equal("RELEASED 1 over 1"))
	s.Expect(releaser.must("POST " + report + "/versions/2/discard").text("state")).To(Equal("DISCARDED"))
	s.Expect(releaser.call("POST /templates/team.sql.orders/versions/1/discard")).To(refused(409, "template.version.pinned"))
	s.Expect(releaser.must("POST " + report + "/versions/2/restore").text("state")).To(Equal("RELEASED"))

	third := author.with("If-Match", author.must("GET "+report).text("hash")).must("PUT "+report, `{"definition": %s}`, selecting("3 AS n")).text("hash")
	s.Expect(author.must("GET " + report + "/versions").text("items.*.state")).To(Equal(`["DRAFT","RELEASED","RELEASED"]`))
	s.Expect(author.must("GET " + report + "/versions/3").text("hash")).To(Equal(third))
	author.with("If-Match", third).must("POST " + report + "/draft/discard")
	s.Expect(standing()).To(HavePrefix("RELEASED"))
	s.Expect(author.with("If-Match", "0").call("PUT /pipelines/sales.by-id", `{"definition": %s}`, selecting("1"))).To(refused(409, "pipeline.version.managed_by_git"))
}

func TestEveryProblemIsNamedInTheAPIsOwnSpelling(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	invalid := s.admin.call("POST /pipelines", `{"id": "flat", "definition": {
		"parameters": {"startDate": {"type": "DAY"}}, "settings": {"max_parallel_nodes": 1000},
		"nodes": [{"id": "a", "type": "DQL", "source": "absent", "sql": "SELECT 1", "depends_on": ["b"]}]}}`)
	s.Expect(invalid.at("details.problems.*.path").value).To(ConsistOf(
		"id", "definition.parameters.startDate.type", "definition.settings.max_parallel_nodes", "definition.nodes[0].source", "definition.nodes[0].depends_on[0]"))
	s.Expect(s.admin.call("POST /pipelines", `{"id": "team/a", "definition": {"nodes": [{"dependsOn": []}]}}`).text("message")).
		To(ContainSubstring(`definition.nodes[0].dependsOn: there is no such field; did you mean "depends_on"?`))
	s.Expect(s.admin.call("POST /datasources", `{"name": "db", "dialect": "postgres"}`).text("details.problems.*.path")).To(Equal(`["url_secret_ref"]`))
	s.Expect(s.Kubectl("", "get", "pipelines", "-o", "name")).To(BeEmpty())
}

func TestAPersonPromotesAReleaseToAnotherDeployment(t *testing.T) {
	t.Parallel()
	from, to := newSite(t), newEmptySite(t)
	releaser := from.person("releaser").on(from.replica("--promotion-url=" + to.admin.url))
	from.Expect(releaseBoth(releaser, draftBoth(releaser)).text("state")).To(Equal("RELEASED"))
	const promote = "POST /pipelines/team.report/promote"
	from.Expect(releaser.call(promote)).To(refused(409, "promotion.target.not_configured"))

	server, key := to.key("staging", `"kind": "server"`)
	from.Expect(from.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "datapipelines-promotion"}, StringData: map[string]string{"key": key}})).To(Succeed())
	from.Expect(releaser.call(promote).text("caused_by.0")).To(HaveSuffix("lacks these Datasources: db (promotion.import.missing_datasource)"))
	to.Secret("db", from.db.URL)
	to.MustApply(manifest("Workspace", "default", "{authoring: false, secondPerson: true}") + "---\n" + manifest("Datasource", "db", "{dialect: postgres, urlSecretRef: {name: db, key: uri}}"))

	for range 2 {
		to.Expect(releaser.must(promote).text("state")).To(Equal("RELEASED"))
	}
	to.Expect(server.must("GET /promotion/inventory").text("items.*.id")).To(Equal(`["team/report","team/sql/orders"]`))
	to.Expect(to.admin.must("POST /pipelines/team.report/run").text("result.total_rows")).To(Equal("3"))

	bundle := releaser.must("GET /pipelines/team.report/export").text("")
	to.Expect(server.call("POST /promotion/push", "%s", strings.Replace(bundle, "SELECT id", "SELECT 1", 1))).To(refused(400, "promotion.import.hash_mismatch"))
}

func TestDpStatusTellsWhyAReleaseIsNotReady(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.MustApply(manifest("Pipeline", "team.checked", `{release: {version: 1}, nodes: [{id: one, type: DQL, source: db, sql: SELECT 1 AS n}],
  checks: [{id: empty, source: db, sql: SELECT count(*) FROM orders, expected: {value: 0}}]}`) + "---\n" +
		manifest("Pipeline", "team.lacking", `{nodes: [{id: one, type: DQL, source: absent, template: {id: team/none, version: 2}}]}`))
	s.admin.call("POST /pipelines/test.broken/run")

	s.Eventually(func() string { return s.dp("status", "team/checked") }).Should(MatchRegexp(
		`(?s)^✗ Pipeline team/checked.*No release is live.*v1, asked for by admin.*✓ Valid.*✗ ChecksPassed.*✗ check empty.*Datasources\n  ✓ db`))
	s.Expect(s.dp("status", "team/lacking")).To(MatchRegexp(`(?s)✗ Template team/none v2: there is no such version.*✗ absent: there is no such Datasource`))
	s.Eventually(func() string { return s.dp("status") }).Should(MatchRegexp(
		`(?s)Datasource: 1 of 1 ready.*Pipeline: 3 of 5 ready.*team.checked.*team.lacking.*Latest runs.*test/broken.*FAILED.*division by zero`))
}
