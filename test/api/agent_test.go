package api

import (
	"bufio"
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

var buildAgent = sync.OnceValue(func() error {
	script := "{ [ -d node_modules ] || npm ci --no-audit --no-fund; } && npm run build"
	if printed, err := inAgentFolder(exec.Command("sh", "-c", script)).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, printed)
	}
	return nil
})

func inAgentFolder(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = "agent"
	return cmd
}

// runAgent runs one of the scripts to its end, and has a person act each time that it hands over.
func (s *site) runAgent(script, key string, person func(turn, subject string)) {
	s.t.Helper()
	s.Expect(buildAgent()).To(Succeed())
	var complaints strings.Builder
	agent := inAgentFolder(exec.CommandContext(s.t.Context(), "node", "dist/"+script+".js"))
	agent.Env, agent.Stderr = append(os.Environ(), "DP_URL="+s.admin.url, "DP_KEY="+key), &complaints
	toAgent, _ := agent.StdinPipe()
	fromAgent, _ := agent.StdoutPipe()
	s.Expect(agent.Start()).To(Succeed())
	for lines := bufio.NewScanner(fromAgent); lines.Scan(); fmt.Fprintln(toAgent) {
		turn, subject, _ := strings.Cut(lines.Text(), " ")
		person(turn, subject)
	}
	s.Expect(agent.Wait()).To(Succeed(), complaints.String())
}

func TestAnAgentOnTheOfficialClientAuthorsAndAPersonReleases(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	releaser := s.As("releaser", "datapipelines-releaser")
	key := parse(s.dp("keys", "create", "analyst", "--kind", "mcp", "--role", "author", "-o", "json"))
	agentUser := "datapipelines:key:analyst:" + key.text("id")

	s.runAgent("agent", key.text("key"), func(turn, subject string) {
		if turn == "edit" {
			s.Expect(releaser.Kubectl("", "patch", "pipeline", "sales.revenue-by-region", "--type=merge", "-p", `{"spec": {"description": "Edited by a person."}}`)).
				To(HaveSuffix("patched"))
		} else {
			_, stderr, status := dp(t, releaser, "approve", subject, "--yes")
			s.Expect(status).To(BeZero(), stderr)
		}
	})

	stamp := func(object, stamp string) string {
		printed, err := s.Kubectl("", "get", object, "-o", `jsonpath={..metadata.annotations.datapipelines\.dev/`+stamp+`}`)
		s.Expect(err).NotTo(HaveOccurred(), printed)
		return parse(printed).text("user") + " " + parse(printed).text("surface")
	}
	for _, version := range []string{"pipelineversion/sales.revenue-by-region.v1", "templateversion/sales.orders-over.v1"} {
		s.Expect(stamp(version, "edited-by")).To(Equal(agentUser + " mcp"))
		s.Expect(s.Kubectl("", "get", version)).To(MatchRegexp(`RELEASED +true +releaser`))
	}
	s.Expect(stamp("executions", "requested-by")).To(Equal(agentUser + " mcp"))
	s.Expect(stamp("releaserequests", "requested-by")).To(Equal(agentUser + " mcp"))
	s.Expect(stamp("releaserequests", "decided-by")).To(Equal("releaser cli"))

	calls := s.recorded(`SELECT concat_ws(' ', name, details->>'tool', id, details->>'outcome', details->>'sqlLength')
		FROM audit_events WHERE workspace = :ws AND actor = '` + agentUser + `' AND surface = 'mcp'`)
	s.Expect(calls).To(ContainElements(
		"mcp.tool.called sql_probe db ok 34",
		"mcp.tool.called pipelines_update sales/revenue_by_region pipeline.version.conflict",
		"mcp.tool.write pipelines_update sales/revenue_by_region ok",
	))
	s.Expect(s.recorded(`SELECT details FROM audit_events WHERE workspace = :ws`)).NotTo(ContainElement(ContainSubstring("DISTINCT")))
}

// The suite's other scenarios need its own sample server's tools, or capabilities that are not offered.
func TestTheConformanceScenariosThatFitAnyServerPass(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	s.Expect(buildAgent()).To(Succeed())
	_, key := s.key("suite", `"kind": "mcp"`)
	api, _ := url.Parse(s.admin.url)
	// The suite cannot send a key.
	withKey := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(api)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("DP-API-Key", key)
	}})
	defer withKey.Close()
	suite := inAgentFolder(exec.CommandContext(t.Context(), "node_modules/.bin/conformance", "server", "--url", withKey.URL+"/mcp"))
	printed, _ := suite.CombinedOutput()
	_, summary, _ := strings.Cut(string(printed), "SUMMARY")
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection", "server-sse-multiple-streams"} {
		s.Expect(summary).To(ContainSubstring("✓ "+scenario+":"), string(printed))
	}
}

func TestEachProtocolVersionIsSpokenWithNoSessionKept(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	agent, _ := s.key("agent", `"kind": "mcp"`)
	agent = agent.with("Content-Type", "application/json").with("Accept", "application/json, text/event-stream")
	for _, version := range []string{"2025-06-18", "2025-11-25"} {
		hello := agent.must("POST //mcp", `{"jsonrpc": "2.0", "id": 1, "method": "initialize",
			"params": {"protocolVersion": %q, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}`, version)
		s.Expect(parse(hello.Body).text("result.protocolVersion")).To(Equal(version))
		agent.with("Mcp-Protocol-Version", version).must("POST //mcp", `{"jsonrpc": "2.0", "id": 2, "method": "ping"}`)
	}
	called := agent.with("Mcp-Protocol-Version", "2026-07-28").with("Mcp-Method", "tools/call").with("Mcp-Name", "pipelines_list").
		must("POST //mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "pipelines_list", "_meta": {
			"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {},
			"io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"}}}}`)
	s.Expect(parse(called.Body).text("result.structuredContent.items")).To(Equal("[]"), called.Body)
}
