package api

import (
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/test/harness"
)

func says(text string) string {
	return `nodes: [{id: say, type: DQL, source: tempdb, sql: "SELECT '` + text + `' AS said"}]`
}

func (s *site) endpointsReasons() string {
	printed, _ := s.Kubectl("", "get", "endpoints.datapipelines.dev", "-o", `jsonpath={range .items[*]}{.metadata.name}={.status.conditions[?(@.type=="Ready")].reason} {end}`)
	return printed
}

func TestAnAgentPublishesOnlyWhatIsReleasedAndReadOnly(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.release("writer", `nodes: [{id: wipe, type: DML, source: db, sql: DELETE FROM orders, when: "false"}]`)
	s.release("parent", `nodes: [{id: child, type: PIPELINE, pipeline: {id: test/writer, version: 1}}, {id: one, type: DQL, source: db, sql: SELECT 1 AS n}]`)
	agent, _ := s.key("agent", `"kind": "mcp", "role": "author"`)
	create := func(name, path, pipeline string) answer {
		return agent.tool("endpoints_create", `{"name": "`+name+`", "path": "`+path+`", "pipeline": {"id": "`+pipeline+`"}}`)
	}
	s.Expect(create("a", "/test/v1/a", "test/broken").Code).To(Equal("endpoint.validation.pipeline_not_released"))
	s.Expect(create("a", "/test/v1/a", "test/parent")).To(And(HaveField("Code", "endpoint.pipeline_not_readonly"), HaveField("Body", ContainSubstring("test/writer v1"))))
	s.Expect(create("a", "/test/v1/{most}", "sales/by_id").Code).To(Equal("endpoint.validation.path_variable_unknown"))
	s.Expect(create("a", "/v2/test/a", "sales/by_id").Code).To(Equal("endpoint.validation.path_reserved"))

	made := create("orders", "/sales/v1/orders/{least}", "sales/by_id")
	s.Expect(made.text("status.version")).To(Equal("1"), made.Body)
	s.Expect(made.text("sample.key")).To(Equal("dp keys create NAME --kind endpoint --path /sales/v1/orders"))
	acme := s.customer("42")
	s.Expect(acme.rows("GET /" + made.text("sample.url"))).To(HaveSuffix(`[3,"123456789012345678.91"]]`))
	s.Expect(create("latest", "/sales/v1/orders/latest", "sales/by_id").Code).To(Equal("endpoint.validation.path_conflict"))
	s.Expect(create("orders", "/sales/v2/orders", "sales/by_id").Code).To(Equal("endpoint.name.taken"))
	s.Expect(s.person("viewer").call("DELETE /endpoints/orders")).To(refused(403, "auth.permission.denied"))
	s.Expect(s.admin.must("GET /endpoints-openapi").text("paths./api/sales/v1/orders/{least}.get.operationId")).To(Equal("orders"))

	s.Expect(agent.tool("endpoints_list", `{}`).text("items.*.name")).To(Equal(`["orders"]`))
	s.Expect(agent.tool("endpoints_delete", `{"name": "orders"}`).Code).To(BeEmpty())
	s.Eventually(func() answer { return acme.call("GET //api/sales/v1/orders/1") }).Should(refused(404, "endpoint.lookup.not_found"))
	s.Eventually(s.recorded).WithArguments(`SELECT name || ' ' || surface FROM audit_events WHERE workspace = :ws AND name LIKE 'endpoint.%published'`).
		Should(ConsistOf("endpoint.published mcp", "endpoint.unpublished mcp"))
}

func TestAnEndpointFollowsTheCurrentReleaseForAsLongAsThatIsReadOnly(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	acme := s.customer("42")
	call := func() answer { return acme.call("GET //api/test/v1/word") }
	s.Expect(s.Kubectl(manifest("Endpoint", "word", "{path: /test/v1/word, pipeline: {id: test/word}, cache: 1h}"), "apply", "-f", "-")).
		To(ContainSubstring("endpoint.validation.pipeline_not_released"), "it only warns")
	s.Eventually(call).Should(refused(409, "endpoint.validation.pipeline_not_released"))

	s.release("word", says("one"))
	s.Eventually(call).Should(HaveField("Body", ContainSubstring("one")))
	s.MustApply(manifest("Pipeline", "test.word", "{"+says("draft")+"}"))
	s.Expect(call().Body).To(ContainSubstring("one"))
	s.MustApply(manifest("Pipeline", "test.word", "{release: {version: 2}, "+says("two")+"}"))
	s.Eventually(call).Should(HaveField("Body", ContainSubstring("two")))

	s.MustApply(manifest("Endpoint", "pinned", "{path: /test/v1/pinned, pipeline: {id: test/word, version: 1}}"))
	s.MustApply(manifest("Pipeline", "test.word", `{release: {version: 3}, nodes: [
		{id: wipe, type: DML, source: db, sql: DELETE FROM orders}, {id: one, type: DQL, source: db, sql: SELECT 1 AS n}]}`))
	s.Eventually(call).Should(refused(409, "endpoint.pipeline_not_readonly"))
	s.Expect(s.db.Run(t, "SELECT count(*) FROM orders")).To(ConsistOf("3"))
	s.Eventually(s.endpointsReasons).Should(Equal("pinned=Published word=PipelineNotReadonly"))
	s.Expect(acme.rows("GET //api/test/v1/pinned")).To(Equal(`[["one"]]`))
	printed, _ := s.Kubectl("", "delete", "pipelineversion", "test.word.v1")
	s.Expect(printed).To(ContainSubstring("pinned by the Endpoint pinned"))
}

func TestNoOtherWorkspaceOrEndpointTakesAPath(t *testing.T) {
	t.Parallel()
	ours, theirs := newEmptySite(t), newEmptySite(t)
	var racing sync.WaitGroup
	for word, s := range map[string]*site{"ours": ours, "theirs": theirs} {
		s.release("word", says(word))
		racing.Go(func() { s.publish("word", "") })
	}
	racing.Wait()
	ourKey, theirKey := ours.customer("1"), theirs.customer("1")
	ours.Expect(ourKey.rows("GET //api/test/v1/word")).To(Equal(`[["ours"]]`))
	ours.Expect(theirKey.with("DP-Workspace", ours.Namespace).rows("GET //api/test/v1/word")).To(Equal(`[["theirs"]]`))

	// An older Endpoint that moves to the path does not take it either.
	ours.release("rival", says("rival"))
	ours.MustApply(manifest("Endpoint", "younger", "{path: /test/v1/taken, pipeline: {id: test/rival}}"))
	ours.Eventually(ours.endpointsReasons).Should(Equal("word=Published younger=Published"))
	ours.MustApply(manifest("Endpoint", "word", "{path: /test/v1/taken, pipeline: {id: test/word}}"))
	ours.Eventually(ours.endpointsReasons).Should(Equal("word=PathConflict younger=Published"))
	ours.Expect(ourKey.rows("GET //api/test/v1/taken")).To(Equal(`[["rival"]]`))
	ours.Eventually(func() int { return ourKey.call("GET //api/test/v1/word").Status }).Should(Equal(404), "though another workspace has that path")

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: theirs.Namespace}}
	theirs.Expect(theirs.Delete(t.Context(), namespace)).To(Succeed())
	theirs.Eventually(func() error {
		return theirs.Get(t.Context(), client.ObjectKeyFromObject(namespace), &corev1.Namespace{})
	}).
		WithTimeout(2 * harness.Patience).Should(MatchError(ContainSubstring("not found")))
	theirs.Expect(theirs.Create(t.Context(), namespace)).To(Succeed())
	theirs.release("word", says("heir"))
	theirs.MustApply(manifest("Endpoint", "word", "{path: /test/v1/word, pipeline: {id: test/word}}"))
	theirs.Eventually(theirs.endpointsReasons).Should(Equal("word=Published"))
	theirs.Expect(theirKey.call("GET //api/test/v1/word")).To(refused(401, "auth.api_key.invalid"))
}

func TestEndpointsTravelWithTheirRelease(t *testing.T) {
	t.Parallel()
	staging, byFiles, byPush := newEmptySite(t), newEmptySite(t), newEmptySite(t)
	staging.release("word", says("promoted"))
	staging.publish("word", `, "cache": "5s"`)

	byFiles.MustApply(staging.dp("export", "test/word"))
	server, _ := byPush.key("staging", `"kind": "server"`)
	server.must("POST /promotion/push", "%s", staging.admin.must("GET /pipelines/test.word/export").text(""))
	for _, s := range []*site{byFiles, byPush} {
		s.Eventually(s.endpointsReasons).Should(Equal("word=Published"))
		s.Expect(strings.Fields(s.customer("1").must("GET //api/test/v1/word?format=csv-raw").Body)).To(HaveExactElements("said", "promoted"))
	}
}
