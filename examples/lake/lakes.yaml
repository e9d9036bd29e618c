# Two lakes, a folder and a bucket, and the tables that are registered in them.
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: files
spec:
  dialect: lake
  path: files
  writes: never
---
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: bucket
spec:
  dialect: lake
  urlSecretRef: {name: bucket, key: uri}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: crm
spec:
  dialect: postgres
  urlSecretRef: {name: crm, key: uri}
  writes: never
---
apiVersion: datapipelines.dev/v1alpha1
kind: LakeTable
metadata:
  name: rates
spec:
  description: As a spreadsheet saved it, with a title, semicolons and decimal commas.
  datasource: files
  format: csv
  location: rates.csv
---
apiVersion: datapipelines.dev/v1alpha1
kind: LakeTable
metadata:
  name: returns-feed
spec:
  datasource: files
  format: csv
  location: landing/returns
  feed: true
  columns:
    - {name: refund, type: DECIMAL, precision: 12, scale: 2}
---
apiVersion: datapipelines.dev/v1alpha1
kind: LakeTable
metadata:
  name: orders
spec:
  datasource: bucket
  format: parquet
  location: raw/orders
  partitionBy: [day]
---
apiVersion: datapipelines.dev/v1alpha1
kind: LakeTable
metadata:
  name: finance.taxes
spec:
  datasource: bucket
  format: iceberg
  location: finance/taxes
  partitionBy: [month(day)]
---
apiVersion: datapipelines.dev/v1alpha1
kind: LakeTable
metadata:
  name: finance.returns
spec:
  datasource: bucket
  format: iceberg
  location: finance/returns
