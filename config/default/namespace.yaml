apiVersion: v1
kind: Namespace
metadata:
  name: datapipelines-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
