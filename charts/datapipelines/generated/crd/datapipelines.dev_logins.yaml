---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: logins.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    kind: Login
    listKind: LoginList
    plural: logins
    singular: login
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Login proves to the API who made it. dp makes one, and at once
          trades its secret for a token.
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
            description: LoginSpec says what token is wanted.
            properties:
              lifetime:
                description: Lifetime is how long the token is to last. The API's
                  session lifetime is the default and the most.
                type: string
            type: object
        type: object
    served: true
    storage: true
