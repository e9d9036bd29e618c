package query

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAMemoryGivesWhatParseDoesAndKeepsOneReading(t *testing.T) {
	g, memory := NewWithT(t), new(Memory)
	for range 2 {
		remembering := memory.Reading()
		for _, c := range spellings {
			fresh, err := Parse(c.dialect, c.sql)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(remembering(c.dialect, c.sql)).To(Equal(fresh), c.sql)
		}
	}
	for sql, line := range map[string]string{"SELECT 1 +* FROM": "line 1", "\n\nSELECT 1 +* FROM": "line 3"} {
		g.Expect(memory.Reading()(DuckDB, sql)).Error().To(MatchError(HavePrefix(line)))
	}
	kept := 0
	for range memory.trees.Load().Range {
		kept++
	}
	g.Expect(kept).To(Equal(1))
}
