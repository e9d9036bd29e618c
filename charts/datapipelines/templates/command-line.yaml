{{/* The command line calls the API through the kube-apiserver. The API itself decides who may do what. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "dp.metadata" (list . "command-line") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["datapipelines-api:http"]
    verbs: [get, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "dp.metadata" (list . "command-line") | nindent 2 }}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: datapipelines-command-line}
