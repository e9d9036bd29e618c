{{/* The manager fills in each caBundle. */}}
{{- range include "dp.generated" (list . "generated/webhook/*") | fromJsonArray }}
{{- range .webhooks }}
{{- $_ := mergeOverwrite .clientConfig.service (dict "name" "datapipelines-webhook" "namespace" $.Release.Namespace) }}
{{- end }}
---
{{ toYaml . }}
{{- end }}
