# Joins on Trino, so that only the answer leaves the cluster, and keeps that in a SQLite file.
#
#   dp run tpch/revenue_by_nation -f examples/trino --datasource 'cluster=trino://USER@HOST/tpch'
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: cluster
spec:
  dialect: trino
  urlSecretRef: {name: trino, key: uri}
  writes: never
---
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: reports
spec:
  dialect: sqlite
  path: reports.db
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: tpch.revenue-by-nation
spec:
  release: {version: 1}
  description: Each nation's revenue since a day.
  parameters:
    since: {type: DATE, default: 1998-01-01}
  nodes:
    - id: revenue
      type: DQL
      source: cluster
      sql: |
        SELECT n.name AS nation, count(*) AS lines,
               CAST(sum(CAST(l.extendedprice AS decimal(12,2))) AS decimal(15,2)) AS revenue
        FROM tpch.tiny.lineitem l
        JOIN tpch.tiny.orders o ON o.orderkey = l.orderkey
        JOIN tpch.tiny.customer c ON c.custkey = o.custkey
        JOIN tpch.tiny.nation n ON n.nationkey = c.nationkey
        WHERE o.orderdate >= :since
        GROUP BY n.name
      output: {target: datasource, datasource: reports, table: revenue, mode: replace, create: true}
