{{/* Names are fixed: the CRDs and the webhooks make an installation the only one of its cluster. */}}

{{- define "dp.labels" -}}
app.kubernetes.io/name: datapipelines
app.kubernetes.io/managed-by: {{ .Release.Service }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* Takes a component's name. */}}
{{- define "dp.selector" -}}
app.kubernetes.io/name: datapipelines
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* Takes (list $ COMPONENT), and is the metadata of the objects that are named for it. */}}
{{- define "dp.metadata" -}}
{{- $ := first . -}}
name: datapipelines-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "dp.labels" $ | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "dp.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "dp.podMetadata" -}}
{{- $pods := (first .).Values.pods -}}
labels:
  {{- merge (include "dp.selector" (last .) | fromYaml) $pods.labels | toYaml | nindent 2 }}
{{- with $pods.annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* What the spec of every pod has. */}}
{{- define "dp.podSpec" -}}
enableServiceLinks: false
{{- range $field, $value := pick .Values.pods "nodeSelector" "tolerations" "priorityClassName" }}
{{- if $value }}
{{ dict $field $value | toYaml }}
{{- end }}
{{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{/* What the restricted Pod Security level asks of a container, and a read-only root. */}}
{{- define "dp.restricted" -}}
securityContext:
  runAsNonRoot: true
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{/* What every container of the dp image has. */}}
{{- define "dp.container" -}}
image: {{ include "dp.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{ include "dp.restricted" . }}
{{- end }}
