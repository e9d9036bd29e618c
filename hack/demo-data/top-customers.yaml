# It has no release field, which would leave it to Git: the demo releases it, and an agent then edits it.
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: sales.top-customers
spec:
  displayName: Top customers
  description: The ten customers who bought the most in a year.
  parameters:
    year: {type: INTEGER, default: 2026}
    region: {type: STRING}
    countries: {type: STRING, list: true}
  nodes:
    - id: top
      type: DQL
      source: pg-warehouse
      sql: |
        SELECT customer, country, sum(revenue) AS revenue
        FROM monthly_sales
        WHERE extract(year FROM month) = :year
          {{ if .region }}AND region = :region{{ end }}
          {{ if .countries }}AND country IN (:countries){{ end }}
        GROUP BY customer, country
        ORDER BY revenue DESC
        LIMIT 10
  checks:
    - {id: ten_customers, source: tempdb, sql: SELECT * FROM result, expected: {rowCount: 10}}
