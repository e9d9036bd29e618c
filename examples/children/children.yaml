# Two pipelines that run one child. demo/day_on_day needs no server.
#
#   dp run demo/day_on_day -f examples/children
#   dp run demo/day_on_day -f examples/children --param regions=amer --param regions=emea --param min_revenue=100
#   dp run demo/publish_day -f examples/children --param day=2026-01-02 --datasource warehouse=URL
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.day-revenue
spec:
  release: {version: 1}
  displayName: One day's revenue by region
  parameters:
    day: {type: DATE, required: true}
    regions: {type: STRING, list: true, default: [amer, apac, emea], constraints: {oneOf: [amer, apac, emea]}}
  nodes:
    - id: revenue
      type: DQL
      source: tempdb
      sql: |
        SELECT day, region, sum(total) AS revenue
        FROM (VALUES
          (DATE '2026-01-01', 'amer', 40.00), ('2026-01-01', 'apac', 80.00), ('2026-01-01', 'emea', 100.10),
          ('2026-01-02', 'amer', 20.00), ('2026-01-02', 'apac', 75.00), ('2026-01-02', 'emea', 120.20), ('2026-01-02', 'emea', 10.10)
        ) orders(day, region, total)
        WHERE day = :day AND region IN (:regions)
        GROUP BY ALL
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.day-on-day
spec:
  release: {version: 1}
  displayName: A day's revenue against the day before
  parameters:
    day: {type: DATE, default: 2026-01-02}
    regions: {type: STRING, list: true, default: [apac, emea]}
    min_revenue: {type: INTEGER, description: Leaves out the regions below it., constraints: {min: 1}}
  nodes:
    - id: day_before
      type: CALCULATOR
      kind: add_days
      inputs: {date: $day, days: -1}
      contextKey: day_before
    - id: earlier
      type: PIPELINE
      pipeline: {id: demo/day_revenue, version: 1}
      parameters: {day: "${day_before}", regions: "${regions}"}
      output: {target: tempdb, table: earlier}
      dependsOn: [day_before]
    - id: later
      type: PIPELINE
      pipeline: {id: demo/day_revenue, version: 1}
      parameters: {day: "${day}", regions: "${regions}"}
      output: {target: tempdb, table: later}
    - id: drop_small
      type: DML
      source: tempdb
      when: .min_revenue
      sql: DELETE FROM later WHERE revenue < :min_revenue
      dependsOn: [later]
    - id: report
      type: DQL
      source: tempdb
      sql: |
        SELECT region, later.revenue, later.revenue - earlier.revenue AS change
        FROM later LEFT JOIN earlier USING (region)
        ORDER BY region
      dependsOn: [earlier, drop_small]
---
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: warehouse
spec:
  dialect: postgres
  urlSecretRef: {name: warehouse, key: uri}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.publish-day
spec:
  release: {version: 1}
  displayName: Replace one day's revenue in the warehouse
  idempotent: true
  parameters:
    day: {type: DATE, required: true}
  nodes:
    - id: publish
      type: PIPELINE
      pipeline: {id: demo/day_revenue, version: 1}
      parameters: {day: "${day}"}
      output: {target: datasource, datasource: warehouse, table: daily_revenue, mode: replace, where: "day = :day", create: true}
      retry: {attempts: 3, backoff: 5s}
