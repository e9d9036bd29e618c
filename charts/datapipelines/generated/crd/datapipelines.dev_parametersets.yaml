---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: parametersets.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: ParameterSet
    listKind: ParameterSetList
    plural: parametersets
    singular: parameterset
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
        description: ParameterSet is the working copy of a parameter set. Editing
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
            description: ParameterSetSpec is the working copy of a parameter set.
            properties:
              description:
                description: Description says what the filters are for.
                type: string
              displayName:
                description: DisplayName is the name that people see.
                type: string
              parameters:
                description: Parameters are shown in this order, 64 at most. A query
                  or a rule may use those before its own.
                items:
                  description: |-
                    Control is a parameter that a person sets. With options it is a choice, of several if it is a
                    list, and without them a field to type in.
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
                    defaultFrom:
                      description: DefaultFrom queries the default of a field to type
                        in. Its column is value.
                      properties:
                        source:
                          description: Source is the Datasource to query, or tempdb
                            for an empty scratch database.
                          type: string
                        sql:
                          description: SQL is the query, written as a Template's body
                            is.
                          type: string
                        template:
                          description: Template pins the query, in place of sql.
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
                    description:
                      description: Description says what the value means.
                      type: string
                    disabledWhen:
                      description: DisabledWhen does the same, but leaves the control
                        in sight.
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
                    hiddenWhen:
                      description: |-
                        HiddenWhen hides the control, and holds it at its default. It is written as the condition of a
                        template's if, such as not .region.
                      type: string
                    label:
                      description: Label is what people see. It defaults to the name.
                      type: string
                    list:
                      description: List makes the value a list of that type, which
                        is bound as IN (:name).
                      type: boolean
                    name:
                      description: Name is what queries bind, as :name.
                      type: string
                    options:
                      description: Options are the values to choose from, 1,000 at
                        most.
                      items:
                        description: Option is one value that can be chosen.
                        properties:
                          label:
                            description: Label is what people see. It defaults to
                              the value.
                            type: string
                          value:
                            description: Value is of the parameter's type.
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                      type: array
                    optionsFrom:
                      description: OptionsFrom queries them instead. Its columns are
                        value, and optionally label and is_default.
                      properties:
                        source:
                          description: Source is the Datasource to query, or tempdb
                            for an empty scratch database.
                          type: string
                        sql:
                          description: SQL is the query, written as a Template's body
                            is.
                          type: string
                        template:
                          description: Template pins the query, in place of sql.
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
                type: array
              release:
                description: Release asks for this body to be released. It needs the
                  right to create ParameterSetVersions.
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
