# Joins a CSV file, Parquet in a bucket and PostgreSQL, and appends to Iceberg. A folder will do for the bucket:
#
#   mkdir /tmp/bucket && psql "$CRM" -f examples/lake/crm.sql
#   dp run demo/make_orders -f examples/lake --datasource bucket=lake:/tmp/bucket -p day=2026-01-31
#   dp run demo/daily_taxes -f examples/lake --datasource bucket=lake:/tmp/bucket -p day=2026-01-31 --datasource crm="$CRM"
#
# A delivery lands once, however often it is run:
#
#   dp run demo/ingest_returns -f examples/lake --datasource bucket=lake:/tmp/bucket -p delivery=2026-01-31
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.make-orders
spec:
  description: Makes up a day's orders, as a partition of Parquet.
  parameters:
    day: {type: DATE, required: true}
  nodes:
    - id: orders
      type: DQL
      source: tempdb
      sql: SELECT n::INTEGER AS id, (n % 2 + 1)::INTEGER AS customer_id, (n * 10.10)::DECIMAL(12,2) AS amount, :day AS day FROM range(1, 5) r(n)
      output: {target: datasource, datasource: bucket, table: orders, mode: append, create: true}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.daily-taxes
spec:
  description: Appends a day's tax by customer.
  parameters:
    day: {type: DATE, required: true}
  nodes:
    - id: sales
      type: DQL
      source: bucket
      sql: SELECT customer_id, sum(amount) AS sales FROM orders WHERE day = :day GROUP BY customer_id
      output: {target: tempdb, table: sales}
    - id: rates
      type: DQL
      source: files
      sql: SELECT zip, town, tax FROM rates
      output: {target: tempdb, table: rates}
    - id: customers
      type: DQL
      source: crm
      sql: SELECT id, name, zip FROM customers
      output: {target: tempdb, table: customers}
    - id: taxes
      type: DQL
      source: tempdb
      sql: |
        SELECT :day AS day, name, zip, town, sales::DECIMAL(12,2) AS sales, round(sales * tax, 2)::DECIMAL(12,2) AS tax
        FROM sales JOIN customers ON customers.id = customer_id JOIN rates USING (zip)
      dependsOn: [sales, rates, customers]
      output: {target: datasource, datasource: bucket, table: finance.taxes, mode: append, create: true}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.ingest-returns
spec:
  description: Appends one delivery of returns, exactly once.
  idempotent: true
  parameters:
    delivery: {type: STRING, required: true}
  nodes:
    - id: returns
      type: DQL
      source: files
      delivery: {feed: returns_feed, id: "${delivery}"}
      sql: SELECT order_id, reason, refund FROM delivery
      output: {target: tempdb, table: returns}
    - id: publish
      type: DQL
      source: tempdb
      sql: SELECT :delivery AS delivery, order_id, reason, refund FROM returns
      dependsOn: [returns]
      output: {target: datasource, datasource: bucket, table: finance.returns, mode: append, create: true}
