# The one image of the manager, the API and the executors. Set the repository to where you pushed it.
image:
  repository: datapipelines
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets. Executors look for the same names in their own namespaces.
  pullSecrets: []

# The only namespaces to serve, which must exist. The installation then has no right to Secrets,
# pods or pipelines in any other but its own. If empty, every namespace is a workspace.
namespaces: []

# Both have the fields of a Workspace's spec. The defaults fill in what a namespace's Workspace
# leaves out, and no Workspace may ask for more than the ceilings.
workspaces:
  defaults: {}
  ceilings: {}

executors:
  # How often an executor is heard from. After three silences its runs end as instance_lost.
  heartbeat: 15s
  # How long a run waits for a pod.
  startTimeout: 3m

# The record is the PostgreSQL database of run history, results, releases and the audit log.
record:
  # A Secret, in the release's namespace, with the URL of your own database. Without a name, the
  # chart runs the one that `postgresql` describes. If the Secret has a ca.crt, the URL may name it
  # with sslrootcert=/etc/record/ca.crt.
  urlSecretRef:
    name: ""
    key: uri
  retention:
    history: 2160h
    events: 168h
    # 720h at least.
    audit: 8760h

postgresql:
  # Another major version cannot read this one's volume.
  image: postgres:17
  storage:
    size: 10Gi
    # The cluster's default class, if empty.
    className: ""
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

manager:
  replicas: 2
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

api:
  replicas: 2
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  # Sign-in with a browser, which is off without an issuer.
  oidc:
    issuer: ""
    clientId: ""
    # A Secret whose key clientSecret holds the client's secret.
    secretName: ""
    # The API's own URL. The default is https://<ingress.host>.
    url: ""
    scopes: [email, profile]
    usernameClaim: email
    groupsClaim: groups
    prefix: "oidc:"
  # The API of the next deployment, to which releases are promoted.
  promotionUrl: ""

# Settings of the chart's own pods. Those of executors are in workspaces.defaults.pods.
pods:
  labels: {}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""
  # More variables for the manager and the API, such as OTEL_EXPORTER_OTLP_ENDPOINT.
  env: []

logLevel: info

ingress:
  enabled: false
  className: ""
  host: ""
  # A kubernetes.io/tls Secret. Leave it empty only if TLS ends before the Ingress.
  tlsSecretName: ""
  annotations: {}

# The Service datapipelines-endpoints has the published endpoints and nothing else. Its Ingress is
# apart from the one above, so that endpoints can be public while the rest is not.
endpoints:
  ingress:
    enabled: false
    className: ""
    host: ""
    tlsSecretName: ""
    annotations: {}

networkPolicy:
  enabled: true
  # Who may reach each port, as a NetworkPolicy's peers. If empty, anyone may. The kube-apiserver
  # calls the webhooks, and carries the command line's calls to the API; no selector matches it.
  webhookFrom: []
  apiFrom: []
  endpointsFrom: []
  metricsFrom:
    - namespaceSelector: {}

# Both need the Prometheus Operator's CRDs.
monitoring:
  serviceMonitor: false
  alertRules: false
  # The labels by which your Prometheus selects them.
  labels: {}
