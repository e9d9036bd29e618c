# Generated from internal/access by `make generate`.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: datapipelines-viewer
rules:
- apiGroups:
  - datapipelines.dev
  resources:
  - pipelines
  - pipelineversions
  - templates
  - templateversions
  - parametersets
  - parametersetversions
  - visualizations
  - visualizationversions
  - dashboards
  - dashboardversions
  - executions
  - datasources
  - workspaces
  - releaserequests
  - schedules
  - backfills
  - laketables
  - endpoints
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - datapipelines.dev
  resources:
  - executions
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - datapipelines.dev
  resources:
  - logins
  - dashboards/runtime
  verbs:
  - create
- apiGroups:
  - datapipelines.dev
  resources:
  - datasources/facts
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: datapipelines-author
rules:
- apiGroups:
  - datapipelines.dev
  resources:
  - pipelines
  - pipelineversions
  - templates
  - templateversions
  - parametersets
  - parametersetversions
  - visualizations
  - visualizationversions
  - dashboards
  - dashboardversions
  - executions
  - datasources
  - workspaces
  - releaserequests
  - schedules
  - backfills
  - laketables
  - endpoints
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - datapipelines.dev
  resources:
  - pipelines
  - templates
  - parametersets
  - visualizations
  - dashboards
  - executions
  - endpoints
  - laketables
  - releaserequests
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - datapipelines.dev
  resources:
  - logins
  - dashboards/runtime
  - datasources/probe
  - datasources/facts
  - executions/drafts
  verbs:
  - create
- apiGroups:
  - datapipelines.dev
  resources:
  - datasources/facts
  - datasources/catalog
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: datapipelines-releaser
rules:
- apiGroups:
  - datapipelines.dev
  resources:
  - pipelines
  - pipelineversions
  - templates
  - templateversions
  - parametersets
  - parametersetversions
  - visualizations
  - visualizationversions
  - dashboards
  - dashboardversions
  - executions
  - datasources
  - workspaces
  - releaserequests
  - schedules
  - backfills
  - laketables
  - endpoints
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - datapipelines.dev
  resources:
  - pipelines
  - pipelineversions
  - templates
  - templateversions
  - parametersets
  - parametersetversions
  - visualizations
  - visualizationversions
  - dashboards
  - dashboardversions
  - executions
  - endpoints
  - laketables
  - releaserequests
  - schedules
  - backfills
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - datapipelines.dev
  resources:
  - logins
  - dashboards/runtime
  - datasources/probe
  - datasources/facts
  - executions/drafts
  - executions/writes
  verbs:
  - create
- apiGroups:
  - datapipelines.dev
  resources:
  - datasources/facts
  - datasources/catalog
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: datapipelines-admin
rules:
- apiGroups:
  - datapipelines.dev
  resources:
  - pipelines
  - pipelineversions
  - templates
  - templateversions
  - parametersets
  - parametersetversions
  - visualizations
  - visualizationversions
  - dashboards
  - dashboardversions
  - executions
  - datasources
  - workspaces
  - releaserequests
  - schedules
  - backfills
  - laketables
  - endpoints
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - datapipelines.dev
  resources:
  - pipelines
  - pipelineversions
  - templates
  - templateversions
  - parametersets
  - parametersetversions
  - visualizations
  - visualizationversions
  - dashboards
  - dashboardversions
  - executions
  - endpoints
  - laketables
  - releaserequests
  - schedules
  - backfills
  - datasources
  - workspaces
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - datapipelines.dev
  resources:
  - logins
  - dashboards/runtime
  - datasources/probe
  - datasources/facts
  - executions/drafts
  - executions/writes
  - workspaces/keys
  verbs:
  - create
- apiGroups:
  - datapipelines.dev
  resources:
  - datasources/facts
  - datasources/catalog
  - executions/others
  - workspaces/audit
  verbs:
  - get
- apiGroups:
  - datapipelines.dev
  resources:
  - executions/others
  verbs:
  - delete
