# A pipeline that needs no server: it makes a year of orders in its scratch database, and reports on them.
#
#   dp run demo/hello -f examples/hello
#   dp run demo/hello -f examples/hello --param period=month --param region=emea -o json
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata:
  name: demo.macros.orders
spec:
  release: {version: 1}
  library: true
  body: |
    {{ define "counted" -}}
      status = 'paid' {{ if .region }}AND region = :region{{ end }}
    {{- end }}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.hello
spec:
  release: {version: 1}
  displayName: Revenue by period
  parameters:
    period: {type: STRING, default: quarter, description: "month, quarter or year"}
    region: {type: STRING, description: "emea, apac or amer; all of them if left out"}
  nodes:
    - id: make_orders
      type: DQL
      source: tempdb
      sql: |
        SELECT n AS id,
               DATE '2026-01-01' + (n * 7919 % 365)::INTEGER AS placed_on,
               ['emea', 'apac', 'amer'][n % 3 + 1] AS region,
               CASE WHEN n % 17 = 0 THEN 'refunded' ELSE 'paid' END AS status,
               (n * 104729 % 50000)::DECIMAL(7, 0) * 0.01 AS total
        FROM range(200000) t(n)
      output: {target: tempdb, table: orders}
    - id: report
      type: DQL
      source: tempdb
      imports:
        - {id: demo/macros/orders, version: 1}
      sql: |
        SELECT date_trunc(:period, placed_on)::DATE AS period, count(*) AS orders, sum(total) AS revenue
        FROM orders
        WHERE {{ template "orders.counted" . }}
        GROUP BY ALL
        ORDER BY period
      dependsOn: [make_orders]
  checks:
    - id: every_quarter_has_orders
      source: tempdb
      sql: SELECT * FROM result
      expected: {rowCount: 4}
