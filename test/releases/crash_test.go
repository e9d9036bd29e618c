package releases

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/test/harness"
)

// fuse cuts the manager off from one namespace, at one of its writes there.
type fuse struct {
	// left is how many writes still succeed.
	left int
	// delivered has the fatal write take place, with only its answer lost.
	delivered bool
	blown     bool
}

// fuses is a transport with a fuse for each of some namespaces, so that one manager crashes at
// every step at once.
type fuses struct {
	mu   sync.Mutex
	byNS map[string]*fuse
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (f *fuses) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		_, path, _ := strings.Cut(request.URL.Path, "/apis/datapipelines.dev/v1alpha1/namespaces/")
		namespace, _, _ := strings.Cut(path, "/")
		if request.Method == http.MethodGet {
			return next.RoundTrip(request)
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		fuse := f.byNS[namespace]
		if fuse == nil || fuse.left > 0 {
			response, err := next.RoundTrip(request)
			if fuse != nil && err == nil && response.StatusCode < http.StatusBadRequest {
				fuse.left--
			}
			return response, err
		}
		if fuse.delivered && !fuse.blown {
			if response, err := next.RoundTrip(request); err == nil {
				response.Body.Close()
			}
		}
		fuse.blown = true
		return nil, errors.New("the manager has crashed")
	})
}

func (f *fuses) set(namespace string, to *fuse) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.byNS[namespace] = to
}

func (f *fuses) blown(namespace string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.byNS[namespace].blown
}

// fusedManager takes the place of the plane's manager, until the returned function puts that back.
func fusedManager(t *testing.T, f *fuses) (restart func()) {
	t.Helper()
	g, plane := NewWithT(t), harness.Plane
	config, err := plane.Config(plane.Settings.ServiceAccounts[0])
	g.Expect(err).NotTo(HaveOccurred())
	config.Wrap(f.wrap)
	probe := harness.NewNamespace(t)
	plane.StopManager()
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- controller.Run(ctx, config, plane.Settings) }()
	restart = sync.OnceFunc(func() {
		stop()
		g.Expect(<-ended).To(Succeed())
		g.Expect(plane.StartManager(context.Background())).To(Succeed())
	})
	t.Cleanup(restart)
	g.Eventually(func() error { return probe.Create(ctx, template("team/probe", "SELECT 1"), client.DryRunAll) }).Should(Succeed())
	return restart
}

// five are drafts, each after all that it pins.
func five() []v1alpha1.WorkingCopy {
	library, body, _ := report()
	return []v1alpha1.WorkingCopy{
		library, body, template("team/b", "SELECT 2 AS n"), template("team/c", "SELECT 3 AS n"),
		pipeline("team/report", pin("team/body", 1), pin("team/b", 1), pin("team/c", 1)),
	}
}

const countReleases = `SELECT (SELECT count(*) FROM releases WHERE workspace = :ws)
	|| ' ' || (SELECT count(*) FROM audit_events WHERE workspace = :ws AND name LIKE '%.released')`

func TestACrashAtEachStepOfAReleaseLeavesAllOrNone(t *testing.T) {
	// Four members are made and five locked; after the commit five get receipts and statuses.
	const writes = 4 + 5 + 2*5
	f := &fuses{byNS: map[string]*fuse{}}
	restart := fusedManager(t, f)
	drafts := five()
	root := drafts[len(drafts)-1]
	var teams []*team
	for step := range 2 * writes {
		w := newTeam(t)
		w.mustPut(w.author, drafts...)
		for _, draft := range drafts {
			w.status(draft, ready)
		}
		review, err := as(w.releaser).Propose(w.ctx, name(root), true)
		w.Expect(err).NotTo(HaveOccurred())
		f.set(w.admin.Namespace, &fuse{left: step / 2, delivered: step%2 == 1})
		w.Expect(as(w.releaser).Release(w.ctx, review, "")).To(Succeed())
		teams = append(teams, w)
	}

	seen, withdrawn := map[string]bool{}, map[*team]bool{}
	for step, w := range teams {
		w.Eventually(f.blown).WithArguments(w.admin.Namespace).Should(BeTrue())
		states, committed := w.states(), w.record(countReleases)[0]
		w.Expect(committed).To(BeElementOf("0 0", "5 5"), "step %d", step)
		seen[committed] = true
		for _, draft := range drafts {
			if states[draft.GetName()+".v1"] == "RELEASED*" {
				w.Expect(committed).To(Equal("5 5"))
				for _, pin := range draft.Definition().Pins() {
					w.Expect(states).To(HaveKeyWithValue(v1alpha1.VersionName(pin.ID, 1), "RELEASED*"))
				}
			}
		}
		// While the manager is down, a releaser deletes what admission lets them.
		_ = w.releaser.Delete(w.ctx, frozen(drafts[0], 1))
		withdrawn[w] = step%4 < 2 && states["team.report.v1"] != "RELEASED*" && w.releaser.Delete(w.ctx, frozen(root, 1)) == nil
	}
	NewWithT(t).Expect(seen).To(HaveLen(2), "crashes fell both before and after the commit")

	restart()
	for step, w := range teams {
		if withdrawn[w] {
			w.Eventually(w.states).Should(BeEmpty(), "step %d", step)
			w.Expect(w.record(countReleases)).To(Equal([]string{"0 0"}))
		} else {
			w.Eventually(w.states).Should(And(HaveLen(5), HaveEach("RELEASED*")), "step %d", step)
			w.Expect(w.record(countReleases)).To(Equal([]string{"5 5"}))
		}
	}
}

func TestWithPostgreSQLDownApplyWorksAndNothingIsReleased(t *testing.T) {
	w := newTeam(t)
	earlier := template("team/earlier", "SELECT 1")
	w.publish(earlier)
	w.plane.StopRecord()
	startRecord := sync.OnceFunc(func() { w.Expect(w.plane.StartRecord(context.Background())).To(Succeed()) })
	t.Cleanup(startRecord)

	waiting, draft := declared(template("team/a", "SELECT 1"), 1), template("team/earlier", "SELECT 3")
	w.mustPut(w.releaser, waiting, template("team/earlier", "SELECT 2"), draft)
	w.Expect(w.version(waiting, 1, reconciling).Observed().State).To(Equal(v1alpha1.StateDraft))
	w.Expect(w.status(draft, ready)).To(And(HaveField("Current", int32(1)), HaveField("Version", int32(2))))

	startRecord()
	w.expectCurrent(waiting, 1)
	w.Eventually(w.record).WithArguments(`SELECT count(*) FROM draft_edits WHERE workspace = :ws AND id = 'team/earlier'`).Should(Equal([]string{"3"}))
}

func TestWithoutItsAuditRowThereIsNoRelease(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	constraint := strings.ReplaceAll(w.admin.Namespace, "-", "_")
	w.record(fmt.Sprintf(`ALTER TABLE audit_events ADD CONSTRAINT %s CHECK (workspace <> :ws) NOT VALID`, constraint))
	waiting := declared(template("team/a", "SELECT 1"), 1)
	w.mustPut(w.releaser, waiting)

	// Each attempt after the first settles the one before, which moves the revision on.
	w.Eventually(w.record).WithArguments(`SELECT revision > 1 FROM ledgers WHERE workspace = :ws`).Should(Equal([]string{"t"}))
	w.Expect(w.record(countReleases)).To(Equal([]string{"0 0"}))
	w.Expect(w.states()).To(Equal(map[string]string{"team.a.v1": "DRAFT"}))

	w.record(`ALTER TABLE audit_events DROP CONSTRAINT ` + constraint)
	w.expectCurrent(waiting, 1)
}
