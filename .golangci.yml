version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 30
    misspell:
      # Tests misspell the first two on purpose. SQLite knows a double by the third.
      ignore-rules: [soruce, paramaters, doub]
    thelper:
      # These take a subtest or a closure for a helper, and would have every testing.TB named tb.
      test: {begin: false}
      benchmark: {begin: false}
      tb: {name: false}
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments: [{allowed-packages: [github.com/onsi/gomega, github.com/onsi/ginkgo/v2]}]
    # Imports point down the layers only: surfaces, application, services, core, base.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["**/api/**", "**/internal/{fault,datatype,sqltext,cores}/**", "!$test"]
          deny:
            - {pkg: github.com/datapipelines-dev/datapipelines/, desc: the base imports only the base}
          allow:
            - github.com/datapipelines-dev/datapipelines/api
            - github.com/datapipelines-dev/datapipelines/internal/datatype
            - github.com/datapipelines-dev/datapipelines/internal/fault
            - github.com/datapipelines-dev/datapipelines/internal/sqltext
        no-cluster-below-services:
          files: ["**/api/**", "**/internal/{fault,datatype,sqltext,validate,plan,schedule,endpoint,dashboard,engine,calculator,script,scratch,source,tabular,result,dbt,jinja,sample,explain}/**", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: the core has no Kubernetes client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the core has no Kubernetes client}
            - {pkg: net/http, desc: the core has no HTTP server}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/access, desc: a service is above the core}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/dispatch, desc: a service is above the core}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/executor, desc: a service is above the core}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/lifecycle, desc: a service is above the core}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/manifest, desc: a service is above the core}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/record, desc: a service is above the core}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/workspace, desc: a service is above the core}
        no-application-below-it:
          files: ["**/internal/**", "!**/internal/{app,cli,rest,mcp,apipod,remote,controller,webhook,local,web}/**", "!$test"]
          deny:
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/app, desc: only surfaces call the application}
        no-surfaces-below-them:
          files: ["**/internal/**", "!**/internal/{cli,rest,mcp,apipod,remote,controller,webhook,local,web}/**", "!$test"]
          deny:
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/cli, desc: surfaces are the top layer}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/controller, desc: surfaces are the top layer}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/local, desc: surfaces are the top layer}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/rest, desc: surfaces are the top layer}
            - {pkg: github.com/datapipelines-dev/datapipelines/internal/webhook, desc: surfaces are the top layer}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/datapipelines-dev/datapipelines]
