package runs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/harness"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// dev is a dp dev folder, and the shell of someone who uses it.
type dev struct {
	*WithT
	t   *testing.T
	dir string
}

func (d *dev) start(env ...string) *server {
	d.t.Helper()
	s := startServer(d.t, env, "dev", "--dir", d.dir)
	d.Eventually(s.log).WithTimeout(3 * harness.Patience).Should(MatchRegexp("Ready|error:"))
	d.Expect(s.log()).NotTo(ContainSubstring("error:"))
	return s
}

// shell runs a script that has sourced the folder's env, and in which $0 is dp.
func (d *dev) shell(stdin, script string) string {
	d.t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(d.t.Context(), "sh", "-ec", `. "$1/env"; export KUBECACHEDIR="$1/kubectl"; `+script, os.Args[0], d.dir)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &complaints
	printed, err := cmd.Output()
	d.Expect(err).NotTo(HaveOccurred(), "%s: %s", script, &complaints)
	return strings.TrimSpace(string(printed))
}

func (d *dev) runExample() (name string) {
	d.t.Helper()
	name = d.shell(example(d.t, ".execution.yaml"), "kubectl create -f - -o jsonpath={.metadata.name}")
	d.shell("", "kubectl wait --for=condition=Ready --timeout=2m execution/"+name)
	return name
}

// descendants lists the ids of the processes below one.
func descendants(t *testing.T, pid string) (pids []string) {
	t.Helper()
	children, _ := exec.CommandContext(t.Context(), "pgrep", "-P", pid).Output()
	for child := range strings.FieldsSeq(string(children)) {
		pids = append(append(pids, child), descendants(t, child)...)
	}
	return pids
}

// expectAllToEnd sends dp dev a signal, and waits until nothing that it started is running.
func (d *dev) expectAllToEnd(s *server, signal syscall.Signal) error {
	d.t.Helper()
	pids := descendants(d.t, fmt.Sprint(s.Process.Pid))
	d.Expect(len(pids)).To(BeNumerically(">", 4))
	d.Expect(s.Process.Signal(signal)).To(Succeed())
	err := s.Wait()
	d.Eventually(func() []string {
		states, _ := exec.CommandContext(d.t.Context(), "ps", "-o", "stat=", "-p", strings.Join(pids, ",")).Output()
		return append(strings.Fields(string(states)), "Z")
	}).Should(HaveEach(HavePrefix("Z")))
	return err
}

func TestTheExampleRunsOnDevAndRestartsLoseNothing(t *testing.T) {
	t.Parallel()
	// The folder above is private to its owner, which matters when that is root.
	private := t.TempDir()
	d := &dev{WithT: NewWithT(t), t: t, dir: filepath.Join(private, "it's here")}
	d.Expect(os.Chmod(private, 0o700)).To(Succeed())
	postgres, mysql := servers.Postgres.New(t), servers.MySQL.New(t)
	postgres.Run(t, example(t, ".postgres.sql"))
	mysql.Run(t, example(t, ".mysql.sql"))

	traces, tracing := collect(t)
	running := d.start(tracing...)
	d.shell(example(t, ".yaml"), fmt.Sprintf(`
		kubectl create secret generic pg-prod --from-literal=uri='%s'
		kubectl create secret generic pg-warehouse --from-literal=uri='%[1]s'
		kubectl create secret generic mysql-prod --from-literal=uri='%s'
		kubectl apply -f -`, postgres.URL, mysql.URL))
	first := d.runExample()
	const cached = "SELECT * FROM monthly_revenue_cache ORDER BY 1"
	warehouse := []string{"1|emea|120.30", "2|apac|9999999999.99", "3||75.00"}
	d.Expect(postgres.Run(t, cached)).To(Equal(warehouse))
	d.Expect(d.shell(example(t, ".yaml"), "kubectl diff -f -")).To(BeEmpty())

	d.expectARunToBeTracedAndLogged(traces)

	second := startServer(t, nil, "dev", "--dir", d.dir)
	d.Expect(second.Wait()).NotTo(Succeed())
	d.Expect(second.log()).To(ContainSubstring("another dp dev is using"))

	const objects = `kubectl get pipelines,pipelineversions,templateversions,executions -o 'jsonpath={range .items[*]}{.metadata.uid} {.status}{"\n"}{end}'`
	before := strings.Split(d.shell("", `cp "$KUBECONFIG" "$1/../kept"; `+objects), "\n")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		if err := d.expectAllToEnd(running, signal); signal == syscall.SIGINT {
			d.Expect(err).NotTo(HaveOccurred())
			d.Expect(filepath.Join(d.dir, "env")).NotTo(BeAnExistingFile())
		}
		running = d.start()
		d.Expect(strings.Split(d.shell("", `KUBECONFIG="$1/../kept" `+objects), "\n")).To(ContainElements(before))
		d.Expect(d.shell("", `"$0" result -o json `+first)).To(MatchJSON(example(t, ".expected.json")))
		postgres.Run(t, "DELETE FROM monthly_revenue_cache")
		d.runExample()
		d.Expect(postgres.Run(t, cached)).To(Equal(warehouse))
	}
	d.Expect(d.expectAllToEnd(running, syscall.SIGTERM)).To(Succeed())
}
