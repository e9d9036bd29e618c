---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: dashboardversions.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: DashboardVersion
    listKind: DashboardVersionList
    plural: dashboardversions
    singular: dashboardversion
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.current
      name: Current
      type: boolean
    - jsonPath: .status.released.user
      name: By
      type: string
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
        description: DashboardVersion is a frozen dashboard that a person asked to
          release.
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
            description: DashboardVersionSpec is a request to release one body under
              one number.
            properties:
              action:
                description: Action asks for something to be done with the version,
                  once. status.action holds the answer.
                properties:
                  token:
                    description: Token is any short text. Changing it asks for the
                      same action again.
                    type: string
                  type:
                    description: Type is discard, restore, switch (make it the current
                      release), or release (try the gates again).
                    type: string
                type: object
              definition:
                description: Definition is the frozen body.
                properties:
                  checkWith:
                    description: CheckWith is what a release opens the dashboard with,
                      to see that each tile has its columns.
                    properties:
                      caller:
                        additionalProperties:
                          type: string
                        description: Caller has a value for each attribute or claim
                          that a fromCaller names.
                        type: object
                      values:
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                        description: Values are the filters', over their defaults.
                        type: object
                    type: object
                  description:
                    description: Description says what the dashboard is for.
                    type: string
                  displayName:
                    description: DisplayName is the name that people see.
                    type: string
                  parameterSet:
                    description: ParameterSet pins the filters.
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
                  previewDrafts:
                    description: |-
                      PreviewDrafts lets the dashboard's draft pin pipelines that are drafts too. A release never
                      shows a draft, whatever this says.
                    type: boolean
                  sources:
                    description: Sources give the rows, 32 at most.
                    items:
                      description: Source is a pipeline whose rows tiles show.
                      properties:
                        id:
                          description: 'ID names the source: lowercase letters, digits
                            and underscores, 63 at most.'
                          type: string
                        parameters:
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                          description: |-
                            Parameters are that pipeline's values. Each is a literal, or "${name}" for a filter's. One that
                            is left out takes the filter of its own name, if there is one.
                          type: object
                        pipeline:
                          description: Pipeline pins one that returns rows and writes
                            nothing.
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
                      type: object
                    type: array
                  tiles:
                    description: Tiles show them, 64 at most.
                    items:
                      description: Tile shows one source's rows, by a pinned visualization
                        or by a plotly, table or kpi of its own.
                      properties:
                        column:
                          description: Column is its first, from 1, and goes with
                            row. Without them it follows the tile before it.
                          format: int32
                          type: integer
                        height:
                          description: Height is how many rows it spans, from 1 to
                            12. The default is 1 for a KPI, and otherwise 3.
                          format: int32
                          type: integer
                        id:
                          description: 'ID names the tile: lowercase letters, digits
                            and underscores, 63 at most.'
                          type: string
                        kpi:
                          description: KPI shows one value of the one row.
                          properties:
                            comparison:
                              description: Comparison is a column that holds a number
                                to compare it with, such as last year's.
                              type: string
                            format:
                              description: Format is for a number.
                              properties:
                                decimals:
                                  description: Decimals is how many digits follow
                                    the point, from 0 to 20. Without it, all do.
                                  format: int32
                                  type: integer
                                percent:
                                  description: Percent shows 0.25 as 25%.
                                  type: boolean
                                prefix:
                                  description: Prefix comes before the number, such
                                    as a currency's sign.
                                  type: string
                                suffix:
                                  description: Suffix comes after it, such as a unit.
                                  type: string
                              type: object
                            value:
                              description: Value is the column that holds it.
                              type: string
                          type: object
                        plotly:
                          description: Plotly draws a chart.
                          properties:
                            data:
                              description: |-
                                Data are the traces. An attribute takes a column when src follows its name, as in
                                {type: bar, xsrc: month, ysrc: revenue}.
                              items:
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            layout:
                              description: Layout is the figure's layout.
                              x-kubernetes-preserve-unknown-fields: true
                            splitBy:
                              description: SplitBy names a column. Each trace is then
                                drawn once for each of its values.
                              type: string
                          type: object
                        row:
                          description: Row is its first, from 1.
                          format: int32
                          type: integer
                        source:
                          description: Source is the id of one of the dashboard's
                            sources.
                          type: string
                        table:
                          description: Table lists the rows.
                          properties:
                            columns:
                              description: Columns are those to show, 64 at most.
                                Without any, all are shown.
                              items:
                                description: TableColumn is one column of a table.
                                properties:
                                  format:
                                    description: Format is for a column of numbers.
                                    properties:
                                      decimals:
                                        description: Decimals is how many digits follow
                                          the point, from 0 to 20. Without it, all
                                          do.
                                        format: int32
                                        type: integer
                                      percent:
                                        description: Percent shows 0.25 as 25%.
                                        type: boolean
                                      prefix:
                                        description: Prefix comes before the number,
                                          such as a currency's sign.
                                        type: string
                                      suffix:
                                        description: Suffix comes after it, such as
                                          a unit.
                                        type: string
                                    type: object
                                  label:
                                    description: Label is its heading. It defaults
                                      to the name.
                                    type: string
                                  name:
                                    description: Name is the source's column.
                                    type: string
                                type: object
                              type: array
                            pageSize:
                              description: PageSize is how many rows are shown at
                                once. The default is 20.
                              format: int32
                              type: integer
                          type: object
                        title:
                          description: Title is its heading. It defaults to the visualization's
                            displayName.
                          type: string
                        visualization:
                          description: Visualization pins how the rows are shown.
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
                        width:
                          description: Width is how many of the 12 columns it spans.
                            The default is 3 for a KPI, and otherwise 6.
                          format: int32
                          type: integer
                      type: object
                    type: array
                type: object
              dependencies:
                description: |-
                  Dependencies, when given, hold the hash of all that the body pins, directly or not. A mismatch
                  stops the release.
                items:
                  description: Digest is a version together with the hash of its body.
                  properties:
                    hash:
                      description: Hash is the body's SHA-256, as status.hash shows
                        it.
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
              id:
                description: ID is the definition's path, such as finance/revenue/fetch_orders,
                  or its object name.
                type: string
              member:
                description: Member holds this version back until a request that lists
                  it among its members is committed.
                type: boolean
              members:
                description: |-
                  Members are the dependencies that are still drafts. They are released with this version, all
                  or none.
                items:
                  description: Ref is a pin together with the family that it points
                    into.
                  properties:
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
                description: Version is its number, from 1.
                format: int32
                type: integer
            type: object
          status:
            default:
              observedGeneration: -1
            description: VersionStatus says what became of a request to release.
            properties:
              action:
                description: Action is the answer to spec.action.
                properties:
                  error:
                    description: Error says why the action was refused.
                    properties:
                      code:
                        description: Code is from the error catalog, such as pipeline.node.query_timeout.
                        type: string
                      message:
                        description: Message gives the place and the cause.
                        type: string
                      node:
                        description: Node is the node that failed, if one did.
                        type: string
                    type: object
                  token:
                    description: Token is any short text. Changing it asks for the
                      same action again.
                    type: string
                  type:
                    description: Type is discard, restore, switch (make it the current
                      release), or release (try the gates again).
                    type: string
                type: object
              checks:
                description: Checks are what the server observed at the gate.
                items:
                  description: CheckResult is what the server saw when it ran a check.
                  properties:
                    error:
                      description: Error says why the check did not pass.
                      properties:
                        code:
                          description: Code is from the error catalog, such as pipeline.node.query_timeout.
                          type: string
                        message:
                          description: Message gives the place and the cause.
                          type: string
                        node:
                          description: Node is the node that failed, if one did.
                          type: string
                      type: object
                    id:
                      description: ID is the check's id.
                      type: string
                    observed:
                      description: Observed is the value or the row count that the
                        query gave.
                      type: string
                    verdict:
                      description: Verdict is pass, fail, or error when the query
                        gave no answer to judge.
                      type: string
                  type: object
                type: array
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
                description: Current is true of the release that is live.
                type: boolean
              error:
                description: Error says what keeps the request from being released.
                properties:
                  code:
                    description: Code is from the error catalog, such as pipeline.node.query_timeout.
                    type: string
                  message:
                    description: Message gives the place and the cause.
                    type: string
                  node:
                    description: Node is the node that failed, if one did.
                    type: string
                type: object
              hash:
                description: Hash is the SHA-256 of the body.
                type: string
              locked:
                description: Locked is true for the moment in which a commit relies
                  on this version, which then cannot be deleted.
                type: boolean
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  describes, or -1 before the first look.
                format: int64
                type: integer
              pinnedBy:
                description: |-
                  PinnedBy names the first five releases that pin this one. While there is one, this version
                  can be neither discarded nor deleted.
                items:
                  description: Ref is a pin together with the family that it points
                    into.
                  properties:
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
              released:
                description: Released says who asked for the release, and when it
                  was committed.
                properties:
                  claims:
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                    description: Claims are those of the user's sign-in that the pipeline
                      binds, on an Execution.
                    type: object
                  commit:
                    description: Commit is the Git commit, where the manifest named
                      one.
                    type: string
                  extra:
                    additionalProperties:
                      items:
                        type: string
                      type: array
                    description: Extra is what else the authenticator said of the
                      user, on an Execution.
                    type: object
                  groups:
                    description: Groups are the user's, on an Execution, whose permission
                      is checked again when it starts.
                    items:
                      type: string
                    type: array
                  key:
                    description: Key is the id of the key that asked, on an Execution.
                      It is looked up again when that starts.
                    type: string
                  restored:
                    description: Restored is true when the object already had a stamp
                      as it was created, as one from a backup has.
                    type: boolean
                  surface:
                    description: Surface is kubectl (any Kubernetes client), cli,
                      git, rest, mcp, manager, schedule or backfill.
                    type: string
                  time:
                    description: Time is when.
                    format: date-time
                    type: string
                  uid:
                    description: UID is the user's, on an Execution.
                    type: string
                  user:
                    description: User is the name that Kubernetes authenticated.
                    type: string
                type: object
              state:
                description: State is DRAFT until the release is committed, and then
                  RELEASED or DISCARDED.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
