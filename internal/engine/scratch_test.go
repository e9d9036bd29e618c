package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// bothWays runs a query straight for the caller, and by way of a scratch table.
func bothWays(t *testing.T, parameters, sql string, check func(*trial)) {
	t.Helper()
	check(pipeline(t, parameters+nodes(node("q", "DQL", "tempdb", sql, ""))))
	check(pipeline(t, parameters+nodes(stage("staged", "tempdb", sql, ""), node("q", "DQL", "tempdb", "FROM staged", "dependsOn: [staged]"))))
}

func TestEveryTypeOfScratchReachesTheCallerExactly(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT NULL a, true b, (-128)::TINYINT c, 255::UTINYINT d, 65535::USMALLINT e, 4294967295::UINTEGER f, 18446744073709551615::UBIGINT g": `[[null,true,-128,255,65535,"4294967295","18446744073709551615"]]`,

		"SELECT '-170141183460469231731687303715884105728'::HUGEINT a, '340282366920938463463374607431768211455'::UHUGEINT b": `[["-170141183460469231731687303715884105728","340282366920938463463374607431768211455"]]`,

		"SELECT 0.1::FLOAT a, 1e300 b, -9.9::DECIMAL(4,1) c, 0.05::DECIMAL(9,2) d, 1::DECIMAL(18,3) e, -0.5::DECIMAL(38,37) f": `[[0.1,1e+300,-9.9,0.05,"1.000","-0.5000000000000000000000000000000000000"]]`,

		`SELECT '' a, 'exactly12byt' b, 'thirteen byte' c, '\xFF\x00'::BLOB d, '{"k": 1}'::JSON e`: `[["","exactly12byt","thirteen byte","/wA=","{\"k\": 1}"]]`,

		"SELECT DATE '0001-01-01' a, TIME '24:00:00' b, 'infinity'::TIMESTAMP c, TIMESTAMPTZ '2026-01-31 09:00:00+01' d": `[["0001-01-01","24:00:00.000000","infinity","2026-01-31T08:00:00.000000Z"]]`,

		"SELECT '1969-12-31 23:59:59.5'::TIMESTAMP_MS a, '2026-01-31 08:05:00.000001'::TIMESTAMP_NS b, TIMESTAMPTZ '2026-01-31 23:30:00'::VARCHAR c": `[["1969-12-31T23:59:59.500000Z","2026-01-31T08:05:00.000001Z","2026-01-31 23:30:00+00"]]`,

		"SELECT [n, NULL] a, {'k': n} b, INTERVAL 90 MINUTE c, 'x'::ENUM('x') d FROM range(2) t(n) ORDER BY n DESC": `[["[1, NULL]","{'k': 1}","01:30:00","x"],["[0, NULL]","{'k': 0}","01:30:00","x"]]`,

		"PIVOT (VALUES ('a', 1), ('b', 2)) t(k, v) ON k USING max(v)":            `[[1,2]]`,
		"SELECT count(*) FROM (SELECT 1 AS q, 2 AS q_1) -- a comment at the end": `[["1"]]`,
		"SELECT 1 AS q, 2 AS q_1": `[[1,2]]`,
		"SELECT CASE WHEN n > 4997 THEN 'long enough ' || n END FROM range(5000) t(n) OFFSET 4997": `[[null],["long enough 4998"],["long enough 4999"]]`,
	} {
		bothWays(t, "", sql, func(r *trial) { r.Expect(r.succeeds()).To(Equal(want)) })
	}
}

func TestEveryTypeOfParameterKeepsItsValueAndTypeInScratch(t *testing.T) {
	const parameters = `parameters: {
		a: {type: BOOLEAN, default: true}, b: {type: INTEGER, default: 2}, c: {type: BIGINTEGER, default: '99999999999999999999'},
		d: {type: DECIMAL, default: 0.1}, e: {type: BIGDECIMAL, precision: 30, scale: 2, default: '12345678901234567890.1'},
		f: {type: STRING, default: ''}, g: {type: BINARY, default: AP8=}, h: {type: DATE, default: 2026-01-31},
		i: {type: TIME, default: '08:05'}, j: {type: TIMESTAMP, default: '2026-01-31T08:05:00+01:00'}, k: {type: DATE},
		l: {type: STRING, default: '2026-01-01'}}, `
	bothWays(t, parameters, "SELECT :a a, :b b, :c c, :d d, :e e, :f f, :g g, :h h, :i i, :j j, typeof(:k) k, :h > :l l, [:b] m LIMIT :b", func(r *trial) {
		r.Expect(r.succeeds()).To(Equal(`[[true,2,"99999999999999999999",0.1,"12345678901234567890.10","","AP8=","2026-01-31",` +
			`"08:05:00.000000","2026-01-31T07:05:00.000000Z","DATE",true,"[2]"]]`))
	})
}

func TestWhatScratchCannotGiveExactlyFailsAndNamesTheColumn(t *testing.T) {
	bothWays(t, "", "SELECT '2026-01-31 08:05:00.000000001'::TIMESTAMP_NS AS seen", func(r *trial) { r.fails(fault.ValueInexact, `"seen"`) })
	bothWays(t, "", `SELECT 1 AS "Qty", 2 AS qty`, func(r *trial) { r.fails(fault.ColumnInvalid, `"qty"`) })
	bothWays(t, "parameters: {a: {type: STRING, default: x}}, ", "SELECT :a AS v, :a AS v", func(r *trial) { r.fails(fault.ColumnInvalid, `"v"`) })
}

func TestAFailureLateInAResultIsNotAShortSuccess(t *testing.T) {
	bothWays(t, "", "SELECT CASE WHEN n = 2999999 THEN error('late') ELSE true END AS v FROM range(3000000) t(n)", func(r *trial) {
		r.fails(fault.QueryFailed, "late")
	})
}

func TestADecimalWithoutAPrecisionGrowsInScratchAndLosesNoDigit(t *testing.T) {
	db := servers.Postgres.New(t)
	staged := func(values, query string) *trial {
		return pipeline(t, nodes(
			stage("n", "db", "SELECT g, (CASE g "+values+" ELSE 1 END)::numeric AS v, 0.5::numeric AS half FROM generate_series(1, 300000) g", ""),
			node("q", "DQL", "tempdb", query, "dependsOn: [n]")), db)
	}
	r := staged("WHEN 3000 THEN 0.25 WHEN 150000 THEN 1e20 WHEN 200000 THEN 1.5"+"000000000000000000000000 WHEN 299999 THEN 1e-12", "SELECT sum(v) FROM n")
	r.Expect(r.succeeds()).To(Equal(`[["100000000000000299997.75000000000100000"]]`))
	r = staged("WHEN 2 THEN 1::numeric / 3", "SELECT coalesce(v, half) FROM n WHERE g = 2")
	r.Expect(r.succeeds()).To(Equal(`[["0.33333333333333333333"]]`))
	staged("WHEN 1 THEN 1e30 WHEN 299999 THEN 1e-9", "FROM n").fails(fault.ValueInexact, `column "v": its values need 31 digits before the point and 9 after`)
}

func TestScratchReachesNoFileOrExtensionAndKeepsItsSettings(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret.csv")
	NewWithT(t).Expect(os.WriteFile(secret, []byte("a\n1\n"), 0o600)).To(Succeed())
	for sql, reason := range map[string]string{
		"CREATE TABLE t AS FROM read_csv('" + secret + "')": "disabled",
		"CREATE TABLE t AS FROM '" + secret + "'":           "disabled",
		"LOAD '" + secret + ".duckdb_extension'":            "disabled",
		"PRAGMA memory_limit = '1TB'":                       "locked",
	} {
		pipeline(t, nodes(node("n", "DDL", "tempdb", sql, ""))).fails(fault.QueryFailed, reason)
	}
	NewWithT(t).Expect(os.ReadFile(secret)).To(BeEquivalentTo("a\n1\n"))
}

func TestScratchSpillsWithinItsLimitsAndLeavesNothing(t *testing.T) {
	db := servers.Postgres.New(t)
	large := nodes(
		stage("wide", "db", "SELECT g, repeat(md5(g::text), 4) AS filler FROM generate_series(1, 1000000) g", ""),
		stage("sorted", "tempdb", "FROM wide ORDER BY filler", "dependsOn: [wide]"),
		node("q", "DQL", "tempdb", "SELECT count(g), sum(length(filler)) FROM sorted", "dependsOn: [sorted]"))
	r := pipeline(t, large+"settings: {tempdb: {config: {maxMemoryMb: 128}}}", db)
	r.Expect(r.succeeds()).To(Equal(`[["1000000","128000000"]]`))
	r.Expect(os.ReadDir(r.spillDir)).To(BeEmpty())

	r = pipeline(t, large+"settings: {tempdb: {config: {maxMemoryMb: 64, maxSpillMb: 1}}}", db)
	r.fails(fault.ScratchExhausted, "raise settings.tempdb.config.maxMemoryMb or maxSpillMb")
	r.Expect(os.ReadDir(r.spillDir)).To(BeEmpty())
}

func TestAStatementOnScratchCountsItsRowsAndReturnsNone(t *testing.T) {
	for sql, count := range map[string]int{
		"INSERT INTO t SELECT range + :n FROM range(3) RETURNING error('evaluated')":                            3,
		"INSERT INTO t FROM range(4) WHERE range > 1. RETURNING error('evaluated')":                             2,
		"MERGE INTO t USING range(2) ON i = range WHEN NOT MATCHED THEN INSERT VALUES (range) RETURNING *":      2,
		"INSERT INTO t SELECT s. returning AS /* */ returning FROM (SELECT length('returning') AS returning) s": 1,
		"WITH added AS (INSERT INTO t FROM range(5000) RETURNING i) FROM added":                                 5000,
	} {
		r := pipeline(t, "parameters: {n: {type: INTEGER, default: 1}}, "+nodes(
			node("make", "DDL", "tempdb", "CREATE TABLE t (i bigint)", ""),
			node("change", "DML", "tempdb", sql, "dependsOn: [make]"),
			node("q", "DQL", "tempdb", "SELECT count(*)::int FROM t", "dependsOn: [change]")))
		outcome := r.run()
		r.Expect(outcome.Error).To(BeNil())
		r.Expect(outcome.Nodes[1].Rows).To(BeEquivalentTo(count), sql)
		r.Expect(r.rows).To(Equal(fmt.Sprintf("[[%d]]", count)), sql)
	}
}

func TestAStatementOnScratchIsJudgedWithItsReturningClause(t *testing.T) {
	for sql, cause := range map[string]string{
		"DELETE FROM t RETURNING i WHERE i = 1":                        "syntax error",
		"CREATE TABLE u AS SELECT count(*) FROM t returning WHERE i=1": "syntax error",
		"DELETE FROM t RETURNING missing":                              "missing",
	} {
		r := pipeline(t, nodes(
			node("make", "DDL", "tempdb", "CREATE TABLE t AS FROM range(3) r(i)", ""),
			node("change", "DML", "tempdb", sql, "dependsOn: [make]")))
		r.Expect(r.run().Error).To(HaveField("Message", ContainSubstring(cause)), sql)
	}
}

func TestAQueryThatIsStagedRunsOnceThoughAColumnEndsInANumber(t *testing.T) {
	r := pipeline(t, nodes(
		node("counter", "DDL", "tempdb", "CREATE SEQUENCE runs", ""),
		stage("staged", "tempdb", "SELECT nextval('runs') AS sales_2026", "dependsOn: [counter]"),
		node("q", "DQL", "tempdb", "SELECT currval('runs')", "dependsOn: [staged]")))
	r.Expect(r.succeeds()).To(Equal(`[["1"]]`))
}

func TestAColumnOfNoTypeStillFitsAnyAfterItIsStaged(t *testing.T) {
	db := servers.MariaDB.New(t)
	db.Run(t, "CREATE TABLE t (seen datetime)")
	r := pipeline(t, nodes(
		stage("staged", "db", "SELECT NULL AS seen FROM seq_1_to_5000", ""),
		node("w", "DQL", "tempdb", "FROM staged", "dependsOn: [staged], output: {target: datasource, datasource: db, table: t, mode: append}")), db)
	r.Expect(r.run().Error).To(BeNil())
	r.Expect(db.Run(t, "SELECT count(*) FROM t WHERE seen IS NULL")).To(ConsistOf("5000"))
}

func TestARunReservesTheMemoryOfTheFilesThatItHasOpenAtOnce(t *testing.T) {
	into := func(id, more string) string {
		return node(id, "DQL", "db", "FROM t", "output: {target: datasource, datasource: db, table: "+id+", mode: append}, "+more)
	}
	for spec, want := range map[string]map[string]int{
		nodes(node("a", "DQL", "db", "FROM t", "")):                                                                         {"duckdb": 512, "sqlite": 256, "lake": 256},
		nodes(stage("a", "db", "FROM t", ""), stage("b", "db", "FROM t", "")):                                               {"duckdb": 1024, "sqlite": 1024, "lake": 1024},
		nodes(into("a", ""), into("b", "dependsOn: [a]")):                                                                   {"duckdb": 512, "sqlite": 512, "lake": 512},
		nodes(into("a", ""), into("b", "")):                                                                                 {"duckdb": 512, "sqlite": 1024, "lake": 1024},
		nodes("{id: a, type: PIPELINE, pipeline: {id: test/child, version: 1}}") + andChild("child") + nodes(into("a", "")): {"duckdb": 512, "sqlite": 512, "lake": 512},
	} {
		for dialect, mb := range want {
			r := pipeline(t, spec, servers.Database{URL: dialect + ":" + t.TempDir()})
			r.Expect(plan.Run(r.request, r.workspace)).To(WithTransform((*plan.Plan).ScratchMb, Equal(mb)), "%s: %s", dialect, spec)
		}
	}
}
