---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: endpoints.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: Endpoint
    listKind: EndpointList
    plural: endpoints
    shortNames:
    - dpe
    singular: endpoint
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.path
      name: Path
      type: string
    - jsonPath: .spec.pipeline.id
      name: Pipeline
      type: string
    - jsonPath: .status.version
      name: Version
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.tool
      name: Tool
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
        description: Endpoint publishes a released, read-only pipeline as an HTTP
          GET.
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
            description: EndpointSpec says which pipeline answers at which path.
            properties:
              cache:
                description: Cache is how long an answer is given again to the same
                  key for the same values, up to 1h.
                type: string
              cors:
                description: CORS lets pages of other sites call it.
                properties:
                  origins:
                    description: Origins are such as https://app.example.com, or *
                      for all.
                    items:
                      type: string
                    type: array
                type: object
              description:
                description: Description tells callers and agents what they get. The
                  default is the pipeline's.
                type: string
              path:
                description: |-
                  Path follows /api in the URL: a category, a version and the rest, as in /sales/v1/orders/{order_id}.
                  A {name} is one of the pipeline's parameters. The others come from the query.
                type: string
              pipeline:
                description: Pipeline is released and read-only. Without a version,
                  the current release answers.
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
              timeout:
                description: Timeout is how long a call waits before it is answered
                  with 202 and a URL, from 1s to 5m. The default is 30s.
                type: string
              tool:
                description: Tool also offers it to the workspace's agents, as the
                  MCP tool endpoint_<name>.
                type: boolean
            type: object
          status:
            default:
              observedGeneration: -1
            description: EndpointStatus is what answers, and where.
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
              path:
                description: Path is the URL's, while the Endpoint holds it. No other
                  of the workspace can then take it.
                type: string
              tool:
                description: Tool is the name of its MCP tool, if it is one.
                type: string
              version:
                description: Version is the number of the release that answers.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
