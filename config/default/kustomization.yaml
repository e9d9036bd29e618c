# What the chart installs with its default values. Refer to this folder from an overlay that sets
# `images`; the executors' image follows the manager's.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - ../crd
  - ../rbac
  - ../webhook
  - workloads.yaml
patches:
  - target: {group: admissionregistration.k8s.io}
    patch: |
      - {op: replace, path: /webhooks/0/clientConfig/service/name, value: datapipelines-webhook}
      - {op: replace, path: /webhooks/0/clientConfig/service/namespace, value: datapipelines-system}
configurations:
  - images.yaml
