{{- $api := list . "api" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "dp.metadata" $api | nindent 2 }}
spec:
  {{- include "dp.rollout" $api | nindent 2 }}
  template:
    metadata:
      {{- include "dp.podMetadata" $api | nindent 6 }}
    spec:
      {{- include "dp.serverSpec" $api | nindent 6 }}
      containers:
        - name: api
          {{- include "dp.container" . | nindent 10 }}
          args:
            - api
            {{- include "dp.serverArgs" . | nindent 12 }}
          env:
            {{- include "dp.serverEnv" . | nindent 12 }}
          ports:
            - {name: http, containerPort: 8000}
            - {name: metrics, containerPort: 8080}
            - {name: probes, containerPort: 8081}
          {{- include "dp.probes" . | nindent 10 }}
          resources: {{ toJson .Values.api.resources }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "dp.metadata" $api | nindent 2 }}
spec:
  selector:
    {{- include "dp.selector" "api" | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
    - {name: metrics, port: 8080, targetPort: metrics}
