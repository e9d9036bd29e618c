# A schedule sums each month's orders into the warehouse.
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: sales.load-month
spec:
  release: {version: 1}
  displayName: Load a month of sales
  description: Joins a month's paid orders, in PostgreSQL, with their customers, in MySQL.
  idempotent: true
  parameters:
    interval_start: {type: DATE, required: true}
    interval_end: {type: DATE, required: true}
  nodes:
    - id: orders
      type: DQL
      source: pg-prod
      sql: |
        SELECT customer_id, placed_on, total
        FROM orders
        WHERE status = 'paid' AND placed_on >= :interval_start AND placed_on < :interval_end
      output: {target: tempdb, table: orders}
    - id: customers
      type: DQL
      source: mysql-prod
      sql: SELECT id, name, region, country FROM customers WHERE country IS NOT NULL
      output: {target: tempdb, table: customers}
    - id: load
      type: DQL
      source: tempdb
      sql: |
        SELECT date_trunc('month', o.placed_on)::DATE AS month, c.name AS customer, c.region, c.country,
               count(*) AS orders, sum(o.total) AS revenue
        FROM orders o
        JOIN customers c ON c.id = o.customer_id
        GROUP BY ALL
      output:
        target: datasource
        datasource: pg-warehouse
        table: monthly_sales
        mode: replace
        where: month >= :interval_start AND month < :interval_end
      dependsOn: [orders, customers]
---
apiVersion: datapipelines.dev/v1alpha1
kind: Schedule
metadata:
  name: monthly-sales
spec:
  description: Keeps the warehouse's monthly_sales up to date.
  pipeline: {id: sales/load_month}
  cron: "@monthly"
  missed: all
