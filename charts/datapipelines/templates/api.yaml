{{- $api := list . "api" -}}
{{- $oidc := .Values.api.oidc -}}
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
          {{- include "dp.server" . | nindent 10 }}
          args:
            - api
            {{- include "dp.serverArgs" . | nindent 12 }}
            {{- if $oidc.issuer }}
            {{- $url := or $oidc.url (print "https://" (required "api.oidc takes its url, or ingress.host" .Values.ingress.host)) }}
            - {{ print "--url=" $url | quote }}
            - {{ print "--oidc-issuer=" $oidc.issuer | quote }}
            - {{ print "--oidc-client-id=" (required "api.oidc takes a clientId" $oidc.clientId) | quote }}
            - {{ print "--oidc-scopes=" (join "," $oidc.scopes) | quote }}
            - {{ print "--oidc-username-claim=" $oidc.usernameClaim | quote }}
            - {{ print "--oidc-groups-claim=" $oidc.groupsClaim | quote }}
            - {{ print "--oidc-prefix=" $oidc.prefix | quote }}
            {{- end }}
            {{- with .Values.api.promotionUrl }}
            - {{ print "--promotion-url=" . | quote }}
            {{- end }}
          env:
            {{- include "dp.serverEnv" . | nindent 12 }}
            {{- with $oidc.secretName }}
            - {name: DP_OIDC_CLIENT_SECRET, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: clientSecret}}}
            {{- end }}
          ports:
            - {name: http, containerPort: 8000}
            - {name: endpoints, containerPort: 8001}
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
---
# The published endpoints and nothing else, so this one may be public.
apiVersion: v1
kind: Service
metadata:
  {{- include "dp.metadata" (list . "endpoints") | nindent 2 }}
spec:
  selector:
    {{- include "dp.selector" "api" | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: endpoints}
