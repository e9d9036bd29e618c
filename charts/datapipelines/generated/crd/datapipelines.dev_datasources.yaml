---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: datasources.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: Datasource
    listKind: DatasourceList
    plural: datasources
    singular: datasource
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.dialect
      name: Dialect
      type: string
    - jsonPath: .spec.writes
      name: Writes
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
        description: Datasource says what a name such as pg-prod means in this namespace.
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
            description: DatasourceSpec says how to reach a database, and who may
              change it.
            properties:
              description:
                description: Description says what the database holds.
                type: string
              dialect:
                description: Dialect is postgres, mysql, sqlite, duckdb, trino or
                  lake. MariaDB is mysql.
                type: string
              maxConcurrency:
                description: MaxConcurrency is how many runs may use it at once. Others
                  wait, in order. The default is no limit.
                format: int32
                type: integer
              path:
                description: |-
                  Path stands in place of a URL for a SQLite or DuckDB file, or a lake's folder. It is below the
                  workspace's files, which the Workspace's pods.files mounts.
                type: string
              statementTimeout:
                description: StatementTimeout bounds each statement here whose node
                  and pipeline set no limit of their own.
                type: string
              tls:
                description: TLS holds certificates for the connection.
                properties:
                  caSecretRef:
                    description: CASecretRef holds the PEM certificates that the server's
                      must chain to.
                    properties:
                      key:
                        description: Key is the key within it.
                        type: string
                      name:
                        description: Name is the Secret's name.
                        type: string
                    type: object
                  certSecretRef:
                    description: CertSecretRef holds a PEM client certificate. It
                      goes with keySecretRef.
                    properties:
                      key:
                        description: Key is the key within it.
                        type: string
                      name:
                        description: Name is the Secret's name.
                        type: string
                    type: object
                  keySecretRef:
                    description: KeySecretRef holds the client certificate's PEM private
                      key.
                    properties:
                      key:
                        description: Key is the key within it.
                        type: string
                      name:
                        description: Name is the Secret's name.
                        type: string
                    type: object
                type: object
              urlSecretRef:
                description: URLSecretRef holds the connection URL, such as postgres://user:password@host/database.
                properties:
                  key:
                    description: Key is the key within it.
                    type: string
                  name:
                    description: Name is the Secret's name.
                    type: string
                type: object
              writes:
                description: 'Writes is never, released (the default: only released
                  pipelines write) or always (drafts too).'
                type: string
            type: object
          status:
            default:
              observedGeneration: -1
            description: DatasourceStatus says whether the datasource can be used.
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
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
