---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: pipelines.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: Pipeline
    listKind: PipelineList
    plural: pipelines
    singular: pipeline
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.version
      name: Version
      type: integer
    - jsonPath: .status.current
      name: Current
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Pipeline is the working copy of a pipeline. Editing its spec
          is writing the draft.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: PipelineSpec is the working copy of a pipeline.
            properties:
              checks:
                description: Checks must pass before a version is released, 20 at
                  most.
                items:
                  description: Check is a query whose answer must be as expected.
                  properties:
                    description:
                      description: Description says in plain words what the check
                        protects.
                      type: string
                    everyRun:
                      description: EveryRun also runs the check in each run, with
                        that run's parameters, before anything is written.
                      type: boolean
                    expected:
                      description: Expected is the answer that passes.
                      properties:
                        range:
                          description: Range holds the one value of the query's one
                            row.
                          properties:
                            max:
                              description: Max is the greatest value that passes.
                              x-kubernetes-preserve-unknown-fields: true
                            min:
                              description: Min is the least value that passes.
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                        rowCount:
                          description: RowCount is how many rows the query returns.
                          format: int64
                          type: integer
                        rows:
                          description: Rows are all of the query's rows, in any order,
                            each a list of values.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        tolerance:
                          description: Tolerance is how far a number may be from value.
                          x-kubernetes-preserve-unknown-fields: true
                        value:
                          description: Value is the one value of the query's one row.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    id:
                      description: 'ID names the check: lowercase letters, digits
                        and underscores, 63 at most.'
                      type: string
                    parameters:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: Parameters are the values that the check uses at
                        release, over the pipeline's defaults.
                      type: object
                    source:
                      description: |-
                        Source is the Datasource to query, or tempdb to query a rehearsal's scratch tables. There the
                        caller's rows are the table result, and rows bound for a datasource are output.<node id>.
                      type: string
                    sql:
                      description: SQL is one query. It may bind the pipeline's parameters.
                      type: string
                  type: object
                type: array
              description:
                description: Description says what the pipeline is for.
                type: string
              displayName:
                description: DisplayName is the name that people see.
                type: string
              idempotent:
                description: |-
                  Idempotent says that running it twice with the same values leaves what running it once would.
                  A Schedule or a Backfill then repeats a run that was lost.
                type: boolean
              nodes:
                description: Nodes are the statements, 1,000 at most. They run in
                  the order that dependsOn gives.
                items:
                  description: Node is one statement, and where its rows go.
                  properties:
                    contextKey:
                      description: ContextKey is the key under which later nodes bind
                        the node's value.
                      type: string
                    contextKeys:
                      additionalProperties:
                        type: string
                      description: ContextKeys names a key for each output of a calculator
                        that has several.
                      type: object
                    delivery:
                      description: |-
                        Delivery makes a query on a lake read one delivery of a feed, as the table delivery. Each table
                        that the pipeline appends to then takes that delivery once, however often it is run.
                      properties:
                        feed:
                          description: 'Feed is the table, registered with feed: true,
                            whose location has the folder.'
                          type: string
                        id:
                          description: ID is the folder's name, or "${key}" for one
                            of this run's values.
                          type: string
                      type: object
                    dependsOn:
                      description: DependsOn lists the nodes that must succeed before
                        this one starts.
                      items:
                        type: string
                      type: array
                    description:
                      description: Description says what the node is for.
                      type: string
                    id:
                      description: 'ID names the node: lowercase letters, digits and
                        underscores, 63 at most.'
                      type: string
                    imports:
                      description: Imports are the macro libraries that sql calls.
                      items:
                        description: Import pins a macro library and gives it a short
                          name.
                        properties:
                          alias:
                            description: Alias comes before the names of the library's
                              macros. It defaults to the id's last segment.
                            type: string
                          id:
                            description: ID is the definition's path, such as finance/revenue/fetch_orders,
                              or its object name.
                            type: string
                          version:
                            description: Version is its number, from 1.
                            format: int32
                            type: integer
                        type: object
                      type: array
                    inputs:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: |-
                        Inputs are what a calculator or a script takes. Each is a literal, "$key" for one of this run's
                        values, or for a script's table the name of a scratch table.
                      type: object
                    kind:
                      description: Kind names the calculator that a CALCULATOR node
                        calls, such as period_start.
                      type: string
                    output:
                      description: Output says where the rows go. Without it a query's
                        or a script's go to the caller, and a PIPELINE node's nowhere.
                      properties:
                        create:
                          description: Create makes the table if it does not exist.
                          type: boolean
                        datasource:
                          description: Datasource is the Datasource to write to.
                          type: string
                        keys:
                          description: Keys are the columns that identify a row, for
                            a merge.
                          items:
                            type: string
                          type: array
                        mode:
                          description: |-
                            Mode is append; replace, which first deletes the table's rows; or merge, which updates the rows
                            that have the same keys and inserts the others. Each is one transaction.
                          type: string
                        onNewColumn:
                          description: OnNewColumn is fail (the default), ignore or
                            add, for a column that the table lacks.
                          type: string
                        rejects:
                          description: Rejects is the scratch table to make of the
                            rows that a script rejects.
                          type: string
                        table:
                          description: |-
                            Table is the scratch table to make, or the datasource's table to fill. The latter is read as
                            that database's SQL reads it, schema and quotes included.
                          type: string
                        target:
                          description: |-
                            Target is tempdb, datasource, caller (for one node at most) or context, which makes the columns
                            of a query's one row into values that later nodes bind.
                          type: string
                        where:
                          description: |-
                            Where confines a replace to the rows that meet this condition, in the datasource's SQL and with
                            binds. Every row that is written must meet it too.
                          type: string
                      type: object
                    parameters:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: Parameters are that pipeline's values. Each is
                        a literal, or "${key}" for one of this run's.
                      type: object
                    pipeline:
                      description: Pipeline pins what a PIPELINE node runs.
                      properties:
                        id:
                          description: ID is the definition's path, such as finance/revenue/fetch_orders,
                            or its object name.
                          type: string
                        version:
                          description: Version is its number, from 1.
                          format: int32
                          type: integer
                      type: object
                    retry:
                      description: Retry runs the node again after a failure that
                        is known to have changed nothing.
                      properties:
                        attempts:
                          description: Attempts is how many times in all, from 1 to
                            10.
                          format: int32
                          type: integer
                        backoff:
                          description: Backoff is the first wait, which doubles each
                            time. The default is 1s.
                          type: string
                      type: object
                    source:
                      description: Source is the Datasource that runs the statement,
                        or tempdb for the run's scratch database.
                      type: string
                    split:
                      description: Split reads a large query on PostgreSQL in several
                        parts at once. The rows then come in no order.
                      properties:
                        column:
                          description: Column is one of the query's that holds integers,
                            and should have an index.
                          type: string
                        parts:
                          description: Parts is how many ranges there are, from 2
                            to 16.
                          format: int32
                          type: integer
                      type: object
                    sql:
                      description: SQL is the statement itself, written as a Template's
                        body is.
                      type: string
                    statementTimeout:
                      description: StatementTimeout bounds the node's statement, or
                        each call of its script.
                      type: string
                    strict:
                      description: Strict makes a SCRIPT node fail at the first row
                        that it rejects.
                      type: boolean
                    template:
                      description: Template pins the statement, in place of sql, or
                        the script.
                      properties:
                        id:
                          description: ID is the definition's path, such as finance/revenue/fetch_orders,
                            or its object name.
                          type: string
                        version:
                          description: Version is its number, from 1.
                          format: int32
                          type: integer
                      type: object
                    timeout:
                      description: Timeout bounds each attempt of the node, from connecting
                        to its last row written.
                      type: string
                    type:
                      description: |-
                        Type is DQL (a query), DML (INSERT, UPDATE, DELETE or MERGE), DDL (a change of structure),
                        PIPELINE (a run of another pipeline), CALCULATOR (a value worked out from others) or SCRIPT.
                      type: string
                    when:
                      description: |-
                        When skips the node unless it holds. It is written as the condition of a template's if, such as
                        gt .changed 0. A node that needs a skipped one's table or keys is skipped too.
                      type: string
                  type: object
                type: array
              parameters:
                additionalProperties:
                  description: Parameter declares a value that a run takes.
                  properties:
                    constraints:
                      description: Constraints narrow what a run may give. They hold
                        for each item of a list.
                      properties:
                        max:
                          description: Max is the greatest.
                          x-kubernetes-preserve-unknown-fields: true
                        maxLength:
                          description: MaxLength is the most.
                          format: int32
                          type: integer
                        min:
                          description: Min is the least number, date or time.
                          x-kubernetes-preserve-unknown-fields: true
                        minLength:
                          description: MinLength is the fewest characters of a string.
                          format: int32
                          type: integer
                        oneOf:
                          description: OneOf lists the only values that are allowed.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        pattern:
                          description: Pattern is a regular expression, in RE2's syntax,
                            that the whole of a string matches.
                          type: string
                      type: object
                    default:
                      description: Default is the value of a run that gives none.
                      x-kubernetes-preserve-unknown-fields: true
                    description:
                      description: Description says what the value means.
                      type: string
                    fromCaller:
                      description: |-
                        FromCaller fills the value from whoever the run is for. No request can give it, and a caller
                        who lacks it is refused.
                      properties:
                        attribute:
                          description: Attribute is the one of a key's attributes
                            that holds the value.
                          type: string
                        claim:
                          description: Claim is the one that holds it in the ID token
                            of a person who has signed in with OIDC.
                          type: string
                      type: object
                    list:
                      description: List makes the value a list of that type, which
                        is bound as IN (:name).
                      type: boolean
                    precision:
                      description: Precision is how many digits a decimal may have
                        in all. It goes with scale.
                      format: int32
                      type: integer
                    required:
                      description: Required refuses a run that gives no value. Otherwise
                        a missing value is the default, or NULL.
                      type: boolean
                    scale:
                      description: Scale is how many of those digits follow the point.
                      format: int32
                      type: integer
                    type:
                      description: Type is BOOLEAN, INTEGER, BIGINTEGER, DECIMAL,
                        BIGDECIMAL, STRING, BINARY, DATE, TIME or TIMESTAMP.
                      type: string
                  type: object
                description: Parameters are the values that a run takes, by name.
                type: object
              release:
                description: Release asks for this body to be released. It needs the
                  right to create PipelineVersions.
                properties:
                  dependencies:
                    description: |-
                      Dependencies, when given, hold the hash of all that the body pins, directly or not. A mismatch
                      stops the release.
                    items:
                      description: Digest is a version together with the hash of its
                        body.
                      properties:
                        hash:
                          description: Hash is the body's SHA-256, as status.hash
                            shows it.
                          type: string
                        id:
                          description: ID is the definition's path, such as finance/revenue/fetch_orders,
                            or its object name.
                          type: string
                        kind:
                          description: Kind is the kind of the family's working copy,
                            such as Template.
                          type: string
                        version:
                          description: Version is its number, from 1.
                          format: int32
                          type: integer
                      type: object
                    type: array
                  reason:
                    description: Reason overrides failed checks. It has ten characters
                      or more, and is audited.
                    type: string
                  version:
                    description: Version is the number to release it under. A released
                      number never takes another body.
                    format: int32
                    type: integer
                type: object
              settings:
                description: Settings are the limits that a run works within.
                properties:
                  executor:
                    description: Executor is pool (the default), a warm pod shared
                      with other runs, or dedicated, a pod of its own.
                    type: string
                  maxParallelNodes:
                    description: MaxParallelNodes is how many nodes may run at once,
                      from 1 to 64. The default is 4.
                    format: int32
                    type: integer
                  nodeTimeout:
                    description: NodeTimeout bounds each node that sets no timeout
                      of its own. It defaults to the run's.
                    type: string
                  resources:
                    description: Resources are what a dedicated pod requests.
                    properties:
                      cpu:
                        description: CPU is a Kubernetes quantity, such as "2" or
                          500m.
                        type: string
                      memory:
                        description: Memory is a Kubernetes quantity, such as 4Gi.
                        type: string
                    type: object
                  statementTimeout:
                    description: |-
                      StatementTimeout bounds each statement whose node sets none. It defaults to the datasource's,
                      and then to the node's timeout.
                    type: string
                  tempdb:
                    description: Tempdb sizes the run's scratch database.
                    properties:
                      config:
                        description: Config holds its limits.
                        properties:
                          maxMemoryMb:
                            description: MaxMemoryMb is the memory, in MiB, that it
                              may use before it spills to disk. The default is 512.
                            format: int32
                            type: integer
                          maxSpillMb:
                            description: MaxSpillMb is the disk, in MiB, that it may
                              spill to. The default is 8192.
                            format: int32
                            type: integer
                          threads:
                            description: Threads is how many threads a statement may
                              use. The default is the executor's cores, 4 at most.
                            format: int32
                            type: integer
                        type: object
                      keepAllColumns:
                        description: KeepAllColumns stages every column of a datasource's
                          query, also those that no later node uses.
                        type: boolean
                    type: object
                  timeout:
                    description: Timeout bounds the whole run. The default is 10m.
                    type: string
                type: object
            type: object
          status:
            default:
              observedGeneration: -1
            description: WorkingCopyStatus says how a working copy stands to its releases.
            properties:
              conditions:
                description: Conditions are Ready, and Reconciling or Stalled while
                  they hold.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              current:
                description: Current is the number of the release that is live.
                format: int32
                type: integer
              currentHash:
                description: CurrentHash is the SHA-256 of that release's body.
                type: string
              hash:
                description: Hash is the SHA-256 of the body.
                type: string
              highest:
                description: Highest is the highest number that was ever released.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  describes, or -1 before the first look.
                format: int64
                type: integer
              state:
                description: State is RELEASED when the body is the current release's,
                  and otherwise DRAFT.
                type: string
              version:
                description: 'Version is the body''s number: the current release''s,
                  or the one that the draft will take.'
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
