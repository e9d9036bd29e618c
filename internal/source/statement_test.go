package source_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

func value(kind datatype.Type, text string) datatype.Value {
	if text == null {
		return datatype.Value{Type: kind, Null: true}
	}
	return datatype.Value{Type: kind, Text: text}
}

// queryWith binds one value to each :x, as sqltext would.
func (f *fixture) queryWith(sql string, x datatype.Value) ([][]string, error) {
	args := []datatype.Value{x}
	if f.Server != servers.Postgres {
		args = slices.Repeat(args, strings.Count(sql, ":x"))
	}
	return f.query(strings.ReplaceAll(sql, ":x", f.pick("$1", "?")), args...)
}

func TestBindsKeepTheirTypeAndEveryDigit(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		f.client(f.pick(
			`CREATE TYPE size AS ENUM ('s', 'xl'); CREATE TABLE s (id int, yes bool, u uuid, e size, b bytea, at timestamptz, local timestamp,`,
			`CREATE TABLE s (id int, yes bool, u char(36), e enum('s', 'xl'), b blob, at timestamp(6) null, local datetime(6),`) +
			`n bigint, d decimal(40,20), s text, day date, clock time(6)); SET ` + f.pick("TimeZone = 'UTC'", "time_zone = '+00:00'") + `;
			INSERT INTO s VALUES
			(1, true, 'f0e1d2c3-b4a5-4697-8879-6a5b4c3d2e1f', 'xl', ` + f.pick(`'\x00ff'`, `x'00ff'`) + `, '2026-01-31 08:05:00.000001', '2026-01-31 08:05:00.000001',
				9007199254740993, 12345678901234567890.00000000000000000001, 'it''s ?', '2026-01-31', '08:05:00.000001'),
			(2, false, 'f0e1d2c3-b4a5-4697-8879-6a5b4c3d2e10', 's', '', '2026-01-31 08:05:00', '2026-01-31 08:05:00',
				9007199254740992, 12345678901234567890, '', '2026-02-01', '08:05:00')`)
		for column, x := range map[string]datatype.Value{
			"id": value(datatype.Integer, "1"), "yes": value(datatype.Boolean, "true"), "n": value(datatype.BigInteger, "9007199254740993"),
			"d": value(datatype.BigDecimal, "12345678901234567890.00000000000000000001"), "b": value(datatype.Binary, "AP8="),
			"u": value(datatype.String, "f0e1d2c3-b4a5-4697-8879-6a5b4c3d2e1f"), "e": value(datatype.String, "xl"), "s": value(datatype.String, "it's ?"),
			"day": value(datatype.Date, "2026-01-31"), "clock": value(datatype.Time, "08:05:00.000001"),
			"at": value(datatype.Timestamp, "2026-01-31T08:05:00.000001Z"), "local": value(datatype.Timestamp, "2026-01-31T08:05:00.000001Z"),
		} {
			for _, filter := range []string{"'é' <> '' AND :x IS NULL OR " + column + " = :x", column + " = :x OR :x IS NULL"} {
				sql := "SELECT count(*), min(id) FROM s WHERE " + filter
				f.Expect(f.queryWith(sql, x)).To(row("1", "1"), sql)
				f.Expect(f.queryWith(sql, value(x.Type, null))).To(row("2", "1"), sql)
			}
		}
		f.Expect(f.queryWith("SELECT id FROM s ORDER BY id LIMIT :x", value(datatype.Integer, "1"))).To(row("1"))
		f.Expect(f.queryWith("SELECT count(*) FROM s WHERE n < :x", value(datatype.BigInteger, "170141183460469231731687303715884105727"))).To(row("2"))
		f.Expect(f.queryWith("SELECT concat(:x, '!'), :x AS same", value(datatype.String, "007"))).To(row("007!", "007"))
		f.Expect(f.queryWith("SELECT count(*) FROM s WHERE :x IS NULL", value(datatype.String, ""))).To(row("0"))
		f.Expect(f.queryWith("SELECT :x AS day", value(datatype.Date, "2026-01-31"))).To(row("2026-01-31"))
		f.Expect(errorOf(f.queryWith("SELECT nowhere FROM s WHERE u = :x", value(datatype.String, null)))).To(failure(fault.QueryFailed, "nowhere"))
	})
	on(t, onlyPostgres, func(f *fixture) {
		f.Expect(f.queryWith("SELECT to_jsonb(:x)", value(datatype.String, "a"))).To(row(`"a"`))
	})
	on(t, bothMySQLs, func(f *fixture) {
		f.Expect(errorOf(f.queryWith("SELECT :x", value(datatype.Date, "infinity")))).To(failure(fault.ValueInexact))
		f.Expect(errorOf(f.queryWith("SELECT :x", value(datatype.BigDecimal, strings.Repeat("9", 66))))).To(failure(fault.ValueInexact))
	})
}

func TestABindThatStandsByItselfOrBesideAnotherStaysExact(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		for _, c := range []struct {
			sql  string
			x    datatype.Value
			want string
		}{
			{"SELECT :x + :x + :x", value(datatype.Decimal, "0.1"), "0.3"},
			{"SELECT -:x", value(datatype.BigInteger, "9007199254740993"), "-9007199254740993"},
			{"SELECT abs(:x)", value(datatype.BigInteger, "-18446744073709551617"), "18446744073709551617"},
			{"SELECT sum(:x)", value(datatype.BigDecimal, "-1234567890.123456789"), "-1234567890.123456789"},
			{"SELECT -:x", value(datatype.Decimal, "0"), "0"},
			{"SELECT :x", value(datatype.Binary, "AP8="), "AP8="},
			{"SELECT count(*) OVER (ORDER BY v RANGE :x PRECEDING) FROM (SELECT pi() AS v) s WHERE '?' <> ''", value(datatype.Integer, "1"), "1"},
		} {
			if f.Server != servers.MariaDB || !strings.Contains(c.sql, "RANGE") { // It takes no bind there.
				f.Expect(f.queryWith(c.sql, c.x)).To(row(c.want), c.sql)
			}
		}
	})
	on(t, []servers.Server{servers.MySQL}, func(f *fixture) {
		tenth, fifth := value(datatype.Decimal, "0.1"), value(datatype.Decimal, "0.2")
		seen, err := f.read(f.t.Context(), source.Statement{SQL: "SELECT '?' AS mark, ? + ?", Args: []datatype.Value{tenth, fifth}})
		f.Expect(err).NotTo(HaveOccurred())
		f.Expect([]string{seen.columns[1].Name, seen.rows[0][1]}).To(lines("? + ?", "0.3"))
		one, three := value(datatype.Integer, "1"), value(datatype.Integer, "3")
		seen, err = f.read(f.t.Context(), source.Statement{
			SQL:  "SELECT ? / ?, ? + ?, count(*) OVER (ORDER BY v RANGE ? PRECEDING) FROM (SELECT pi() AS v) s",
			Args: []datatype.Value{one, three, tenth, fifth, one},
		})
		f.Expect(seen.rows, err).To(row("0.3333333333333333", "0.3", "1"))
		f.client("CREATE TABLE t (v text)")
		f.Expect(f.exec("INSERT INTO t VALUES (? + ?)", tenth, fifth)).To(BeEquivalentTo(1))
		f.Expect(f.client("TABLE t")).To(lines("0.3"))
	})
}

func TestPostgresTakesABindFromBeforeTheYearOne(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		for _, x := range []datatype.Value{value(datatype.Date, "0000-12-31"), value(datatype.Date, "-infinity"), value(datatype.Timestamp, "-0043-03-15T10:00:00.000000Z")} {
			f.Expect(f.queryWith("SELECT :x", x)).To(row(x.Text))
		}
	})
}

func TestAQueryCannotWrite(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		f.client("CREATE TABLE s (v int); INSERT INTO s VALUES (1);" + f.pick(
			"CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM s RETURNING 1' LANGUAGE sql",
			"\nDELIMITER //\nCREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM s; RETURN 1; END"))
		file := filepath.Join(f.t.TempDir(), "rows")
		for _, sql := range []string{
			"DELETE FROM s", "DROP TABLE s", "TRUNCATE s", "SELECT wipe()", f.pick("COPY s TO '"+file+"'", "SELECT v FROM s INTO OUTFILE '"+file+"'"),
		} {
			f.Expect(errorOf(f.query(sql))).To(And(failure(fault.QueryFailed), MatchError(MatchRegexp("(?i)read.only"))), sql)
		}
		f.Expect(errorOf(f.query("SELECT 1; DELETE FROM s"))).To(failure(fault.QueryFailed))
		f.Expect(f.client("SELECT v FROM s")).To(lines("1"))
		f.Expect(file).NotTo(BeAnExistingFile())
	})
}

func TestExecCommitsAndCountsRows(t *testing.T) {
	on(t, pooledToo, func(f *fixture) {
		f.Expect(f.exec("CREATE TABLE t (v int PRIMARY KEY)")).To(BeZero())
		f.Expect(f.exec("INSERT INTO t VALUES (1), (2), ("+f.pick("$1", "?")+")", value(datatype.Integer, "3"))).To(BeEquivalentTo(3))
		f.Expect(errorOf(f.exec("INSERT INTO t VALUES (4), (1)"))).To(failure(fault.QueryFailed, "uplicate"))
		f.Expect(f.exec("DELETE FROM t WHERE v > 2")).To(BeEquivalentTo(1))
		f.Expect(f.client("SELECT v FROM t ORDER BY v")).To(lines("1", "2"))
	})
}

func TestStatementsThatRefuseATransactionOrAPrepareRun(t *testing.T) {
	on(t, []servers.Server{servers.Postgres, servers.PgBouncer}, func(f *fixture) {
		f.client("CREATE TABLE t (v int); CREATE PROCEDURE fill(n int) AS 'BEGIN INSERT INTO t VALUES (n); COMMIT; END' LANGUAGE plpgsql")
		f.Expect(f.exec("CREATE INDEX CONCURRENTLY by_v ON t (v)")).To(BeZero())
		f.Expect(f.exec("VACUUM t")).To(BeZero())
		f.Expect(f.exec("CALL fill($1)", value(datatype.Integer, "7"))).To(BeZero())
		f.Expect(f.client("SELECT v FROM t; SELECT indisvalid FROM pg_index WHERE indrelid = 't'::regclass")).To(lines("7", "t"))
	})
	on(t, bothMySQLs, func(f *fixture) {
		f.client("CREATE TABLE t (v int)")
		f.Expect(f.exec("CREATE PROCEDURE fill(n int) BEGIN SELECT 1; INSERT INTO t VALUES (n); SELECT 2; END")).To(BeZero())
		f.Expect(f.exec("CALL fill(?)", value(datatype.Integer, "7"))).Error().NotTo(HaveOccurred())
		f.Expect(f.client("SELECT v FROM t")).To(lines("7"))
	})
}

func TestNoSessionStatePassesBetweenCalls(t *testing.T) {
	on(t, pooledToo, func(f *fixture) {
		f.client("CREATE TABLE s (v int); INSERT INTO s VALUES (1)")
		for _, sql := range []string{"CREATE TEMPORARY TABLE s (v int)", f.pick("SET search_path = nowhere", "USE mysql"), f.pick("SELECT pg_advisory_lock(1)", "DO GET_LOCK(DATABASE(), 0)")} {
			f.Expect(f.exec(sql)).Error().NotTo(HaveOccurred())
			f.Expect(f.query("SELECT v FROM s")).To(row("1"), sql)
		}
		f.Expect(f.query(f.pick("SELECT pg_advisory_lock(2), set_config('my.x', 'set', false)", "SELECT GET_LOCK(DATABASE(), 5), @x := 'set'"))).To(HaveLen(1))
		f.Expect(f.query(f.pick("SELECT coalesce(current_setting('my.x', true), '')", "SELECT CAST(COALESCE(@x, '') AS CHAR)"))).To(row(""))
		f.Expect(f.client(f.pick("SELECT (pg_try_advisory_xact_lock(1) AND pg_try_advisory_xact_lock(2))::int", "SELECT IS_FREE_LOCK(DATABASE())"))).To(lines("1"))
		f.Expect(f.exec("INSERT INTO s VALUES (2)")).To(BeEquivalentTo(1))
	})
}

func TestParallelCallsThroughPgBouncerLeaveNothingForOtherClients(t *testing.T) {
	on(t, []servers.Server{servers.PgBouncer}, func(f *fixture) {
		f.client("CREATE TABLE t (v int)")
		const settings = "SELECT current_setting('statement_timeout'), current_setting('transaction_read_only'), current_setting('TimeZone') FROM pg_sleep(0.01)"
		untouched := f.client(settings)
		var calls []<-chan error
		for range 20 {
			calls = append(calls, background(func() error {
				if _, err := f.read(f.t.Context(), source.Statement{SQL: "SELECT $1 FROM pg_sleep(0.05)", Args: []datatype.Value{value(datatype.Integer, "1")}, Timeout: patient}); err != nil {
					return err
				}
				return errorOf(f.db.Exec(f.t.Context(), source.Statement{SQL: "INSERT INTO t VALUES (1)", Timeout: patient}))
			}))
		}
		for _, done := range calls {
			f.Expect(f.client(settings)).To(Equal(untouched))
			f.Expect(<-done).To(Succeed())
		}
		f.Expect(f.client("SELECT count(*) FROM t")).To(lines("20"))
	})
}

func (f *fixture) sleep() string { return f.pick("length(pg_sleep(600)::text)", "SLEEP(600)") }

func TestACancelStopsTheStatementOnTheServer(t *testing.T) {
	on(t, pooledToo, func(f *fixture) {
		f.client("CREATE TABLE t (v int)")
		for _, call := range []func(context.Context) error{
			func(ctx context.Context) error {
				return errorOf(f.read(ctx, source.Statement{SQL: "SELECT " + f.sleep()}))
			},
			func(ctx context.Context) error {
				return errorOf(f.db.Exec(ctx, source.Statement{SQL: "INSERT INTO t SELECT " + f.sleep()}))
			},
		} {
			ctx, cancel := context.WithCancelCause(f.t.Context())
			done := background(func() error { return call(ctx) })
			f.Eventually(f.running, patient).WithArguments("(600)").Should(HaveLen(1))
			cause := fault.NodeTimeout.Errorf("too slow")
			cancel(cause)
			f.Eventually(done, patient).Should(Receive(Equal(cause)))
			f.Eventually(f.running, patient).WithArguments("(600)").Should(BeEmpty())
		}
		f.Expect(f.query("SELECT count(*) FROM t")).To(row("0"))
	})
}

func TestClosingRowsEarlyStopsTheStatement(t *testing.T) {
	on(t, pooledToo, func(f *fixture) {
		rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: "SELECT repeat('endless', 100) FROM (" + f.series(1000) + ") a, (" + f.series(1000) + ") b"})
		f.Expect(err).NotTo(HaveOccurred())
		f.Expect(rows.Read(&datatype.Batch{})).To(Succeed())
		rows.Close()
		f.Eventually(f.running, patient).WithArguments("endless").Should(BeEmpty())
		f.Expect(rows.Read(&datatype.Batch{})).To(failure(fault.RunAborted))
	})
}

func TestTheServerGivesUpAtTheTimeoutByItself(t *testing.T) {
	on(t, pooledToo, func(f *fixture) {
		f.Expect(errorOf(f.read(f.t.Context(), source.Statement{SQL: "SELECT " + f.sleep(), Timeout: 100 * time.Millisecond}))).To(failure(fault.QueryTimeout))
	})
}

func TestAFailureAfterSomeRowsIsNotAShortSuccess(t *testing.T) {
	on(t, and(everyServer, onlyParquet), func(f *fixture) {
		f.client("CREATE TABLE s AS " + f.series(9000) + " ORDER BY n")
		f.Expect(errorOf(f.query("SELECT n, (SELECT 1 UNION SELECT 2 FROM (SELECT 1) one WHERE n = 9000) FROM s"))).To(And(failure(fault.QueryFailed), MatchError(MatchRegexp("(?i)more than"))))
	})
}

func TestMySQLNeverGetsALocalFile(t *testing.T) {
	on(t, bothMySQLs, func(f *fixture) {
		file := filepath.Join(f.t.TempDir(), "private")
		f.Expect(os.WriteFile(file, []byte("1\n"), 0o600)).To(Succeed())
		f.client("CREATE TABLE t (v int)")
		f.Expect(errorOf(f.exec("LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE t"))).To(failure(fault.QueryFailed, "local"))
		f.Expect(f.client("SELECT count(*) FROM t")).To(lines("0"))
	})
}

func TestMySQLDoesNotCutAGroupConcat(t *testing.T) {
	on(t, bothMySQLs, func(f *fixture) {
		f.Expect(f.query("SELECT LENGTH(GROUP_CONCAT(REPEAT('x', 1999))) FROM (" + f.series(1000) + ") s")).To(row("1999999"))
		f.Expect(f.exec("CREATE TABLE t AS SELECT GROUP_CONCAT(REPEAT('x', 1999)) AS v FROM (" + f.series(1000) + ") s")).To(BeEquivalentTo(1))
	})
}

func TestAnAnswerThatMySQLCutShortWithOnlyAWarningFails(t *testing.T) {
	on(t, bothMySQLs, func(f *fixture) {
		for sql, cause := range map[string]string{
			"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 5000) SELECT n FROM r": "ecursive",
			// The warning that matters comes after many that do not.
			"SELECT n / 0, LENGTH(REPEAT('x', IF(n = 100, 2000000000, 1))) FROM (" + f.series(100) + ") s": "max_allowed_packet",
		} {
			f.Expect(errorOf(f.query(sql))).To(failure(fault.QueryFailed, cause), sql)
		}
		f.Expect(f.query("SELECT 1 / 0, 'a' + 1")).To(row(null, "1"))
	})
	on(t, []servers.Server{servers.MariaDB}, func(f *fixture) {
		f.Expect(errorOf(f.query("SELECT LENGTH(GROUP_CONCAT(REPEAT('x', 9000000))) FROM seq_1_to_2"))).To(failure(fault.QueryFailed, "cut by"))
	})
}

func TestMySQLDeletesNothingByAnAnswerThatItCutShort(t *testing.T) {
	on(t, bothMySQLs, func(f *fixture) {
		f.client("CREATE TABLE t (v int); INSERT INTO t VALUES (4000)")
		const unlisted = "v NOT IN (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 5000) SELECT n FROM r)"
		f.Expect(errorOf(f.exec("DELETE FROM t WHERE " + unlisted))).To(failure(fault.QueryFailed, "ecursive"))
		window := source.Table{Name: "t", Mode: v1alpha1.WriteReplace, Window: source.Statement{SQL: unlisted}}
		f.Expect(errorOf(f.write(window, "SELECT 0 AS v"))).To(failure(fault.WriteFailed, "ecursive"))
		f.Expect(f.client("SELECT v FROM t")).To(lines("4000"))
	})
}

func TestAStatementThatReturnsRowsCountsThem(t *testing.T) {
	on(t, slices.Concat(everyServer[:2], bothFiles), func(f *fixture) {
		f.client("CREATE TABLE t (v int); INSERT INTO t VALUES (1), (2)")
		f.Expect(f.exec("DELETE FROM t RETURNING v")).To(BeEquivalentTo(2))
	})
}

func TestACopyThatWouldWaitForRowsIsRefused(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		f.client("CREATE TABLE stdin (v int)")
		run := func(sql string) error {
			template, _ := sqltext.Parse("", sql, nil)
			statement, err := template.Render(v1alpha1.Postgres, nil)
			if err == nil {
				_, err = f.exec(statement.SQL)
			}
			return err
		}
		f.Expect(run("/* load */ copy stdin (v) FROM Stdin")).To(MatchError(ContainSubstring("a node's output")))
		f.Expect(run("COPY (SELECT v FROM stdin) TO STDOUT")).To(Succeed())
	})
}

func TestAnEscapeStringThatGoesOnInTheNextLineHoldsNoBind(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		f.Expect(f.bound("SELECT E'a' -- more\n  '\\' :x', :x", map[string]datatype.Value{"x": value(datatype.Integer, "1")})).To(row("a' :x", "1"))
	})
}

func TestReadingAllocatesNothingPerRow(t *testing.T) {
	on(t, and(everyServer, onlyParquet), func(f *fixture) {
		f.client("CREATE TABLE s AS SELECT n, CAST(n AS decimal(12,2)) AS d, concat('x', n) AS s, DATE '2026-01-31' AS day FROM (" + f.series(20_000) + ") x")
		rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: "SELECT * FROM s"})
		f.Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		var batch datatype.Batch
		f.Expect(testing.AllocsPerRun(5, func() { err = rows.Read(&batch) })).To(BeNumerically("<", datatype.BatchRows/20))
		f.Expect(err).NotTo(HaveOccurred())
	})
}

func TestABatchStaysSmallWhereverTheLongValuesAndNullsAre(t *testing.T) {
	on(t, and(everyServer, onlyParquet), func(f *fixture) {
		var columns []string
		for i := range 12 {
			columns = append(columns, fmt.Sprintf("CASE WHEN floor(n / 500) = %d THEN repeat('x', 4000) END AS c%[1]d", i))
		}
		for i := range 800 {
			columns = append(columns, fmt.Sprintf("nullif(n, n) AS n%d", i))
		}
		f.client("CREATE TABLE s AS " + f.series(9000) + " ORDER BY n")
		rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: "SELECT " + strings.Join(columns, ", ") + " FROM s"})
		f.Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		f.Expect(datatype.Each(rows, func(batch *datatype.Batch) error {
			held := 0
			for _, v := range batch.Vectors {
				held += cap(v.Bytes) + 8*cap(v.Ints)
			}
			f.Expect(held).To(BeNumerically("<", 4*datatype.BatchBytes))
			return nil
		})).To(Succeed())
	})
}
