# From the top of the checkout: docker build --file deploy/Dockerfile --tag fitout .
# The bases have their full names, since buildah and Podman assume no registry.

FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS source
ARG TARGETOS
ARG TARGETARCH
ENV CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH GOFLAGS=-trimpath
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .

FROM source AS build
ARG VERSION=""
RUN --mount=type=cache,target=/root/.cache/go-build \
    go build -ldflags="-s -w -X github.com/fitout-eks/fitout/internal/cli.release=$VERSION" -o /out/ ./cmd/fitout

FROM source AS build-sandbox
RUN --mount=type=cache,target=/root/.cache/go-build \
    go build -ldflags="-s -w" -o /out/ ./cmd/fitout-sandbox

# The local AWS of docker-compose.yml. It is no part of a deployment.
FROM docker.io/condaforge/miniforge3 AS sandbox
WORKDIR /opt/fitout
COPY Makefile ./
RUN mamba install --yes make && make programs && mamba clean --all --yes
COPY --from=build-sandbox /out/fitout-sandbox bin/
ENV PATH=/opt/fitout/bin:/opt/fitout/.tools/bin:$PATH HOME=/tmp
USER 65532:65532
ENTRYPOINT ["fitout-sandbox"]

# One static program, which has the time zones, and the certificate authorities. It has no PostgreSQL, so it needs FITOUT_DATABASE_URL.
FROM scratch AS fitout
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/fitout /usr/local/bin/
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/fitout"]
CMD ["serve", "--listen", ":8080", "--log-format", "json"]
