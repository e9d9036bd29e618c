---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: visualizations.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: Visualization
    listKind: VisualizationList
    plural: visualizations
    singular: visualization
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
        description: Visualization is the working copy of a visualization. Editing
          its spec is writing the draft.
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
            description: VisualizationSpec is the working copy of a visualization.
            properties:
              description:
                description: Description says what it shows.
                type: string
              displayName:
                description: DisplayName is the title of the tiles that set none of
                  their own.
                type: string
              kpi:
                description: KPI shows one value of the one row.
                properties:
                  comparison:
                    description: Comparison is a column that holds a number to compare
                      it with, such as last year's.
                    type: string
                  format:
                    description: Format is for a number.
                    properties:
                      decimals:
                        description: Decimals is how many digits follow the point,
                          from 0 to 20. Without it, all do.
                        format: int32
                        type: integer
                      percent:
                        description: Percent shows 0.25 as 25%.
                        type: boolean
                      prefix:
                        description: Prefix comes before the number, such as a currency's
                          sign.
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
                    description: SplitBy names a column. Each trace is then drawn
                      once for each of its values.
                    type: string
                type: object
              release:
                description: Release asks for this body to be released. It needs the
                  right to create VisualizationVersions.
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
              table:
                description: Table lists the rows.
                properties:
                  columns:
                    description: Columns are those to show, 64 at most. Without any,
                      all are shown.
                    items:
                      description: TableColumn is one column of a table.
                      properties:
                        format:
                          description: Format is for a column of numbers.
                          properties:
                            decimals:
                              description: Decimals is how many digits follow the
                                point, from 0 to 20. Without it, all do.
                              format: int32
                              type: integer
                            percent:
                              description: Percent shows 0.25 as 25%.
                              type: boolean
                            prefix:
                              description: Prefix comes before the number, such as
                                a currency's sign.
                              type: string
                            suffix:
                              description: Suffix comes after it, such as a unit.
                              type: string
                          type: object
                        label:
                          description: Label is its heading. It defaults to the name.
                          type: string
                        name:
                          description: Name is the source's column.
                          type: string
                      type: object
                    type: array
                  pageSize:
                    description: PageSize is how many rows are shown at once. The
                      default is 20.
                    format: int32
                    type: integer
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
