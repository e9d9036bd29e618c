package cases_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheCalendarExampleFollowsItsWorkspacesFiscalYear(t *testing.T) {
	stdout, stderr, _ := dpPrints(t, "", "run", "demo/quarter_close", "-f", "../../examples/calendar", "-p", "as_of=2026-08-14", "-o", "csv", "-q")
	NewWithT(t).Expect(stdout).To(Equal("first_day,last_day,days,due_on\n2026-05-01,2026-07-31,92,2026-08-10\n"), stderr)
}
