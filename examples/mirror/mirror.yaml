# Mirrors a table of a SQLite file into a DuckDB file. The mirror is made by the first run, and gains
# each column that the table gains.
#
#   sqlite3 examples/mirror/shop.db <examples/mirror/shop.sql
#   dp run shop/mirror -f examples/mirror
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: shop-file
spec:
  dialect: sqlite
  path: shop.db
  writes: never
---
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: mirror
spec:
  dialect: duckdb
  path: mirror.duckdb
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: shop.mirror
spec:
  release: {version: 1}
  description: Copies the shop's products, whatever columns they have by now.
  idempotent: true
  nodes:
    - id: products
      type: DQL
      source: shop-file
      sql: SELECT * FROM products
      retry: {attempts: 3}
      output:
        target: datasource
        datasource: mirror
        table: products
        mode: merge
        keys: [sku]
        create: true
        onNewColumn: add
