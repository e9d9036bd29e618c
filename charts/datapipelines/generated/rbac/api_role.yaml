# What the API pod may do. It checks each caller's permission itself, and names the caller in every
# write, by impersonating its own service account with one extra, so that admission judges the write.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: datapipelines-api
rules:
- apiGroups: [datapipelines.dev]
  resources: ["*"]
  verbs: [get, list, watch]
# A wildcard would take in every status, which only the manager writes.
- apiGroups: [datapipelines.dev]
  resources:
  - backfills
  - dashboards
  - dashboardversions
  - datasources
  - endpoints
  - executions
  - laketables
  - logins
  - parametersets
  - parametersetversions
  - pipelines
  - pipelineversions
  - releaserequests
  - schedules
  - templates
  - templateversions
  - visualizations
  - visualizationversions
  - workspaces
  verbs: [create, update, patch, delete]
# Probes and introspection go straight to executors, with their datasources' credentials.
- apiGroups: [""]
  resources: [namespaces, pods, secrets]
  verbs: [get, list, watch]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
- apiGroups: [authentication.k8s.io]
  resources: [userextras/datapipelines.dev/caller]
  verbs: [impersonate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: datapipelines-api
  namespace: datapipelines-system
rules:
- apiGroups: [""]
  resources: [serviceaccounts]
  resourceNames: [datapipelines-api]
  verbs: [impersonate]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [datapipelines-authority]
  verbs: [get]
