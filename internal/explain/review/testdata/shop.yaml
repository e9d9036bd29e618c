apiVersion: datapipelines.dev/v1alpha1
kind: Workspace
metadata: {name: default}
spec:
  glossary:
    - {name: total, label: order value, definition: What the customer was charged.}
  rules:
    - id: revenue
      name: Revenue counts every order
      owner: finance
      appliesTo: [{model: shop/revenue, columns: [revenue]}]
---
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata: {name: shop}
spec:
  dialect: postgres
  urlSecretRef: {name: shop, key: uri}
  writes: never
---
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata: {name: warehouse}
spec:
  dialect: postgres
  urlSecretRef: {name: warehouse, key: uri}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata: {name: shop.orders}
spec:
  release: {version: 1}
  body: SELECT id, customer_id, total, placed_on FROM orders WHERE placed_on >= :since
---
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata: {name: shop.shout}
spec:
  release: {version: 1}
  type: javascript
  description: Writes each region in capitals.
  body: |
    return {region: input.row.region.toUpperCase()}
  contract:
    mode: row
    inputs: {row: {columns: [{name: region, type: STRING}]}}
    output: {columns: [{name: region, type: STRING}]}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: shop.revenue}
spec:
  release: {version: 2}
  displayName: Revenue by region
  parameters:
    since: {type: DATE, default: "2026-01-01"}
    region: {type: STRING}
    tenant: {type: INTEGER, fromCaller: {attribute: tenant}}
  nodes:
    - {id: orders, type: DQL, source: shop, template: {id: shop/orders, version: 1}, output: {target: tempdb, table: stg_orders}}
    - id: customers
      type: DQL
      source: shop
      sql: SELECT id, region FROM customers WHERE tenant = :tenant AND {{ if .region }}region = :region{{ else }}true{{ end }}
      output: {target: tempdb, table: stg_customers}
    - id: by_region
      type: DQL
      source: tempdb
      sql: |
        SELECT c.region, sum(o.total) AS revenue, count(o.id) AS orders
        FROM stg_customers c LEFT JOIN stg_orders o ON o.customer_id = c.id
        GROUP BY c.region
      output: {target: tempdb, table: regions}
      dependsOn: [orders, customers]
    - {id: month, type: CALCULATOR, kind: period_start, inputs: {date: $since, unit: month}, contextKey: month_start}
    - {id: prune, type: DML, source: warehouse, sql: "DELETE FROM visits WHERE day < :month_start", dependsOn: [month]}
    - {id: shout, type: SCRIPT, template: {id: shop/shout, version: 1}, inputs: {row: regions}, output: {target: tempdb, table: loud}, dependsOn: [by_region]}
    - id: store
      type: DQL
      source: tempdb
      sql: SELECT region, revenue FROM regions
      output: {target: datasource, datasource: warehouse, table: revenue, mode: replace}
      dependsOn: [by_region, month]
    - {id: answer, type: DQL, source: tempdb, sql: SELECT * FROM regions ORDER BY region, dependsOn: [by_region]}
  checks:
    - {id: no_negatives, source: shop, sql: SELECT count(*) FROM orders WHERE total < 0, expected: {value: 0}}
---
apiVersion: datapipelines.dev/v1alpha1
kind: PipelineVersion
metadata: {name: shop.older.v1}
spec:
  id: shop/older
  version: 1
  definition: {nodes: [{id: list, type: DQL, source: shop, sql: SELECT name FROM customers}]}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: shop.older}
spec:
  release: {version: 2}
  nodes: [{id: list, type: DQL, source: shop, sql: SELECT name FROM customers WHERE NOT blocked}]
---
apiVersion: datapipelines.dev/v1alpha1
kind: ParameterSet
metadata: {name: shop.places}
spec:
  release: {version: 1}
  parameters: [{name: region, type: STRING, options: [{value: emea}, {value: apac}]}]
---
apiVersion: datapipelines.dev/v1alpha1
kind: Visualization
metadata: {name: shop.bars}
spec:
  release: {version: 1}
  plotly: {data: [{type: bar, xsrc: region, ysrc: revenue}]}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Dashboard
metadata: {name: shop.sales}
spec:
  release: {version: 1}
  parameterSet: {id: shop/places, version: 1}
  sources:
    - {id: regions, pipeline: {id: shop/revenue, version: 2}}
    - {id: names, pipeline: {id: shop/older, version: 1}}
  tiles:
    - {id: bars, source: regions, visualization: {id: shop/bars, version: 1}}
    - {id: count, source: regions, kpi: {value: orders}}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Endpoint
metadata: {name: revenue}
spec: {path: /shop/v1/revenue, pipeline: {id: shop/revenue, version: 2}} # the endpoint's
---
apiVersion: datapipelines.dev/v1alpha1
kind: Schedule
metadata: {name: nightly}
spec:
  pipeline: {id: shop/revenue}
  cron: 0 2 * * *
