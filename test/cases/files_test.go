package cases_test

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/servers"
)

const (
	example = "../../examples/monthly-revenue/monthly-revenue"
	hello   = "../../examples/hello"
)

func dpCommand(t *testing.T, stdin string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env, cmd.Stdin = append(os.Environ(), asDP+"=1", "TERM=xterm"), strings.NewReader(stdin)
	return cmd
}

func dpPrints(t *testing.T, stdin string, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errOut strings.Builder
	cmd := dpCommand(t, stdin, args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	_ = cmd.Run() // The status says it all.
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func withNodes(nodes string) string {
	return "apiVersion: datapipelines.dev/v1alpha1\nkind: Pipeline\nmetadata: {name: test.p}\nspec:\n  nodes:\n" + nodes
}

func TestTheExampleRunsFromFilesAndFillsTheWarehouse(t *testing.T) {
	for _, server := range []servers.Server{servers.MariaDB, servers.MySQL} {
		g, orders, customers := NewWithT(t), servers.Postgres.New(t), server.New(t)
		orders.Run(t, contents(t, example+".postgres.sql"))
		customers.Run(t, contents(t, example+".mysql.sql"))
		args := []string{
			"run", "finance/revenue/monthly_report", "-f", example + ".yaml", "-o", "json",
			"--datasource", "pg-prod=" + orders.URL, "--datasource", "pg-warehouse=" + orders.URL, "--datasource", "mysql-prod=" + customers.URL,
			"--param", "start_date=2026-01-01", "--param", "end_date=2026-01-31",
		}
		const cached = "TABLE monthly_revenue_cache ORDER BY 1"

		stdout, stderr, _ := dpPrints(t, "", append(args, "--rehearse")...)
		g.Expect(stdout).To(MatchJSON(contents(t, example+".expected.json")), stderr)
		g.Expect(stderr).To(MatchRegexp("cache_to_warehouse .* withheld"))
		g.Expect(orders.Run(t, cached)).To(BeEmpty())

		stdout, stderr, status := dpPrints(t, "", args...)
		g.Expect(status).To(BeZero(), stderr)
		g.Expect(stdout).To(MatchJSON(contents(t, example+".expected.json")))
		g.Expect(orders.Run(t, cached)).To(Equal([]string{"1|emea|120.30", "2|apac|9999999999.99", "3||75.00"}))
	}
}

func TestEveryExampleIsValidAndOneNeedsNoServer(t *testing.T) {
	g := NewWithT(t)
	folders, err := os.ReadDir("../../examples")
	g.Expect(err).NotTo(HaveOccurred())
	for _, folder := range folders {
		// The dbt project has no manifests, and tests of its own.
		if folder.IsDir() && folder.Name() != "dbt" {
			_, stderr, status := dpPrints(t, "", "validate", "-f", "../../examples/"+folder.Name())
			g.Expect(status).To(BeZero(), stderr)
		}
	}
	stdout, stderr, _ := dpPrints(t, "", "run", "demo.hello", "-f", hello, "-p", "period=year", "-o", "csv", "-q")
	g.Expect(stdout).To(Equal("period,orders,revenue\n2026-01-01,188235,47058201.10\n"))
	g.Expect(stderr).To(BeEmpty())
}

func TestTheExitStatusTellsInvalidInputFromAFailedRunAndNeitherPrintsRows(t *testing.T) {
	failsLate := withNodes("  - {id: a, type: DQL, source: tempdb, sql: SELECT 1}\n  - {id: b, type: DDL, source: tempdb, sql: DROP TABLE absent, dependsOn: [a]}")
	reads := withNodes("  - {id: a, type: DQL, source: db, sql: SELECT 1}")
	refused := servers.Postgres.New(t).Address(t)
	refused.User = nil
	for _, c := range []struct {
		stdin, args string
		status      int
		message     string
	}{
		{failsLate, "run test/p -f -", 1, "node b: Catalog Error: Table with name absent does not exist"},
		{reads, "run test/p -f - --datasource db=" + strings.Replace(refused.String(), "//", "//postgres:hunter2@", 1), 1, "datasource_connection_failed"},
		{reads, "run test/p -f -", 2, "<stdin>:6: spec.nodes[0].source: there is no Datasource named db"},
		{reads, "run test/p -f - --datasource postgres://u:hunter2@localhost/d?sslmode=require", 2, "--datasource takes NAME=URL"},
		{reads, "run test/p -f - --datasource db=oracle://u:hunter2@localhost", 2, "must start with postgres://, mysql://"},
		{reads, "run test/p -f - --datasource db=postgres://u:hunter2@localhost:port/d", 2, "url_invalid"},
		{"", "run demo/helo -f " + hello, 2, `did you mean "demo/hello"?`},
		{"", "run demo/hello -f " + hello + " -p regoin=emea", 2, `did you mean "region"?`},
		{"", "run demo/hello -f " + hello + " -o xml", 2, "use table, json"},
		{"", "run demo/hello -f absent.yaml", 2, "absent.yaml"},
		{"", "run finance/revenue/monthly_report -f " + example + ".yaml -p start_date=01/02/2026", 2, "end_date: a value of type DATE is required"},
		{"", "run", 2, "dp run --help"},
		{"", "validate", 2, "filename"},
		{"kind: Other", "validate -f -", 2, "no Datapipelines document"},
	} {
		stdout, stderr, status := dpPrints(t, c.stdin, strings.Fields(c.args)...)
		g := NewWithT(t)
		g.Expect(stderr).To(And(ContainSubstring(c.message), Not(ContainSubstring("hunter2"))), c.args)
		g.Expect(status).To(Equal(c.status), c.args)
		g.Expect(stdout).To(BeEmpty(), c.args)
	}
}

func TestValidateListsProblemsAsJSON(t *testing.T) {
	g := NewWithT(t)
	stdout, _, status := dpPrints(t, "", "validate", "-o", "json", "-f", "../../internal/validate/testdata/seventeen.yaml")
	var verdict struct{ Problems []map[string]any }
	g.Expect(json.Unmarshal([]byte(stdout), &verdict)).To(Succeed())
	g.Expect(status).To(Equal(2))
	g.Expect(verdict.Problems).To(HaveLen(17))
	g.Expect(verdict.Problems[0]).To(And(
		HaveKeyWithValue("line", 8.0), HaveKeyWithValue("path", "spec.settings.timeout"), HaveKey("file"), HaveKey("code"), HaveKey("message")))
}

func TestATerminalShowsWhatIsRunningAndAnInterruptStopsItOnTheServer(t *testing.T) {
	g, db := NewWithT(t), servers.Postgres.New(t)
	sleeping := func() []string {
		return db.Run(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")
	}
	cmd := dpCommand(t, withNodes("  - {id: nap, type: DQL, source: db, sql: 'SELECT pg_sleep(600)::text AS v'}"),
		"run", "test/p", "-f", "-", "--datasource", "db="+db.URL)
	terminal, err := pty.StartWithAttrs(cmd, &pty.Winsize{Rows: 24, Cols: 80}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	defer terminal.Close()

	screen := bufio.NewReader(terminal)
	g.Expect(screen.ReadString('\n')).To(MatchRegexp(`^\S nap +0 rows`))
	g.Expect(screen.ReadString('\n')).To(HavePrefix("\x1b[1A\x1b[J"), "the next frame is drawn over the first")
	g.Eventually(sleeping, "1m").Should(ConsistOf("1"))
	g.Expect(cmd.Process.Signal(os.Interrupt)).To(Succeed())
	rest, _ := io.ReadAll(screen) // A terminal ends with an error.
	g.Expect(cmd.Wait()).To(MatchError("exit status 1"))
	g.Expect(string(rest)).To(MatchRegexp(`nap +stopped(?s).*ABORTED`))
	g.Eventually(sleeping, "1m").Should(ConsistOf("0"))
}
