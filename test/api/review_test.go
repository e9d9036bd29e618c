package api

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEverySurfaceOfAReleaseSaysWhatItMeans(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.MustApply(manifest("Workspace", "default", `{rules: [{id: all, name: Every order counts, owner: finance, appliesTo: [{model: sales/by_id}]}]}`))
	s.MustApply(manifest("Schedule", "leap", `{cron: "0 0 29 2 *", pipeline: {id: sales/by_id}}`))
	s.Expect(s.Kubectl("", "patch", "pipeline", "sales.by-id", "--type=json", "-p",
		`[{"op": "remove", "path": "/spec/release"}, {"op": "replace", "path": "/spec/nodes/1/sql", "value": "SELECT id, total FROM orders WHERE total > 5"}]`)).To(HaveSuffix("patched"))
	says := ContainSubstring("Now keeps only orders where total is more than 5.")
	agent, _ := s.key("agent", `"kind": "mcp", "role": "author"`)

	s.Eventually(func() string { return agent.tool("pipelines_review", `{"id": "sales/by_id"}`).text("owners") }).Should(Equal(`["finance"]`))
	s.Expect(agent.tool("rules_list", `{"node": "sales/by_id"}`).text("items.*.name")).To(Equal(`["Every order counts"]`))
	preview := s.admin.must("GET /pipelines/sales.by-id/release")
	s.Expect(preview.text("review.changes.0.findings.*.text")).To(says)
	s.Expect(preview.text("review.affected.*.node")).To(Equal(`["sales/by_id","schedule:leap"]`))
	s.Expect(s.admin.call("GET /pipelines/no.such/review").Status).To(Equal(http.StatusNotFound))

	name := agent.tool("release_requests_create", `{"id": "sales/by_id", "note": "Small orders are noise."}`).text("name")
	s.Expect(s.admin.must("GET /release-requests/" + name).text("review.rules.*.touched")).To(Equal("[true]"))
	s.Eventually(s.Kubectl).WithArguments("", "get", "releaserequest", name, "-o", "yaml").Should(And(says, ContainSubstring("Schedules: leap")))
	s.Expect(s.dp("approve", name, "--yes")).To(And(says, ContainSubstring("released")))
	s.Expect(s.admin.must("GET /release-requests/" + name).text("review_lines")).To(says)
}
