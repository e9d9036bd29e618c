package bench_test

import (
	"fmt"
	"strings"
)

// A team has ten pipelines, a template, a Schedule and an Endpoint. Every fifth has a dashboard, and
// offers its Endpoint to agents. All teams read the same two tables.
const pipelinesOfATeam, pastRunsOfATeam, keysOfATeam = 10, 200, 10

const shopTables = `
	CREATE TABLE customers AS SELECT n AS id, 'customer ' || n AS name, 'region ' || n % 5 AS region FROM generate_series(1, 100) n;
	CREATE TABLE orders AS SELECT n AS id, n % 100 + 1 AS customer, date '2026-01-01' + n % 90 AS placed, (n % 997)::numeric(12,2) AS total,
		'paid' AS status FROM generate_series(1, 1000) n`

var shopDatasource = manifestOf("Datasource", "shop", "dialect: postgres, urlSecretRef: {name: shop, key: uri}")

// sharedManifests are in each workspace once.
const sharedManifests = `---
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata: {name: lake}
spec: {dialect: lake, path: lake}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: bench.lake}
spec:
  release: {version: 1}
  nodes: [{id: total, type: DQL, source: lake, sql: SELECT sum(total) AS total FROM team000.orders}]
---
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata: {name: bench.double}
spec:
  release: {version: 1}
  type: javascript
  body: "return {twice: input.order.total * 2}"
  contract:
    mode: row
    inputs: {order: {columns: [{name: total, type: INTEGER}]}}
    output: {columns: [{name: twice, type: INTEGER}]}
  tests: [{name: no_orders}, {name: doubles, input: {order: [{total: 2}]}, expected: {output: [{twice: 4}]}}]
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: bench.script}
spec:
  release: {version: 1}
  nodes:
    - {id: orders, type: DQL, source: shop, sql: SELECT id AS total FROM orders, output: {target: tempdb, table: orders}}
    - {id: double, type: SCRIPT, template: {id: bench/double, version: 1}, inputs: {order: orders}, dependsOn: [orders], output: {target: caller}}
`

// clusterManifests are what a team has beyond its files: two LakeTables, and a Backfill that has ended.
const clusterManifests = `---
apiVersion: datapipelines.dev/v1alpha1
kind: LakeTable
metadata: {name: TEAM.orders}
spec: {datasource: lake, format: csv, location: orders.csv}
---
apiVersion: datapipelines.dev/v1alpha1
kind: LakeTable
metadata: {name: TEAM.visits}
spec: {datasource: lake, format: parquet, location: TEAM/visits}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Backfill
metadata: {name: TEAM}
spec: {pipeline: {id: TEAM/lookup}, cron: "@daily", from: "2026-01-01", to: "2026-01-02", cancel: true}
`

// teamManifests have TEAM for the team's name, so that no two statements are the same.
const teamManifests = `---
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata: {name: TEAM.paid-orders}
spec:
  release: {version: 1}
  body: |
    SELECT id, customer, placed, total, 'TEAM' AS team FROM orders
    WHERE status = 'paid' {{ if .since }}AND placed >= :since{{ end }}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: TEAM.load}
spec:
  release: {version: 1}
  description: Fills the daily totals of TEAM.
  parameters: {since: {type: DATE}}
  nodes:
    - {id: orders, type: DQL, source: shop, template: {id: TEAM/paid_orders, version: 1}, output: {target: tempdb, table: paid}}
    - {id: customers, type: DQL, source: shop, sql: "SELECT id, name, region FROM customers WHERE name <> 'TEAM'", output: {target: tempdb, table: customers}}
    - id: totals
      type: DQL
      source: tempdb
      dependsOn: [orders, customers]
      sql: |
        SELECT c.region, o.placed AS day, count(*) AS orders, sum(o.total) AS revenue
        FROM paid o JOIN customers c ON c.id = o.customer WHERE o.team = 'TEAM' GROUP BY ALL
      output: {target: datasource, datasource: shop, table: totals_TEAM, mode: replace, create: true}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: TEAM.lookup}
spec:
  release: {version: 1}
  description: One customer's orders.
  parameters: {customer: {type: INTEGER, default: 1}}
  nodes:
    - {id: orders, type: DQL, source: shop, sql: "SELECT placed, total FROM orders WHERE customer = :customer AND status <> 'TEAM' ORDER BY id"}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: TEAM.summary}
spec:
  release: {version: 1}
  nodes:
    - {id: orders, type: PIPELINE, pipeline: {id: TEAM/lookup, version: 1}, output: {target: tempdb, table: orders}}
    - {id: summary, type: DQL, source: tempdb, dependsOn: [orders], sql: "SELECT 'TEAM' AS team, max(placed) AS latest, sum(total) AS spent FROM orders"}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Schedule
metadata: {name: TEAM}
spec: {pipeline: {id: TEAM/load}, cron: "@yearly"}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Endpoint
metadata: {name: TEAM}
spec: {path: "/TEAM/v1/orders/{customer}", pipeline: {id: TEAM/lookup}, tool: TOOL}
`

const reportManifest = `---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: TEAM.reports.weeks%[1]d}
spec:
  release: {version: 1}
  displayName: Revenue over %[1]d weeks
  parameters: {least: {type: INTEGER, default: 1}}
  nodes:
    - id: days
      type: DQL
      source: shop
      sql: SELECT region, day, orders, revenue FROM totals_TEAM WHERE day < DATE '2026-01-01' + 7 * %[1]d
      output: {target: tempdb, table: days}
    - id: report
      type: DQL
      source: tempdb
      dependsOn: [days]
      sql: |
        SELECT region, sum(revenue) / %[1]d AS weekly, rank() OVER (ORDER BY sum(revenue) DESC) AS place, 'TEAM' AS team
        FROM days GROUP BY region HAVING sum(orders) >= :least
`

func teamName(n int) string { return fmt.Sprintf("team%03d", n) }

func team(n int) string {
	texts := []string{teamManifests}
	for weeks := 1; weeks <= pipelinesOfATeam-3; weeks++ {
		texts = append(texts, fmt.Sprintf(reportManifest, weeks))
	}
	if n%5 == 0 {
		texts = append(texts, manifestOf("Dashboard", "TEAM.board", `release: {version: 1}, sources: [{id: orders, pipeline: {id: TEAM/lookup, version: 1}}],
  tiles: [{id: spent, source: orders, plotly: {data: [{type: bar, xsrc: placed, ysrc: total}]}}]`))
	}
	return strings.NewReplacer("TEAM", teamName(n), "TOOL", fmt.Sprint(n%5 == 0)).Replace(strings.Join(texts, ""))
}

// multiplyKeys copies one key of the workspace of the run $1, $2 times.
const multiplyKeys = `
	INSERT INTO keys (id, workspace, name, secret_hash, key)
	SELECT id || n, workspace, 'customer-' || n, secret_hash, (key::jsonb || jsonb_build_object('id', id || n, 'name', 'customer-' || n))::json
	FROM generate_series(1, $2) n, (SELECT * FROM keys WHERE workspace = (SELECT workspace FROM runs WHERE id = $1) LIMIT 1) one`

// multiplyRuns copies the run $1, with its events, $2 times over the last six days, among $3 teams
// and 20 people. One copy in 500 has failed. Each also gets a copy of an agent's audit event.
const multiplyRuns = `
	WITH past AS MATERIALIZED (
		SELECT gen_random_uuid() AS id, n, now() - interval '6 days' * ($2::int - n + 1) / $2 AS at, 'person' || n % 20 AS who,
		       format('team%s/lookup', to_char(n % $3::int, 'FM000')) AS pipeline
		FROM generate_series(1, $2) n),
	runs_made AS (
		INSERT INTO runs SELECT copy.* FROM runs, past, json_populate_record(runs, json_build_object(
			'id', past.id, 'name', 'past-' || n, 'pipeline', past.pipeline, 'requested_by', who, 'created_at', at, 'finished_at', at,
			'phase', CASE WHEN n % 500 = 0 THEN 'FAILED' ELSE phase END)) copy
		WHERE runs.id = $1),
	events_made AS (
		INSERT INTO run_events (run, seq, stored_at, event) SELECT past.id, seq, at, event FROM run_events, past WHERE run = $1)
	INSERT INTO audit_events (workspace, at, name, actor, surface, kind, id, version, details)
	SELECT workspace, past.at, name, who, surface, kind, pipeline, version, details FROM past, (
		SELECT * FROM audit_events WHERE name = 'mcp.tool.called' AND workspace = (SELECT workspace FROM runs WHERE id = $1) LIMIT 1) called
	ORDER BY n`
