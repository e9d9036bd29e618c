---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: laketables.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: LakeTable
    listKind: LakeTableList
    plural: laketables
    singular: laketable
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.datasource
      name: Datasource
      type: string
    - jsonPath: .status.table
      name: Table
      type: string
    - jsonPath: .spec.format
      name: Format
      type: string
    - jsonPath: .spec.location
      name: Location
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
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
        description: LakeTable makes files of a lake a table.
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
            description: LakeTableSpec says which files of a lake make a table.
            properties:
              columns:
                description: Columns declare the types of some columns. An Iceberg
                  table that exists has its own.
                items:
                  description: LakeColumn gives a column's type, in place of the one
                    that its files suggest.
                  properties:
                    name:
                      description: Name is the column's, in any letter case.
                      type: string
                    precision:
                      description: Precision is how many digits a decimal has in all,
                        38 at most.
                      format: int32
                      type: integer
                    scale:
                      description: Scale is how many of those follow the point.
                      format: int32
                      type: integer
                    type:
                      description: |-
                        Type is BOOLEAN, INTEGER, BIGINTEGER, DECIMAL, BIGDECIMAL, STRING, BINARY, DATE, TIME or TIMESTAMP.
                        A DECIMAL with no precision is a float.
                      type: string
                  type: object
                type: array
              csv:
                description: CSV settles what CSV files leave in doubt.
                properties:
                  dateOrder:
                    description: DateOrder is dmy or mdy, for dates such as 01/02/2026.
                    type: string
                  decimal:
                    description: 'Decimal is "." or ",": the mark before a number''s
                      fraction.'
                    type: string
                  delimiter:
                    description: Delimiter is the one character between fields. A
                      comma, a semicolon, a tab or a | is found without it.
                    type: string
                  encoding:
                    description: Encoding is that of a file with no byte order mark,
                      such as windows-1252. The default is utf-8.
                    type: string
                  headerLine:
                    description: HeaderLine is the line that names the columns, counted
                      from 1. Titles above it are passed over without it.
                    format: int32
                    type: integer
                  nulls:
                    description: Nulls are texts that stand for no value, such as
                      n/a. An empty field always does.
                    items:
                      type: string
                    type: array
                type: object
              datasource:
                description: Datasource is the lake.
                type: string
              description:
                description: Description says what the table holds.
                type: string
              feed:
                description: Feed makes the location a landing folder, with a folder
                  for each delivery. Only a node with a delivery reads it.
                type: boolean
              format:
                description: Format is parquet, csv, jsonl or iceberg.
                type: string
              location:
                description: |-
                  Location is a file or a folder, relative to the datasource's. For Iceberg it is the table's
                  folder, or one of its metadata files.
                type: string
              partitionBy:
                description: 'PartitionBy is for a table that a write creates: columns,
                  or for Iceberg also year(c), month(c), day(c) and hour(c).'
                items:
                  type: string
                type: array
              table:
                description: Table is the name in SQL, such as orders or sales.orders.
                  The default is the object's, with _ for -.
                type: string
            type: object
          status:
            default:
              observedGeneration: -1
            description: LakeTableStatus says whether the table can be queried. Its
              files are not looked at until it is.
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
              table:
                description: Table is the name in SQL.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
