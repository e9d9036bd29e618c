package api

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheGraphShowsReleasesOrDraftsAsTheyAreNow(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	viewer := s.person("viewer")
	s.Expect(viewer.must("GET /graph?around=db.orders").text("nodes.*.name")).To(Equal(`["db.orders","sales/by_id:fetch","sales/by_id:report","sales/by_id"]`))
	s.Expect(viewer.call("GET /graph/nodes/test.broken")).To(refused(http.StatusNotFound, "graph.node.not_found"))
	s.Expect(viewer.must("GET /graph/nodes/test.broken?drafts=true").text("steps.*.node.short")).To(Equal(`["divide"]`))
	s.Expect(viewer.must("GET /graph/search?q=total&limit=1").text("items.0.node")).To(Equal("db.orders"))

	const lineage = "GET /graph/nodes/sales.by-id/lineage?column=total"
	s.Expect(viewer.must(lineage + "&drafts=true").text("sources.*.column")).To(Equal(`["total"]`))
	s.Expect(s.Kubectl("", "patch", "pipeline", "sales.by-id", "--type=json", "-p",
		`[{"op": "remove", "path": "/spec/release"}, {"op": "replace", "path": "/spec/nodes/1/sql", "value": "SELECT total - tax AS total FROM orders"}]`)).To(HaveSuffix("patched"))
	s.Expect(viewer.must(lineage + "&drafts=true").text("sources.*.column")).To(Equal(`["tax","total"]`))
	s.Expect(viewer.must(lineage).text("sources.*.column")).To(Equal(`["total"]`))
	s.Expect(viewer.must("GET /pipelines/sales.by-id/explanation").text("columns.*.name")).To(Equal(`["total"]`))
	s.Expect(viewer.must("GET /pipelines/sales.by-id/explanation?version=1").text("story.columns.*.name")).To(Equal(`["id","total"]`))
	s.Expect(viewer.call("GET /pipelines/sales.by-id/explanation?version=7")).To(refused(http.StatusNotFound, "pipeline.version.not_found"))

	s.MustApply(manifest("Schedule", "leap", `{cron: "0 0 29 2 *", pipeline: {id: sales/by_id}}`))
	s.Expect(viewer.must("GET /graph/nodes/db.orders/impact?column=id").text("consumers")).To(Equal(`["schedule:leap"]`))
	s.Expect(s.dp("lineage", "sales/by_id", "--drafts")).To(MatchRegexp(`total +db.orders.tax, db.orders.total`))

	agent, _ := s.key("agent", `"kind": "mcp", "role": "viewer"`)
	s.Eventually(func() string { return agent.tool("graph_get", `{"around": "db.orders"}`).text("nodes.*.name") }).Should(ContainSubstring("schedule:leap"))
	s.Expect(agent.tool("graph_search", `{"q": "total", "limit": 1}`).text("items.0.node")).To(Equal("db.orders"))
	s.Expect(agent.tool("graph_explain", `{"node": "sales/by_id"}`).text("columns.*.name")).To(Equal(`["id","total"]`))
	s.Expect(agent.tool("graph_lineage", `{"node": "sales/by_id", "column": "total", "drafts": true}`).text("sources.*.column")).To(Equal(`["tax","total"]`))
	s.Expect(agent.tool("graph_impact", `{"node": "db.orders", "column": "id"}`).text("consumers")).To(Equal(`["schedule:leap"]`))

	stranger := viewer.with("DP-Workspace", "default")
	s.Expect(stranger.call("GET /graph").Status).To(Equal(http.StatusForbidden))
}

func TestAGraphPastItsLimitIsGivenOnlyInParts(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "dbt", "--project")
	d.Expect(d.anyone.must("GET /graph/search?q=t99999").text("items")).To(Equal("[]"))
	var tables strings.Builder
	for n := range 100_000 {
		fmt.Fprintf(&tables, "{name: t%d}, ", n)
	}
	d.Expect(os.WriteFile(filepath.Join(d.dir, "models", "many.yml"), []byte("sources: [{name: many, tables: ["+tables.String()+"]}]"), 0o600)).To(Succeed())

	d.Expect(d.anyone.call("GET /graph")).To(refused(http.StatusBadRequest, "graph.view.too_large"))
	found := d.anyone.must("GET /graph/search?q=t99999").text("items.0.node")
	d.Expect(d.anyone.must("GET /graph?around=" + found).text("nodes.*.name")).To(ContainSubstring("t99999"))
}
