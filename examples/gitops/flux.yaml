# Flux applies the repository as a service account of the workspace, not as a cluster administrator.
apiVersion: v1
kind: ServiceAccount
metadata: {name: flux, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: flux, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: datapipelines-admin}
subjects:
  - {kind: ServiceAccount, name: flux, namespace: shop}
---
# Whoever writes a Datasource must be able to read the Secret that it names.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: flux-secrets, namespace: shop}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [shop], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: flux-secrets, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: flux-secrets}
subjects:
  - {kind: ServiceAccount, name: flux, namespace: shop}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: shop}
spec:
  sourceRef: {kind: GitRepository, name: shop}
  path: ./manifests
  targetNamespace: shop
  serviceAccountName: flux
  interval: 10m
  prune: true
  # A batch is healthy once every release in it is live.
  wait: true
  timeout: 15m
