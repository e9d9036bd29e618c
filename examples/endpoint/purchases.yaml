# Each customer reads their own purchases over HTTP. See docs/kinds/endpoint.md.
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: shop
spec:
  dialect: postgres
  urlSecretRef: {name: shop, key: uri}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: shop.purchases
spec:
  release: {version: 1}
  description: The caller's purchases in one year.
  parameters:
    customer:
      type: BIGINTEGER
      fromCaller: {attribute: customer_id}
    year:
      type: INTEGER
      required: true
      constraints: {min: 2020}
    status:
      type: STRING
      list: true
      default: [open, paid]
      constraints: {oneOf: [open, paid]}
  nodes:
    - id: purchases
      type: DQL
      source: shop
      sql: |
        SELECT id, status, total
        FROM purchases
        WHERE customer_id = :customer AND year = :year AND status IN (:status)
        ORDER BY id
---
apiVersion: datapipelines.dev/v1alpha1
kind: Endpoint
metadata:
  name: purchases
spec:
  path: /shop/v1/purchases/{year}
  pipeline: {id: shop/purchases}
  cache: 1m
  cors:
    origins: [https://app.example.com]
  tool: true
