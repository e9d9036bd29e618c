---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: schedules.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: Schedule
    listKind: ScheduleList
    plural: schedules
    singular: schedule
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.pipeline.id
      name: Pipeline
      type: string
    - jsonPath: .spec.cron
      name: Cron
      type: string
    - jsonPath: .spec.timeZone
      name: Zone
      type: string
    - jsonPath: .status.runs[0].state
      name: Last
      type: string
    - jsonPath: .status.next[0]
      name: Next
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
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
        description: Schedule runs a released pipeline at the ticks of a cron expression.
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
            description: ScheduleSpec says what runs when, and who hears if it does
              not.
            properties:
              cron:
                description: 'Cron gives the ticks: five fields, such as 30 2 * *
                  *, or @hourly, @daily, @weekly, @monthly or @yearly.'
                type: string
              description:
                description: Description says what the schedule is for.
                type: string
              missed:
                description: |-
                  Missed is skip (the default: only the newest tick runs, up to 10 minutes late), latest (the
                  newest, up to 24 hours late) or all (every tick, in order, however late).
                type: string
              notify:
                description: Notify is told of each failed run and missed tick.
                properties:
                  urlSecretRef:
                    description: URLSecretRef holds the http or https URL to which
                      each notice is posted, as JSON.
                    properties:
                      key:
                        description: Key is the key within it.
                        type: string
                      name:
                        description: Name is the Secret's name.
                        type: string
                    type: object
                type: object
              overlap:
                description: 'Overlap is skip (the default), wait (the default with
                  missed: all) or allow, for up to 10 runs at once.'
                type: string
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
              suspend:
                description: 'Suspend stops the ticks. Only missed: all makes up for
                  them afterwards.'
                type: boolean
              timeZone:
                description: TimeZone is the IANA zone, such as Europe/Berlin, whose
                  clocks cron reads. The default is UTC.
                type: string
            type: object
          status:
            default:
              observedGeneration: -1
            description: ScheduleStatus is what has run, and what will.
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
              lastRunNow:
                description: LastRunNow is a digest of the last datapipelines.dev/run-now
                  annotation that was acted on.
                type: string
              lastSuccess:
                description: LastSuccess is when a run last succeeded.
                format: date-time
                type: string
              next:
                description: Next are the next five ticks.
                items:
                  format: date-time
                  type: string
                type: array
              nextStart:
                description: 'NextStart is where the next window starts: the end of
                  the last, whatever the cron was then.'
                format: date-time
                type: string
              notices:
                description: Notices wait to be delivered, oldest first.
                items:
                  description: Notice is bad news that has yet to be delivered.
                  properties:
                    about:
                      description: About is the window that failed, was lost or was
                        missed.
                      properties:
                        attempt:
                          description: Attempt counts the window's Executions, from
                            1.
                          format: int32
                          type: integer
                        error:
                          description: Error says why it did not succeed, or why it
                            is tried again.
                          properties:
                            code:
                              description: Code is from the error catalog, such as
                                pipeline.node.query_timeout.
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
                          description: FinishedAt is when the window was given its
                            last state.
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
                          description: Pipeline is what runs, whatever the spec has
                            said since. Its version is known once an attempt has started.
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
                          description: State is PENDING, RUNNING, SUCCEEDED, FAILED,
                            ABORTED (cancelled), UNKNOWN (lost) or MISSED.
                          type: string
                      type: object
                    failures:
                      description: Failures counts the deliveries that have failed.
                      format: int32
                      type: integer
                    retryAt:
                      description: RetryAt is when the next is made.
                      format: date-time
                      type: string
                  type: object
                type: array
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  describes, or -1 before the first look.
                format: int64
                type: integer
              runs:
                description: Runs are those under way, those that block the schedule
                  and the last ten others, newest first.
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
              settledUntil:
                description: SettledUntil is the time up to which every tick has been
                  run or passed over. It never goes back.
                format: date-time
                type: string
              ticking:
                description: Ticking is the cron and the zone that have held since
                  settledUntil. It is empty while suspended.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
