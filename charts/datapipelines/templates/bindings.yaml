{{/* Takes (list $ COMPONENT NAMESPACE ROLEKIND ROLENAME). Without a namespace, it binds in the whole cluster. */}}
{{- define "dp.binding" }}
{{- $ := first . }}
{{- $namespace := index . 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not $namespace }}Cluster{{ end }}RoleBinding
metadata:
  name: {{ index . 4 }}{{ if and $namespace (eq (index . 3) "ClusterRole") }}-workspace{{ end }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "dp.labels" $ | nindent 4 }}
subjects:
  - {kind: ServiceAccount, name: datapipelines-{{ index . 1 }}, namespace: {{ quote $.Release.Namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ index . 3 }}, name: {{ index . 4 }}}
{{- end }}

{{/* Takes a role's rules, and is those on resources that lie in no namespace. */}}
{{- define "dp.clusterRules" }}
{{- $clusterScoped := list "namespaces" "subjectaccessreviews" "userextras" "mutatingwebhookconfigurations" "validatingwebhookconfigurations" }}
{{- range $rule := . }}
{{- range .resources }}
{{- if has (splitList "/" . | first) $clusterScoped }}
- {{ set (deepCopy $rule) "resources" (list .) | toJson }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- $roles := include "dp.generated" (list . "generated/rbac/*") | fromJsonArray }}
{{- range $component := list "manager" "api" }}
{{- $name := print "datapipelines-" $component }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "dp.metadata" (list $ $component) | nindent 2 }}
{{- include "dp.binding" (list $ $component $.Release.Namespace "Role" $name) }}

{{- if not $.Values.namespaces }}
{{- include "dp.binding" (list $ $component "" "ClusterRole" $name) }}
{{- else }}
{{- range $.Values.namespaces }}
{{- include "dp.binding" (list $ $component . "ClusterRole" $name) }}
{{- end }}
{{- include "dp.binding" (list $ $component "" "ClusterRole" (print $name "-confined")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-confined
  labels:
    {{- include "dp.labels" $ | nindent 4 }}
rules:
  {{- range $roles }}
  {{- if and (eq .kind "ClusterRole") (eq .metadata.name $name) }}
  {{- include "dp.clusterRules" .rules | trim | nindent 2 }}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}
