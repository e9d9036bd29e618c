# Calculators work out a report's window once, and the queries bind it. It needs no server.
#
#   dp run demo/quarter_close -f examples/calendar --param as_of=2026-08-14
#   dp run demo/quarter_close -f examples/calendar --param first_day=2026-01-01 --param last_day=2026-01-31
apiVersion: datapipelines.dev/v1alpha1
kind: Workspace
metadata:
  name: default
spec:
  timeZone: Europe/Berlin
  fiscalStart: "02-01"
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.quarter-close
spec:
  release: {version: 1}
  displayName: The last fiscal quarter, and when its books are due
  parameters:
    as_of: {type: DATE, description: "The day to look back from; today if left out"}
    holidays: {type: DATE, list: true, default: [2026-08-03]}
  nodes:
    - id: day
      type: CALCULATOR
      kind: if_null
      inputs: {value: $as_of, default: $current_date}
      contextKey: day
    - id: window
      type: CALCULATOR
      kind: trailing_periods
      inputs: {date: $day, unit: quarter, mode: fiscal}
      contextKeys: {start: first_day, end: last_day}
      dependsOn: [day]
    - id: due
      type: CALCULATOR
      kind: add_business_days
      inputs: {date: $last_day, days: 5, holidays: $holidays}
      contextKey: due_on
      dependsOn: [window]
    - id: report
      type: DQL
      source: tempdb
      sql: |
        SELECT :first_day AS first_day, :last_day AS last_day, :last_day - :first_day + 1 AS days, :due_on AS due_on
      dependsOn: [due]
