package result_test

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	_ "github.com/duckdb/duckdb-go/v2"
	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/result"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/source/postgres"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

func rowsOf(t *testing.T, query string) result.Source {
	t.Helper()
	g := NewWithT(t)
	db, err := postgres.Open(source.Config{URL: servers.Setting(t, "POSTGRES")})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(db.Close)
	return func() (datatype.Rows, error) {
		rows, err := db.Query(t.Context(), source.Statement{SQL: query})
		if err == nil {
			t.Cleanup(rows.Close)
		}
		return rows, err
	}
}

func inFormat(t *testing.T, name string, rows result.Source) (string, error) {
	t.Helper()
	format, err := result.Named(name)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	var out bytes.Buffer
	err = format.Write(&out, rows)
	return out.String(), err
}

// written is a PostgreSQL query's rows in a format.
func written(t *testing.T, name, query string) (string, error) {
	t.Helper()
	return inFormat(t, name, rowsOf(t, query))
}

func TestATableLinesUpWideTextAndObeysNone(t *testing.T) {
	NewWithT(t).Expect(written(t, "table", `VALUES ('東京', 1.5::numeric(4,1), 'x'), (E'a\x1b[2J\nb', NULL, ''), ('', -10, NULL)`)).To(Equal("" +
		"column1      column2  column3\n" +
		"───────────  ───────  ───────\n" +
		"東京             1.5  x\n" +
		`a\x1b[2J\nb     NULL  ` + "\n" +
		"                 -10  NULL\n" +
		"(3 rows)\n"))
}

const awkward = `SELECT v AS "=a,b" FROM unnest(ARRAY['', NULL, 'NULL', '\.', E'x\r\ny', 'say "hi"', '=1+1', ' @SUM(A1)', '-2+3', '-2.5', '-']) v`

func TestRawCSVReadsBackExactlyWithPostgreSQLsOwnCopy(t *testing.T) {
	g, db := NewWithT(t), servers.Postgres.New(t)
	text, err := written(t, "csv-raw", awkward)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(db.Run(t, "CREATE TABLE t (v text);\nCOPY t FROM STDIN (FORMAT csv, HEADER);\n"+text+"\\.\n"+
		"SELECT count(*) FROM t; TABLE t EXCEPT ALL "+awkward)).To(ConsistOf("11"))
}

func TestCSVKeepsTextFromRunningAsAFormula(t *testing.T) {
	NewWithT(t).Expect(written(t, "csv", awkward)).To(And(HavePrefix("\"'=a,b\"\n"), HaveSuffix("\n'=1+1\n' @SUM(A1)\n'-2+3\n-2.5\n-\n")))
}

const everyLayout = `SELECT g % 2 = 0 AS b, g AS i, g * 10000000000000 AS l, 0.1::real AS f, 'NaN'::float8 AS d,
	(-1.5)::numeric(4,2) AS small, 1e20::numeric(30,3) AS large, CASE WHEN g = 4000 THEN 0.125 ELSE 1 END AS free, 1e50::numeric AS huge,
	nullif('é' || g, 'é1') AS s, '\x00ff'::bytea AS raw, date '1969-12-31' AS day, time '08:05:00.000001' AS clock,
	timestamp '2026-01-31 08:05' AS local, timestamptz '2026-01-31 08:05+01' AS instant FROM generate_series(1, 5000) g`

func TestParquetReadsBackExactlyWithDuckDB(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "rows.parquet")
	data, err := written(t, "parquet", everyLayout)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(file, []byte(data), 0o600)).To(Succeed())
	duck, err := sql.Open("duckdb", "")
	g.Expect(err).NotTo(HaveOccurred())
	defer duck.Close()
	ask := func(query string) (answer string) {
		g.Expect(duck.QueryRowContext(t.Context(), "SET TimeZone = 'UTC'; "+strings.ReplaceAll(query, "FILE", "'"+file+"'")).Scan(&answer)).To(Succeed())
		return answer
	}
	g.Expect(ask("SELECT string_agg(column_type, ' ') FROM (DESCRIBE FROM FILE)")).To(Equal("BOOLEAN INTEGER BIGINT FLOAT DOUBLE " +
		"DECIMAL(4,2) DECIMAL(30,3) DECIMAL(38,3) VARCHAR VARCHAR BLOB DATE TIME TIMESTAMP TIMESTAMP WITH TIME ZONE"))
	g.Expect(ask("SELECT concat_ws(' ', *COLUMNS(*)) FROM FILE WHERE i = 4000")).To(Equal("true 4000 40000000000000000 0.1 nan -1.50 " +
		"100000000000000000000.000 0.125 1" + strings.Repeat("0", 50) + ` é4000 \x00\xFF 1969-12-31 08:05:00.000001 2026-01-31 08:05:00 2026-01-31 07:05:00+00`))
	g.Expect(ask("SELECT concat_ws(' ', count(*), count(s), count(*) FILTER (s = 'é' || i), sum(free)) FROM FILE")).To(Equal("5000 4999 4999 4999.125"))
}

func TestArrowIsAStreamOfTypedBatches(t *testing.T) {
	g := NewWithT(t)
	data, err := written(t, "arrow", everyLayout)
	g.Expect(err).NotTo(HaveOccurred())
	stream, err := ipc.NewReader(strings.NewReader(data))
	g.Expect(err).NotTo(HaveOccurred())
	defer stream.Release()
	var texts []string
	for stream.Next() {
		column := stream.RecordBatch().Column(9)
		for row := range column.Len() {
			texts = append(texts, column.ValueStr(row))
		}
	}
	g.Expect(stream.Err()).NotTo(HaveOccurred())
	g.Expect(stream.Schema().Field(7).Type.String()).To(Equal("decimal(38, 3)"))
	g.Expect(texts).To(HaveLen(5000))
	g.Expect([]string{texts[0], texts[4999]}).To(Equal([]string{"(null)", "é5000"}))
}

func TestWhatArrowCannotHoldFailsAndNamesTheColumn(t *testing.T) {
	for _, value := range []string{"'infinity'::date", "'-infinity'::timestamptz", "time '24:00'"} {
		_, err := written(t, "parquet", "SELECT "+value+" AS odd")
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(`column "odd"`)))
	}
}

func TestEveryFormatWritesNoRows(t *testing.T) {
	for _, format := range result.Formats {
		NewWithT(t).Expect(written(t, format.Name, "SELECT 1 AS lonely WHERE false")).To(ContainSubstring("lonely"), format.Name)
		NewWithT(t).Expect(result.Names).To(ContainSubstring(format.Name))
	}
}

func TestResultsAreComparedByValueOnTheirSharedColumnsInAnyOrder(t *testing.T) {
	g := NewWithT(t)
	d, err := result.Compare(
		rowsOf(t, "SELECT *, 1 AS gone FROM (VALUES ('a', 1), ('b', 2), ('b', 2), ('', 3), ('z', 4)) v(k, n)"),
		rowsOf(t, "SELECT n::numeric(20,2), k FROM (VALUES (NULL, 3), ('b', 2), ('a', 1.01), ('z', 4), ('y', 5)) v(k, n)"), 2)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect([]int64{d.Same, d.Removed, d.Added}).To(Equal([]int64{2, 3, 3}))
	g.Expect(d.Lost).To(HaveExactElements(HaveField("Name", "n"), HaveField("Name", "gone")))
	g.Expect(d.Gained).To(HaveExactElements(HaveField("Name", "n")))
	g.Expect(inFormat(t, "csv", d.Sample)).To(Equal("±,k,n\n+,,3.00\n-,a,1\n+,a,1.01\n-,b,2\n"))
}
