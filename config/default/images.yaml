# The manager learns the executors' image from a variable.
images:
  - {kind: Deployment, path: spec/template/spec/containers/env/value}
