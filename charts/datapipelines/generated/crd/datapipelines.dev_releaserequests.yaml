---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: releaserequests.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: ReleaseRequest
    listKind: ReleaseRequestList
    plural: releaserequests
    singular: releaserequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.draft.id
      name: Draft
      type: string
    - jsonPath: .spec.draft.version
      name: Version
      type: integer
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.requestedBy
      name: By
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
        description: ReleaseRequest is how an author or an agent asks a person for
          a release.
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
            description: ReleaseRequestSpec asks a releaser for a release. Only the
              decision may be added afterwards.
            properties:
              decision:
                description: Decision is written once, by someone who may release.
                properties:
                  approve:
                    description: |-
                      Approve is the request's status.hash. Naming it ties the approval to what was reviewed, even
                      if the request is deleted and filed again under the same name.
                    type: string
                  comment:
                    description: Comment is for the author to read.
                    type: string
                  reason:
                    description: Reason overrides failed checks. It has ten characters
                      or more, and is audited.
                    type: string
                  reject:
                    description: Reject turns the request down. It goes with a comment.
                    type: boolean
                type: object
              dependencies:
                description: Dependencies hold the hash of all that the draft pins,
                  directly or not.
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
              draft:
                description: Draft is the body to release, and the number that it
                  takes.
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
                    description: Kind is the kind of the family's working copy, such
                      as Template.
                    type: string
                  version:
                    description: Version is its number, from 1.
                    format: int32
                    type: integer
                type: object
              members:
                description: Members are the dependencies that are still drafts. They
                  are released with it, all or none.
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
              note:
                description: Note tells the releaser what changed, and why.
                type: string
            type: object
          status:
            default:
              observedGeneration: -1
            description: ReleaseRequestStatus says what became of the request.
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
              decidedBy:
                description: DecidedBy is who approved or rejected it.
                type: string
              hash:
                description: Hash stands for the draft and all of its dependencies.
                  An approval names it.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  describes, or -1 before the first look.
                format: int64
                type: integer
              phase:
                description: Phase is OPEN, OUTDATED (a body has changed since), REJECTED,
                  APPROVED or RELEASED.
                type: string
              replaces:
                description: Replaces are the releases that the review compares the
                  drafts with.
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
              requestedBy:
                description: RequestedBy is who filed the request.
                type: string
              review:
                description: 'Review says in plain words what the release changes
                  in meaning, and what that reaches: 40 lines at most.'
                items:
                  type: string
                type: array
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
