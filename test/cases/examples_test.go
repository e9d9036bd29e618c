package cases_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheCalendarExampleFollowsItsWorkspacesFiscalYear(t *testing.T) {
	stdout, stderr, _ := dpPrints(t, "", "run", "demo/quarter_close", "-f", "../../examples/calendar", "-p", "as_of=2026-08-14", "-o", "csv", "-q")
	NewWithT(t).Expect(stdout).To(Equal("first_day,last_day,days,due_on\n2026-05-01,2026-07-31,92,2026-08-10\n"), stderr)
}

func TestTheScriptsExampleRunsAndValidateRunsItsTests(t *testing.T) {
	g, file := NewWithT(t), "../../examples/scripts/scripts.yaml"
	stdout, stderr, _ := dpPrints(t, "", "run", "demo/payments", "-f", file, "-o", "csv", "-q")
	g.Expect(stdout).To(Equal("total_eur,rejected,top_reason\n111.75,1,no amount in the memo\n"), stderr)

	_, stderr, status := dpPrints(t, strings.Replace(contents(t, file), "amount * input", "amount / input", 1), "validate", "-f", "-")
	g.Expect(status).To(Equal(2))
	g.Expect(stderr).To(ContainSubstring(`spec.tests[1]: converts_dollars: row 1: column "amount_eur" is 11.17, and 9.05 was expected`))
}
