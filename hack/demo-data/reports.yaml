# A dashboard and an endpoint, on what load.yaml puts into the warehouse.
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: sales.totals
spec:
  release: {version: 1}
  displayName: A year against the year before
  parameters:
    year: {type: INTEGER, required: true}
    region: {type: STRING}
    countries: {type: STRING, list: true}
  nodes:
    - id: totals
      type: DQL
      source: pg-warehouse
      sql: |
        WITH years AS (
          SELECT extract(year FROM month) AS year, sum(revenue) AS revenue, sum(orders) AS orders
          FROM monthly_sales
          WHERE true {{ if .region }}AND region = :region{{ end }} {{ if .countries }}AND country IN (:countries){{ end }}
          GROUP BY 1
        )
        SELECT this.revenue, last.revenue AS revenue_before, this.orders, last.orders AS orders_before,
               round(this.revenue / this.orders, 2) AS average, round(last.revenue / last.orders, 2) AS average_before
        FROM years this
        LEFT JOIN years last ON last.year = this.year - 1
        WHERE this.year = :year
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: sales.by-month
spec:
  release: {version: 1}
  displayName: Revenue by month and country
  parameters:
    year: {type: INTEGER, required: true}
    region: {type: STRING}
    countries: {type: STRING, list: true}
  nodes:
    - id: by_month
      type: DQL
      source: pg-warehouse
      sql: |
        SELECT month, country, sum(revenue) AS revenue
        FROM monthly_sales
        WHERE extract(year FROM month) = :year
          {{ if .region }}AND region = :region{{ end }}
          {{ if .countries }}AND country IN (:countries){{ end }}
        GROUP BY month, country
        ORDER BY month, country
---
apiVersion: datapipelines.dev/v1alpha1
kind: Endpoint
metadata:
  name: top-customers
spec:
  path: /sales/v1/top-customers/{year}
  pipeline: {id: sales/top_customers}
  cache: 1m
---
apiVersion: datapipelines.dev/v1alpha1
kind: ParameterSet
metadata:
  name: sales.filters
spec:
  release: {version: 1}
  displayName: Year and place
  parameters:
    - name: year
      label: Year
      type: INTEGER
      required: true
      optionsFrom:
        source: pg-warehouse
        sql: SELECT DISTINCT extract(year FROM month)::integer AS value FROM monthly_sales ORDER BY value DESC
    - name: region
      label: Region
      type: STRING
      options:
        - {value: amer, label: The Americas}
        - {value: apac, label: Asia and the Pacific}
        - {value: emea, label: Europe and Africa}
    - name: countries
      label: Countries
      type: STRING
      list: true
      optionsFrom:
        source: mysql-prod
        sql: |
          SELECT DISTINCT country AS value
          FROM customers
          WHERE country IS NOT NULL {{ if .region }}AND region = :region{{ end }}
          ORDER BY value
---
apiVersion: datapipelines.dev/v1alpha1
kind: Dashboard
metadata:
  name: sales.overview
spec:
  release: {version: 1}
  displayName: Sales overview
  description: Paid orders, by the country of their customer.
  parameterSet: {id: sales/filters, version: 1}
  sources:
    - {id: totals, pipeline: {id: sales/totals, version: 1}}
    - {id: by_month, pipeline: {id: sales/by_month, version: 1}}
    - {id: top, pipeline: {id: sales/top_customers, version: 1}}
  tiles:
    - id: revenue
      title: Revenue
      source: totals
      width: 4
      kpi: {value: revenue, comparison: revenue_before, format: {prefix: "€", decimals: 0}}
    - id: orders
      title: Orders
      source: totals
      width: 4
      kpi: {value: orders, comparison: orders_before}
    - id: average
      title: Average order
      source: totals
      width: 4
      kpi: {value: average, comparison: average_before, format: {prefix: "€"}}
    - id: by_month
      title: Revenue by month
      source: by_month
      width: 7
      height: 4
      plotly:
        data: [{type: bar, xsrc: month, ysrc: revenue}]
        splitBy: country
        layout: {barmode: stack, xaxis: {tickformat: "%b", dtick: M1}, yaxis: {tickprefix: "€"}}
    - id: top
      title: Top customers
      source: top
      width: 5
      height: 4
      table:
        columns:
          - {name: customer, label: Customer}
          - {name: country, label: Country}
          - {name: revenue, label: Revenue, format: {prefix: "€", decimals: 2}}
