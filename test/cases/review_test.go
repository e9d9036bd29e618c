package cases_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

// repository has the dbt example in its folder warehouse, on the branch main.
type repository struct {
	Gomega
	dir string
	env []string
}

func newRepository(t *testing.T) *repository {
	r := &repository{Gomega: NewWithT(t), dir: t.TempDir()}
	r.env = append(os.Environ(), asDP+"=1", "ANTHROPIC_API_KEY=", "GIT_CONFIG_GLOBAL=/dev/null",
		"GIT_AUTHOR_NAME=author", "GIT_AUTHOR_EMAIL=author@example.com", "GIT_COMMITTER_NAME=author", "GIT_COMMITTER_EMAIL=author@example.com")
	r.Expect(os.CopyFS(r.dir+"/warehouse", os.DirFS("../../examples/dbt"))).To(Succeed())
	r.must("git init -q -b main && git add . && git commit -qm first")
	return r
}

// shell runs a script in the repository, with dp as $DP.
func (r *repository) shell(script string, env ...string) (string, error) {
	dp, _ := filepath.Abs(os.Args[0])
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = r.dir, slices.Concat(r.env, []string{"DP=" + dp}, env)
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func (r *repository) must(script string, env ...string) string {
	printed, err := r.shell(script, env...)
	r.Expect(err).NotTo(HaveOccurred(), printed)
	return printed
}

const (
	leaveOutRefunds = `sed -i "s/<> 'cancelled'/not in ('cancelled', 'refunded')/" warehouse/models/marts/monthly_revenue.sql`
	refundsLeftOut  = "order_count and Revenue now also leave out orders where status is 'refunded'."
)

func TestReviewComparesCommitsAndFoldersOfADbtProject(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.must(`sed -i 's/$/\r/; s/^select/-- reformatted\nSELECT/' warehouse/models/*/*.sql`)
	r.Expect(r.must("$DP review main . --path warehouse -o text")).To(Equal("Nothing changed in meaning.\n"))

	r.must(leaveOutRefunds + "; sed -i 's/0.01/0.001/' warehouse/macros/*.sql; echo '*.sql export-ignore' >warehouse/.gitattributes; git add .; git commit -qm second")
	r.Expect(r.must("cd warehouse; $DP review HEAD~ HEAD")).To(And(
		ContainSubstring("### monthly_revenue\n\n- "+refundsLeftOut),
		ContainSubstring("- amount is now cents times 0.001, as a number with 2 decimal places; it used to be cents times 0.01"),
		ContainSubstring("### Business rules touched\n\n- Cancelled orders earn nothing (owner: finance"),
	))
	r.Expect(r.must("git status --short")).To(BeEmpty())

	printed, err := r.shell("$DP review nowhere HEAD")
	r.Expect(err).To(MatchError("exit status 2"))
	r.Expect(printed).To(ContainSubstring(`"nowhere" is neither a folder nor a commit`))
}

// gitHub is the part of GitHub's API that lists, makes and edits the comments of pull request 7.
type gitHub struct {
	sync.Mutex
	comments []comment
	readOnly bool
}

type comment struct {
	ID   int               `json:"id"`
	Body string            `json:"body"`
	User map[string]string `json:"user"`
}

func (h *gitHub) add(login, body string) {
	h.comments = append(h.comments, comment{len(h.comments), body, map[string]string{"login": login}})
}

func (h *gitHub) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	h.Lock()
	defer h.Unlock()
	var sent comment
	_ = json.NewDecoder(request.Body).Decode(&sent)
	route := request.Method + " " + strings.TrimPrefix(request.URL.Path, "/repos/shop/data/issues/")
	edited, isEdit := strings.CutPrefix(route, "PATCH comments/")
	switch {
	case request.Header.Get("Authorization") != "Bearer sample-only":
		w.WriteHeader(http.StatusUnauthorized)
	case route == "GET 7/comments":
		page, _ := strconv.Atoi(request.FormValue("page"))
		_ = json.NewEncoder(w).Encode(h.comments[min(100*(page-1), len(h.comments)):min(100*page, len(h.comments))])
	case h.readOnly:
		w.WriteHeader(http.StatusForbidden)
	case len([]rune(sent.Body)) > 65536:
		w.WriteHeader(http.StatusUnprocessableEntity)
	case route == "POST 7/comments":
		h.add("github-actions[bot]", sent.Body)
	case isEdit:
		id, _ := strconv.Atoi(edited)
		h.comments[id].Body = sent.Body
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

// with runs a function on the comments.
func (h *gitHub) with(look func()) {
	h.Lock()
	defer h.Unlock()
	look()
}

func TestTheActionKeepsOneCommentUpToDate(t *testing.T) {
	t.Parallel()
	r, hub := newRepository(t), &gitHub{}
	for range 100 {
		hub.add("author", "A full first page.")
	}
	server := httptest.NewServer(hub)
	defer server.Close()
	script, _ := filepath.Abs("../../actions/review/review.sh")
	// push makes GitHub's trial merge of an edit, and runs the action in a shallow checkout.
	push := func(edit string) string {
		return r.must(`git checkout -qB change main; `+edit+`; git add .; git commit -q --allow-empty -m edit
			git checkout -q --detach main; git merge -q --no-ff -m merge change; git update-ref refs/pull/7/merge HEAD; git checkout -q main
			checkout=$(mktemp -d -p "$RUNNER_TEMP"); git clone -q --depth 1 "file://$PWD" "$checkout"; cd "$checkout"; `+script,
			"GITHUB_API_URL="+server.URL, "GITHUB_REPOSITORY=shop/data", "RUNNER_TEMP="+t.TempDir(), "GITHUB_STEP_SUMMARY="+t.TempDir()+"/summary",
			"PULL_REQUEST=7", "PROJECT_PATH=warehouse", "NAMESPACE=", "DIALECT=", "TOKEN=sample-only", "AUTHOR=github-actions[bot]")
	}
	expectLater := func(matchers ...any) {
		t.Helper()
		hub.with(func() {
			var bodies []string
			for _, c := range hub.comments[100:] {
				bodies = append(bodies, c.Body)
			}
			r.Expect(bodies).To(HaveExactElements(matchers...))
		})
	}

	push("true")
	expectLater()
	push(leaveOutRefunds)
	expectLater(ContainSubstring(refundsLeftOut))

	// Someone else's copy of the comment is not the action's to edit.
	hub.with(func() { hub.comments[0].Body = hub.comments[100].Body })
	push(`for i in $(seq 300); do echo "select 1 as n" >warehouse/models/$(printf 'm%0200d' $i).sql; done`)
	expectLater(HaveSuffix("The review goes on in the summary of the workflow run.\n"))
	push("true")
	expectLater(HaveSuffix("Nothing changed in meaning.\n"))

	hub.with(func() { hub.readOnly = true })
	r.Expect(push(leaveOutRefunds)).To(HavePrefix("::warning::The token may not comment"))
}

func TestAModelIsAskedOnlyOnRequestAndOnlyOnceForTheSameQuestion(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	asked := make(chan string, 10)
	anthropic := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		asked <- string(body)
		w.Header().Set("Content-Type", "application/json")
		if key := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "); key != "sample-only" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"type": "error", "error": {"type": "authentication_error", "message": "%s is no key"}}`, key)
			return
		}
		const answer = `{"summary": "Sales <b>by month</b>.", "steps": ["Add up."], "columns": [{"name": "invented", "description": "x"}], "checks": []}`
		fmt.Fprintf(w, `{"type": "message", "role": "assistant", "stop_reason": "end_turn", "content": [{"type": "text", "text": %q}]}`, answer)
	}))
	defer anthropic.Close()
	r.env = append(r.env, "ANTHROPIC_BASE_URL="+anthropic.URL)
	const explain, key = "$DP explain monthly_revenue --project warehouse", "ANTHROPIC_API_KEY=sample-only"

	r.must(explain, key)
	printed, _ := r.shell(explain + " --ai")
	r.Expect(printed).To(ContainSubstring("ai.key.missing"))
	r.Expect(asked).To(BeEmpty())

	printed, _ = r.shell(explain+" --ai", "ANTHROPIC_API_KEY=revoked-sample")
	r.Expect(printed).To(And(ContainSubstring("status 401"), Not(ContainSubstring("revoked-sample"))))
	r.Expect(asked).To(Receive())

	r.Expect(r.must(explain+" --ai", key)).To(And(HavePrefix("monthly_revenue is made from"), ContainSubstring("1. Add up."), Not(ContainSubstring("invented"))))
	r.Expect(asked).To(Receive(And(ContainSubstring("json_schema"), ContainSubstring("sum(amount) as revenue"), Not(ContainSubstring("Lindenblatt")))))
	r.Expect(r.must(explain+" --ai -o json", key)).To(MatchRegexp(`"cached": ?true`))
	r.Expect(asked).To(BeEmpty())
	r.Expect(filepath.Glob(r.dir + "/warehouse/.datapipelines/cache/ai/*.json")).To(HaveLen(1))

	r.must(leaveOutRefunds+"; "+explain+" --ai", key)
	r.Expect(asked).To(Receive(ContainSubstring("refunded")))
	r.Expect(r.must("$DP review main . --path warehouse --ai", key)).To(HaveSuffix("which may be wrong\n\n- Sales \\<b\\>by month\\</b\\>.\n"))
}
