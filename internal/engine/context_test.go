package engine_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

const toContext = "output: {target: context}, "

func TestAListExpandsInEveryDialectAndAnEmptyOneHoldsNothing(t *testing.T) {
	const sql = "SELECT count(CASE WHEN v IN (:ids) THEN 1 END) AS inside, count(CASE WHEN v NOT IN ( :ids ) THEN 1 END) AS outside " +
		"FROM (SELECT 1 AS v UNION ALL SELECT 2 UNION ALL SELECT 3) t"
	for _, server := range []servers.Server{servers.Postgres, servers.MariaDB, servers.MySQL} {
		db := server.New(t)
		for _, source := range []string{"db", "tempdb"} {
			r := pipeline(t, "parameters: {ids: {type: INTEGER, list: true}}, "+nodes(node("q", "DQL", source, sql, "")), db)
			for given, want := range map[string]string{`[1, "3", 3, 9]`: `[["2","1"]]`, `"2"`: `[["1","2"]]`, `[]`: `[["0","3"]]`, `null`: `[["0","3"]]`} {
				r.Expect(r.give("ids", given).succeeds()).To(Equal(want), "%s on %s", given, server)
			}
		}
	}
}

func TestAValueOutsideItsConstraintsIsRefusedWithTheReason(t *testing.T) {
	r := pipeline(t, `parameters: {
		size: {type: DECIMAL, constraints: {min: 0.5, max: '10'}}, day: {type: DATE, list: true, constraints: {max: 2026-12-31}},
		code: {type: STRING, constraints: {minLength: 2, maxLength: 3, pattern: 'é+|x'}}, region: {type: STRING, constraints: {oneOf: [emea, apac]}}}, `+
		nodes(node("q", "DQL", "tempdb", "SELECT 1", "")))
	for _, c := range [][3]string{
		{"size", "10.0", ""}, {"code", `"ééé"`, ""}, {"region", `"apac"`, ""},
		{"size", "0.49", "below the least"},
		{"size", "10.01", "above the most"},
		{"day", `["2026-01-01", "2027-01-01"]`, "item 2"},
		{"code", `"x"`, "fewer than 2"},
		{"code", `"éééé"`, "more than 3"},
		{"code", `"éx"`, "does not match"},
		{"region", `"EMEA"`, "not one of emea, apac"},
	} {
		_, err := plan.Run(r.give(c[0], c[1]).request, r.workspace)
		if c[2] == "" {
			r.Expect(err).NotTo(HaveOccurred())
			continue
		}
		r.Expect(err).To(MatchError(ContainSubstring(c[2])))
		r.Expect(fault.CodeOf(err)).To(Equal(fault.ConstraintViolated))
	}
}

func TestBuiltInKeysFollowTheWorkspacesCalendarAndAnIntervalMustBeGiven(t *testing.T) {
	r := pipeline(t, nodes(node("q", "DQL", "tempdb", "SELECT :current_date a, :current_timestamp b, :fiscal_start c, :week_start d, :interval_end e", ""))+
		"}}\n---\n{apiVersion: datapipelines.dev/v1alpha1, kind: Workspace, metadata: {name: default}, spec: {timeZone: Pacific/Auckland, fiscalStart: 04-01")
	r.request.Now = time.Date(2026, 12, 31, 12, 0, 0, 0, time.UTC)
	r.Expect(plan.Run(r.request, r.workspace)).Error().To(MatchError(ContainSubstring("it uses interval_end, which a Schedule")))
	r.Expect(r.give("interval_end", `"2026-06-01"`).succeeds()).To(Equal(
		`[["2027-01-01","2026-12-31T12:00:00.000000Z","04-01","monday","2026-06-01T00:00:00.000000Z"]]`))
}

func TestOneRowBecomesBindsForLaterNodes(t *testing.T) {
	db := servers.Postgres.New(t)
	db.Run(t, "CREATE TABLE t (seen timestamptz, amount numeric)")
	r := pipeline(t, nodes(
		node("mark", "DQL", "db", "SELECT max(seen) AS Watermark, sum(amount) AS total FROM t", toContext),
		node("q", "DQL", "tempdb", "SELECT :Watermark a, :total b, {{ if .Watermark }}'more'{{ else }}'all'{{ end }} c", "dependsOn: [mark]"),
	), db)
	r.Expect(r.succeeds()).To(Equal(`[[null,null,"all"]]`))
	db.Run(t, "INSERT INTO t VALUES ('2026-01-31 08:05:00.000001+00', 12345678901234567890.123456789)")
	r.Expect(r.succeeds()).To(Equal(`[["2026-01-31T08:05:00.000001Z","12345678901234567890.123456789","more"]]`))

	pipeline(t, nodes(node("k", "DQL", "tempdb", "SELECT 1 AS k WHERE false", toContext))).fails(fault.ContextInvalid, "gave none")
	pipeline(t, nodes(node("k", "DQL", "tempdb", "SELECT range AS k FROM range(2)", toContext))).fails(fault.ContextInvalid, "gave more")
	pipeline(t, nodes(node("k", "DQL", "tempdb", "SELECT 'NaN'::DOUBLE AS k", toContext))).fails(fault.ValueInexact, `"k"`)
}

func TestWhenSkipsANodeAndThoseThatNeedWhatItMakes(t *testing.T) {
	r := pipeline(t, "parameters: {n: {type: INTEGER}}, "+nodes(
		node("count", "DQL", "tempdb", "SELECT :n AS changed", toContext),
		stage("rows", "tempdb", "FROM range(:changed)", "when: gt .changed 0, dependsOn: [count]"),
		node("key", "DQL", "tempdb", "SELECT max(range) AS top FROM rows", toContext+"dependsOn: [rows]"),
		node("report", "DQL", "tempdb", "SELECT :top", "dependsOn: [key]"),
		stage("anyway", "tempdb", "SELECT 1", "dependsOn: [report]"),
	)+"checks: [{id: some, everyRun: true, source: tempdb, sql: FROM rows, expected: {rowCount: 3}}]")
	r.Expect(r.give("n", "3").succeeds()).To(Equal(`[["2"]]`))
	outcome := r.give("n", "0").run()
	r.Expect(phases(outcome)).To(Equal("count=SUCCEEDED rows=SKIPPED key=SKIPPED report=SKIPPED anyway=SUCCEEDED"))
	r.Expect(outcome.Error).To(BeNil())
	r.Expect(outcome.Result).To(BeNil())
}

// flaky fails halfway through its rows until its third call. A sequence counts even what is rolled back.
const flaky = `CREATE SEQUENCE calls; CREATE TABLE t (v int);
	CREATE FUNCTION flaky() RETURNS SETOF int LANGUAGE sql AS 'SELECT g / (g < 5000 OR n >= 3)::int FROM nextval(''calls'') n, generate_series(1, 6000) g';`

func TestARetryRepeatsOnlyWhatIsKnownToHaveChangedNothing(t *testing.T) {
	const retry = "retry: {attempts: 3, backoff: 1ms}, "
	db := servers.Postgres.New(t)
	db.Run(t, flaky)
	r := pipeline(t, nodes(node("fill", "DML", "db", "INSERT INTO t SELECT flaky()", retry)), db)
	r.Expect(r.run().Nodes).To(ConsistOf(And(HaveField("Attempts", int32(3)), HaveField("Rows", int64(6000)))))
	r.Expect(db.Run(t, "SELECT count(*) FROM t; ALTER SEQUENCE calls RESTART")).To(ConsistOf("6000"))

	// A procedure may have committed before it failed.
	db.Run(t, "CREATE PROCEDURE partly() LANGUAGE plpgsql AS 'BEGIN INSERT INTO t VALUES (-1); COMMIT; RAISE ''halfway''; END'")
	pipeline(t, nodes(node("call", "DML", "db", "CALL partly()", retry)), db).fails(fault.QueryFailed, "halfway")
	r.Expect(db.Run(t, "SELECT count(*) FROM t WHERE v = -1")).To(ConsistOf("1"))

	outcome := pipeline(t, nodes(node("q", "DQL", "db", "SELECT 1 / (6000 - g) FROM generate_series(1, 6000) g", retry)), db).fails(fault.QueryFailed, "division")
	r.Expect(outcome.Nodes[0].Attempts).To(BeEquivalentTo(3))
	r.Expect(pipeline(t, nodes(node("q", "DQL", "db", "SELECT 7", retry)), db).succeeds()).To(Equal("[[7]]"))
}

func childNode(id, name, more string) string {
	return "{id: " + id + ", type: PIPELINE, pipeline: {id: test/" + name + ", version: 1}, " + more + "}, "
}

func TestAChildTakesMappedValuesStreamsItsRowsAndIsReported(t *testing.T) {
	r := pipeline(t, "parameters: {sizes: {type: INTEGER, list: true, default: [1, 2]}}, "+nodes(
		childNode("some", "middle", "parameters: {sizes: '${sizes}', label: 'a ${b}'}, output: {target: tempdb, table: some}"),
		node("q", "DQL", "tempdb", "FROM \"some\"", "dependsOn: [some]"),
	)+andChild("middle")+"parameters: {sizes: {type: INTEGER, list: true}, label: {type: STRING}}, "+nodes(
		childNode("inner", "inner", "output: {target: tempdb, table: numbers}"),
		node("q", "DQL", "tempdb", "SELECT *, :label AS label FROM numbers WHERE n IN (:sizes)", "dependsOn: [inner]"),
	)+andChild("inner")+nodes(node("q", "DQL", "tempdb", "SELECT n::INTEGER n, :interval_start::DATE since FROM range(5000) t(n)", "")))
	r.Expect(r.give("interval_start", `"2026-01-31"`).succeeds()).To(Equal(`[[1,"2026-01-31","a ${b}"],[2,"2026-01-31","a ${b}"]]`))

	ended := r.events[2]
	r.Expect(ended.Children).To(HaveExactElements(HaveField("Pipeline.ID", "test/inner"), HaveField("Pipeline.ID", "test/middle")))
	r.Expect(ended.Node.Child).To(Equal(ended.Children[1].ID))
	r.Expect(ended.Children[1].Outcome().Nodes[0].Child).To(Equal(ended.Children[0].ID))
	r.Expect(plan.Run(r.request, r.workspace)).To(WithTransform((*plan.Plan).ScratchMb, Equal(3*512)))
}

func TestAChildIsNotRetriedForAValueThatCannotBeCarried(t *testing.T) {
	db := servers.Postgres.New(t)
	attempts := func(sql, message string) int32 {
		return pipeline(t, nodes(childNode("c", "middle", "retry: {attempts: 3, backoff: 1ms}"))+
			andChild("middle")+nodes(childNode("c", "inner", ""))+
			andChild("inner")+nodes(stage("q", "db", sql, "")), db).fails(fault.ChildFailed, message).Nodes[0].Attempts
	}
	g := NewWithT(t)
	g.Expect(attempts("SELECT 1 / 0 AS v", "division")).To(BeEquivalentTo(3))
	g.Expect(attempts("SELECT 1e50::numeric AS v", string(fault.ValueInexact))).To(BeNumerically("<=", 1))
}

func TestNothingIsWrittenOfAChildThatFailsAfterGivingItsRows(t *testing.T) {
	db := servers.Postgres.New(t)
	db.Run(t, "CREATE TABLE t (v int); INSERT INTO t VALUES (1)")
	r := pipeline(t, nodes(childNode("load", "late", "output: {target: datasource, datasource: db, table: t, mode: replace}"))+
		andChild("late")+nodes(node("q", "DQL", "tempdb", "SELECT 2 AS v", ""), stage("after", "tempdb", "SELECT error('late')", "dependsOn: [q]")), db)
	r.fails(fault.ChildFailed, "test/late v1 failed: node after:")
	r.Expect(db.Run(t, "TABLE t")).To(ConsistOf("1"))
}

func TestADraftCannotWriteThroughAChildAndAGuardHoldsOneBack(t *testing.T) {
	db := servers.Postgres.New(t)
	r := pipeline(t, "parameters: {ok: {type: BOOLEAN, default: true}}, "+nodes(childNode("c", "writer", ""))+
		"checks: [{id: ok, everyRun: true, source: tempdb, sql: 'SELECT :ok', expected: {value: true}}]"+andChild("writer")+writer, db)
	r.give("ok", "false").fails(fault.CheckFailed, "check ok")

	r.give("ok", "true").request.Released = false
	_, err := plan.Run(r.request, r.workspace)
	r.Expect(fault.CodeOf(err)).To(Equal(fault.DraftWriteRefused))
	r.request.Rehearse = true
	r.Expect(r.run().Nodes).To(ConsistOf(HaveField("Withheld", true)))
	r.Expect(db.Run(t, madeTables)).To(ConsistOf("0"))

	r.request.Released, r.request.Rehearse = true, false
	r.Expect(r.succeeds()).To(BeEmpty())
	r.Expect(db.Run(t, "SELECT count(*) FROM made")).To(ConsistOf("3"))
}

func TestAChildStopsWithItsParent(t *testing.T) {
	for _, output := range []string{"", "output: {target: caller}"} {
		r := pipeline(t, nodes(childNode("c", "endless", "timeout: 200ms, "+output))+andChild("endless")+nodes(node("q", "DQL", "tempdb", forever, "")))
		r.fails(fault.NodeTimeout, "200ms")
		r.Expect(r.events).To(ContainElement(And(HaveField("Type", engine.NodeFailed), HaveField("Children", HaveLen(1)))))
	}
}

func TestANodeRunsIfOnlyABranchThatItDoesNotTakeNeedsWhatWasSkipped(t *testing.T) {
	const after = "dependsOn: [mark, old], "
	r := pipeline(t, "parameters: {delta: {type: BOOLEAN}}, "+nodes(
		node("mark", "DQL", "tempdb", "SELECT 0 AS top", toContext+"when: .delta"),
		stage("old", "tempdb", "SELECT 7", "when: .delta"),
		stage("tested", "tempdb", "SELECT {{ if .top }}1{{ else }}2{{ end }}", after),
		stage("asked", "tempdb", "SELECT 1", after+"when: ge .top 0"),
		stage("unasked", "tempdb", "SELECT 1", after+"when: or (not .delta) (ge .top 0)"),
		childNode("takes", "child", after+"parameters: {top: '${top}'}"),
		childNode("ignores", "child", after+"when: or (not .delta) (ge .top 0)"),
		node("load", "DQL", "tempdb", "FROM range(2) {{ if .delta }}WHERE range > :top UNION ALL FROM old{{ end }} ORDER BY 1", after),
	)+andChild("child")+"parameters: {top: {type: INTEGER}}, "+nodes(stage("n", "tempdb", "SELECT :top", "")))
	r.Expect(r.give("delta", "true").succeeds()).To(Equal(`[["1"],["7"]]`))
	r.Expect(r.give("delta", "false").succeeds()).To(Equal(`[["0"],["1"]]`))
	r.Expect(phases(r.run())).To(Equal(
		"mark=SKIPPED old=SKIPPED tested=SKIPPED asked=SKIPPED unasked=SUCCEEDED takes=SKIPPED ignores=SUCCEEDED load=SUCCEEDED"))
}

func TestAKeyThatIsAFloatEqualsTheValueThatItCameFrom(t *testing.T) {
	for server, table := range map[servers.Server]string{
		servers.Postgres: "t (r real, d float8)", servers.MariaDB: "t (r float, d double)", servers.MySQL: "t (r float, d double)",
	} {
		db := server.New(t)
		db.Run(t, "CREATE TABLE "+table)
		db.Run(t, "INSERT INTO t VALUES (0.1, 3.3333333333333333e-41)")
		for _, source := range []string{"db", "tempdb"} {
			r := pipeline(t, nodes(
				stage("t", "db", "SELECT r, d FROM t", ""),
				node("mark", "DQL", source, "SELECT r, d FROM t", toContext+"dependsOn: [t]"),
				node("q", "DQL", source, "SELECT count(*) FROM t WHERE r = :r AND d = :d", "dependsOn: [mark]"),
			), db)
			r.Expect(r.succeeds()).To(Equal(`[["1"]]`), "%s on %s", source, server)
		}
	}
}

func TestARunWhoseChildLacksTheWindowIsRefusedBeforeItStarts(t *testing.T) {
	below := andChild("middle") + nodes(childNode("leaf", "leaf", "")) + andChild("leaf") + nodes(stage("n", "tempdb", "SELECT :interval_start", ""))
	r := pipeline(t, nodes(childNode("middle", "middle", ""))+below)
	r.Expect(plan.Run(r.request, r.workspace)).Error().To(MatchError(ContainSubstring("node middle: test/middle v1: it uses interval_start")))
	r.Expect(r.give("interval_start", `"2026-06-01"`).run().Error).To(BeNil())
	r.Expect(pipeline(t, nodes(childNode("middle", "middle", "parameters: {interval_start: 2026-06-01}"))+below).run().Error).To(BeNil())
}
