# The dashboard's sources. They need no server: demo/shop/orders makes its rows up.
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata:
  name: demo.shop.orders
spec:
  release: {version: 1}
  library: true
  body: |
    {{ define "all" -}}
      SELECT DATE '2026-01-01' + (n * 7919 % 365)::INTEGER AS placed_on,
             ['emea', 'emea', 'emea', 'apac', 'apac', 'amer', 'amer'][n % 7 + 1] AS region,
             ['France', 'Germany', 'Kenya', 'India', 'Japan', 'Brazil', 'Canada'][n % 7 + 1] AS country,
             (n * 104729 % 50000 * (n % 7 + 2) // 4)::DECIMAL(7, 0) * 0.01 AS total
      FROM range(5000) t(n)
    {{- end }}
    {{ define "chosen" -}}
      SELECT * FROM ({{ template "all" . }})
      WHERE region = :region {{ if .countries }}AND country IN (:countries){{ end }}
    {{- end }}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.shop.totals
spec:
  release: {version: 1}
  displayName: Revenue and orders
  parameters:
    region: {type: STRING, required: true}
    countries: {type: STRING, list: true}
  nodes:
    - id: totals
      type: DQL
      source: tempdb
      imports: [{id: demo/shop/orders, version: 1}]
      sql: SELECT sum(total) AS revenue, count(*) AS orders FROM ({{ template "orders.chosen" . }})
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.shop.monthly
spec:
  release: {version: 1}
  displayName: Revenue by month and country
  parameters:
    region: {type: STRING, required: true}
    countries: {type: STRING, list: true}
  nodes:
    - id: monthly
      type: DQL
      source: tempdb
      imports: [{id: demo/shop/orders, version: 1}]
      sql: |
        SELECT date_trunc('month', placed_on)::DATE AS month, country, count(*) AS orders, sum(total) AS revenue
        FROM ({{ template "orders.chosen" . }})
        GROUP BY ALL
        ORDER BY month, country
