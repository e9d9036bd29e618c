# Keeps the warehouse's orders in step with the shop's. docs/loads.md walks through it.
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: shop
spec:
  dialect: postgres
  urlSecretRef: {name: shop, key: uri}
  writes: never
  maxConcurrency: 4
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
  name: shop.orders-sync
spec:
  release: {version: 1}
  description: Copies the orders that have changed since the last load.
  idempotent: true
  parameters:
    lookback_minutes:
      type: INTEGER
      description: Longer than any transaction that writes orders.
      default: 60
  nodes:
    - id: watermark
      type: DQL
      source: warehouse
      sql: |
        SELECT max(updated_at) - make_interval(mins => :lookback_minutes) AS since
        FROM orders
      output: {target: context}
    - id: load
      type: DQL
      source: shop
      sql: |
        SELECT id, status, total, updated_at
        FROM orders
        {{ if .since }}WHERE updated_at >= :since{{ end }}
      output: {target: datasource, datasource: warehouse, table: orders, mode: merge, keys: [id]}
      dependsOn: [watermark]
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: shop.orders-history
spec:
  release: {version: 1}
  description: Copies the orders that last changed in one window, for a backfill.
  idempotent: true
  nodes:
    - id: load
      type: DQL
      source: shop
      sql: |
        SELECT id, status, total, updated_at
        FROM orders
        WHERE updated_at >= :interval_start AND updated_at < :interval_end
      output: {target: datasource, datasource: warehouse, table: orders, mode: merge, keys: [id]}
