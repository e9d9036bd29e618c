{{/* The manager makes the executors' policies, since it knows their namespaces. */}}
{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $servers := dict "manager" (dict "webhook" .webhookFrom "metrics" .metricsFrom) "api" (dict "http" .apiFrom "endpoints" .endpointsFrom "metrics" .metricsFrom) }}
{{- range $component, $peersByPort := $servers }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "dp.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "dp.selector" $component | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- range $port, $peers := $peersByPort }}
    - ports: [{protocol: TCP, port: {{ $port }}}]
      {{- with $peers }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
{{- end }}
{{- if not $.Values.record.urlSecretRef.name }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "dp.metadata" (list $ "postgresql") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "dp.selector" "postgresql" | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{protocol: TCP, port: postgresql}]
      from:
        {{- range $component, $_ := $servers }}
        - podSelector:
            matchLabels:
              {{- include "dp.selector" $component | nindent 14 }}
        {{- end }}
{{- end }}
{{- end }}
{{- end }}
