{{/* Ready pods do not prove that the kube-apiserver can reach them. This hook does. */}}
{{- $setup := list . "setup" -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "dp.metadata" $setup | nindent 2 }}
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata:
      {{- include "dp.podMetadata" $setup | nindent 6 }}
    spec:
      serviceAccountName: datapipelines-manager
      restartPolicy: Never
      {{- include "dp.podSpec" . | nindent 6 }}
      containers:
        - name: await-admission
          {{- include "dp.container" . | nindent 10 }}
          args: [setup, await-admission, --namespace={{ first .Values.namespaces | default .Release.Namespace }}]
          resources: {{ toJson .Values.manager.resources }}
