# With one pool pod, a fault of an executor finds runs on it.
apiVersion: datapipelines.dev/v1alpha1
kind: Workspace
metadata: {name: default}
spec:
  pool: {maxPods: 1}
  retention: {maxExecutions: 30, results: 1m}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata: {name: db}
spec: {dialect: postgres, urlSecretRef: {name: db, key: uri}}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata: {name: maria}
spec: {dialect: mysql, urlSecretRef: {name: maria, key: uri}}
---
# In each pipeline that writes, the write is the last node, so a run that failed has not written.
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: soak.insert}
spec:
  release: {version: 1}
  parameters:
    run: {type: STRING, required: true}
  nodes:
    - id: insert
      type: DML
      source: db
      sql: INSERT INTO marks SELECT :run FROM pg_sleep(CASE WHEN :run LIKE '%7' THEN 3 ELSE 0.2 END)
      retry: {attempts: 2, backoff: 100ms}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: soak.maria-insert}
spec:
  release: {version: 1}
  parameters:
    run: {type: STRING, required: true}
  nodes:
    - {id: insert, type: DML, source: maria, sql: "INSERT INTO marks SELECT :run FROM DUAL WHERE sleep(0.2) = 0", retry: {attempts: 2, backoff: 100ms}}
---
# It streams, and one run in ten fails with most of its rows sent.
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata: {name: soak.rows}
spec:
  release: {version: 1}
  body: |
    SELECT CAST(:run AS text) AS run, n / CASE WHEN n = 4999 AND :run LIKE '%7' THEN 0 ELSE 1 END AS n
    FROM generate_series(1, 5000) n WHERE n % 1000 > 0 OR pg_sleep(0.05) IS NOT NULL
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: soak.replace}
spec:
  release: {version: 1}
  parameters:
    run: {type: STRING, required: true}
  nodes:
    - {id: write, type: DQL, source: db, template: {id: soak/rows, version: 1}, output: {target: datasource, datasource: db, table: snapshot, mode: replace}}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: soak.maria-replace}
spec:
  release: {version: 1}
  parameters:
    run: {type: STRING, required: true}
  nodes:
    - {id: write, type: DQL, source: db, template: {id: soak/rows, version: 1}, output: {target: datasource, datasource: maria, table: snapshot, mode: replace}}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: soak.maria-merge}
spec:
  release: {version: 1}
  parameters:
    run: {type: STRING, required: true}
  nodes:
    - {id: write, type: DQL, source: db, template: {id: soak/rows, version: 1}, output: {target: datasource, datasource: maria, table: snapshot, mode: merge, keys: ["n"]}}
---
# Its table is larger than its memory, and is kept until the last node has read it.
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: soak.spill}
spec:
  release: {version: 1}
  settings: {tempdb: {config: {maxMemoryMb: 32, threads: 1}}}
  parameters:
    run: {type: STRING, required: true}
  nodes:
    - {id: fill, type: DQL, source: tempdb, sql: "SELECT n, hash(n) AS noise FROM range(3000000) r(n)", output: {target: tempdb, table: large}}
    - {id: linger, type: DQL, source: db, sql: "SELECT 1 AS one FROM pg_sleep(1)", output: {target: tempdb, table: one}, dependsOn: [fill]}
    - id: replace
      type: DQL
      source: tempdb
      sql: SELECT CAST(:run AS text) AS run, CAST(n AS integer) AS n FROM large WHERE n BETWEEN 1 AND 5000 AND noise IS NOT NULL
      output: {target: datasource, datasource: db, table: snapshot, mode: replace}
      dependsOn: [fill, linger]
---
# Its label is how its Execution's name begins.
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: soak.tick}
spec:
  release: {version: 1}
  nodes:
    - {id: insert, type: DML, source: db, sql: "INSERT INTO marks SELECT 'minutely-' || to_char(CAST(:interval_end AS timestamp), 'YYYYMMDD-HH24MI') FROM pg_sleep(4)"}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Schedule
metadata: {name: minutely}
spec: {pipeline: {id: soak/tick}, cron: "* * * * *", missed: all}
---
# It is released again and again, as from Git. A call that pauses for over a second is claimed like any other run.
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: soak.echo}
spec:
  release: {version: 1}
  parameters:
    call: {type: STRING, required: true}
  nodes:
    - {id: echo, type: DQL, source: db, sql: "SELECT CAST(:call AS text) AS call FROM pg_sleep(CASE WHEN :call LIKE '%07' THEN 1.2 ELSE 0.02 END)"}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Endpoint
metadata: {name: echo}
spec: {path: "/soak/v1/echo/{call}", pipeline: {id: soak/echo}}
---
# It is edited and released through REST, and its gate needs an executor.
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: soak.report}
spec:
  nodes:
    - {id: report, type: DQL, source: db, sql: SELECT 1 AS one}
  checks:
    - {id: answers, source: db, sql: "SELECT 1 FROM pg_sleep(0.3)", expected: {value: 1}}
