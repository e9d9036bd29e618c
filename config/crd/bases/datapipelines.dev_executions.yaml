---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: executions.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: Execution
    listKind: ExecutionList
    plural: executions
    singular: execution
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.pipeline.id
      name: Pipeline
      type: string
    - jsonPath: .status.version
      name: Version
      type: integer
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.result.rows
      name: Rows
      type: integer
    - jsonPath: .status.duration
      name: Duration
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.executor
      name: Executor
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Execution is one run of a pipeline.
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
            description: ExecutionSpec asks for one run. Only cancel may change afterwards.
            properties:
              cancel:
                description: Cancel stops the run.
                type: boolean
              parameters:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: Parameters are the run's values, by name.
                type: object
              pipeline:
                description: Pipeline is what to run. Without a version, the draft
                  runs if there is one, else the current release.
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
              rehearse:
                description: Rehearse runs everything but changes no datasource.
                type: boolean
              settings:
                description: Settings override where the pipeline asks to run.
                properties:
                  executor:
                    description: Executor is pool (the default), a warm pod shared
                      with other runs, or dedicated, a pod of its own.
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
                type: object
            type: object
          status:
            default:
              observedGeneration: -1
              phase: PENDING
            description: ExecutionStatus is how far the run has come.
            properties:
              checks:
                description: Checks are those that ran.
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
              draft:
                description: Draft is true when the pipeline, or something that it
                  pins, was not released.
                type: boolean
              duration:
                description: Duration is how long the run took there.
                type: string
              error:
                description: Error says why it did not succeed.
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
              executor:
                description: Executor is the pod that has or had the run.
                type: string
              finishedAt:
                description: FinishedAt is when the run ended.
                format: date-time
                type: string
              hash:
                description: Hash is the SHA-256 of that pipeline's body.
                type: string
              nodes:
                description: Nodes are in the order of the definition.
                items:
                  description: NodeStatus is what became of one node.
                  properties:
                    attempts:
                      description: Attempts is how often it was tried, if more than
                        once.
                      format: int32
                      type: integer
                    child:
                      description: Child is the id, in the history, of the run that
                        a PIPELINE node made.
                      type: string
                    durationMs:
                      description: DurationMs is how long it then ran, in milliseconds.
                      format: int64
                      type: integer
                    error:
                      description: Error says why it did not succeed.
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
                      description: ID is the node's id.
                      type: string
                    phase:
                      description: Phase is SUCCEEDED, FAILED, ABORTED (stopped, or
                        never started) or SKIPPED.
                      type: string
                    pruned:
                      description: Pruned names the columns of its query that were
                        not staged, since no later node uses them.
                      items:
                        type: string
                      type: array
                    rows:
                      description: Rows is how many rows it moved or changed.
                      format: int64
                      type: integer
                    startedAt:
                      description: StartedAt is when the node took its slot.
                      format: date-time
                      type: string
                    withheld:
                      description: Withheld is true when a rehearsal kept the node's
                        change from its datasource.
                      type: boolean
                  type: object
                type: array
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  describes, or -1 before the first look.
                format: int64
                type: integer
              phase:
                description: Phase is PENDING, RUNNING, SUCCEEDED, FAILED or ABORTED.
                type: string
              result:
                description: Result is set when a caller node's rows were kept.
                properties:
                  columns:
                    description: Columns is how many columns they have.
                    format: int32
                    type: integer
                  rows:
                    description: Rows is how many there are.
                    format: int64
                    type: integer
                type: object
              startedAt:
                description: StartedAt is when an executor began the run.
                format: date-time
                type: string
              version:
                description: Version is the number of the pipeline that the run was
                  frozen with.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
