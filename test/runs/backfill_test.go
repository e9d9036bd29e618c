package runs

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func TestOnlyFailedRunsTheWindowsThatFailedAgain(t *testing.T) {
	t.Parallel()
	s := newLoadSite(t)
	s.db.Run(t, "UPDATE gate SET open = true; INSERT INTO bad VALUES ('2026-01-02'), ('2026-01-04')")
	s.schedule("{pipeline: {id: test/append}, " + suspended + "}")
	releaser := s.As("releaser", "datapipelines-releaser")
	backfill := []string{"backfill", "load", "--from", "2026-01-01", "--to", "2026-01-06", "--parallel", "2"}

	printed, err := dpSays(releaser, backfill...)
	s.Expect(err).To(MatchError("exit status 1"), printed)
	s.Expect(printed).To(And(ContainSubstring("3 of 5 windows succeeded, 2 did not"), MatchRegexp(`2026-01-04T00:00:00Z .* FAILED .*division by zero`)))

	s.db.Run(t, "TRUNCATE bad, loads")
	s.Expect(dpSays(releaser, append(backfill, "--only-failed")...)).To(HaveSuffix("2 of 2 windows succeeded"))
	s.Expect(dpSays(releaser, append(backfill, "--only-failed")...)).To(HaveSuffix("0 of 0 windows succeeded"))
	s.Expect(s.loads()).To(Equal([]string{"01-02 00:00 to 01-03 00:00", "01-04 00:00 to 01-05 00:00"}))
	s.Expect(recordDatabase().Run(t, "SELECT DISTINCT requested_by FROM runs WHERE kind = 'execution' AND namespace = '"+s.Namespace+"'")).To(ConsistOf("releaser"))
}

func TestABackfillRunsSoManyAtOnceAndCanOnlyBeCancelled(t *testing.T) {
	t.Parallel()
	s := newLoadSite(t)
	name, err := dpSays(s.User, "backfill", "test/load", "--cron", "@daily", "--from", "2026-01-01", "--to", "2026-02-01", "--parallel", "3", "--detach")
	s.Expect(err).NotTo(HaveOccurred(), name)
	s.Eventually(s.atGate).Should(Equal(3))
	printed, _ := s.Kubectl("", "patch", "backfill", name, "--type=merge", "-p", `{"spec": {"to": "2026-03-01"}}`)
	s.Expect(printed).To(ContainSubstring(string(fault.FieldImmutable)))

	s.Expect(dpSays(s.User, "backfill", "--cancel", name)).To(BeEmpty())
	printed, err = dpSays(s.User, "backfill", "--attach", name)
	s.Expect(err).To(MatchError("exit status 1"))
	s.Expect(printed).To(ContainSubstring("cancelled after 0 of 31 windows succeeded"))
	s.Eventually(s.atGate).Should(BeZero())
	s.Expect(s.loads()).To(HaveLen(3))
}
