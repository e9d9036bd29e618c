// Package soak deals faults to an installation at work, and then checks what it promises under them.
//
// A process that is killed every minute can show no leak. So the faults come in seasons, each of which
// spares one component, and measures it while the others die around it.
package soak

import (
	_ "embed"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

//go:embed site.yaml
var manifests string

// minSeason is long enough for a leak in each run or call to show.
const minSeason = 20 * time.Second

type soak struct {
	*cluster.Workspace
	*gomega.WithT
	t       *testing.T
	objects client.Client
	api     *api
	// random is the dealer's alone, so that the workload's pace does not change what it draws.
	random  *rand.Rand
	journal journal
}

// Run soaks the installation with so many faults. The seed chooses their order, their victims and the
// pauses between them.
func Run(t *testing.T, faults int, seed uint64) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("to deal the same faults again: make soak FAULTS=%d SEED=%d", faults, seed)
		}
	})
	s := &soak{Workspace: cluster.NewWorkspace(t), WithT: gomega.NewWithT(t), t: t, objects: cluster.Client(t), random: rand.New(rand.NewPCG(seed, 0))}
	s.SetDefaultEventuallyTimeout(cluster.Patience)
	s.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	for _, db := range s.databases() {
		s.fields(db, db.tables)
	}
	s.Apply(cluster.Secret("db", s.URL()), cluster.Secret("maria", s.MariaDBURL()), manifests)
	s.Kubectl("wait", "--for=condition=Ready", "--timeout", cluster.Patience.String(), "schedule/minutely", "dpe/echo")
	s.api = s.signIn()

	began := time.Now()
	stopWatching, stopWork := s.watchSnapshots(), s.work()
	s.Eventually(s.spillFiles).ShouldNot(gomega.BeEmpty(), "no run spills")
	for _, season := range plan(faults, s.random) {
		s.pass(season)
	}
	s.awaitProgress(s.lanes()...)
	ticks := s.endSchedule(began)
	stopWork()
	s.settle()
	stopWatching()
	s.check(faults, ticks)
	t.Logf("%d faults of seed %d took %s", faults, seed, time.Since(began).Round(time.Second))
}

// pass deals a season's faults, and fails if the component that it spares dies or grows.
func (s *soak) pass(season season) {
	s.awaitProgress(s.inserts(), s.calls())
	over, stop := time.After(minSeason), s.measure(season.spared)
	for _, blow := range season.blows {
		s.deal(blow)
	}
	s.awaitProgress(s.inserts(), s.calls())
	<-over
	s.expectNoGrowth(stop())
}
