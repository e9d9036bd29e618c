{{/* As templates they upgrade with the chart. The annotations keep them, and so users' objects, when it goes. */}}
{{- $kept := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
{{- range include "dp.generated" (list . "generated/crd/*") | fromJsonArray }}
{{- $_ := merge .metadata (dict "annotations" $kept) }}
---
{{ toYaml . }}
{{- end }}
