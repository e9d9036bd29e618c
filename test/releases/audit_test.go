package releases

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

func TestTheAuditLogIsKeptForAYearAndNeverUnderThirtyDays(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.publish(template("team/a", "SELECT 1"), template("team/a", "SELECT 2"))
	w.record(`UPDATE audit_events SET at = now() - (368 - 2 * version) * interval '1 day' WHERE workspace = :ws`)

	short := w.plane.Settings
	short.AuditRetention = record.MinAuditRetention - time.Hour
	w.Expect(controller.Run(w.ctx, w.admin.Config, short)).To(MatchError(ContainSubstring("audit retention")))

	w.Eventually(w.audit).Should(Equal([]string{"template.version.released team/a 2 releaser"}))
	w.Expect(w.states()).To(And(HaveLen(2), HaveEach(HavePrefix("RELEASED"))), "releases do not expire")
}
