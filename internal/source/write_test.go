package source_test

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// conversion is a PostgreSQL expression, written to a column of a type. stored is "" for a refusal.
type conversion struct{ value, declared, stored string }

var conversions = []conversion{
	{"9223372036854775807", "decimal(21,2)", "9223372036854775807.00"},
	{"(-9223372036854775808)::int8", "decimal(19,0)", "-9223372036854775808"},
	{"9223372036854775807", "decimal(18,0)", ""},
	{"9999.995", "decimal(6,2)", ""},
	{"'NaN'::float8", "decimal(6,2)", ""},
	{"2.00", "int", "2"},
	{"'42'", "int", "42"},
	{"1.5", "int", ""},
	{"1.5::float8", "bigint", ""},
	{"2147483648", "int", ""},
	{"'12abc'", "int", ""},
	{"0.1", "float8", "0.1"},
	{"9007199254740993", "float8", ""},
	{"pi()", "float4", ""},
	{"timestamp '2026-01-31'", "date", "2026-01-31"},
	{"'2026-01-31'", "date", "2026-01-31"},
	{"timestamp '2026-01-31 00:00:01'", "date", ""},
	{"20260131", "date", ""},
	{"now()", "time", ""},
	{"1.50", "varchar(4)", "1.50"},
	{"'ééé'", "varchar(3)", "ééé"},
	{`'\xff'::bytea`, "text", ""},
}

// Iceberg has no smallint, and a lake has no INSERT whose rounding a write could follow.
var (
	databaseConversions = []conversion{
		{"32768", "smallint", ""},
		{"1.005", "decimal(6,2)", "1.01"},
		{"-2.5", "decimal(6,0)", "-3"},
		{"2 / 3::float8", "decimal(6,2)", "0.67"},
	}
	lakeConversions = []conversion{
		{"1.005", "decimal(6,2)", ""},
		{"2 / 3::float8", "decimal(6,2)", ""},
		{"date 'infinity'", "date", ""},
		{"time '24:00'", "time", ""},
	}
)

// lengths are for the dialects that hold a text to one.
var lengths = []conversion{
	{"'abcd'", "varchar(3)", ""},
	{"'abc '", "varchar(3)", ""},
	{"'abc '", "char(3)", "abc"},
}

var duckDBConversions = []conversion{
	{"-1", "utinyint", ""},
	{"1.5", "hugeint", ""},
	{"170141183460469231731687303715884105727", "hugeint", "170141183460469231731687303715884105727"},
	{"timestamp '2026-01-31 08:05:00.5'", "timestamp_s", ""},
	{"timestamp '2026-01-31 08:05:00.5'", "timestamp_ms", "2026-01-31 08:05:00.5"},
	{"'f0e1'", "uuid", ""},
	{"'m'", "enum('s', 'xl')", ""},
	{"'[1, 2]'", "int[]", "[1, 2]"},
	{"'[1.5]'", "int[]", ""},
}

var sqliteConversions = []conversion{
	{"1.005", "decimal(6,2)", "1.005"},
	{"9223372036854775000.00", "numeric", "9223372036854775000"},
	{"1234567890.1234567891", "numeric", ""},
	{"1234567890.1234567891", "text", "1234567890.1234567891"},
	{"1234567890.1234567891", "", "1234567890.1234567891"},
	{"1.5", "int", ""},
	{"'12abc'", "int", ""},
	{"'NaN'::float8", "real", ""},
	{"9007199254740993", "real", ""},
	{"'007'", "string", ""},
	{"'007'", "", "007"},
	{"2", "boolean", ""},
	{"timestamp '2026-01-31 08:05:00'", "datetime", "2026-01-31 08:05:00"},
	{"timestamp '2026-01-31 00:00:01'", "date", ""},
}

var postgresConversions = []conversion{
	{"1", "bool", "t"},
	{"2", "bool", ""},
	{"'{F0E1D2C3B4A5469788796A5B4C3D2E1F}'", "uuid", "f0e1d2c3-b4a5-4697-8879-6a5b4c3d2e1f"},
	{"'f0e1'", "uuid", ""},
	{"'{'", "jsonb", ""},
	{"'soon'", "interval", ""},
	{"repeat('n', 64)", "name", ""},
	{"''", "money", ""},
}

var mysqlConversions = []conversion{
	{"true", "tinyint(1)", "1"},
	{"65", "bit(8)", "A"},
	{"256", "bit(8)", ""},
	{"-1", "bigint unsigned", ""},
	{"26", "year", ""},
	{"'Infinity'::float8", "double", ""},
	{"date 'infinity'", "date", ""},
	{"date '0044-03-15 BC'", "date", ""},
	{"timestamp '12026-01-01'", "datetime", ""},
	{"timestamp '1960-01-01'", "timestamp null", ""},
	{"NULL::timestamp", "timestamp not null", ""},
	{"'😀'", "text character set latin1", ""},
	{"2", "enum('s','xl')", ""},
	{"'-0'", "set('s','xl')", ""},
	{"2", "enum('2','1')", "2"},
	{"'m'", "enum('s','xl')", ""},
	{"repeat('x', 255) || ' '", "tinytext", ""},
	{`'\x0102'::bytea`, "varbinary(1)", ""},
}

func TestAWriteRoundsToADeclaredScaleAndLosesNothingElse(t *testing.T) {
	on(t, and(everyServer, bothFiles, bothLakes), func(f *fixture) {
		from := f.with(source.Config{URL: servers.Setting(f.t, "POSTGRES")})
		cases := map[servers.Server][]conversion{
			servers.Postgres: slices.Concat(conversions, databaseConversions, lengths, postgresConversions),
			servers.MariaDB:  slices.Concat(conversions, databaseConversions, lengths, mysqlConversions),
			servers.MySQL:    slices.Concat(conversions, databaseConversions, lengths, mysqlConversions),
			servers.DuckDB:   slices.Concat(conversions, databaseConversions, duckDBConversions),
			servers.SQLite:   sqliteConversions,
			servers.Parquet:  slices.Concat(conversions, lakeConversions),
			servers.Iceberg:  slices.Concat(conversions, lakeConversions),
		}[f.Server]
		var create, read strings.Builder
		var want []string
		for i, c := range cases {
			fmt.Fprintf(&create, "CREATE TABLE t%d (amount %s);", i, c.declared)
			fmt.Fprintf(&read, "SELECT amount FROM t%d;", i)
		}
		f.client(create.String())
		for i, c := range cases {
			rows, err := from.db.Query(f.t.Context(), source.Statement{SQL: "SELECT " + c.value + " AS amount"})
			f.Expect(err).NotTo(HaveOccurred())
			_, err = f.db.Write(f.t.Context(), f.empty(fmt.Sprintf("t%d", i)), rows)
			if rows.Close(); c.stored == "" {
				f.Expect(err).To(failure(fault.ValueInexact, "amount"), "%+v", c)
			} else {
				f.Expect(err).NotTo(HaveOccurred(), "%+v", c)
				want = append(want, c.stored)
			}
		}
		f.Expect(f.client(read.String())).To(Equal(want))
	})
}

func TestARowThatTheTableRefusesFailsTheWholeWrite(t *testing.T) {
	on(t, and(everyServer, bothFiles), func(f *fixture) {
		f.client(`CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1);
			CREATE TABLE t (id int PRIMARY KEY, v int NOT NULL CHECK (v > 0), p int, FOREIGN KEY (p) REFERENCES parent (id)); INSERT INTO t VALUES (-1, 1, 1)`)
		for _, columns := range []string{"CASE n WHEN 5000 THEN 1 ELSE n END AS id, 1 AS v", "n AS id, nullif(n, 5000) AS v", "n AS id, 5000 - n AS v", "n AS id, 1 AS v, n AS p", "n AS id"} {
			f.Expect(errorOf(f.replace("t", "SELECT "+columns+" FROM ("+f.series(5000)+") s"))).To(failure(fault.WriteFailed), columns)
			f.Expect(f.client("SELECT id FROM t")).To(lines("-1"))
		}
	})
}

func TestANullInARequiredColumnIsRefusedUnlessATriggerFillsItIn(t *testing.T) {
	on(t, bothMySQLs, func(f *fixture) {
		f.client(`CREATE TABLE t (id int, filled int NOT NULL, required int NOT NULL);
			CREATE TRIGGER fill BEFORE INSERT ON t FOR EACH ROW SET NEW.filled = COALESCE(NEW.filled, -NEW.id)`)
		numbers := " FROM (" + f.series(9000) + ") s ORDER BY n"
		f.Expect(f.replace("t", "SELECT n AS id, NULLIF(n, 5000) AS filled, 1 AS required"+numbers)).To(BeEquivalentTo(9000))
		f.Expect(errorOf(f.replace("t", "SELECT n AS id, 1 AS filled, NULLIF(n, 5000) AS required"+numbers))).To(failure(fault.WriteFailed, "required"))
		f.Expect(f.client("SELECT count(*), sum(id), min(filled) FROM t")).To(lines("9000\t40504500\t-5000"))
	})
}

func TestAValueForAGeneratedColumnIsRefused(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		f.client("CREATE TABLE t (id int, twice int GENERATED ALWAYS AS (2 * id) STORED, at timestamp DEFAULT CURRENT_TIMESTAMP)")
		f.Expect(errorOf(f.replace("t", "SELECT 1 AS id, 7 AS twice"))).To(failure(fault.WriteFailed, "twice", "generated"))
		f.Expect(f.replace("t", "SELECT 1 AS id, now() AS at")).To(BeEquivalentTo(1))
	})
}

func TestMySQLsJSONTakesNoNumberThatItWouldRound(t *testing.T) {
	on(t, []servers.Server{servers.MySQL}, func(f *fixture) {
		f.client("CREATE TABLE t (doc json)")
		write := func(doc string) error {
			rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: "SELECT ? AS doc", Args: []datatype.Value{value(datatype.String, doc)}})
			f.Expect(err).NotTo(HaveOccurred())
			defer rows.Close()
			return errorOf(f.db.Write(f.t.Context(), source.Table{Name: "t"}, rows))
		}
		for _, number := range []string{"0.12345678901234567890", "18446744073709551616", "-9223372036854775809", "9007199254740993.0", "1E-400"} {
			f.Expect(write(`{"\\": [true, ` + number + `]}`)).To(failure(fault.ValueInexact, "doc", number))
		}
		f.Expect(write("{")).To(failure(fault.ValueInexact, "doc"))
		f.Expect(write(`["\"0.12345678901234567890", 18446744073709551615, -9223372036854775808, 1.50000000000000000000, 25E-1, 0e0]`)).To(Succeed())
		f.Expect(f.client("TABLE t")).To(lines(`["\"0.12345678901234567890", 18446744073709551615, -9223372036854775808, 1.5, 2.5, 0.0]`))
	})
}

func TestColumnsMatchByNameAndTheRestTakeTheirDefaults(t *testing.T) {
	on(t, pooledToo, func(f *fixture) {
		f.client("CREATE TABLE t (id " + f.pick("serial", "int AUTO_INCREMENT") + " PRIMARY KEY, total int, note varchar(9) DEFAULT 'kept')")
		f.Expect(f.write(source.Table{Name: "t", Mode: v1alpha1.WriteAppend}, `SELECT 5 AS "TOTAL", 0 AS id`)).To(BeEquivalentTo(1))
		f.Expect(f.write(source.Table{Name: "t", Mode: v1alpha1.WriteAppend}, `SELECT 6 AS total`)).To(BeEquivalentTo(1))
		f.Expect(f.client("SELECT concat_ws(' ', id, total, note) FROM t ORDER BY id")).To(lines("0 5 kept", "1 6 kept"))
		f.Expect(errorOf(f.replace("t", "SELECT 1 AS totl"))).To(failure(fault.WriteTargetMissing, `"totl"`, "id, total, note"))
	})
	on(t, bothLakes, func(f *fixture) {
		f.client("CREATE TABLE t (id int, total int)")
		f.Expect(errorOf(f.replace("t", "SELECT 1 AS totl"))).To(failure(fault.WriteTargetMissing, `"totl"`, "id, total"))
		f.Expect(f.write(source.Table{Name: "t", Mode: v1alpha1.WriteReplace, OnNewColumn: v1alpha1.NewColumnAdd}, `SELECT 'x' AS note, 5 AS "TOTAL"`)).To(BeEquivalentTo(1))
		f.Expect(f.client("FROM t")).To(lines("|5|x"))
	})
	on(t, onlyPostgres, func(f *fixture) {
		f.client(`CREATE TABLE t ("Qty" int, "QTY" int)`)
		f.Expect(errorOf(f.replace("t", "SELECT 1 AS qty"))).To(failure(fault.ColumnInvalid, `"Qty"`, `"QTY"`))
		f.Expect(f.replace("t", `SELECT 1 AS "QTY"`)).To(BeEquivalentTo(1))
		f.Expect(f.client("TABLE t")).To(lines("|1"))
	})
}

func TestTableNamesAreReadAsSQLReadsThemAndStayNames(t *testing.T) {
	on(t, and(everyServer, bothFiles, onlyIceberg), func(f *fixture) {
		odd, schema := f.pick(`"a.b'; ""c"`, "`a.b'; ``c`"), f.pick("public", f.Address(f.t).Path[1:])
		if f.Server.IsFile() {
			schema = "main"
		} else if f.Server.IsLake() {
			odd, schema = "s", "main" // A LakeTable has no odd name.
		}
		f.client("CREATE TABLE t (v int); CREATE TABLE " + odd + " (v int)")
		for _, name := range []string{f.pick("T", "`t`"), `"t"`, schema + ".t", odd, schema + " . " + odd} {
			f.Expect(f.write(source.Table{Name: name}, "SELECT 1 AS v")).To(BeEquivalentTo(1), name)
		}
		for _, name := range []string{"absent", "nowhere.t", "t; DROP TABLE t", "t WHERE v = 2", `"t`, "t--", ""} {
			f.Expect(errorOf(f.replace(name, "SELECT 2 AS v"))).To(failure(fault.WriteTargetMissing), name)
		}
		f.Expect(f.client("SELECT sum(v) FROM t; SELECT sum(v) FROM " + odd)).To(lines("3", "2"))
	})
}

func TestReplaceTouchesNoOtherTable(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		for i, action := range []string{"CASCADE", "SET NULL", "RESTRICT"} {
			f.client(fmt.Sprintf(`CREATE TABLE t%d (id int PRIMARY KEY); INSERT INTO t%[1]d VALUES (1);
				CREATE TABLE child%[1]d (p int, FOREIGN KEY (p) REFERENCES t%[1]d (id) ON DELETE %s); INSERT INTO child%[1]d VALUES (1)`, i, action))
			f.Expect(errorOf(f.replace(fmt.Sprintf("t%d", i), "SELECT 2 AS id"))).To(failure(fault.WriteFailed, "child"), action)
			f.Expect(f.client(fmt.Sprintf("SELECT id FROM t%d; SELECT p FROM child%[1]d", i))).To(lines("1", "1"))
		}
		f.client("CREATE VIEW w AS SELECT id FROM t0")
		f.Expect(errorOf(f.replace("w", "SELECT 2 AS id"))).To(failure(fault.WriteFailed, "view"))

		f.client("CREATE TABLE tree (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES tree (id) ON DELETE CASCADE); INSERT INTO tree VALUES (1, NULL), (2, 1)")
		f.Expect(f.replace("tree", "SELECT 3 AS id")).To(BeEquivalentTo(1))
		f.Expect(f.client("SELECT id FROM tree")).To(lines("3"))
	})
	on(t, onlyPostgres, func(f *fixture) {
		f.client(`CREATE TABLE t (v int); CREATE TABLE heir () INHERITS (t); INSERT INTO t VALUES (1); INSERT INTO heir VALUES (2);
			CREATE TABLE parted (v int) PARTITION BY RANGE (v); CREATE TABLE part PARTITION OF parted DEFAULT; INSERT INTO parted VALUES (1);
			CREATE TABLE keys (v int PRIMARY KEY); CREATE TABLE uses (v int REFERENCES keys DEFERRABLE); INSERT INTO keys VALUES (1), (3); INSERT INTO uses VALUES (3)`)
		for _, table := range []string{"t", "parted", "keys"} {
			f.Expect(f.replace(table, "SELECT 3 AS v")).To(BeEquivalentTo(1))
		}
		f.Expect(f.client("TABLE t ORDER BY v; TABLE parted; TABLE keys")).To(lines("2", "3", "3", "3"))
		f.Expect(errorOf(f.replace("keys", "SELECT 4 AS v"))).To(failure(fault.WriteFailed, "uses"))
	})
}

func TestReplacingAWindowNeverCascadesToTheRowsOutsideIt(t *testing.T) {
	on(t, and(everyServer, bothFiles[:1]), func(f *fixture) {
		f.client("CREATE TABLE t (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES t (id) ON DELETE CASCADE); INSERT INTO t VALUES (1, NULL), (2, 1)")
		window := source.Table{Name: "t", Mode: v1alpha1.WriteReplace, Window: source.Statement{SQL: "id = 1"}}
		f.Expect(errorOf(f.write(window, "SELECT 1 AS id"))).To(failure(fault.WriteFailed, "outside"))
		f.Expect(f.client("SELECT id FROM t ORDER BY id")).To(lines("1", "2"))
		f.Expect(f.replace("t", "SELECT 3 AS id")).To(BeEquivalentTo(1))
	})
}

func TestReplaceNeedsRightsOnItsTableAloneAndSparesThoseItCannotSee(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		user := f.Address(f.t).Path[1:]
		f.client("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1); CREATE USER " + user + f.pick(" PASSWORD", " IDENTIFIED BY") + " 'p@ss/w?rd';" +
			"GRANT INSERT, DELETE ON t TO " + user)
		f.t.Cleanup(func() { f.client(f.pick("DROP OWNED BY "+user+";", "") + "DROP USER " + user) })
		address := f.Address(f.t)
		address.User = url.UserPassword(user, "p@ss/w?rd")
		loader := f.with(source.Config{URL: address.String()})
		f.Expect(loader.replace("t", "SELECT 2 AS id")).To(BeEquivalentTo(1))

		f.client("CREATE TABLE hidden (p int, FOREIGN KEY (p) REFERENCES t (id) ON DELETE CASCADE); INSERT INTO hidden VALUES (2)")
		_, _ = loader.replace("t", "SELECT 2 AS id")
		f.Expect(f.client("SELECT p FROM hidden; SELECT id FROM t")).To(lines("2", "2"))
	})
}

func TestMySQLRefusesATableThatCannotRollBack(t *testing.T) {
	on(t, bothMySQLs, func(f *fixture) {
		f.client("CREATE TABLE t (v int) ENGINE = MyISAM; INSERT INTO t VALUES (1)")
		f.Expect(errorOf(f.replace("t", "SELECT 2 AS v"))).To(failure(fault.WriteFailed, "MyISAM", "InnoDB"))
		f.Expect(f.client("SELECT v FROM t")).To(lines("1"))
	})
}

func TestATableCanBeReplacedByAQueryOfItself(t *testing.T) {
	on(t, and(pooledToo, bothFiles, bothLakes), func(f *fixture) {
		f.client("CREATE TABLE t AS SELECT n, '" + strings.Repeat("x", 1000) + "' AS pad FROM (" + f.series(20_000) + ") s")
		f.Expect(f.replace("t", "SELECT -n AS n, pad FROM t")).To(BeEquivalentTo(20_000))
		f.Expect(f.client("SELECT sum(n) FROM t")).To(lines("-200010000"))
	})
}

func TestConcurrentReplacesLeaveTheRowsOfOne(t *testing.T) {
	on(t, and(everyServer, bothFiles, bothLakes), func(f *fixture) {
		f.client("CREATE TABLE t (writer int)")
		var writes []<-chan error
		for writer := range 6 {
			writes = append(writes, background(func() error {
				return errorOf(f.replace("t", fmt.Sprintf("SELECT %d AS writer FROM (%s) s", writer, f.series(5000))))
			}))
		}
		for _, done := range writes {
			f.Expect(<-done).To(Succeed())
		}
		f.Expect(f.client("SELECT count(*) FROM t GROUP BY writer")).To(lines("5000"))
	})
}

// interrupted calls a function before each read but the first, and fails with its error.
type interrupted struct {
	datatype.Rows
	between func() error
	started bool
}

func (r *interrupted) Read(batch *datatype.Batch) error {
	if r.started {
		if err := r.between(); err != nil {
			return err
		}
	}
	r.started = true
	return r.Rows.Read(batch)
}

func (f *fixture) replaceInterrupted(ctx context.Context, sql string, between func() error) (int64, error) {
	rows, err := f.db.Query(ctx, source.Statement{SQL: sql})
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	return f.db.Write(ctx, source.Table{Name: "t", Mode: v1alpha1.WriteReplace}, &interrupted{Rows: rows, between: between})
}

func TestReadersSeeTheOldRowsUntilAReplaceCommits(t *testing.T) {
	on(t, and(everyServer, bothLakes), func(f *fixture) {
		f.client("CREATE TABLE t (n int); INSERT INTO t VALUES (-1)")
		f.Expect(f.replaceInterrupted(f.t.Context(), f.series(3000)+" ORDER BY n", func() error {
			f.Expect(f.client("SELECT n FROM t")).To(lines("-1"))
			return nil
		})).To(BeEquivalentTo(3000))
	})
}

func TestAFailureOfTheRowsIsReturnedAsItIsAndNothingIsStored(t *testing.T) {
	on(t, and(pooledToo, bothFiles, bothLakes), func(f *fixture) {
		f.client("CREATE TABLE t (n int); INSERT INTO t VALUES (-1)")
		broken := fault.ScratchExhausted.Errorf("no room")
		f.Expect(errorOf(f.replaceInterrupted(f.t.Context(), f.series(3000), func() error { return broken }))).To(BeIdenticalTo(broken))
		f.Expect(f.client("SELECT n FROM t")).To(lines("-1"))
		f.Expect(f.replace("t", "SELECT 1 AS n")).To(BeEquivalentTo(1))
	})
}

func TestACancelStopsAWriteThatWaitsForALock(t *testing.T) {
	on(t, pooledToo, func(f *fixture) {
		f.client("CREATE TABLE t (n int PRIMARY KEY)")
		letGo := f.hold("BEGIN; INSERT INTO t VALUES (1)")
		ctx, cancel := context.WithCancel(f.t.Context())
		rows, err := f.db.Query(ctx, source.Statement{SQL: "SELECT 1 AS n"})
		f.Expect(err).NotTo(HaveOccurred())
		done := background(func() error { return errorOf(f.db.Write(ctx, source.Table{Name: "t"}, rows)) })
		statement := f.pick("COPY", "INTO%`t`")
		f.Eventually(f.running, patient).WithArguments(statement).Should(HaveLen(1))
		cancel()
		f.Eventually(done, patient).Should(Receive(failure(fault.RunAborted)))
		f.Eventually(f.running, patient).WithArguments(statement).Should(BeEmpty())
		letGo()
		f.Expect(f.client("SELECT count(*) FROM t")).To(lines("0"))
	})
}

func TestAMySQLReadThatStallsPastNetWriteTimeoutIsNoShortSuccess(t *testing.T) {
	on(t, bothMySQLs, func(f *fixture) {
		f.client("CREATE TABLE t (n int, pad text); INSERT INTO t VALUES (-1, '');\nDELIMITER //\n" +
			"CREATE FUNCTION impatient() RETURNS int BEGIN SET SESSION net_write_timeout = 1; RETURN 1; END")
		f.Expect(f.query("SELECT @@net_write_timeout")).To(row("86400"))
		letGo := f.hold("LOCK TABLES t WRITE")
		done := background(func() error {
			return errorOf(f.replace("t", "SELECT n, REPEAT('stalled', 1000 * impatient()) AS pad FROM ("+f.series(10_000)+") s"))
		})
		f.Eventually(f.running, patient).WithArguments("`t`").Should(HaveLen(1))
		f.Eventually(f.running, patient).WithArguments("stalled").Should(BeEmpty())
		letGo()
		f.Expect(<-done).To(failure(fault.QueryFailed))
		f.Expect(f.client("SELECT n FROM t")).To(lines("-1"))
	})
}
