package runs

import (
	"bufio"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/test/harness"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// shop is the incremental example. The site's own database is the warehouse.
type shop struct {
	*site
	source servers.Database
}

func newShop(t *testing.T) *shop {
	t.Helper()
	s := &shop{site: newSite(t), source: servers.Postgres.New(t)}
	s.source.Run(t, s.file("shop.sql"))
	s.db.Run(t, s.file("warehouse.sql"))
	s.Secret("shop", s.source.URL)
	s.Secret("warehouse", s.db.URL)
	s.MustApply(s.file("orders.yaml"))
	s.awaitRelease("shop.orders-sync")
	s.awaitRelease("shop.orders-history")
	return s
}

func (s *shop) file(name string) string {
	text, err := os.ReadFile("../../examples/incremental/" + name)
	s.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func (s *shop) expectInSync() {
	s.t.Helper()
	const digest = "SELECT count(*), md5(string_agg(orders::text, ',' ORDER BY id)) FROM orders"
	s.Expect(s.db.Run(s.t, digest)).To(Equal(s.source.Run(s.t, digest)))
}

func TestTheLookbackPicksUpARowThatWasCommittedLate(t *testing.T) {
	clock := withClock(t, "2026-04-11T00:05:00Z")
	s := newShop(t)
	s.MustApply(s.file("schedule.yaml"))
	sync := &v1alpha1.Schedule{ObjectMeta: metav1.ObjectMeta{Name: "orders-sync"}}
	s.Await(sync, &sync.Status.ConditionedStatus, v1alpha1.ConditionReady)
	tick := func(at string) (rows int64) {
		before := len(sync.Status.Runs)
		s.jump(clock, at)
		s.Eventually(func() ([]v1alpha1.WindowRun, error) {
			err := s.Get(t.Context(), client.ObjectKeyFromObject(sync), sync)
			return sync.Status.Runs, err
		}).Should(And(HaveLen(before+1), HaveEach(HaveField("State", succeeded))))
		return s.finish(&v1alpha1.Execution{ObjectMeta: metav1.ObjectMeta{Name: sync.Status.Runs[0].Execution}}).Nodes[1].Rows
	}

	slow := s.source.Client(t)
	statements, _ := slow.StdinPipe()
	answers, _ := slow.StdoutPipe()
	s.Expect(slow.Start()).To(Succeed())
	_, _ = statements.Write([]byte("BEGIN; INSERT INTO orders VALUES (-1, 'late', 1, '2026-04-11 00:06Z') RETURNING status;\n"))
	s.Expect(bufio.NewReader(answers).ReadString('\n')).To(Equal("late\n"))
	s.source.Run(t, "INSERT INTO orders VALUES (-2, 'prompt', 2, '2026-04-11 00:14Z')")
	s.Expect(tick("2026-04-11T00:15:00Z")).To(BeEquivalentTo(14401))

	_, _ = statements.Write([]byte("COMMIT;\n"))
	s.Expect(statements.Close()).To(Succeed())
	s.Expect(slow.Wait()).To(Succeed())
	s.source.Run(t, "UPDATE orders SET status = 'refunded', updated_at = '2026-04-11 00:20Z' WHERE id = 7")
	for _, at := range []string{"2026-04-11T00:30:00Z", "2026-04-11T00:45:00Z"} {
		s.Expect(tick(at)).To(BeNumerically("<", 10))
		s.Expect(s.db.Run(t, "SELECT status FROM orders WHERE id IN (-1, 7) ORDER BY id")).To(Equal([]string{"late", "refunded"}))
		s.expectInSync()
	}
}

func TestABackfillOf100WindowsOutlastsItsCommandItsExecutorsAndTheManager(t *testing.T) {
	s := newShop(t)
	// Three of the windows stop in the middle of their writes, and say so by a sequence, which no transaction hides.
	s.db.Run(t, `
		CREATE TABLE holds (id bigint); INSERT INTO holds VALUES (3000), (7000), (11000); CREATE SEQUENCE held;
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
		$$ BEGIN WHILE EXISTS (SELECT FROM holds WHERE id = NEW.id) LOOP PERFORM setval('held', NEW.id), pg_sleep(0.02); END LOOP; RETURN NEW; END $$;
		CREATE TRIGGER hold BEFORE INSERT ON orders FOR EACH ROW WHEN (NEW.id % 1000 = 0) EXECUTE FUNCTION hold()`)
	command := s.Command("backfill", "shop/orders_history", "--cron", "@daily", "--from", "2026-01-01", "--to", "2026-04-11", "--parallel", "4")
	printed, _ := command.StdoutPipe()
	s.Expect(command.Start()).To(Succeed())
	name, err := bufio.NewReader(printed).ReadString('\n')
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(command.Process.Kill()).To(Succeed())
	_ = command.Wait()

	for _, round := range []struct {
		hold     string
		mischief func()
	}{
		{"3000", s.killExecutors},
		{"7000", func() { restartManager(t) }},
		{"11000", func() { harness.Plane.StopManager(); s.killExecutors(); startManager(t) }},
	} {
		s.Eventually(s.db.Run).WithArguments(t, "SELECT last_value FROM held").Should(ConsistOf(round.hold))
		round.mischief()
		s.db.Run(t, "DELETE FROM holds WHERE id = "+round.hold)
	}

	s.Expect(dpSays(s.User, "backfill", "--attach", strings.TrimSpace(name))).To(HaveSuffix("100 of 100 windows succeeded"))
	s.expectInSync()
	s.Expect(recordDatabase().Run(t, `
		SELECT count(*) FILTER (WHERE phase = 'SUCCEEDED'), count(*) FILTER (WHERE phase = 'ABORTED') >= 2
		FROM runs WHERE kind = 'execution' AND namespace = '`+s.Namespace+"'")).To(ConsistOf("100|t"))
}
