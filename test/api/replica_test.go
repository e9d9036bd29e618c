package api

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/internal/local"
	"github.com/datapipelines-dev/datapipelines/test/harness"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// replica is dp api in a process of its own, beside the plane's.
type replica struct {
	*exec.Cmd
	url, log string
}

func (s *site) freeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	return listener.Addr().String()
}

// replica takes variables as NAME=VALUE, and flags.
func (s *site) replica(settings ...string) *replica {
	s.t.Helper()
	config, err := harness.Plane.APIConfig()
	s.Expect(err).NotTo(HaveOccurred())
	kubeconfig, err := local.Kubeconfig(config, "default")
	s.Expect(err).NotTo(HaveOccurred())
	dir, address := s.t.TempDir(), s.freeAddress()
	s.Expect(os.WriteFile(filepath.Join(dir, "kubeconfig"), kubeconfig, 0o600)).To(Succeed())

	r := &replica{url: "http://" + address, log: filepath.Join(dir, "log")}
	r.Cmd = s.Command("api", "--address", address, "--endpoints-address", "127.0.0.1:0", "--url", r.url,
		"--metrics-address", "0", "--probe-address", "0", "--log-level", "debug")
	r.Env = append(r.Env, "KUBECONFIG="+filepath.Join(dir, "kubeconfig"), "DP_RECORD_URL="+harness.Plane.Settings.RecordURL)
	for _, setting := range settings {
		if strings.HasPrefix(setting, "--") {
			r.Args = append(r.Args, setting)
		} else {
			r.Env = append(r.Env, setting)
		}
	}
	log, err := os.Create(r.log)
	s.Expect(err).NotTo(HaveOccurred())
	defer log.Close()
	r.Stderr = log
	s.Expect(r.Start()).To(Succeed())
	s.t.Cleanup(func() { _ = r.Wait() })
	s.Eventually(func() (*http.Response, error) { return http.Get(r.url + "/skill.md") }).Should(HaveHTTPStatus(http.StatusOK))
	return r
}

func (c caller) on(r *replica) caller {
	c.url = r.url
	return c
}

// recorded queries the record with psql. In the query, :ws is the workspace.
func (s *site) recorded(query string) []string {
	s.t.Helper()
	var namespace corev1.Namespace
	s.Expect(s.Get(s.t.Context(), client.ObjectKey{Name: s.Namespace}, &namespace)).To(Succeed())
	record := servers.Database{Server: servers.Postgres, URL: harness.Plane.Settings.RecordURL}
	return record.Run(s.t, strings.ReplaceAll(query, ":ws", "'"+string(namespace.UID)+"'"))
}

// tool calls one over MCP. A refusal of the tool's has the status of its HTTP answer, 200.
func (c caller) tool(name, arguments string) answer {
	c.t.Helper()
	a := c.with("Content-Type", "application/json").with("Accept", "application/json, text/event-stream").
		call("POST //mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, name, arguments)
	if a.Status == http.StatusOK {
		a.tree = parse(parse(a.Body).text("result.content.0.text"))
		a.Code = a.text("error.code")
	}
	return a
}
