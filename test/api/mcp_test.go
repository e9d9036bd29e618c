package api

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func (s *site) agent(name string) caller {
	s.t.Helper()
	agent, _ := s.key(name, `"kind": "mcp", "role": "author"`)
	return agent.with("Content-Type", "application/json").with("Accept", "application/json, text/event-stream")
}

// connected is a client of its own, which has been through the protocol's greeting.
func (c caller) connected() caller {
	c.t.Helper()
	hello := c.must("POST //mcp", `{"jsonrpc": "2.0", "id": 1, "method": "initialize",
		"params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}`)
	return c.with("Mcp-Session-Id", hello.Header.Get("Mcp-Session-Id"))
}

func TestAClientCancelsOnlyItsOwnCall(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	shared := s.agent("shared")
	first, second, idle := shared.connected(), shared.connected(), shared.connected()
	otherKey := s.agent("other").with("Mcp-Session-Id", second.header["Mcp-Session-Id"])
	// All clients count their requests from the same number.
	const execute = `{"jsonrpc": "2.0", "id": 7, "method": "tools/call",
		"params": {"name": "pipelines_execute", "arguments": {"id": "test/gated"}, "_meta": {"progressToken": 1}}}`
	const cancel = `{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}`
	kept := second.stream("POST //mcp", execute)
	idle.call("POST //mcp", cancel)
	otherKey.call("POST //mcp", cancel)
	keptWithoutSession := shared.stream("POST //mcp", execute)
	shared.call("POST //mcp", cancel)
	first.stream("POST //mcp", execute)
	s.Expect(first.call("POST //mcp", cancel)).To(And(HaveField("Status", http.StatusAccepted), HaveField("Body", "")))

	s.Eventually(func() string { return shared.tool("executions_list", "{}").text("items.0.phase") }).Should(Equal("ABORTED"))
	s.openGate()
	for _, messages := range [][]event{kept.rest(), keptWithoutSession.rest()} {
		s.Expect(messages[len(messages)-1].text("result.structuredContent.result.rows")).To(Equal("[[1]]"))
	}
	first.must("DELETE //mcp")
}

func TestMCPRefusesAsItsSpecificationSays(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	agent := s.agent("agent")
	const ping = `{"jsonrpc": "2.0", "id": 1, "method": "ping"}`
	s.Expect(agent.with("Origin", agent.url).must("POST //mcp", ping).Header.Get("X-Accel-Buffering")).To(Equal("no"))
	for _, origin := range []string{"https://other.example", "null"} {
		s.Expect(agent.with("Origin", origin).call("POST //mcp", ping).Status).To(Equal(http.StatusForbidden))
	}
	for key, challenge := range map[string]string{"": `Bearer realm="datapipelines"`, "Bearer dpk_no.such": `Bearer realm="datapipelines", error="invalid_token"`} {
		s.Expect(agent.with("Authorization", key).call("POST //mcp", ping).Header.Get("WWW-Authenticate")).To(Equal(challenge))
	}
	s.Expect(agent.with("Mcp-Protocol-Version", "1999-01-01").call("POST //mcp", ping).Status).To(Equal(http.StatusBadRequest))
	s.Expect(agent.call("GET //mcp").Status).To(Equal(http.StatusMethodNotAllowed))
	s.Expect(agent.call("POST //mcp", `{"jsonrpc": "2.0", "method": "notifications/initialized"}`).Status).To(Equal(http.StatusAccepted))
	s.Expect(parse(agent.must("POST //mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"cursor": "?"}}`).Body).text("error.code")).To(Equal("-32602"))
	agent.on(s.replica("--max-body-bytes=8000000")).must("POST //mcp", ping+strings.Repeat(" ", 5<<20))

	for _, name := range []string{"pipelines_release", "endpoint_absent", "endpoint_"} {
		s.Expect(parse(agent.tool(name, "{}").Body).text("error.code")).To(Equal("-32602"), name)
	}
	s.Expect(s.recorded(`SELECT id FROM audit_events WHERE workspace = :ws AND name = 'mcp.tool.called' AND details->>'tool' = 'unknown'`)).
		To(ContainElements("pipelines_release", "endpoint_absent"))
}
