package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// writer changes its datasource in each way that a pipeline can.
var writer = "parameters: {n: {type: INTEGER, default: 3}}, " + nodes(
	stage("numbers", "tempdb", "SELECT range::INTEGER AS v FROM range(:n)", ""),
	node("report", "DQL", "tempdb", "SELECT count(*) AS total FROM numbers", "dependsOn: [numbers]"),
	node("make", "DDL", "db", "CREATE TABLE IF NOT EXISTS made (v int)", ""),
	node("fill", "DQL", "tempdb", "FROM numbers", "dependsOn: [make, numbers], output: {target: datasource, datasource: db, table: made, mode: replace}"),
	node("raise", "DML", "db", "UPDATE made SET v = v + :n WHERE v > 0", "dependsOn: [fill]"),
)

const madeTables = "SELECT count(*) FROM pg_tables WHERE tablename = 'made'"

func TestNodesMakeFillAndChangeATableAndCountTheirRows(t *testing.T) {
	db := servers.Postgres.New(t)
	r := pipeline(t, writer, db)
	outcome := r.run()
	r.Expect(outcome.Nodes).To(HaveExactElements(
		HaveField("Rows", int64(3)), HaveField("Rows", int64(1)), HaveField("Rows", int64(0)), HaveField("Rows", int64(3)), HaveField("Rows", int64(2))))
	r.Expect(outcome.Result).To(Equal(&v1alpha1.ResultSummary{Rows: 1, Columns: 1}))
	r.Expect(db.Run(t, "SELECT v FROM made ORDER BY v")).To(Equal([]string{"0", "4", "5"}))
}

func TestADraftIsRefusedAWriteAndItsRehearsalMakesNone(t *testing.T) {
	db := servers.Postgres.New(t)
	r := pipeline(t, writer, db)
	r.request.Released = false
	_, err := plan.Run(r.request, r.workspace)
	r.Expect(fault.CodeOf(err)).To(Equal(fault.DraftWriteRefused))

	r.request.Rehearse = true
	outcome := r.run()
	r.Expect(phases(outcome)).To(Equal("numbers=SUCCEEDED report=SUCCEEDED make=SKIPPED fill=SUCCEEDED raise=SKIPPED"))
	r.Expect(outcome.Nodes[:2]).To(HaveEach(HaveField("Withheld", false)))
	r.Expect(outcome.Nodes[2:]).To(HaveEach(HaveField("Withheld", true)))
	r.Expect(r.rows).To(Equal(`[["3"]]`))
	r.Expect(db.Run(t, madeTables)).To(ConsistOf("0"))
}

func TestACheckOnEveryRunHoldsBackEveryWrite(t *testing.T) {
	db := servers.Postgres.New(t)
	r := pipeline(t, writer+"checks: [{id: enough, everyRun: true, source: tempdb, sql: SELECT total FROM result, expected: {range: {min: 2}}}]", db)
	outcome := r.give("n", "1").fails(fault.CheckFailed, "check enough: the query gave 1, and at least 2 was expected")
	r.Expect(phases(outcome)).To(Equal("numbers=SUCCEEDED report=SUCCEEDED make=ABORTED fill=ABORTED raise=ABORTED"))
	r.Expect(db.Run(t, madeTables)).To(ConsistOf("0"))

	r.Expect(r.give("n", "2").succeeds()).To(Equal(`[["2"]]`))
	r.Expect(db.Run(t, "SELECT count(*) FROM made")).To(ConsistOf("2"))
}

func (r *trial) verdicts() map[string]v1alpha1.CheckResult {
	r.t.Helper()
	plans, err := plan.Checks(r.request.Definition, r.workspace)
	r.Expect(err).NotTo(HaveOccurred())
	verdicts := map[string]v1alpha1.CheckResult{}
	for _, planned := range plans {
		r.Expect(planned.Writes).To(BeEmpty())
		for _, check := range r.carryOut(planned).Checks {
			verdicts[check.ID] = check
		}
	}
	r.Expect(verdicts).To(HaveLen(len(r.request.Definition.Checks)))
	return verdicts
}

func TestReleaseChecksSeeARehearsalWithTheirOwnParameters(t *testing.T) {
	db := servers.Postgres.New(t)
	r := pipeline(t, writer+`checks: [
		{id: staged, source: tempdb, sql: FROM numbers, expected: {rowCount: 3}},
		{id: written, source: tempdb, sql: FROM output.fill, parameters: {n: 2}, expected: {rows: [[1], [0]]}},
		{id: returned, source: tempdb, sql: FROM result, parameters: {n: 2}, expected: {value: 2}},
		{id: outside, source: db, sql: 'SELECT :n', parameters: {n: 7}, expected: {value: 7}}]`, db)
	r.Expect(r.verdicts()).To(HaveEach(HaveField("Verdict", v1alpha1.VerdictPass)))
	r.Expect(db.Run(t, madeTables)).To(ConsistOf("0"))

	r = pipeline(t, nodes(stage("bad", "tempdb", "SELECT error('on purpose')", ""))+"checks: [{id: c, source: tempdb, sql: FROM bad, expected: {rowCount: 0}}]")
	r.Expect(r.verdicts()["c"]).To(And(HaveField("Verdict", v1alpha1.VerdictError), HaveField("Error.Message", ContainSubstring("on purpose"))))
}

func TestChecksCompareExactlyAndEachGivesItsOwnVerdict(t *testing.T) {
	r := pipeline(t, nodes(node("n", "DQL", "tempdb", "SELECT 1", ""))+`checks: [
		{id: pass_zeros, source: tempdb, sql: SELECT 1.50, expected: {value: 1.5}},
		{id: pass_edge, source: tempdb, sql: 'SELECT 0.3::DOUBLE', expected: {value: 0.1, tolerance: 0.2}},
		{id: pass_day, source: tempdb, sql: "SELECT DATE '2026-01-31'", expected: {range: {min: 2026-1-1, max: 2026-01-31}}},
		{id: pass_none, source: tempdb, sql: SELECT 1 WHERE false, expected: {rows: []}},
		{id: pass_set, source: tempdb, sql: "VALUES (1.0, NULL), (2.0, 'b'), (2.0, 'b')", expected: {rows: [[2, b], ['1', null], [2, b]]}},
		{id: fail_digit, source: tempdb, sql: SELECT 9007199254740993, expected: {value: '9007199254740992'}},
		{id: fail_null, source: tempdb, sql: 'SELECT NULL::INTEGER', expected: {value: 0}},
		{id: fail_nan, source: tempdb, sql: "SELECT 'NaN'::DOUBLE", expected: {range: {max: 1}}},
		{id: fail_count, source: tempdb, sql: FROM range(5000), expected: {rowCount: 4999}},
		{id: fail_twice, source: tempdb, sql: 'VALUES (1), (1)', expected: {rows: [[1], [2]]}},
		{id: fail_more, source: tempdb, sql: 'VALUES (1), (2)', expected: {rows: [[1]]}},
		{id: error_rows, source: tempdb, sql: 'VALUES (1), (1)', expected: {value: 1}},
		{id: error_type, source: tempdb, sql: SELECT true, expected: {value: 1}},
		{id: error_sql, source: tempdb, sql: FROM absent, expected: {rowCount: 0}}]`)
	verdicts := r.verdicts()
	for id, check := range verdicts {
		r.Expect(id).To(HavePrefix(string(check.Verdict)+"_"), "%+v", check.Error)
	}
	r.Expect(verdicts["fail_digit"].Observed).To(Equal("9007199254740993"))
	r.Expect(verdicts["fail_count"].Observed).To(Equal("5000 rows"))
}
