{{- if not .Values.record.urlSecretRef.name }}
{{- $postgresql := list . "postgresql" -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "dp.metadata" $postgresql | nindent 2 }}
spec:
  replicas: 1
  serviceName: datapipelines-postgresql
  selector:
    matchLabels:
      {{- include "dp.selector" "postgresql" | nindent 6 }}
  template:
    metadata:
      {{- include "dp.podMetadata" $postgresql | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- include "dp.podSpec" . | nindent 6 }}
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: postgresql
          image: {{ quote .Values.postgresql.image }}
          imagePullPolicy: IfNotPresent
          {{- include "dp.restricted" . | nindent 10 }}
          command:
            - bash
            - -c
            - |
              {{- .Files.Get "files/postgresql.sh" | trim | nindent 14 }}
          env:
            - {name: PGDATA, value: /data/record}
            - {name: PGHOST, value: /tmp}
            - {name: PGUSER, value: datapipelines}
          ports:
            - {name: postgresql, containerPort: 5432}
          # There is no liveness probe: a restart would only begin a long recovery again.
          readinessProbe:
            exec:
              command: [pg_isready, --quiet]
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson .Values.postgresql.resources }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: password, mountPath: /etc/password, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: password
          secret: {secretName: datapipelines-postgresql}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.postgresql.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ quote .Values.postgresql.storage.size }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "dp.metadata" $postgresql | nindent 2 }}
spec:
  selector:
    {{- include "dp.selector" "postgresql" | nindent 4 }}
  ports:
    - {name: postgresql, port: 5432, targetPort: postgresql}
{{- end }}
