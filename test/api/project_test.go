package api

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/project"
	"github.com/datapipelines-dev/datapipelines/internal/rest"
)

// desk is dp serve on a copy of an example, which is in Git so that something else tells what has changed.
type desk struct {
	*WithT
	dir            string
	person, anyone caller
}

func newDesk(t *testing.T, example, flag string, more ...string) *desk {
	t.Helper()
	d := &desk{WithT: NewWithT(t), dir: t.TempDir()}
	d.Expect(os.CopyFS(d.dir, os.DirFS("../../examples/"+example))).To(Succeed())
	d.git("init")
	serve := exec.Command(os.Args[0], append([]string{"serve", flag, d.dir, "--port", "0"}, more...)...)
	stdout, _ := serve.StdoutPipe()
	d.Expect(serve.Start()).To(Succeed())
	t.Cleanup(func() {
		d.Expect(serve.Process.Signal(syscall.SIGTERM)).To(Succeed())
		d.Expect(serve.Wait()).To(Succeed())
	})
	first, err := bufio.NewReader(stdout).ReadString('\n')
	d.Expect(first, err).To(HavePrefix("For you:"))
	url, token, _ := strings.Cut(strings.Fields(first)[2], "/#token=")
	d.anyone = caller{t: t, url: url}
	d.person = d.anyone.with("Authorization", "Bearer "+token)
	return d
}

func (d *desk) git(args ...string) string {
	printed, err := exec.Command("git", append([]string{"-C", d.dir, "-c", "core.autocrlf=false"}, args...)...).CombinedOutput()
	d.Expect(err).NotTo(HaveOccurred(), string(printed))
	return string(printed)
}

func (d *desk) replace(file, old, with string) {
	content, err := os.ReadFile(filepath.Join(d.dir, file))
	d.Expect(string(content), err).To(ContainSubstring(old))
	d.Expect(os.WriteFile(filepath.Join(d.dir, file), []byte(strings.ReplaceAll(string(content), old, with)), 0o644)).To(Succeed())
}

// changedLines are those that differ from Git's index.
func (d *desk) changedLines() (lines []string) {
	for line := range strings.SplitSeq(d.git("diff", "--no-color", "--no-ext-diff", "--unified=0"), "\n") {
		if strings.IndexAny(line, "+-") == 0 && !strings.HasPrefix(line, "+++") && !strings.HasPrefix(line, "---") {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestAnAgentProposesAPersonAcceptsAndOnlyTheIntendedLinesDiffer(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, "dbt", "--project")
			d.Expect(buildAgent()).To(Succeed())
			d.replace("models/marts/monthly_revenue.sql", "\n", "\r\n")
			d.git("add", ".")

			var complaints strings.Builder
			agent := inAgentFolder(exec.CommandContext(t.Context(), "node", "dist/proposer.js"))
			// Over MCP, even the person's token is an agent's.
			key := strings.TrimPrefix(d.person.header["Authorization"], "Bearer ")
			agent.Env, agent.Stderr = append(os.Environ(), "DP_URL="+d.anyone.url, "DP_KEY="+key), &complaints
			if transport == "stdio" {
				agent.Args = append(agent.Args, os.Args[0], "mcp", "--project", d.dir)
			}
			toAgent, _ := agent.StdinPipe()
			fromAgent, _ := agent.StdoutPipe()
			d.Expect(agent.Start()).To(Succeed())
			for lines := bufio.NewScanner(fromAgent); lines.Scan(); fmt.Fprintln(toAgent) {
				if turn, id, _ := strings.Cut(lines.Text(), " "); turn == "comment" {
					d.Expect(d.changedLines()).To(BeEmpty())
					d.person.must("POST /proposals/"+id+"/comments", `{"text": "Placed orders count."}`)
				} else {
					d.person.must("POST /proposals/" + id + "/accept")
				}
			}
			d.Expect(agent.Wait()).To(Succeed(), complaints.String())

			d.Expect(d.changedLines()).To(Equal([]string{
				"-    label: Revenue", "+    label: Net revenue",
				"-        description: In euros.  # with VAT", "+        description: In euros, before refunds.  # with VAT",
				"-where status <> 'cancelled'\r", "+where status not in ('cancelled', 'refunded')\r",
			}))
			d.Expect(d.git("ls-files", "--others", "--directory")).To(Equal(".datapipelines/\n"))
		})
	}
}

const aProposal = `{"title": "Count them all", "files": [{"path": "models/marts/monthly_revenue.sql", "content": "select 1 as revenue"}]}`

func TestOnlyAPersonsTokenChangesAProjectsFiles(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "dbt", "--project")
	d.git("add", ".")
	proposal := "POST /proposals/" + d.person.must("POST /proposals", aProposal).text("id")
	d.Expect(d.anyone.must("GET /project").text("signed_in")).To(Equal("false"))
	for _, route := range []string{proposal + "/accept", proposal + "/reject", "PUT /graph/nodes/orders/docs", "PUT /glossary/a"} {
		d.Expect(d.anyone.call(route)).To(HaveField("Status", http.StatusUnauthorized), route)
		d.Expect(d.anyone.with("Authorization", "Bearer dps_guess").call(route)).To(HaveField("Status", http.StatusUnauthorized), route)
	}
	for header, value := range map[string]string{"Origin": "http://localhost:1", "Sec-Fetch-Site": "cross-site"} {
		d.Expect(d.person.with(header, value).call(proposal + "/accept")).To(refused(403, "project.request.origin_refused"))
		d.Expect(d.anyone.with(header, value).call("POST //mcp", "{}")).To(refused(403, "project.request.origin_refused"))
	}
	rebound, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, d.anyone.url+"/api/v1/graph", nil)
	rebound.Host = "rebound.example"
	response, err := http.DefaultClient.Do(rebound)
	d.Expect(response, err).To(HaveHTTPStatus(http.StatusForbidden))
	response.Body.Close()
	d.Expect(d.changedLines()).To(BeEmpty())

	d.replace("models/marts/monthly_revenue.sql", "group by 1", "group by month")
	stale := d.person.call(proposal + "/accept")
	d.Expect(stale).To(refused(409, "proposal.files.stale"))
	d.Expect(stale.text("details.changed_files")).To(Equal(`["models/marts/monthly_revenue.sql"]`))
	d.Expect(d.person.must(proposal+"/accept", `{"force": true}`).text("status")).To(Equal("accepted"))

	d.Expect(d.person.call("PUT /graph/nodes/orders/docs", `{"columns": {"amuont": "x"}}`).Body).To(ContainSubstring("did you mean"))
	d.Expect(d.person.must("PUT /graph/nodes/stg_orders/docs", `{"description": "Say {{ this }}."}`).text("path")).To(Equal("models/staging/schema.yml"))
	d.Expect(d.anyone.must("GET /graph/nodes/stg_orders").text("node.description")).To(Equal("Say {{ this }}."))
}

func TestAReadOnlyServerTakesNoProposal(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "dbt", "--project", "--read-only")
	d.Expect(d.person.call("POST /proposals", aProposal)).To(refused(403, "project.files.read_only"))
}

func TestManifestsAreServedAsTheyAreOnDisk(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "hello", "-f")
	before := d.anyone.must("GET /project")
	d.Expect(before.text("kind")).To(Equal("manifests"))
	d.Expect(d.person.call("POST /proposals", aProposal)).To(HaveField("Status", http.StatusNotFound))
	added := manifest("Pipeline", "demo.added", "{nodes: [{id: one, type: DQL, source: tempdb, sql: SELECT 1 AS n}]}")
	d.Expect(os.WriteFile(filepath.Join(d.dir, "added.yaml"), []byte(added), 0o644)).To(Succeed())
	d.Expect(d.anyone.must("GET /graph/nodes/demo.added").text("columns.0.name")).To(Equal("n"))
	d.Expect(d.anyone.must("GET /project").text("revision")).NotTo(Equal(before.text("revision")))
}

func TestBeyondLoopbackEveryRequestTakesAToken(t *testing.T) {
	t.Parallel()
	g, folder := NewWithT(t), project.Open("../../examples/dbt", dbt.Options{})
	server := httptest.NewServer(rest.NewLocal(&app.Local{Live: folder.Live, Folder: folder}, rest.Door{PersonToken: "dps_a", AgentToken: "dpk_b"}))
	defer server.Close()
	anyone := caller{t: t, url: server.URL}
	agent := anyone.with("Authorization", "Bearer dpk_b")
	g.Expect(anyone.call("GET /graph")).To(HaveField("Status", http.StatusUnauthorized))
	g.Expect(agent.must("GET /project").text("signed_in")).To(Equal("false"))
	g.Expect(agent.call("POST /proposals/a/accept")).To(HaveField("Status", http.StatusUnauthorized))
}

func TestOnlyAPersonAsksTheAIAndOnlyOnce(t *testing.T) {
	var asked atomic.Int32
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"stop_reason": "end_turn", "content": [{"type": "text", "text": "{\"summary\": \"The orders.\"}"}]}`)
	}))
	defer mock.Close()
	t.Setenv("ANTHROPIC_BASE_URL", mock.URL)
	t.Setenv("ANTHROPIC_API_KEY", "sample-only")
	d := newDesk(t, "dbt", "--project")
	const route = "POST /graph/nodes/orders/ai-explanation"
	d.Expect(d.anyone.call(route)).To(HaveField("Status", http.StatusUnauthorized))
	d.Expect(d.person.must(route).text("summary")).To(Equal("The orders."))
	d.Expect(d.person.must(route).text("cached")).To(Equal("true"))
	d.Expect(asked.Load()).To(BeEquivalentTo(1))
}
