package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
)

// tangle releases pipelines that only a table ties together, and leaves pins of an earlier version, of a draft and of nothing.
func (s *site) tangle() {
	s.t.Helper()
	const (
		load  = `nodes: [{id: load, type: DQL, source: db, template: {id: test/fetch, version: %d}, output: {target: datasource, datasource: db, table: sums, mode: replace}}]`
		child = `{id: child, type: PIPELINE, pipeline: {id: test/reader, version: %d}, output: {target: caller}}`
	)
	s.MustApply(manifest("Template", "test.fetch", `{release: {version: 1}, body: "SELECT id, total FROM orders"}`))
	s.release("load", fmt.Sprintf(load, 1))
	s.release("reader", `nodes: [{id: read, type: DQL, source: db, sql: SELECT total FROM sums}]`)
	s.release("parent", "nodes: ["+fmt.Sprintf(child, 1)+"]")
	s.publish("reader", "")
	s.MustApply(strings.Join([]string{
		manifest("Pipeline", "test.reader", `{release: {version: 2}, nodes: [{id: read, type: DQL, source: db, sql: "SELECT id, total FROM sums"}]}`),
		manifest("PipelineVersion", "test.reader.v9", `{id: test.reader, version: 9, definition: {nodes: [{id: read, type: DQL, source: absent, sql: SELECT 1}]}}`),
		manifest("Template", "test.fetch", `{body: "SELECT id, total - tax AS total FROM orders"}`),
		manifest("Pipeline", "test.load", "{"+fmt.Sprintf(load, 2)+"}"),
		manifest("Pipeline", "test.lost", `{nodes: [{id: read, type: DQL, source: db, template: {id: test/fetch, version: 7}}]}`),
		manifest("Schedule", "leap", `{cron: "0 0 29 2 *", pipeline: {id: test/parent}}`),
	}, "---\n"))
	s.awaitReady("pipeline/test.reader")
	s.awaitReady("pipeline/test.load")
	s.Expect(s.Kubectl("", "wait", "--for=condition=Ready=false", "--timeout=1m", "pipelineversion/test.reader.v9", "pipeline/test.lost")).To(HaveSuffix("met"))
}

func TestACommandOnOneThingSaysTheSameInACrowdedWorkspace(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.tangle()
	viewer := s.As("viewer", "datapipelines-viewer")
	var selections atomic.Int32
	api, _ := url.Parse(s.admin.url)
	counting := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		if r.SetURL(api); strings.HasSuffix(r.In.URL.Path, "/objects/select") {
			selections.Add(1)
		}
	}})
	defer counting.Close()
	down := httptest.NewServer(http.NotFoundHandler())
	defer down.Close()
	say := func(command, through string) string {
		stdout, stderr, status := dp(t, viewer, append(strings.Fields(command), "--api-url", through)...)
		return fmt.Sprint(stderr, stdout, status)
	}

	// Each command, and some of what it must say.
	commands := map[string]string{
		"versions test/reader":             "9 ",
		"export test/reader":               "kind: Endpoint",
		"status test/parent":               "test/reader v1",
		"diff test/load --rows 0":          "Schedules: leap",
		"explain test/parent -o json":      "test/reader@v1",
		"explain test/lost --drafts":       "(it has 1, 2)",
		"explain test/lod":                 "test/load",
		"lineage db.orders total --impact": "schedule:leap",
		"lineage test/parent --drafts":     "db.orders.tax",
		"graph test/lost db.sums --drafts": "no version 7",
	}
	said := map[string]string{}
	for command, part := range commands {
		said[command] = say(command, counting.URL)
		s.Expect(said[command]).To(ContainSubstring(part), command)
	}
	s.Expect(selections.Load()).To(BeZero())

	var many strings.Builder
	for n := range 100 {
		many.WriteString(manifest("Pipeline", fmt.Sprintf("many.p%03d", n), "{nodes: [{id: one, type: DQL, source: tempdb, sql: SELECT 1}]}") + "---\n")
	}
	s.Expect(s.Kubectl(many.String(), "create", "--validate=false", "-f", "-")).To(HaveSuffix("created"))
	for command := range commands {
		s.Expect(say(command, counting.URL)).To(Equal(said[command]), command)
	}
	s.Expect(selections.Load()).To(BeEquivalentTo(len(commands)))
	for _, command := range []string{"status test/parent", "diff test/load --rows 0"} {
		warning, rest, _ := strings.Cut(say(command, down.URL), "404 page not found")
		s.Expect(warning).To(HavePrefix("warning: listing the whole workspace"))
		s.Expect(rest).To(HaveSuffix(said[command]))
	}

	selected := s.admin.must("POST /objects/select", `{"around": ["test/load"], "drafts": true}`).text("objects.*.object.metadata.name")
	s.Expect(selected).To(And(ContainSubstring("test.reader.v1"), Not(ContainSubstring("many.")), Not(ContainSubstring("sales."))))
	s.Expect(s.admin.call("POST /objects/select", `{"changing": [{"kind": "Pipeline", "id": "test/load", "hash": "earlier"}]}`).Status).To(Equal(http.StatusConflict))
	s.Expect(s.admin.call("POST /objects/select", `{"versions_of": {"kind": "Secret", "id": "db"}}`).Status).To(Equal(http.StatusBadRequest))
}
