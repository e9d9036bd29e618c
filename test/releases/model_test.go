package releases

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// anyMove makes one request and does not wait for it. Most are refused at some point, which is the test.
func (w *team) anyMove(random *rand.Rand) {
	number := func() int32 { return 1 + random.Int32N(3) }
	body := []v1alpha1.WorkingCopy{
		template("team/lib", fmt.Sprintf(`{{ define "one" }}%d{{ end }}`, random.IntN(4))),
		template("team/body", fmt.Sprintf(`SELECT {{ template "lib.one" . }} + %d AS n`, random.IntN(2)), pin("team/lib", number())),
		pipeline("team/report", pin("team/body", number())),
	}[random.IntN(3)]
	switch move := random.IntN(12); {
	case move < 3:
		_ = w.put(w.releaser, body)
	case move < 6:
		if review, err := as(w.releaser).Propose(w.ctx, name(body), true); err == nil {
			_ = as(w.releaser).Release(w.ctx, review, "")
		}
	case move < 8:
		_ = w.releaser.Create(w.ctx, frozen(body, number()))
	case move < 11:
		action := &v1alpha1.Action{Type: []v1alpha1.ActionType{discard, discard, restore, switchTo}[random.IntN(4)], Token: fmt.Sprint(random.Int())}
		if version, err := as(w.releaser).Version(w.ctx, name(body).At(number())); err == nil {
			version.Request().Action = action
			_ = w.releaser.Update(w.ctx, version)
		}
	default:
		_ = w.releaser.Delete(w.ctx, frozen(body, number()))
	}
}

// model replays the audit log, and holds each commit to the rules.
type model struct {
	*WithT
	hashes map[string]string
	pins   map[string][]string
	live   map[string]bool
}

func (m *model) apply(line string) {
	fields := strings.Fields(line)
	event, version, hash, dependencies := fields[0], fields[1], fields[2], fields[3:]
	switch event[strings.LastIndex(event, ".")+1:] {
	case "released":
		m.Expect(m.hashes[version]).To(BeElementOf("", hash), "%s has had two bodies", version)
		m.hashes[version], m.pins[version], m.live[version] = hash, dependencies, true
	case "restored":
		m.live[version] = true
	case "discarded", "retired":
		delete(m.live, version)
	}
	for release := range m.live {
		for _, dependency := range m.pins[release] {
			m.Expect(m.live).To(HaveKey(dependency), "after %q, %s pins what is not released", line, release)
		}
	}
}

func (w *team) replay() *model {
	m := &model{WithT: w.WithT, hashes: map[string]string{}, pins: map[string][]string{}, live: map[string]bool{}}
	for _, line := range w.record(`
		SELECT concat_ws(' ', name, replace(id, '/', '.') || '.v' || version, details->>'hash',
			(SELECT string_agg(replace(d->>'id', '/', '.') || '.v' || (d->>'version'), ' ') FROM json_array_elements(details->'dependencies') d))
		FROM audit_events WHERE workspace = :ws AND once IS NULL ORDER BY seq`) {
		m.apply(line)
	}
	return m
}

func TestRacingRequestsNeverGiveANumberTwoBodiesOrLeaveAPinDiscarded(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newTeam(t)
			library, body, root := report()
			w.mustPut(w.author, library, body)
			w.publish(root)
			var racers sync.WaitGroup
			for racer := range uint64(4) {
				racers.Go(func() {
					random := rand.New(rand.NewPCG(seed, racer))
					for range 60 {
						w.anyMove(random)
					}
				})
			}
			racers.Wait()

			w.Eventually(func(g Gomega) {
				m, shown := w.replay(), map[string]bool{}
				for _, of := range []v1alpha1.Member{library, body, root} {
					versions, err := as(w.admin).Versions(w.ctx, name(of))
					g.Expect(err).NotTo(HaveOccurred())
					for _, version := range versions {
						g.Expect(version.Observed().Locked).To(BeFalse())
						if version.Observed().State == v1alpha1.StateReleased {
							shown[version.GetName()] = true
							w.Expect(m.hashes[version.GetName()]).To(BeElementOf("", v1alpha1.Hash(version.Definition())))
						}
					}
				}
				g.Expect(shown).To(Equal(m.live))
				g.Expect(len(m.hashes)).To(BeNumerically(">", 3), "the race released something")
			}).Should(Succeed())
		})
	}
}
