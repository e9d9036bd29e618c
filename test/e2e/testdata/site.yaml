apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata: {name: db}
spec: {dialect: postgres, urlSecretRef: {name: db, key: uri}}
---
# It inserts one row. A test can hold it at a gate before that, or after the commit.
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: test.mark}
spec:
  release: {version: 1}
  parameters:
    run: {type: STRING, required: true}
    before: {type: STRING, default: ""}
    after: {type: STRING, default: ""}
  nodes:
    - {id: insert, type: DML, source: db, sql: "INSERT INTO marks SELECT :run FROM pass(:before)"}
    - {id: linger, type: DQL, source: db, sql: "SELECT pass(:after) AS passed", dependsOn: [insert]}
