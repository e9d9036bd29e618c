package scratch

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/source"
)

func TestADatabaseServesAgainOnlyIfNothingOfItsRunCanRemain(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	pool, limits := &Pool{SpillDir: t.TempDir()}, Limits{MemoryMb: 64, SpillMb: 1}
	defer pool.Close()
	// servesAgain makes a run, and then one that fails unless it finds an empty database.
	servesAgain := func(run func(*DB)) bool {
		first, err := pool.Open(limits)
		g.Expect(err).NotTo(HaveOccurred())
		run(first)
		first.service.since = time.Now() // However slow the machine is.
		pool.Return(first)
		second, err := pool.Open(limits)
		g.Expect(err).NotTo(HaveOccurred())
		defer second.Close()
		g.Expect(second.Materialize(ctx, "leftovers", source.Statement{SQL: `
			SELECT table_name FROM duckdb_tables() WHERE table_name <> 'leftovers'
			UNION ALL SELECT view_name FROM duckdb_views() WHERE NOT internal
			UNION ALL SELECT type_name FROM duckdb_types() WHERE NOT internal UNION ALL SELECT message FROM duckdb_logs`})).To(BeZero())
		return first == second
	}
	query := func(sql string) func(*DB) {
		return func(db *DB) {
			if rows, err := db.Query(ctx, source.Statement{SQL: sql}); err == nil {
				_, _ = db.Write(ctx, source.Table{Name: "copied"}, rows)
				rows.Close()
			}
			_, _ = db.Materialize(ctx, "made", source.Statement{SQL: sql})
		}
	}

	g.Expect(servesAgain(query("SELECT 1 AS one"))).To(BeFalse(), "the first of a process")
	g.Expect(servesAgain(query("SELECT range AS n FROM range(3)"))).To(BeTrue())
	g.Expect(servesAgain(query("SELECT absent"))).To(BeTrue())
	for _, sql := range []string{
		"FROM enable_logging()", `FROM "Enable_Logging"()`, "FROM query('SELECT 1 AS one')", "SELECT write_log('a note') AS done",
		"PIVOT (SELECT 'a' AS k, 1 AS v) ON k USING sum(v)", "CREATE VIEW kept AS SELECT 1 AS one", `FROM U&"enable\005flogging"()`,
	} {
		g.Expect(servesAgain(query(sql))).To(BeFalse(), sql)
	}
	g.Expect(servesAgain(func(db *DB) {
		g.Expect(db.Exec(ctx, source.Statement{SQL: "CREATE VIEW kept AS SELECT 1 AS one"})).To(BeZero())
	})).To(BeFalse())
}

func TestHelpersJoinALongCallAndLeaveWithItsRun(t *testing.T) {
	g, pool := NewWithT(t), &Pool{SpillDir: t.TempDir(), used: true}
	defer pool.Close()
	// The second run finds the first one's database.
	for range 2 {
		db, err := pool.Open(Limits{MemoryMb: 256, SpillMb: 1, Threads: 3})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(db.helpers.state == nil).To(BeTrue())
		g.Expect(db.Materialize(t.Context(), "t", source.Statement{SQL: "FROM range(1000000) r(n)"})).To(BeEquivalentTo(1_000_000))
		g.Expect(textOf(t, db, "SELECT count(DISTINCT md5(n::text))::text FROM t")).To(Equal("1000000"))
		g.Expect(db.helpers.state == nil).To(BeFalse())
		db.service.since = time.Now() // However slow the machine is.
		pool.Return(db)
		g.Expect(pool.spares).To(HaveLen(1))
	}
}
