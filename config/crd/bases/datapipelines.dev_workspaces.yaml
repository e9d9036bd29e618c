---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: workspaces.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: Workspace
    listKind: WorkspaceList
    plural: workspaces
    singular: workspace
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.readyPods
      name: Pods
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
        description: Workspace holds a namespace's settings. It is optional, and named
          default.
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
            description: WorkspaceSpec holds a namespace's settings. What it leaves
              out comes from the installation.
            properties:
              authoring:
                description: Authoring, when false, admits only what asks to be released,
                  so the namespace has no drafts.
                type: boolean
              fiscalStart:
                description: FiscalStart is the month and day on which the fiscal
                  year starts, such as 04-01. The default is 01-01.
                type: string
              glossary:
                description: Glossary gives tables and columns the names that stories
                  and reviews use for them.
                items:
                  description: Term gives a table or a column the name that the business
                    knows it by.
                  properties:
                    aliases:
                      description: Aliases are other names in SQL for the same thing.
                      items:
                        type: string
                      type: array
                    definition:
                      description: Definition says what it means.
                      type: string
                    label:
                      description: Label is what stories and reviews call it.
                      type: string
                    name:
                      description: Name is the name in SQL, in any letter case. A
                        column may be narrowed to one table, as table.column.
                      type: string
                  type: object
                type: array
              limits:
                description: Limits bound what authors and callers may ask for.
                properties:
                  maxMemoryMb:
                    description: MaxMemoryMb is the most memory, in MiB, that a scratch
                      database may be given. The default is 65536.
                    format: int32
                    type: integer
                  maxPodResources:
                    description: MaxPodResources is the largest executor pod. The
                      defaults are 16 CPUs and 128Gi of memory.
                    properties:
                      cpu:
                        description: CPU is a Kubernetes quantity, such as "2" or
                          500m.
                        type: string
                      memory:
                        description: Memory is a Kubernetes quantity, such as 4Gi.
                        type: string
                    type: object
                  maxResultMb:
                    description: MaxResultMb is the largest result, in MiB, that is
                      kept. The default is 100.
                    format: int32
                    type: integer
                  maxRuns:
                    description: MaxRuns is how many runs may be under way in the
                      namespace. The default is 500.
                    format: int32
                    type: integer
                  maxRunsPerIdentity:
                    description: MaxRunsPerIdentity is how many of them one person
                      or program may have. The default is 100.
                    format: int32
                    type: integer
                  maxSpillMb:
                    description: MaxSpillMb is the most disk, in MiB, that it may
                      be given. The default is 1048576.
                    format: int32
                    type: integer
                  maxTimeout:
                    description: MaxTimeout is the longest timeout that a pipeline
                      may set. The default is 2h.
                    type: string
                type: object
              pods:
                description: Pods holds settings of every executor pod.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are added to each pod.
                    type: object
                  files:
                    description: |-
                      Files mounts this namespace's PersistentVolumeClaim datapipelines-files, which holds the
                      Datasources that have a path.
                    type: boolean
                  imagePullSecrets:
                    description: ImagePullSecrets name Secrets of this namespace with
                      which the image is pulled.
                    items:
                      type: string
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels are added to each pod.
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector confines the pods to nodes with these
                      labels.
                    type: object
                  priorityClassName:
                    description: PriorityClassName is the pods' priority class.
                    type: string
                  tolerations:
                    description: Tolerations let the pods run on tainted nodes.
                    items:
                      description: Toleration matches a node's taint.
                      properties:
                        effect:
                          description: Effect is NoSchedule, PreferNoSchedule or NoExecute.
                            Without one, any effect matches.
                          type: string
                        key:
                          description: Key is the taint's key.
                          type: string
                        value:
                          description: Value is the taint's value. Without one, any
                            value matches.
                          type: string
                      type: object
                    type: array
                type: object
              pool:
                description: Pool sizes the warm executor pods.
                properties:
                  idleTimeout:
                    description: IdleTimeout is how long after its last use the pool
                      goes to zero. The default is 30m.
                    type: string
                  maxPods:
                    description: MaxPods is how many there may be under load. The
                      default is 4.
                    format: int32
                    type: integer
                  minPods:
                    description: MinPods is how many pods stay warm while the namespace
                      is in use. The default is 1.
                    format: int32
                    type: integer
                  resources:
                    description: Resources size each pod. The defaults are 250m of
                      CPU and 2Gi of memory.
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
              retention:
                description: Retention says how long results and finished Executions
                  stay.
                properties:
                  executions:
                    description: Executions is how long a finished Execution with
                      a generated name stays. The default is 24h.
                    type: string
                  maxExecutions:
                    description: MaxExecutions is how many of those stay; the oldest
                      go first. The default is 500.
                    format: int32
                    type: integer
                  results:
                    description: Results is how long a run's rows can be read. The
                      default is 5m.
                    type: string
                type: object
              rules:
                description: Rules are the business rules that a review names, with
                  their owners, when a change touches them.
                items:
                  description: BusinessRule is something that the business relies
                    on. A review names its owner when a change touches it.
                  properties:
                    appliesTo:
                      description: AppliesTo says where the rule is carried out.
                      items:
                        description: RuleScope is a place where a business rule is
                          carried out.
                        properties:
                          columns:
                            description: Columns narrow the rule to these. Without
                              any it covers the whole model.
                            items:
                              type: string
                            type: array
                          model:
                            description: Model is the id of a pipeline or of another
                              document, one node as id:node, or the name of a dbt
                              model.
                            type: string
                        type: object
                      type: array
                    description:
                      description: Description states it in full.
                      type: string
                    id:
                      description: ID names the rule.
                      type: string
                    name:
                      description: Name states the rule in a few words.
                      type: string
                    owner:
                      description: Owner is the person or the team that answers for
                        it.
                      type: string
                    tags:
                      description: Tags group rules.
                      items:
                        type: string
                      type: array
                  type: object
                type: array
              secondPerson:
                description: SecondPerson, when true, refuses a release by the person
                  who wrote the body.
                type: boolean
              timeZone:
                description: TimeZone is the IANA zone, such as Europe/Berlin, in
                  which a run's current_date is read. The default is UTC.
                type: string
              weekStart:
                description: WeekStart is the day on which a week starts, such as
                  sunday. The default is monday.
                type: string
            type: object
          status:
            default:
              observedGeneration: -1
            description: WorkspaceStatus says whether the settings hold, and how the
              pool stands.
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
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  describes, or -1 before the first look.
                format: int64
                type: integer
              pods:
                description: Pods is how many pool pods there are.
                format: int32
                type: integer
              readyPods:
                description: ReadyPods is how many of them take runs.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
