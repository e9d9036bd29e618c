package api

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestDpRunsOnTheClusterAndReadsTheRunBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	viewer := s.As("viewer", "datapipelines-viewer")

	stdout, stderr, status := dp(t, viewer, "run", "sales/by_id", "-p", "least=2", "-o", "json")
	s.Expect(status).To(BeZero(), stderr)
	s.Expect(parse(stdout).text("rows")).To(Equal(`[[2,"20.25"],[3,"123456789012345678.91"]]`))
	s.Expect(stderr).To(MatchRegexp(`(?s)Execution run-\w+\n.*✓ fetch +2 rows.*SUCCEEDED`))

	name := parse(s.dp("executions", "sales/by_id", "-o", "json")).text("0.name")
	s.Expect(s.dp("executions")).To(MatchRegexp(name + ` +sales/by_id +1 +SUCCEEDED +2 +\S+ +viewer`))
	s.Expect(s.dp("result", "execution.datapipelines.dev/"+name, "--offset", "1", "-o", "csv")).To(MatchRegexp(`^id,total\r?\n3,123456789012345678.91\r?\n$`))
	s.Expect(s.dp("logs", name)).To(MatchRegexp(`(?s)execution_started +sales/by_id v1.*node_completed +report +2 rows.*pipeline_completed`))
	s.Expect(s.Kubectl("", "get", "execution", name, "-o", `jsonpath={.metadata.annotations.datapipelines\.dev/requested-by}`)).
		To(And(ContainSubstring(`"user":"viewer"`), ContainSubstring(`"surface":"cli"`)))

	s.Expect(s.dp("__complete", "run", "sal")).To(HavePrefix("sales/by_id\n:"))
	s.Expect(s.dp("__complete", "logs", "")).To(HavePrefix(name + "\n:"))
	s.Expect(s.Kubectl("", "get", "logins", "-o", "name")).To(BeEmpty())
}

func TestDpRunTellsBadInputFromAFailedRun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for args, want := range map[string]struct {
		status int
		says   string
	}{
		"sales/missing":                 {2, "pipeline.version.not_found"},
		"sales/by_id -p least=many":     {2, "parameters.least"},
		"sales/by_id --datasource db=x": {2, "goes with -f"},
		"test/broken":                   {1, "division by zero"},
	} {
		stdout, stderr, status := dp(t, s.User, append([]string{"run"}, strings.Fields(args)...)...)
		s.Expect(status).To(Equal(want.status), stderr)
		s.Expect(stderr).To(ContainSubstring(want.says))
		s.Expect(stdout).To(BeEmpty())
	}
	_, stderr, status := dp(t, s.As("stranger"), "executions")
	s.Expect(status).To(Equal(1))
	s.Expect(stderr).To(ContainSubstring("auth.permission.denied"))
}

func TestDpExecutionsGivesNoVersionForARunThatResolvedNone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Expect(s.Kubectl(`
apiVersion: datapipelines.dev/v1alpha1
kind: Execution
metadata: {name: copy, annotations: {datapipelines.dev/requested-by: '{"user":"viewer"}'}}
spec: {pipeline: {id: sales/by_id}}`, "create", "-f", "-")).To(ContainSubstring("created"))
	s.Eventually(s.dp).WithArguments("executions").Should(MatchRegexp(`copy +sales/by_id +ABORTED`))
}

func TestAnInterruptAndDpCancelStopARun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	phases := func() string { return s.admin.must("GET /executions").text("items.*.phase") }

	run := s.Command("run", "test/gated")
	s.Expect(run.Start()).To(Succeed())
	s.Eventually(phases).Should(Equal(`["RUNNING"]`))
	s.Expect(run.Process.Signal(os.Interrupt)).To(Succeed())
	s.Expect(run.Wait()).To(MatchError("exit status 1"))
	s.Expect(phases()).To(Equal(`["ABORTED"]`))

	name := s.admin.must("POST /pipelines/test.gated/executions").text("name")
	s.Expect(s.dp("cancel", name)).To(Equal(name + " is ABORTED\n"))
}

func TestDpMakesListsAndRevokesKeysAndPrintsAToken(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	made := parse(s.dp("keys", "create", "reports", "--kind", "api", "--role", "author", "--attribute", "customerId=42", "-o", "json"))
	program := s.admin.with("Authorization", "Bearer "+made.text("key"))
	s.Expect(program.must("GET /auth/me").text("key.attributes")).To(Equal(`{"customerId":"42"}`))
	s.Expect(s.dp("keys", "list")).To(MatchRegexp(`reports +\w+ +api +author +all +admin +never`))
	s.Expect(s.admin.must("GET /auth/api-keys?offset=1").text("items")).To(Equal("[]"))
	s.Expect(s.dp("__complete", "keys", "revoke", "")).To(HavePrefix("reports\n"))
	s.dp("keys", "revoke", "reports")
	s.Expect(program.call("GET /auth/me")).To(refused(401, "auth.api_key.invalid"))

	person := s.admin.with("Authorization", "").with("DP-API-Key", strings.TrimSpace(s.dp("login")))
	s.Expect(person.must("GET /auth/me").text("user")).To(Equal("admin"))
}
