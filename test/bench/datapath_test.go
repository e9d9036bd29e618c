package bench_test

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// dataPath is a dataset in PostgreSQL, and the jobs that are measured on it.
type dataPath struct {
	dataset
	pg   servers.Database
	urls map[string]string
}

func BenchmarkDataPath(b *testing.B) {
	for _, data := range []dataset{lineitem, wide} {
		b.Run(data.name, func(b *testing.B) {
			d := dataPath{dataset: data, pg: data.inPostgres(b)}
			d.urls = map[string]string{"pg": d.pg.URL}
			b.Run("postgres_to_scratch", d.postgresToScratch)
			b.Run("scratch_to_postgres", d.scratchToPostgres)
			b.Run("postgres_to_postgres", d.postgresToPostgres)
			b.Run("full_table", d.replaceFullTable)
			b.Run("memory", d.memory)
			for _, server := range []servers.Server{servers.MariaDB, servers.MySQL} {
				b.Run(string(server)+"_to_scratch", func(b *testing.B) { d.mysqlToScratch(b, server) })
			}
		})
	}
}

func (d dataPath) copyOut(b *testing.B) *exec.Cmd {
	b.Helper()
	return d.pg.Client(b, "-c", "COPY "+d.name+" TO STDOUT (FORMAT binary)")
}

func (d dataPath) copyIn(b *testing.B, rows *os.File, first string) *exec.Cmd {
	b.Helper()
	command := d.pg.Client(b, "-c", first+"COPY sink FROM STDIN (FORMAT binary)")
	command.Stdin = rows
	return command
}

// emptySink gives each write the same start.
func (d dataPath) emptySink(b *testing.B) func() {
	b.Helper()
	return func() { d.pg.Run(b, "TRUNCATE sink; CHECKPOINT") }
}

func (d dataPath) postgresToScratch(b *testing.B) {
	compare(d.name+": PostgreSQL into scratch", 1.15,
		contender{"psql binary COPY to nowhere", func() time.Duration { return timed(b, d.copyOut(b)) }},
		chain(d.urls, stage("pg", d.query(), "t")).contenders(b, func() {})...)
}

// scratchToPostgres times one node, since another has to fill scratch first.
func (d dataPath) scratchToPostgres(b *testing.B) {
	file, err := os.Create(filepath.Join(b.TempDir(), "rows"))
	must(b, err)
	defer file.Close()
	dump := d.copyOut(b)
	dump.Stdout = file
	timed(b, dump)
	p := chain(d.urls, stage("pg", d.query(), "t"), replace(v1alpha1.Scratch, "SELECT * FROM t", "pg", "sink"))
	compare(d.name+": scratch into PostgreSQL", 1.15,
		contender{"psql binary COPY from a file", func() time.Duration {
			d.emptySink(b)()
			_, err := file.Seek(0, 0)
			must(b, err)
			return timed(b, d.copyIn(b, file, ""))
		}},
		contender{"the node", func() time.Duration {
			d.emptySink(b)()
			outcome, _ := p.inProcess(b)
			return time.Duration(outcome.Nodes[1].DurationMs) * time.Millisecond
		}})
}

// piped times psql piped to psql, which first runs the given SQL.
func (d dataPath) piped(b *testing.B, first string) time.Duration {
	b.Helper()
	rows, pipe, err := os.Pipe()
	must(b, err)
	defer rows.Close()
	dump, load := d.copyOut(b), d.copyIn(b, rows, first)
	dump.Stdout = pipe
	started := time.Now()
	must(b, load.Start())
	timed(b, dump)
	// psql reads to the end of its input, which our own end of the pipe would hold open.
	pipe.Close()
	must(b, load.Wait())
	return time.Since(started)
}

func (d dataPath) postgresToPostgres(b *testing.B) {
	compare(d.name+": PostgreSQL to PostgreSQL", 1.25,
		contender{"psql piped to psql", func() time.Duration {
			d.emptySink(b)()
			return d.piped(b, "")
		}},
		chain(d.urls, replace("pg", d.query(), "pg", "sink")).contenders(b, d.emptySink(b))...)
}

// replaceFullTable shows what it costs that replace deletes the old rows, and locks no reader out.
func (d dataPath) replaceFullTable(b *testing.B) {
	d.emptySink(b)()
	d.piped(b, "")
	compare(d.name+": PostgreSQL over a full table", 0,
		contender{"TRUNCATE, and psql piped to psql", func() time.Duration { return d.piped(b, "TRUNCATE sink;") }},
		contender{"dp run", func() time.Duration {
			return timed(b, chain(d.urls, replace("pg", d.query(), "pg", "sink")).command(b))
		}})
}

func (d dataPath) memory(b *testing.B) {
	for _, copies := range []int{1, 5} {
		d.emptySink(b)()
		query := fmt.Sprintf("SELECT t.* FROM %s t, generate_series(1, %d)", d.name, copies)
		record(row{
			name: fmt.Sprintf("%s × %d: PostgreSQL to PostgreSQL, dp run's memory", d.name, copies),
			ours: peakMegabytes(b, chain(d.urls, replace("pg", query, "pg", "sink")).command(b)), baseline: 200, unit: "MB", against: "the bound", goal: 1,
		})
	}
	d.emptySink(b)()
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMegabytes watches a command's resident memory. The figure that wait gives would include this
// process's own, from before the exec.
func peakMegabytes(b *testing.B, command *exec.Cmd) (peak float64) {
	b.Helper()
	must(b, command.Start())
	for {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
		must(b, err)
		mark := highWaterMark.FindSubmatch(status)
		if mark == nil {
			must(b, command.Wait())
			return peak
		}
		kilobytes, _ := strconv.ParseFloat(string(mark[1]), 64)
		peak = kilobytes * 1024 / 1e6
		time.Sleep(5 * time.Millisecond)
	}
}

func (d dataPath) mysqlToScratch(b *testing.B, server servers.Server) {
	b.Helper()
	db := d.inMySQL(b, server, d.pg)
	withMariaDBClient := servers.Database{Server: servers.MariaDB, URL: db.URL}
	compare(fmt.Sprintf("%s: %s into scratch", d.name, server), 1.3,
		contender{"mariadb --quick", func() time.Duration {
			return timed(b, withMariaDBClient.Client(b, "--quick", "--skip-ssl", "-e", d.query()))
		}},
		chain(map[string]string{"my": db.URL}, stage("my", d.query(), "t")).contenders(b, func() {})...)
}

func BenchmarkTinyNodes(b *testing.B) {
	nodes := []v1alpha1.Node{stage(v1alpha1.Scratch, "SELECT 0 AS v", "t0")}
	for i := 1; i < 1000; i++ {
		nodes = append(nodes, stage(v1alpha1.Scratch, fmt.Sprintf("SELECT v + 1 AS v FROM t%d", i-1), fmt.Sprintf("t%d", i)))
	}
	straight := func() time.Duration {
		started := time.Now()
		duck, err := sql.Open("duckdb", "")
		must(b, err)
		for _, node := range nodes {
			_, err := duck.Exec("CREATE TABLE " + node.Output.Table + " AS " + node.SQL)
			must(b, err)
		}
		must(b, duck.Close())
		return time.Since(started)
	}
	compare("a chain of 1,000 tiny nodes", 2, contender{"the statements sent to DuckDB", straight}, chain(nil, nodes...).contenders(b, func() {})...)
}
