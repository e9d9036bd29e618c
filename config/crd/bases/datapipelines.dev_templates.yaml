---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: templates.datapipelines.dev
spec:
  group: datapipelines.dev
  names:
    categories:
    - dp
    kind: Template
    listKind: TemplateList
    plural: templates
    singular: template
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Template is the working copy of a template. Editing its spec
          is writing the draft.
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
            description: TemplateSpec is the working copy of a template.
            properties:
              body:
                description: |-
                  Body is the SQL. A value is written :name and reaches the database as a bind. Structure is
                  written with Go's text/template.
                type: string
              description:
                description: Description says what the statement is for.
                type: string
              dialect:
                description: |-
                  Dialect, when set, confines the template to sources of that dialect: postgres, mysql, or
                  duckdb for tempdb.
                type: string
              displayName:
                description: DisplayName is the name that people see.
                type: string
              imports:
                description: Imports are the macro libraries that the body calls,
                  as {{ template "alias.name" . }}.
                items:
                  description: Import pins a macro library and gives it a short name.
                  properties:
                    alias:
                      description: Alias comes before the names of the library's macros.
                        It defaults to the id's last segment.
                      type: string
                    id:
                      description: ID is the definition's path, such as finance/revenue/fetch_orders,
                        or its object name.
                      type: string
                    version:
                      description: Version is its number, from 1.
                      format: int32
                      type: integer
                  type: object
                type: array
              library:
                description: Library marks a template that holds only macros ({{ define
                  "name" }}), for others to import.
                type: boolean
              release:
                description: Release asks for this body to be released. It needs the
                  right to create TemplateVersions.
                properties:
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
        type: object
    served: true
    storage: true
