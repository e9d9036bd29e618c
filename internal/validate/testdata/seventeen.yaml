# Each line that is marked has one fault, with that code.
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: test.faults
spec:
  settings:
    timeout: 2d # timeout_invalid
    tempdb:
      config: {maxMemoryMb: 1} # tempdb_config_invalid
  parameters:
    day: {type: DAY} # parameter_type_invalid
    size: {type: INTEGER, default: 1.5} # default_type_mismatch
    region: {type: STRING, required: true, default: emea} # conflicting_required_default
  nodes:
    - id: first
      type: DQL
      source: tempdb
      sql: SELECT {{ if .size }}1{{ else }}:siez{{ end }} # template_parameter_undeclared
      output: {target: tempdb, table: one}
      dependsOn: [second] # cycle_detected
    - id: second
      type: DML
      source: tempdb
      sql: DELETE FROM elsewhere
      output: {target: caller} # dml_has_output
      dependsOn: [first]
    - id: Third # invalid_identifier
      type: DQL
      source: postgres://user:secret@db.example.com/sales # forbidden_env_specific_value
      sql: SELECT 1
      timeout: 3h # timeout_invalid
    - id: fourth
      type: DQL
      source: tempdb
      sql: SELECT * FROM one
      output: {target: caller} # multiple_caller_nodes
      dependsOn: [] # dependency_missing
    - id: fifth
      type: DQL
      source: nowhere # unknown_datasource
      template: {id: test/absent, version: 1} # template_not_found
      output: {target: tempdb, table: one} # duplicate_output_table
      dependsOn: [sixth] # dangling_dependency
