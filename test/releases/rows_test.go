package releases

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

func TestDiffShowsTheRowsThatDifferAndWritesNothing(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	db := w.datasource("db", v1alpha1.WritesReleased,
		"CREATE TABLE marks (n int); CREATE TABLE sales AS VALUES ('apac', 5.00), ('emea', 120.30), ('emea', 50.00)")
	report := func(sql string) *v1alpha1.Pipeline {
		p := statement("team/report", v1alpha1.NodeDQL, "db", "SELECT column1 AS region, sum(column2) AS revenue"+sql+" GROUP BY 1")
		p.Spec.Nodes = append(p.Spec.Nodes, v1alpha1.Node{ID: "mark", Type: v1alpha1.NodeDML, Source: "db", SQL: "INSERT INTO marks VALUES (1)"})
		return p
	}
	w.publish(report(" FROM sales"))
	draft := report(", count(*) AS orders FROM sales WHERE column2 <> :refund")
	draft.Spec.Parameters = map[string]v1alpha1.Parameter{"refund": {Type: "DECIMAL", Required: true}}
	w.mustPut(w.author, draft)

	w.Expect(w.mustDP(w.author, "diff", "team/report", "-p", "refund=50")).To(HaveSuffix(`
Column only in the draft: orders BIGINTEGER
Rows: 1 the same, 1 only in the release (-), 1 only in the draft (+)
±  region  revenue
─  ──────  ───────
-  emea    170.30
+  emea    120.30
(2 rows)
`))
	w.Expect(db.Run(t, "SELECT count(*) FROM marks")).To(ConsistOf("0"))

	_, stderr, err := w.dp(w.author, "", "diff", "team/report")
	w.Expect(err).To(MatchError("exit status 2"))
	w.Expect(stderr).To(And(ContainSubstring("rehearsing version 2"), ContainSubstring("refund")))
	w.Expect(w.mustDP(w.author, "diff", "team/report", "--rows", "0")).NotTo(ContainSubstring("Rows:"))
}
