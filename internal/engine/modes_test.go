package engine_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

func onEachServer(t *testing.T, test func(t *testing.T, db servers.Database)) {
	t.Helper()
	for _, server := range []servers.Server{servers.Postgres, servers.MariaDB, servers.MySQL, servers.SQLite, servers.DuckDB} {
		t.Run(string(server), func(t *testing.T) { test(t, server.New(t)) })
	}
}

// writing sends a query's rows from scratch to the table t.
func writing(t *testing.T, db servers.Database, sql, output string) *trial {
	t.Helper()
	return pipeline(t, "parameters: {day: {type: DATE, default: 2026-01-02}, tag: {type: STRING}}, "+
		nodes(node("w", "DQL", "tempdb", sql, "output: {target: datasource, datasource: db, table: t, "+output+"}")), db)
}

func TestMergeUpdatesByItsKeysAloneAndRefusesRowsThatItCannotTellApart(t *testing.T) {
	onEachServer(t, func(t *testing.T, db servers.Database) {
		db.Run(t, `CREATE TABLE t (shop varchar(9), id int, code int UNIQUE, price decimal(6,2), kept varchar(9) DEFAULT 'new');
			INSERT INTO t VALUES ('a', 1, 1, 1, 'old'), ('a', 2, 2, 2, 'old'), ('b', 1, 3, 3, 'old')`)
		merge := func(values string) *trial {
			return writing(t, db, "FROM (VALUES "+values+") v(ID, shop, code, price)", "mode: merge, keys: [shop, id]")
		}
		merged := []string{"a 1 1.01 old", "a 2 2.00 old", "b 1 3.00 old", "b 2 new"}
		if db.Server == servers.SQLite {
			merged = []string{"a 1 1.005 old", "a 2 2 old", "b 1 3 old", "b 2 new"}
		}
		stored := func() []string { return db.Run(t, "SELECT concat_ws(' ', shop, id, price, kept) FROM t ORDER BY 1") }
		r := merge("(1, 'a', 1, 1.005), (2, 'b', 4, NULL)")
		for range 2 {
			r.succeeds()
			r.Expect(stored()).To(Equal(merged))
		}
		merge("(1, 'a', 1, 9), (1, 'a', 1, 8)").fails(fault.RowsInvalid, "2 rows have the key")
		merge("(1, 'a', 1, 9), (NULL, 'a', 7, 8)").fails(fault.RowsInvalid, "NULL in its key")
		// Another unique column is no key: the row is refused, and does not take the other's place.
		merge("(1, 'a', 1, 9), (9, 'z', 2, 9)").fails(fault.WriteFailed, map[bool]string{true: "UNIQUE", false: "uplicate"}[db.Server == servers.SQLite])
		writing(t, db, "SELECT 1 AS id", "mode: merge, keys: [shop]").fails(fault.ColumnInvalid, `the key "shop"`)
		writing(t, db, "SELECT 1 AS id", "mode: merge, keys: [id]").succeeds()
		r.Expect(stored()).To(Equal(merged))
	})
}

func TestMergesAtOnceMakeOneTableAndOneRowForEachKey(t *testing.T) {
	onEachServer(t, func(t *testing.T, db servers.Database) {
		var runs sync.WaitGroup
		failures := make([]any, 4)
		for i := range failures {
			r := writing(t, db, fmt.Sprintf("SELECT ['k', 'K'][n %% 2 + 1] || n // 2 AS code, n FROM range(%d, %d) t(n)", i*1000, i*1000+3000), "mode: merge, keys: [code], create: true")
			runs.Go(func() { failures[i] = r.run().Error })
		}
		runs.Wait()
		NewWithT(t).Expect(failures).To(HaveEach(BeNil()))
		NewWithT(t).Expect(db.Run(t, "SELECT concat_ws(' ', count(*), count(DISTINCT n)) FROM t")).To(ConsistOf("6000 6000"))
	})
}

func TestACreatedTableTellsApartKeysThatDifferInTrailingSpaces(t *testing.T) {
	onEachServer(t, func(t *testing.T, db servers.Database) {
		for _, row := range []string{"'a', 1", "'a ', 2"} {
			writing(t, db, "FROM (VALUES ("+row+")) v(code, n)", "mode: merge, keys: [code], create: true").succeeds()
		}
		NewWithT(t).Expect(db.Run(t, "SELECT n FROM t ORDER BY n")).To(Equal([]string{"1", "2"}))
	})
}

func TestReplaceWithAWindowTouchesOnlyThatAndTakesNoRowFromOutsideIt(t *testing.T) {
	onEachServer(t, func(t *testing.T, db servers.Database) {
		db.Run(t, "CREATE TABLE t (day date, n int); INSERT INTO t VALUES ('2026-01-01', 1), ('2026-01-02', 2), (NULL, 3)")
		const window = `mode: replace, where: "day = :day AND :tag IS NULL -- one day"`
		r := writing(t, db, "SELECT :day AS day, range + 10 AS n FROM range(2)", window)
		for range 2 {
			r.succeeds()
		}
		writing(t, db, "SELECT :day + range::INTEGER AS day, 99 AS n FROM range(2)", window).fails(fault.RowsInvalid, "1 of the 2 rows")
		blank := writing(t, db, "SELECT 1 AS n", `mode: replace, where: "{{ if .tag }}n = 1{{ end }}"`)
		r.Expect(plan.Run(blank.request, blank.workspace)).Error().To(MatchError(ContainSubstring("output.where")))
		r.Expect(db.Run(t, "SELECT n FROM t ORDER BY n")).To(Equal([]string{"1", "3", "10", "11"}))
	})
}

func TestANewColumnFailsOrIsIgnoredOrAdded(t *testing.T) {
	onEachServer(t, func(t *testing.T, db servers.Database) {
		const wider = `SELECT 'é"; --' AS "new#""one", 2 AS A`
		writing(t, db, "SELECT 1 AS a", "mode: append").fails(fault.WriteTargetMissing, "create: true")
		writing(t, db, "SELECT 1 AS a", "mode: append, create: true").succeeds()
		writing(t, db, wider, "mode: append, create: true").fails(fault.WriteTargetMissing, "onNewColumn")
		writing(t, db, wider, "mode: append, onNewColumn: ignore").succeeds()
		writing(t, db, wider, "mode: merge, keys: [a], onNewColumn: add").succeeds()
		writing(t, db, "SELECT 3 AS a, 'EU' AS code", "mode: append, onNewColumn: add").succeeds()
		NewWithT(t).Expect(db.Run(t, "SELECT count(*) FROM t WHERE code = 'eu'; ALTER TABLE t DROP code")).To(ConsistOf("0"))
		NewWithT(t).Expect(db.Run(t, "SELECT * FROM t WHERE a = 2")).To(ConsistOf(MatchRegexp(`^2[|\t]é"; --$`)))
	})
}

func TestAWriteAddsAColumnToTheTableThatItReads(t *testing.T) {
	onEachServer(t, func(t *testing.T, db servers.Database) {
		// More than the buffers on the way hold, so that the query keeps its lock.
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY, pad text)")
		writing(t, db, "SELECT range::int AS id, repeat('x', 1500) AS pad FROM range(20000)", "mode: append").succeeds()
		const output = "output: {target: datasource, datasource: db, table: t, mode: merge, keys: [id], onNewColumn: add}"
		pipeline(t, "settings: {timeout: 2m}, "+nodes(node("w", "DQL", "db", "SELECT id, pad, id * 2 AS twice FROM t", output)), db).succeeds()
		NewWithT(t).Expect(db.Run(t, "SELECT count(*) FROM t WHERE twice = id * 2 AND length(pad) = 1500")).To(Equal([]string{"20000"}))
	})
}

func TestACreatedTableHoldsEveryValue(t *testing.T) {
	onEachServer(t, func(t *testing.T, db servers.Database) {
		const values = `SELECT 2 i, 9007199254740993 l, 0.1::FLOAT f, 0.1::DOUBLE d, 12345678901234567890.12 n, '東京' s, '\xFF'::BLOB b,
			DATE '2026-01-31' AS day, TIME '08:05:00.000001' AS clock, TIMESTAMPTZ '2026-01-31 08:05:00.000001' AS instant`
		writing(t, db, values, "mode: append, create: true").succeeds()
		written := pipeline(t, nodes(node("q", "DQL", "tempdb", values, ""))).succeeds()
		if db.Server == servers.SQLite {
			// All its integers and floats have 64 bits.
			written = strings.NewReplacer("[2,", `["2",`, "0.1,0.1", "0.10000000149011612,0.1").Replace(written)
		}
		NewWithT(t).Expect(pipeline(t, nodes(node("q", "DQL", "db", "SELECT * FROM t", "")), db).succeeds()).To(Equal(written))

	})
}

func TestACreatedTableKeepsNativeTypesBetweenLikeDialects(t *testing.T) {
	onEachServer(t, func(t *testing.T, db servers.Database) {
		declared := "a smallint, b varchar(7), c decimal(9,3), d timestamp(3), e uuid, f jsonb, g int[], h interval"
		types := "SELECT string_agg(format_type(atttypid, atttypmod), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = '%s'::regclass AND attnum > 0"
		switch db.Server {
		case servers.Postgres:
		case servers.SQLite:
			declared, types = "a SMALLINT, b VARCHAR(7), c NUMERIC(9,3), d TIMESTAMP, e UUID", "SELECT type FROM pragma_table_info('%s')"
		case servers.DuckDB:
			declared, types = "a utinyint, b uuid, c decimal(9,3), d timestamp_ms, e int[], f struct(x date), g interval", "SELECT column_type FROM (DESCRIBE %s)"
		default:
			declared = "a smallint, b varchar(7), c decimal(9,3), d datetime(3), e bigint unsigned, f json, g varbinary(4), h bit(5), i year"
			types = "SELECT column_type FROM information_schema.columns WHERE table_schema = database() AND table_name = '%s' ORDER BY ordinal_position"
		}
		db.Run(t, "CREATE TABLE original ("+declared+")")
		pipeline(t, nodes(node("w", "DQL", "db", "SELECT * FROM original", "output: {target: datasource, datasource: db, table: twin, mode: replace, create: true}")), db).succeeds()
		NewWithT(t).Expect(db.Run(t, fmt.Sprintf(types, "twin"))).To(Equal(db.Run(t, fmt.Sprintf(types, "original"))))
	})
}
