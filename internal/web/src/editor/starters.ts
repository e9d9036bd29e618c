import type { Family } from "../documents/families";

/** What a new document starts as. */
export const starters: Record<Family["prefix"], string> = {
  pipeline: `displayName: ""
nodes:
  - id: report
    type: DQL
    source: tempdb
    sql: |
      SELECT 42 AS answer
`,
  template: `displayName: ""
body: |
  SELECT 42 AS answer
`,
  dashboard: `displayName: ""
sources:
  - id: report
    pipeline: {id: folder/pipeline, version: 1}
tiles:
  - id: rows
    source: report
    table: {}
`,
  visualization: `displayName: ""
plotly:
  data:
    - {type: bar, xsrc: month, ysrc: revenue}
`,
  parameter_set: `displayName: ""
parameters:
  - name: region
    type: STRING
    options:
      - {value: emea, label: Europe and Africa}
      - {value: apac, label: Asia and the Pacific}
`,
};
