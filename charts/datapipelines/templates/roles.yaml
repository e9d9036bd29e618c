{{- range include "dp.generated" (list . "generated/rbac/*") | fromJsonArray }}
{{- if eq .kind "Role" }}
{{- $_ := set .metadata "namespace" $.Release.Namespace }}
{{- end }}
---
{{ toYaml . }}
{{- end }}
