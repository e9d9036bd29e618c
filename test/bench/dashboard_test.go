package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/datapipelines-dev/datapipelines/test/servers"
)

const tiles = 10

// BenchmarkDashboard refreshes ten charts, each with a query of its own, beside the same ten queries sent at once with pgx.
func BenchmarkDashboard(b *testing.B) {
	i, pg := startInstallation(b), unencrypted(servers.Postgres.New(b))
	pg.Run(b, `CREATE TABLE sales AS SELECT n AS id, n % 10 AS shop, date '2026-01-01' + n % 365 AS day, (n * 7 % 100000)::numeric(12,2) AS total
		FROM generate_series(1, 200000) n; CREATE INDEX ON sales (id); VACUUM ANALYZE sales`)
	i.kubectl(b, "", "create", "secret", "generic", "shop", "--from-literal", "uri="+pg.URL)
	i.kubectl(b, manifestOf("Datasource", "shop", "dialect: postgres, urlSecretRef: {name: shop, key: uri}"), "apply", "-f", "-")
	pool, err := pgxpool.New(b.Context(), fmt.Sprint(pg.URL, "&pool_max_conns=", tiles))
	must(b, err)
	defer pool.Close()

	for _, load := range []struct {
		name, job, query string
		goal             float64
	}{
		{"aggregates", "ten tiles that aggregate", "SELECT date_trunc('month', day)::date AS day, sum(total) AS total FROM sales WHERE shop = :shop GROUP BY 1 ORDER BY 1", 1.3},
		{"lookups", "ten tiles of one row, by index", "SELECT day, total FROM sales WHERE id = :shop + 1", 0},
	} {
		i.kubectl(b, tenTiles(load.name, load.query), "apply", "-f", "-")
		i.kubectl(b, "", "wait", "--for=condition=Ready", "--timeout=2m", "dashboard/bench."+load.name)
		bare := func() time.Duration { return queryAtOnce(b, pool, strings.Replace(load.query, ":shop", "$1", 1)) }
		runtime := "/api/v1/dashboards/bench." + load.name + "/runtime/"
		request := i.configured(b, runtime)
		refresh := func() time.Duration {
			var events bytes.Buffer
			took := i.call(b, http.MethodPost, runtime+"visualizations", request, &events)
			if strings.Count(events.String(), "event: source_completed") != tiles || strings.Count(events.String(), "event: visualization_data") != tiles {
				b.Fatal(events.String())
			}
			return took
		}
		compare(load.job, load.goal, contender{"its queries at once, with pgx", meanOf(bare)}, contender{"a refresh, to its last event", meanOf(refresh)})
	}
}

// configured is the request of a page that has read the dashboard's configuration.
func (i installation) configured(b *testing.B, runtime string) string {
	var answer bytes.Buffer
	i.call(b, http.MethodGet, runtime+"config", "", &answer)
	var config struct{ Data map[string]any }
	must(b, json.Unmarshal(answer.Bytes(), &config))
	return fmt.Sprintf(`{"configuration_id": %q}`, config.Data["configuration_id"])
}

// meanOf makes one round of several runs, since each is short.
func meanOf(run func() time.Duration) func() time.Duration {
	const runs = 8
	return func() (total time.Duration) {
		for range runs {
			total += run()
		}
		return total / runs
	}
}

func manifestOf(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: datapipelines.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", kind, name, spec)
}

func tenTiles(name, query string) string {
	var sources, charts string
	for n := range tiles {
		sources += fmt.Sprintf("{id: s%d, pipeline: {id: bench/%s, version: 1}, parameters: {shop: %[1]d}}, ", n, name)
		charts += fmt.Sprintf("{id: t%d, source: s%[1]d, plotly: {data: [{type: bar, xsrc: day, ysrc: total}]}}, ", n)
	}
	pipeline := fmt.Sprintf("parameters: {shop: {type: INTEGER}}, nodes: [{id: query, type: DQL, source: shop, sql: %q}]", query)
	return manifestOf("Pipeline", "bench."+name, "release: {version: 1}, "+pipeline) +
		manifestOf("Dashboard", "bench."+name, "release: {version: 1}, sources: ["+sources+"], tiles: ["+charts+"]")
}

func queryAtOnce(b *testing.B, pool *pgxpool.Pool, query string) time.Duration {
	var queries errgroup.Group
	started := time.Now()
	for n := range tiles {
		queries.Go(func() error {
			_, err := pool.Exec(b.Context(), query, n)
			return err
		})
	}
	must(b, queries.Wait())
	return time.Since(started)
}
