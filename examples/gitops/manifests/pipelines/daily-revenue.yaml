apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: shop.daily-revenue
spec:
  release: {version: 1}
  nodes:
    - id: sales
      type: DQL
      source: shop
      template: {id: shop/sales, version: 1}
      output: {target: tempdb, table: sales}
    - id: by_day
      type: DQL
      source: tempdb
      sql: SELECT placed_on, sum(total) AS revenue FROM sales GROUP BY ALL ORDER BY placed_on
      dependsOn: [sales]
  checks:
    # It runs on a rehearsal of the new version, before that goes live.
    - id: no_day_is_negative
      source: tempdb
      sql: SELECT * FROM result WHERE revenue < 0
      expected: {rowCount: 0}
