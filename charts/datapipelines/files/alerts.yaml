# Sample Prometheus rules. They watch the installation; a pipeline's own failures are its team's to watch.
groups:
  - name: datapipelines
    rules:
      - alert: DatapipelinesNoLeader
        expr: absent(leader_election_master_status{name="datapipelines-manager"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No manager holds the lease, so no Execution starts and no release is committed.
      - alert: DatapipelinesRecordDown
        expr: max(dp_record_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The record's PostgreSQL does not answer. New runs and releases wait.
      - alert: DatapipelinesRunsLost
        expr: |
          sum by (workspace, code) (
            increase(dp_runs_total{code=~"pipeline.execution.instance_lost|executor.pod.*"}[15m])
            or
            # The first such run makes its series, which then shows no increase.
            (dp_runs_total{code=~"pipeline.execution.instance_lost|executor.pod.*"} unless dp_runs_total offset 15m)
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: Runs in {{ $labels.workspace }} ended with {{ $labels.code }}.
      - alert: DatapipelinesRunsRefused
        expr: sum by (workspace) (rate(dp_runs_total{code="pipeline.execution.concurrency_limit"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Runs in {{ $labels.workspace }} keep meeting its limits on concurrent runs.
      - alert: DatapipelinesRunsWaiting
        expr: histogram_quantile(0.9, sum by (workspace, le) (rate(dp_run_wait_seconds_bucket[10m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A tenth of the runs in {{ $labels.workspace }} wait over 30 s for an executor.
      - alert: DatapipelinesAdmissionSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(controller_runtime_webhook_latency_seconds_bucket{webhook=~"/stamp|/admit"}[10m]))) > 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Admission takes over 2 s. The kube-apiserver gives up at 10 s.
