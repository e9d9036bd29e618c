{{/* What the manager and the API have in common. */}}

{{/* Takes (list $ COMPONENT), and is a Deployment's spec but for its template. */}}
{{- define "dp.rollout" -}}
replicas: {{ (get (first .).Values (last .)).replicas }}
strategy:
  rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
selector:
  matchLabels:
    {{- include "dp.selector" (last .) | nindent 4 }}
{{- end }}

{{/* Takes (list $ COMPONENT), and is a pod's spec but for its containers. */}}
{{- define "dp.serverSpec" -}}
serviceAccountName: datapipelines-{{ last . }}
{{ include "dp.podSpec" (first .) }}
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "dp.selector" (last .) | nindent 8 }}
{{- with (first .).Values.record.urlSecretRef.name }}
volumes:
  - name: record
    secret: {secretName: {{ quote . }}, optional: true, items: [{key: ca.crt, path: ca.crt}]}
{{- end }}
{{- end }}

{{/* The container of a server. The record's URL may name the mounted authority as its sslrootcert. */}}
{{- define "dp.server" -}}
{{ include "dp.container" . }}
{{- if .Values.record.urlSecretRef.name }}
volumeMounts:
  - {name: record, mountPath: /etc/record, readOnly: true}
{{- end }}
{{- end }}

{{- define "dp.serverArgs" -}}
- --namespace={{ .Release.Namespace }}
{{- with .Values.namespaces }}
- --namespaces={{ join "," . }}
{{- end }}
- --heartbeat={{ .Values.executors.heartbeat }}
- --start-timeout={{ .Values.executors.startTimeout }}
{{- $defaults := deepCopy .Values.workspaces.defaults }}
{{- with .Values.image.pullSecrets }}
{{- $defaults = merge $defaults (dict "pods" (dict "imagePullSecrets" .)) }}
{{- end }}
- {{ printf "--workspace-defaults=%s" (toJson $defaults) | quote }}
- {{ printf "--workspace-ceilings=%s" (toJson .Values.workspaces.ceilings) | quote }}
- --log-level={{ .Values.logLevel }}
{{- end }}

{{- define "dp.serverEnv" -}}
{{- if .Values.record.urlSecretRef.name -}}
- name: DP_RECORD_URL
  valueFrom:
    secretKeyRef: {{ toJson .Values.record.urlSecretRef }}
{{- else -}}
- name: PASSWORD
  valueFrom:
    secretKeyRef: {name: datapipelines-postgresql, key: password}
- name: DP_RECORD_URL
  value: postgres://datapipelines:$(PASSWORD)@datapipelines-postgresql/datapipelines?sslmode=disable
{{- end }}
{{- with .Values.pods.env }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "dp.probes" -}}
startupProbe:
  httpGet: {path: /readyz, port: probes}
  periodSeconds: 1
  timeoutSeconds: 5
  failureThreshold: 300
readinessProbe:
  httpGet: {path: /readyz, port: probes}
  periodSeconds: 5
  timeoutSeconds: 5
livenessProbe:
  httpGet: {path: /healthz, port: probes}
  periodSeconds: 20
  timeoutSeconds: 5
lifecycle:
  # The pod serves until its Service has stopped sending it calls.
  preStop:
    sleep: {seconds: 3}
{{- end }}
