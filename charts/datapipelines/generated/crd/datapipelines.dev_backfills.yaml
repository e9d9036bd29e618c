---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: backfills.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: Backfill
    listKind: BackfillList
    plural: backfills
    singular: backfill
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.pipeline.id
      name: Pipeline
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.windows
      name: Windows
      type: integer
    - jsonPath: .status.succeeded
      name: Succeeded
      type: integer
    - jsonPath: .status.failed
      name: Failed
      type: integer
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
        description: Backfill runs a released pipeline for each window of a past range
          of time.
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
            description: BackfillSpec asks for a run of each past window in a range.
              Only parallel and cancel may change afterwards.
            properties:
              cancel:
                description: Cancel stops the runs under way, and starts no more.
                type: boolean
              cron:
                description: 'Cron gives the ticks: five fields, such as 30 2 * *
                  *, or @hourly, @daily, @weekly, @monthly or @yearly.'
                type: string
              from:
                description: 'From is the earliest start of a window: 2026-01-31 or
                  2026-01-31T08:00, in timeZone unless it has an offset.'
                type: string
              onlyFailed:
                description: OnlyFailed leaves out each window unless its latest run
                  with these parameters failed or was aborted.
                type: boolean
              parallel:
                description: Parallel is how many windows run at once, from 1 (the
                  default) to 32.
                format: int32
                type: integer
              parameters:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: Parameters are each run's values, by name. Its window
                  gives it interval_start and interval_end.
                type: object
              pipeline:
                description: Pipeline is what to run. Without a version it is the
                  current release. A draft never runs.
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
              timeZone:
                description: TimeZone is the IANA zone, such as Europe/Berlin, whose
                  clocks cron reads. The default is UTC.
                type: string
              to:
                description: To is the time before which the last window starts. Windows
                  that have not ended yet are left out.
                type: string
            type: object
          status:
            default:
              failed: 0
              observedGeneration: -1
              phase: PENDING
              succeeded: 0
              windows: 0
            description: BackfillStatus is how far the backfill has come.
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
              failed:
                description: Failed is how many have ended otherwise.
                format: int32
                type: integer
              finishedAt:
                description: FinishedAt is when the last window ended.
                format: date-time
                type: string
              nextStart:
                description: NextStart is when the first of those windows starts.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  describes, or -1 before the first look.
                format: int64
                type: integer
              phase:
                description: Phase is PENDING, RUNNING, SUCCEEDED, FAILED (once all
                  have run, if any did not succeed) or ABORTED.
                type: string
              remaining:
                description: Remaining are the windows that have not started, by their
                  places in the range from 0, such as 3,7-99.
                type: string
              runs:
                description: Runs are those under way and the last ten that did not
                  succeed, newest first.
                items:
                  description: WindowRun is a window, and its latest Execution.
                  properties:
                    attempt:
                      description: Attempt counts the window's Executions, from 1.
                      format: int32
                      type: integer
                    error:
                      description: Error says why it did not succeed, or why it is
                        tried again.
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
                    execution:
                      description: Execution is the Execution's name.
                      type: string
                    finishedAt:
                      description: FinishedAt is when the window was given its last
                        state.
                      format: date-time
                      type: string
                    intervalEnd:
                      description: End is the first instant after it.
                      format: date-time
                      type: string
                    intervalStart:
                      description: Start is the first instant in the window.
                      format: date-time
                      type: string
                    pipeline:
                      description: Pipeline is what runs, whatever the spec has said
                        since. Its version is known once an attempt has started.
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
                    retryAt:
                      description: RetryAt is when a further attempt is made.
                      format: date-time
                      type: string
                    state:
                      description: State is PENDING, RUNNING, SUCCEEDED, FAILED, ABORTED
                        (cancelled), UNKNOWN (lost) or MISSED.
                      type: string
                  type: object
                type: array
              succeeded:
                description: Succeeded is how many of them have.
                format: int32
                type: integer
              version:
                description: Version is the number of the pipeline that runs every
                  window.
                format: int32
                type: integer
              windows:
                description: Windows is how many there are to run in all.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
