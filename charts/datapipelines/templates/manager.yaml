{{- $manager := list . "manager" -}}
{{- $account := printf "system:serviceaccount:%s:datapipelines" .Release.Namespace -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "dp.metadata" $manager | nindent 2 }}
spec:
  {{- include "dp.rollout" $manager | nindent 2 }}
  template:
    metadata:
      {{- include "dp.podMetadata" $manager | nindent 6 }}
    spec:
      {{- include "dp.serverSpec" $manager | nindent 6 }}
      {{- if not .Values.record.urlSecretRef.name }}
      initContainers:
        # The password is made in the cluster, so the chart renders the same each time.
        - name: password
          {{- include "dp.container" . | nindent 10 }}
          args: [setup, password, --namespace={{ .Release.Namespace }}]
          resources: {{ toJson .Values.manager.resources }}
      {{- end }}
      containers:
        - name: manager
          {{- include "dp.server" . | nindent 10 }}
          args:
            - manager
            {{- include "dp.serverArgs" . | nindent 12 }}
            - --service-accounts={{ $account }}-manager,{{ $account }}-api
            - --executor-image=$(EXECUTOR_IMAGE)
            - --executor-pull-policy={{ .Values.image.pullPolicy }}
            - --executor-network-policy={{ .Values.networkPolicy.enabled }}
            - --history-retention={{ .Values.record.retention.history }}
            - --event-retention={{ .Values.record.retention.events }}
            - --audit-retention={{ .Values.record.retention.audit }}
          env:
            # Kustomize can replace the image here, and not in an argument.
            - name: EXECUTOR_IMAGE
              value: {{ include "dp.image" . | quote }}
            {{- include "dp.serverEnv" . | nindent 12 }}
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: metrics, containerPort: 8080}
            - {name: probes, containerPort: 8081}
          {{- include "dp.probes" . | nindent 10 }}
          resources: {{ toJson .Values.manager.resources }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "dp.metadata" (list . "webhook") | nindent 2 }}
spec:
  selector:
    {{- include "dp.selector" "manager" | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: metrics, port: 8080, targetPort: metrics}
