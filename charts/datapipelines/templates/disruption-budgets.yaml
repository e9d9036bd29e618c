{{- range $component := list "manager" "api" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "dp.metadata" (list $ $component) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "dp.selector" $component | nindent 6 }}
{{- end }}
