package bench_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// dataset is a table that DuckDB makes, and the columns that it has on the servers.
type dataset struct {
	name, columns, generate string
}

// lineitem is TPC-H's, at scale 0.2: 1.2 million rows.
var lineitem = dataset{
	name: "lineitem",
	columns: `l_orderkey bigint, l_partkey bigint, l_suppkey bigint, l_linenumber bigint, l_quantity decimal(15,2),
		l_extendedprice decimal(15,2), l_discount decimal(15,2), l_tax decimal(15,2), l_returnflag varchar(1), l_linestatus varchar(1),
		l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct varchar(25), l_shipmode varchar(10), l_comment varchar(44)`,
	generate: "CALL dbgen(sf = 0.2)",
}

// wide has 150,000 rows of 62 columns. A quarter of its values are NULL, and its last column is text
// of up to 4 kB that is not all ASCII.
var wide = func() dataset {
	kinds := [][2]string{
		{"int", "h % 1000000"}, {"bigint", "h // 2"}, {"decimal(18,4)", "(h % 10000000000)::DECIMAL(18,4) * 0.0001"},
		{"float8", "h / 1e9"}, {"timestamp(6)", "make_timestamp((1e15 + h % 7e14)::BIGINT)"}, {"varchar(40)", "left(md5(h::TEXT), (1 + h % 31)::INT)"},
	}
	columns, values := []string{"id bigint"}, []string{"range"}
	for i := range 60 {
		kind := kinds[i%len(kinds)]
		columns = append(columns, fmt.Sprintf("c%d %s", i, kind[0]))
		values = append(values, fmt.Sprintf("(SELECT CASE WHEN h %% 4 > 0 THEN %s END FROM (SELECT hash(range * 60 + %d) AS h))", kind[1], i))
	}
	columns = append(columns, "notes text")
	values = append(values, "CASE WHEN range % 4 > 0 THEN repeat(md5(range::TEXT) || ' café ', (hash(range) % 100)::INT + 1) END")
	return dataset{"wide", strings.Join(columns, ", "), "CREATE TABLE wide AS SELECT " + strings.Join(values, ", ") + " FROM range(150000)"}
}()

// unencrypted leaves TLS out of both sides of a comparison, where it would hide the difference.
func unencrypted(db servers.Database) servers.Database {
	db.URL += "?sslmode=disable"
	return db
}

// inPostgres loads the dataset with psql, beside an empty table of the same columns named sink.
func (d dataset) inPostgres(b *testing.B) servers.Database {
	b.Helper()
	duck, err := sql.Open("duckdb", "")
	must(b, err)
	defer duck.Close()
	file := filepath.Join(b.TempDir(), "rows.csv")
	_, err = duck.ExecContext(b.Context(), fmt.Sprintf("%s; COPY %s TO '%s' (HEADER false)", d.generate, d.name, file))
	must(b, err)
	db := unencrypted(servers.Postgres.New(b))
	db.Run(b, fmt.Sprintf("CREATE TABLE %s (%s); CREATE TABLE sink (%[2]s) WITH (autovacuum_enabled = off);\n\\copy %[1]s FROM '%[3]s' CSV\nVACUUM (FREEZE, ANALYZE) %[1]s",
		d.name, d.columns, file))
	return db
}

// inMySQL copies the dataset from PostgreSQL.
func (d dataset) inMySQL(b *testing.B, server servers.Server, from servers.Database) servers.Database {
	b.Helper()
	db := unencrypted(server.New(b))
	db.Run(b, fmt.Sprintf("CREATE TABLE %s (%s)", d.name, strings.ReplaceAll(d.columns, "timestamp", "datetime")))
	chain(map[string]string{"pg": from.URL, "my": db.URL}, replace("pg", d.query(), "my", d.name)).inProcess(b)
	return db
}

func (d dataset) query() string { return "SELECT * FROM " + d.name }
