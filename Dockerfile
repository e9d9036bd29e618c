ARG NODE_IMAGE=node:22-bookworm-slim
ARG BUILD_IMAGE=golang:1.26-bookworm
# Another base must have no C library, or be of the same release as BUILD_IMAGE.
ARG RUNTIME_IMAGE=scratch

FROM ${NODE_IMAGE} AS web
WORKDIR /src
COPY internal/web/package.json internal/web/package-lock.json ./
RUN --mount=type=cache,target=/root/.npm npm ci --no-audit --no-fund
COPY internal/web .
RUN npm run build

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
COPY --from=web /src/dist/ui internal/web/dist/ui
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    go build -buildvcs=false -ldflags='-s -w' -o /out/dp ./cmd/dp
# DuckDB needs the C and C++ libraries. Nothing needs a shell.
RUN cp --parents --dereference $(ldd /out/dp | grep -o '/[^ ]*') /etc/ssl/certs/ca-certificates.crt /out && \
    cp --parents --recursive /usr/share/zoneinfo /out && \
    echo 'nonroot:x:65532:65532::/tmp:' >/out/etc/passwd && \
    mkdir -m 1777 /out/tmp

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title=Datapipelines
COPY --from=build /out/ /
# A library makes a cache folder as the program starts, also where the root is read-only.
ENV XDG_CACHE_HOME=/dev/shm
USER 65532:65532
ENTRYPOINT ["/dp"]
