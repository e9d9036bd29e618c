executors: {heartbeat: 5s, startTimeout: 1m}
workspaces:
  defaults:
    pool:
      resources: {cpu: 10m, memory: 768Mi}
manager:
  resources: {requests: {cpu: 50m}}
api:
  resources: {requests: {cpu: 50m}}
