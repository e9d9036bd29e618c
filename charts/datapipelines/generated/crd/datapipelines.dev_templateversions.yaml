---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: templateversions.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: TemplateVersion
    listKind: TemplateVersionList
    plural: templateversions
    singular: templateversion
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
        description: TemplateVersion is a frozen template that a person asked to release.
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
            description: TemplateVersionSpec is a request to release one body under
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
                  body:
                    description: |-
                      Body is the SQL. A value is written :name and reaches the database as a bind. Structure is
                      written with Go's text/template. A script's is one JSONata expression, or the body of the
                      JavaScript function main(input).
                    type: string
                  contract:
                    description: Contract is what a script takes and gives.
                    properties:
                      inputs:
                        additionalProperties:
                          description: Shape is a table, which has columns, or else
                            a value, which has a type.
                          properties:
                            columns:
                              description: Columns are those of a table.
                              items:
                                description: ScriptColumn is a column that a script
                                  takes or gives.
                                properties:
                                  name:
                                    description: Name is the column's name, and its
                                      member's in a row.
                                    type: string
                                  precision:
                                    description: Precision is how many digits a decimal
                                      may have in all. It goes with scale.
                                    format: int32
                                    type: integer
                                  required:
                                    description: Required refuses NULL.
                                    type: boolean
                                  scale:
                                    description: Scale is how many of those digits
                                      follow the point.
                                    format: int32
                                    type: integer
                                  type:
                                    description: |-
                                      Type is BOOLEAN, INTEGER, BIGINTEGER, DECIMAL, BIGDECIMAL, STRING, DATE, TIME or TIMESTAMP. A
                                      value may also be an OBJECT, which is any JSON, and which only another script can take.
                                    type: string
                                type: object
                              type: array
                            list:
                              description: List makes a value a list of its type.
                              type: boolean
                            precision:
                              description: Precision is how many digits a decimal
                                may have in all. It goes with scale.
                              format: int32
                              type: integer
                            required:
                              description: Required refuses NULL.
                              type: boolean
                            scale:
                              description: Scale is how many of those digits follow
                                the point.
                              format: int32
                              type: integer
                            type:
                              description: |-
                                Type is BOOLEAN, INTEGER, BIGINTEGER, DECIMAL, BIGDECIMAL, STRING, DATE, TIME or TIMESTAMP. A
                                value may also be an OBJECT, which is any JSON, and which only another script can take.
                              type: string
                          type: object
                        description: Inputs are the members of the script's input,
                          by name.
                        type: object
                      mode:
                        description: |-
                          Mode is row, to be called for each row of one table; table, to be called once and give rows; or
                          value, to be called once and give one value.
                        type: string
                      output:
                        description: Output is a table, or in value mode a value.
                        properties:
                          columns:
                            description: Columns are those of a table.
                            items:
                              description: ScriptColumn is a column that a script
                                takes or gives.
                              properties:
                                name:
                                  description: Name is the column's name, and its
                                    member's in a row.
                                  type: string
                                precision:
                                  description: Precision is how many digits a decimal
                                    may have in all. It goes with scale.
                                  format: int32
                                  type: integer
                                required:
                                  description: Required refuses NULL.
                                  type: boolean
                                scale:
                                  description: Scale is how many of those digits follow
                                    the point.
                                  format: int32
                                  type: integer
                                type:
                                  description: |-
                                    Type is BOOLEAN, INTEGER, BIGINTEGER, DECIMAL, BIGDECIMAL, STRING, DATE, TIME or TIMESTAMP. A
                                    value may also be an OBJECT, which is any JSON, and which only another script can take.
                                  type: string
                              type: object
                            type: array
                          list:
                            description: List makes a value a list of its type.
                            type: boolean
                          precision:
                            description: Precision is how many digits a decimal may
                              have in all. It goes with scale.
                            format: int32
                            type: integer
                          required:
                            description: Required refuses NULL.
                            type: boolean
                          scale:
                            description: Scale is how many of those digits follow
                              the point.
                            format: int32
                            type: integer
                          type:
                            description: |-
                              Type is BOOLEAN, INTEGER, BIGINTEGER, DECIMAL, BIGDECIMAL, STRING, DATE, TIME or TIMESTAMP. A
                              value may also be an OBJECT, which is any JSON, and which only another script can take.
                            type: string
                        type: object
                      rejects:
                        description: Rejects lets the script set rows aside with reject(reason).
                        type: boolean
                    type: object
                  description:
                    description: Description says what the statement is for.
                    type: string
                  dialect:
                    description: |-
                      Dialect, when set, confines the template to sources of that dialect: postgres, mysql, sqlite,
                      trino, or duckdb, which tempdb and lakes have too.
                    type: string
                  displayName:
                    description: DisplayName is the name that people see.
                    type: string
                  imports:
                    description: Imports are the macro libraries that the body calls,
                      as {{ template "alias.name" . }}.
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
                  invariants:
                    description: Invariants hold after every call of a script, 20
                      at most.
                    items:
                      description: Invariant is something that holds after every call
                        of a script, in tests and in runs.
                      properties:
                        expression:
                          description: Expression is JSONata that gives true. It sees
                            inputs, rejects, and rows or value.
                          type: string
                        name:
                          description: 'Name names the invariant: lowercase letters,
                            digits and underscores, 63 at most.'
                          type: string
                      type: object
                    type: array
                  library:
                    description: Library marks a template that holds only macros ({{
                      define "name" }}), for others to import.
                    type: boolean
                  tests:
                    description: Tests must pass before a script is released, 50 at
                      most. In one of them no table has rows.
                    items:
                      description: ScriptTest is an input, and what a script must
                        make of it.
                      properties:
                        expected:
                          description: Expected is the result that passes.
                          properties:
                            output:
                              description: Output is the list of rows, in order, or
                                the value. Left out, it is no rows, or NULL.
                              x-kubernetes-preserve-unknown-fields: true
                            refusal:
                              description: Refusal is the code that the script must
                                fail with, such as pipeline.script.evaluation_failed.
                              type: string
                            rejects:
                              description: Rejects are the reasons of the rejected
                                rows, in order.
                              items:
                                type: string
                              type: array
                          type: object
                        input:
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                          description: Input has a list of rows for each table, and
                            each value. What it leaves out is empty, or NULL.
                          type: object
                        name:
                          description: 'Name names the test: lowercase letters, digits
                            and underscores, 63 at most.'
                          type: string
                        now:
                          description: Now is the timestamp that the script's clock
                            shows. The default is 2026-01-01T00:00:00Z.
                          type: string
                      type: object
                    type: array
                  type:
                    description: Type is sql (the default), or for a script jsonata
                      or javascript.
                    type: string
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
