package releases

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

func TestReleaseShowsWhatWillGoLiveAndThenAsks(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	library, body, root := report()
	w.mustPut(w.author, library, body, root)
	release := []string{"release", "team/report", "--with-dependencies"}

	_, stderr, err := w.dp(w.releaser, "y\n", release[:2]...)
	w.Expect(err).To(MatchError("exit status 1"))
	w.Expect(stderr).To(ContainSubstring("pipeline.release.dependency_not_released"))
	_, stderr, _ = w.dp(w.author, "y\n", release...)
	w.Expect(stderr).To(ContainSubstring("auth.permission.denied"))

	stdout, stderr, err := w.dp(w.releaser, "", release...)
	w.Expect(err).To(MatchError("exit status 1"))
	w.Expect(stdout).To(And(ContainSubstring("+++ Template team/lib v1 ("), ContainSubstring("by author through kubectl"), ContainSubstring("+library: true")))
	w.Expect(stderr).To(ContainSubstring("Release 3 versions? [y/N]"))
	w.Expect(w.states()).To(BeEmpty())

	stdout, stderr, err = w.dp(w.releaser, "y\n", release...)
	w.Expect(err).NotTo(HaveOccurred(), stderr)
	w.Expect(stdout).To(HaveSuffix("released Template team/body v1\nreleased Pipeline team/report v1\n"))
	w.Expect(w.version(root, 1, ready).Observed().Released.Surface).To(Equal(v1alpha1.SurfaceCLI))

	_, _, err = w.dp(w.releaser, "", "release", "team/absent")
	w.Expect(err).To(MatchError("exit status 2"))
}

func TestTheCommandsOnVersions(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.publish(template("team/a", "SELECT 1"), template("team/a", "SELECT 2"), template("team/a", "SELECT 3"))
	w.mustDP(w.releaser, "switch", "team.a", "v1")
	w.mustDP(w.releaser, "discard", "team/a", "2")
	w.mustDP(w.releaser, "discard", "team/a", "3")
	w.mustDP(w.releaser, "restore", "team/a", "3")
	w.mustPut(w.author, template("team/a", "SELECT\n  '\x1b[2K'"))

	var versions []struct{ State string }
	w.Expect(json.Unmarshal([]byte(w.mustDP(w.author, "versions", "team/a", "-o", "json")), &versions)).To(Succeed())
	w.Expect(versions).To(Equal([]struct{ State string }{{"RELEASED"}, {"DISCARDED"}, {"RELEASED"}, {"DRAFT"}}))
	w.Expect(w.mustDP(w.author, "versions", "team/a")).To(MatchRegexp(`(?m)^1 +RELEASED \(current\) +[0-9a-f]{12} +releaser `))
	w.Expect(w.mustDP(w.author, "diff", "team/a")).To(And(ContainSubstring("-body: SELECT 1\n"), Not(ContainSubstring("\x1b"))))

	w.mustDP(w.author, "purge", "team/a", "--yes")
	w.Expect(w.status(template("team/a", ""), ready).State).To(Equal(v1alpha1.StateReleased))
}

func TestAnOverwrittenEditIsBroughtBackFromTheHistory(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	lost := checked("shop", 1)
	w.mustPut(w.author, lost)
	w.mustPut(w.releaser, query("team/checked", "SELECT 2 AS n"))
	hash := v1alpha1.Hash(lost.Definition())
	w.Eventually(w.mustDP).WithArguments(w.author, "history", "team/checked").Should(MatchRegexp(`releaser +kubectl\n.* ` + hash[:12] + ` +author +kubectl\n$`))

	w.mustDP(w.author, "revert", "team/checked", hash[:12])
	w.Expect(w.status(lost, reconciling).Hash).To(Equal(hash))

	_, undo, _ := strings.Cut(w.mustDP(w.author, "purge", "team/checked", "--yes"), "  dp ")
	w.mustDP(w.author, strings.Fields(undo)...)
	w.Expect(w.status(lost, reconciling).Hash).To(Equal(hash))
	w.Eventually(w.mustDP).WithArguments(w.author, "history", "team/checked", "--limit", "1").Should(MatchRegexp(`author +cli\n$`))
	_, _, err := w.dp(w.author, "", "revert", "team/checked", "zz")
	w.Expect(err).To(MatchError("exit status 2"))
}

func TestOnlyAnAdminReadsTheAuditLog(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	admin := w.admin.As("workspace-admin", "datapipelines-admin")
	w.publish(template("team/a_b", "SELECT 1"), template("team/a_b", "SELECT 2"), template("team/c", "SELECT 1"))
	w.Expect(w.act(discard, template("team/a_b", ""), 1)).To(Succeed())

	w.Expect(w.mustDP(admin, "audit", "team.a-b", "--since", "1h", "--limit", "2")).To(MatchRegexp(
		`^AT .*\n\S+ +template.version.discarded +team/a_b v1 +releaser .*\n\S+ +template.version.released +team/a_b v2 .*\n$`))
	var events []struct{ Details struct{ Author string } }
	w.Expect(json.Unmarshal([]byte(w.mustDP(admin, "audit", "--event", "template.version.released", "-o", "json")), &events)).To(Succeed())
	w.Expect(events).To(And(HaveLen(3), HaveEach(HaveField("Details.Author", "author"))))

	_, stderr, _ := w.dp(w.releaser, "", "audit")
	w.Expect(stderr).To(ContainSubstring("auth.permission.denied"))
}

func TestAnAuthorAsksAndAReleaserAnswers(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	library, body, root := report()
	w.mustPut(w.author, library, body, root)
	request := func() string {
		return strings.TrimSpace(w.mustDP(w.author, "request", "team/report", "--note", "a first report"))
	}

	w.mustDP(w.releaser, "reject", request(), "--comment", "not on a Friday")
	w.Eventually(func() (string, error) { return w.author.Kubectl("", "get", "releaserequests") }).Should(ContainSubstring("not on a Friday"))

	w.Expect(w.mustDP(w.releaser, "approve", request(), "--yes")).To(And(HavePrefix("author asks: a first report"), HaveSuffix("released Pipeline team/report v1\n")))
	w.Expect(w.states()).To(And(HaveLen(3), HaveEach("RELEASED*")))
}

func TestAnExportIsPromotedWithItsNumbersAndBoundToItsHashes(t *testing.T) {
	t.Parallel()
	staging, production, diverged := newTeam(t), newTeam(t), newTeam(t)
	library, _, _ := report()
	body := template("team/body", `SELECT {{ template "lib.one" . }} AS n`, pin("team/lib", 2))
	root := pipeline("team/report", pin("team/body", 1))
	staging.publish(template("team/lib", `{{ define "one" }}0{{ end }}`), library, body, query("team/report", "SELECT 1 AS n"), root)
	exported := staging.mustDP(staging.author, "export", "team/report")

	production.releaser.MustApply(exported)
	production.expectCurrent(root, 2)
	production.Expect(production.live()).To(Equal(staging.live()))
	production.Expect(production.audit()).To(HaveEach(ContainSubstring(".version.released ")), "the gates ran again")

	diverged.Expect(diverged.releaser.Create(diverged.ctx, frozen(template("team/body", "SELECT 'other' AS n"), 1))).To(Succeed())
	diverged.version(body, 1, ready)
	printed, _ := diverged.releaser.Kubectl(exported, "apply", "-f", "-")
	diverged.Expect(printed).To(ContainSubstring("template.version.immutable"))
	diverged.Expect(diverged.version(root, 2, stalled).Observed().Error.Code).To(Equal("pipeline.release.plan_conflict"))
}
