package mysql

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// cutAtTheEnd ends a query of 5,000 rows, with a column that is cut in the last.
const cutAtTheEnd = "LENGTH(REPEAT('x', IF(n = 5000, 2000000000, 1))) FROM numbers WHERE n <= 5000 ORDER BY n"

func TestACutWhileAStatementIsPreparedFailsIt(t *testing.T) {
	on(t, both, func(f *fixture) {
		f.Run(f.t, "CREATE TABLE t AS SELECT 1 AS v")
		f.Expect(errorOf(f.query("SELECT v FROM t WHERE LENGTH(REPEAT('x', 2000000000)) > 0"))).To(saying("max_allowed_packet"))
		f.Expect(f.query("SELECT v FROM t WHERE 'a' + 1 > 0 AND v = ?", text("1"))).To(row("1"))
	})
}

func TestACutIsFoundBehindThousandsOfWarnings(t *testing.T) {
	on(t, both, func(f *fixture) {
		f.numbers()
		reader := opened(f.t, f.account("", "sample-only").String())
		f.Expect(errorOf(reader.query("SELECT n / 0, " + cutAtTheEnd))).To(saying("max_allowed_packet"))
		f.Expect(reader.query("SELECT MAX(CONCAT(n, 'x') + 0) > 0 FROM numbers")).To(row("1"))
		if f.Server == onlyMariaDB[0] {
			f.Expect(errorOf(reader.query("SELECT CONCAT(n, 'x') + 0, " + cutAtTheEnd))).To(saying("max_allowed_packet"))
		}
	})
}

func TestATriggerHasFewWarningsToGoThroughWhereEveryRowMayAddOne(t *testing.T) {
	on(t, both, func(f *fixture) {
		f.Run(f.t, "CREATE TABLE t (v int, kept int); CREATE TRIGGER note BEFORE INSERT ON t FOR EACH ROW SET NEW.kept = @@max_error_count")
		f.Expect(f.exec("insert\nignore INTO t (v) VALUES (1)")).To(BeEquivalentTo(1))
		rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: "SELECT 2 AS v"})
		f.Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		f.Expect(f.db.Write(f.t.Context(), source.Table{Name: "t"}, rows)).To(BeEquivalentTo(1))
		f.Expect(f.Run(f.t, "SELECT v FROM t WHERE kept <= 1024")).To(ConsistOf("1", "2"))
	})
}

func TestARecursionThatIsCutBehindManyDuplicatesFailsAnInsertIgnore(t *testing.T) {
	on(t, onlyMariaDB, func(f *fixture) {
		f.Run(f.t, "CREATE TABLE t (v int PRIMARY KEY)")
		const late = "(WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 5000) SELECT MAX(n) + seq FROM r)"
		f.Expect(errorOf(f.exec("INSERT IGNORE INTO t SELECT IF(seq < 200, 0, " + late + ") FROM seq_1_to_200"))).To(saying("incomplete"))
		f.Expect(f.Run(f.t, "SELECT v FROM t")).To(BeEmpty())
	})
}

func TestARecursionFailsIfMariaDBHadNoRoomLeftToSayThatItWasCut(t *testing.T) {
	on(t, onlyMariaDB, func(f *fixture) {
		const noisy = "WITH RECURSIVE r(n) AS (SELECT seq FROM seq_1_to_100 UNION ALL SELECT n + 100 FROM r WHERE CONCAT(n, 'x') < ?) SELECT COUNT(*) FROM r"
		f.Expect(errorOf(f.query(noisy, whole("500000")))).To(saying("may be incomplete"))
		f.Expect(f.query(noisy, whole("901"))).To(row("1000"))
	})
}

func TestOnlyAQueryDividesByZero(t *testing.T) {
	on(t, both, func(f *fixture) {
		f.Run(f.t, "CREATE TABLE t (v int)")
		f.Expect(f.query("SELECT 1 / 0 IS NULL")).To(row("1"))
		f.Expect(errorOf(f.exec("INSERT INTO t VALUES (1 / 0)"))).To(saying("Division by 0"))
	})
}
