SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := build

# $(call with,GROUPS) installs what hack/tools lacks of these groups, and puts them on PATH.
with = exports=$$(hack/tools $(1)) && eval "$$exports" &&

.PHONY: build
build: web ## Write bin/dp, with the web UI.
	go build -o bin/dp ./cmd/dp

WEB := internal/web

.PHONY: web
web: $(WEB)/dist/ui/index.html ## Build the web UI, which dp embeds.

$(WEB)/dist/ui/index.html: $(WEB)/node_modules/.package-lock.json $(WEB)/index.html $(WEB)/vite.config.ts $(shell find $(WEB)/src)
	$(call with,npm) npm --prefix $(WEB) run build

%/node_modules/.package-lock.json: %/package-lock.json
	$(call with,npm) npm --prefix $* ci --no-audit --no-fund

VERSION := $(shell sed -n 's/^appVersion: //p' charts/datapipelines/Chart.yaml)
IMAGE ?= datapipelines:$(VERSION)
CONTAINER_TOOL ?= docker

.PHONY: image
image: ## Build IMAGE with CONTAINER_TOOL: docker, podman or buildah.
	$(CONTAINER_TOOL) build --tag $(IMAGE) .

.PHONY: chart
chart: ## Package the chart into bin/.
	$(call with,kubernetes) helm package charts/datapipelines --destination bin

ARCHIVE = dp-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH).tar.gz

.PHONY: dist
dist: web chart ## Package dp for this platform, with the web UI, and the chart into bin/, with their checksums.
	go build -ldflags='-s -w' -o bin/dist/dp ./cmd/dp
	tar -czf bin/$(ARCHIVE) LICENSE -C bin/dist dp && rm -r bin/dist
	cd bin && shasum -a 256 $(ARCHIVE) datapipelines-*.tgz >SHA256SUMS

.PHONY: demo demo-down
demo: build ## Start a local control plane with a sample workspace, and print a link into it.
	@hack/demo up
demo-down: ## Stop the demo, and delete its data.
	@hack/demo down

.PHONY: test
test: test-ui ## Run the tests against real PostgreSQL, PgBouncer, MariaDB, MySQL, kube-apiserver and Chromium.
	$(call with,kubernetes shells npm) TZ=Asia/Tokyo hack/servers run go test -timeout 25m ./...

.PHONY: test-ui
test-ui: build ## Test the web UI in Chromium, against dp dev. RUN=release picks some.
	$(call with,kubernetes postgres npm chromium) npm --prefix $(WEB) test -- $(RUN)

FUZZTIME ?= 30s

.PHONY: fuzz
fuzz: ## Fuzz each target for FUZZTIME. RUN=Decimal picks some.
	@git grep --untracked -oE '^func Fuzz[A-Za-z]*$(RUN)[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		echo "$$target"; go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 200x; \
	done

# Tests on real pods start a cluster of their own, unless E2E_IMAGE names an image for that of KUBECONFIG.
on-cluster = -tags e2e -count 1 -v $(if $(E2E_IMAGE),,-exec '$(CURDIR)/hack/cluster run')

.PHONY: test-e2e
test-e2e: build ## Test the chart and the image on real pods. RUN=Upgrade picks some.
	$(call with,kubernetes) go test $(on-cluster) ./test/e2e -run '$(RUN)' -parallel 6 -timeout 25m

FAULTS ?= 200
SEED ?= 1

.PHONY: soak
soak: build ## Deal FAULTS faults, in the order of SEED, to an installation at work on real pods.
	$(call with,kubernetes) go test $(on-cluster) ./test/e2e -run Soak -timeout $$(($(FAULTS) / 2 + 20))m -faults $(FAULTS) -seed $(SEED)

.PHONY: bench
bench: build $(if $(BENCH),,bench-cluster bench-ui) ## Measure against baselines taken in the same run. BENCH=DataPath/lineitem picks some.
	$(call with,kubernetes sqlglot) hack/servers run go test ./test/bench -v -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 30m

.PHONY: bench-ui
bench-ui: build ## Measure the web UI's frames only.
	$(call with,kubernetes postgres npm chromium) npm --prefix $(WEB) run bench

.PHONY: bench-cluster
bench-cluster: ## Measure runs on real pods only.
	$(call with,kubernetes) go test $(on-cluster) ./test/bench -run '^$$' -bench Cluster -benchtime 1x

.PHONY: lint
lint: $(WEB)/node_modules/.package-lock.json test/api/agent/node_modules/.package-lock.json ## Run the linters.
	$(call with,lint) golangci-lint run
	$(call with,npm) npm --prefix $(WEB) run lint && npm --prefix test/api/agent run lint

.PHONY: generate
generate: ## Write the generated files.
	go generate ./...

.PHONY: check-generated
check-generated: ## Fail if generating, or tidying go.mod, would change a file.
	@state() { git status --porcelain; git diff; }; before=$$(state); \
	go generate ./...; go mod tidy -diff; \
	[[ $$(state) == "$$before" ]] || { git status --short; echo "Generated files were out of date: commit them." >&2; exit 1; }

.PHONY: help
help: ## List these targets.
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /\t/' | expand -t 18
