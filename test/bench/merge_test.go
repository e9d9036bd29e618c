package bench_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// BenchmarkMerge merges a million rows, in no order, into a table that has half of their keys.
func BenchmarkMerge(b *testing.B) {
	pg := servers.Postgres.New(b)
	pg.Run(b, `CREATE TABLE sink (id bigint PRIMARY KEY, status text, total numeric(12,2), updated_at timestamptz);
		CREATE TABLE changes AS SELECT n::bigint AS id, md5(n::text) AS status, (n % 9999 / 100.0)::numeric(12,2) AS total, now() AS updated_at
		FROM generate_series(1, 1000000) n ORDER BY 2`)
	reset := func() {
		pg.Run(b, "TRUNCATE sink; INSERT INTO sink SELECT * FROM changes WHERE id % 2 = 0 ORDER BY id; VACUUM ANALYZE sink; CHECKPOINT")
	}
	file, err := os.Create(filepath.Join(b.TempDir(), "rows"))
	must(b, err)
	defer file.Close()
	dump := pg.Client(b, "-c", "COPY changes TO STDOUT (FORMAT binary)")
	dump.Stdout = file
	timed(b, dump)

	node := replace("pg", "TABLE changes", "pg", "sink")
	node.Output.Mode, node.Output.Keys = v1alpha1.WriteMerge, []string{"id"}
	compare("merging a million rows", 1.25, contender{"binary COPY from a file to a temporary table, and an upsert", func() time.Duration {
		reset()
		_, err := file.Seek(0, 0)
		must(b, err)
		load := pg.Client(b, "-c", `CREATE TEMP TABLE m (LIKE sink); COPY m FROM STDIN (FORMAT binary);
			INSERT INTO sink TABLE m ON CONFLICT (id) DO UPDATE SET (status, total, updated_at) = (excluded.status, excluded.total, excluded.updated_at)`)
		load.Stdin = file
		return timed(b, load)
	}}, chain(map[string]string{"pg": pg.URL}, node).contenders(b, reset)[0])
}
