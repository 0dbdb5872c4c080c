# `make demo` and `make test` each work as the first command on a fresh clone.

export AWS_EC2_METADATA_DISABLED := true
# With cgo, each program would need the system's linker, which takes several times as long.
export CGO_ENABLED := 0

CONDA := $(firstword $(foreach program,micromamba mamba conda,$(shell command -v $(program))))
TOOLS := $(CURDIR)/.tools
# The sandbox's corrections subclass moto's own classes, so its version is exact.
PACKAGES := moto=5.1.22 flask flask-cors postgresql=18 kubernetes-server=1.34 kubernetes-client=1.34 etcd kubernetes-helm=4 jq
LINTER := golangci-lint=2.12.2 actionlint shellcheck
# Together they are over a gigabyte, so only check-deploy installs them.
DEPLOY_CHECKERS := docker-compose goreleaser opentofu terraform-provider-aws=6
# These are for Linux only.
IMAGE_CHECKERS := buildah netavark runc
AXE := axe-core@4.14.1
# npm only fetches axe-core, for the browser tests. Where there is none, conda-forge's is installed.
NODE := nodejs=22

# A stamp is named after what it installed, so a changed list is installed again.
stamp = .tools/.installed-$(firstword $(shell echo '$(1)' | cksum))
define install
	@test -n "$(CONDA)" || { echo "This needs micromamba, mamba or conda on PATH." >&2; exit 1; }
	"$(CONDA)" $$(test -d .tools/conda-meta && echo install || echo create) --yes --quiet --prefix "$(TOOLS)" --override-channels --channel conda-forge $(1)
	@touch $@
endef

.PHONY: build tools programs chromium pgbouncer demo dev test test-fast test-long race fuzz chaos compatible baseline dump bench linter lint generate schemas

build:
	go build -ldflags=-w -o bin/ ./cmd/...

tools: programs chromium pgbouncer $(call stamp,$(AXE))

# The sandbox's programs and PostgreSQL, which are all that the demo needs.
programs: $(call stamp,$(PACKAGES))

$(call stamp,$(PACKAGES)):
	$(call install,$(PACKAGES))

$(call stamp,$(LINTER)): | programs
	$(call install,$(LINTER))

$(call stamp,$(DEPLOY_CHECKERS)): | programs
	$(call install,$(DEPLOY_CHECKERS))

$(call stamp,$(IMAGE_CHECKERS)): | programs
	$(call install,$(IMAGE_CHECKERS))

$(call stamp,$(NODE)): | programs
	$(call install,$(NODE))

# It looks every time, since the browser is the system's, and may have gone while .tools stayed.
chromium: | programs
	@deploy/local/chromium.sh .tools/bin/chromium

# After the browser, since apt takes one install at a time.
pgbouncer: | chromium
	@deploy/local/pgbouncer.sh .tools/bin/pgbouncer

$(call stamp,$(AXE)): | programs $(if $(shell command -v npm),,$(call stamp,$(NODE)))
	mkdir -p .tools/axe-core
	cd .tools/axe-core && tar -xzf "$$(PATH="$$PATH:$(TOOLS)/bin" npm pack --loglevel error $(AXE))" --strip-components 1 package/axe.min.js
	@touch $@

demo dev: programs build
	@deploy/local/$@.sh

# Most tests wait on other processes, so more run at once than there are cores. .ci/run vets everything once.
test: tools
	go test -vet=off -parallel 6 -timeout 30m ./...

# It keeps the tests' programs, since linking them takes far longer than running them. That needs packages with different names.
FAST = $(shell go list ./... | grep -Ev '/(cmd|sandbox|e2e|localpg|tools|resource/kube)(/|$$)')
test-fast:
	@mkdir -p bin/test
	@go test -short -vet=off -count 1 -cover -coverprofile bin/test/coverage -o bin/test/ $(FAST)
	@awk -f .ci/coverage.awk bin/test/coverage

# The scenes that are too slow for .ci/run. Each is in a file with the tag, and its name starts with TestLong.
test-long: tools
	go test -vet=off -tags long -run '^TestLong' -parallel 4 -timeout 60m ./...

race: tools
	CGO_ENABLED=1 go test -race -parallel 4 -timeout 40m ./...

# Each has its number of runs. BENCH=Sweep picks one of them.
BENCHMARKS := Karpenter=10x Resume=2x Accepting=2x ListsAndReads=200x Sweep=1x OpenPages=1x Refresh=3x Preflight=3x
bench: programs
	@chosen=$$(printf '%s\n' $(BENCHMARKS) | grep -e '$(BENCH).*=') || \
	  { echo 'BENCH=$(BENCH) matches none of:' $$(printf '%s\n' $(BENCHMARKS) | cut -d= -f1) >&2; exit 1; }; \
	for one in $$chosen; do go test -vet=off -run '^$$' -bench $${one%=*} -benchtime $${one#*=} -timeout 30m ./internal/e2e || exit; done

FUZZ = go test -run '^$$' -fuzztime $(or $(FUZZTIME),20s) -fuzzminimizetime 2s
fuzz:
	$(FUZZ) -fuzz FuzzRequests ./internal/validate
	$(FUZZ) -fuzz FuzzConfig ./internal/config
	$(FUZZ) -fuzz FuzzPolicy ./internal/cloud/policydoc

# SEED=7 repeats a run, and SEEDS="1 2 3" makes several in a row.
chaos: programs
	go test -vet=off -v -count 1 -timeout 0 -run '^TestChaos$$' ./internal/e2e -seeds "$(or $(SEEDS),$(SEED),1)"

# oasdiff takes half a minute to build, so it runs only if there is a difference to judge.
compatible:
	cmp -s api/baseline/openapi.yaml api/openapi.yaml || \
	  go tool -modfile=tools.mod oasdiff breaking api/baseline/openapi.yaml api/openapi.yaml --severity-levels api/baseline/levels.txt --fail-on WARN

# At a release, these two record what later ones must keep working.
baseline: compatible
	cp api/openapi.yaml api/baseline/openapi.yaml

dump: programs
	@test -x "$(FITOUT)" -a -n "$(NAME)" || { echo "Give the release's program and the dump's name: make dump FITOUT=bin/fitout NAME=v1.2.0" >&2; exit 1; }
	go test -vet=off -tags dump -v -count 1 -run '^TestMakeADump$$' ./internal/e2e -dump-program "$(abspath $(FITOUT))" -dump-name "$(NAME)"

linter: $(call stamp,$(LINTER))

# The linter caches findings by content, yet with their paths. With another checkout's, it reports what it should exclude.
# Without a limit, it takes about three times the memory in CI, and is no faster.
lint: export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache$(CURDIR)
lint: linter
	GOMEMLIMIT=3GiB .tools/bin/golangci-lint run
	.tools/bin/shellcheck --external-sources deploy/github/*.sh deploy/try.sh deploy/local/image.sh
	.tools/bin/helm lint --strict --quiet deploy/helm --set image.repository=fitout,image.tag=v1,serviceMonitor.enabled=true
	.tools/bin/actionlint -shellcheck .tools/bin/shellcheck deploy/github/workflow.yml

.PHONY: check-deploy check-image
check-deploy: build $(call stamp,$(DEPLOY_CHECKERS))
	.tools/bin/docker-compose config --quiet
	.tools/bin/goreleaser check
	.tools/bin/tofu fmt -check -diff deploy/terraform
	deploy/local/terraform.sh
	deploy/local/installed.sh
	$(MAKE) check-image

check-image: build $(call stamp,$(IMAGE_CHECKERS))
	deploy/local/image.sh

# Not part of generate, since it has to link the program. A test fails when it is due.
schemas: build
	bin/fitout schema >deploy/schemas/request.json

SQLC_SUM = { grep sqlc-dev/sqlc tools.mod; cat migrations/*.sql internal/store/sqlc.yaml internal/store/queries/*.sql internal/store/*.gen.go; } | cksum
OPENAPI_SUM = { grep oapi-codegen/v2 tools.mod; cat api/*.yaml api/*.gen.go internal/httpapi/*.yaml internal/httpapi/*.gen.go; } | cksum
TEMPL_SUM = { grep a-h/templ tools.mod; find web -name '*.templ' -o -name '*_templ.go' | sort | xargs cksum; } | cksum

# The generators take minutes to build, so each runs only if what it reads or writes has changed since it last did.
generate: export LC_ALL := C
generate: programs
	$(OPENAPI_SUM) | cmp -s - api/openapi.sum || { \
	  go build -modfile=tools.mod -o .tools/bin/ github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen && \
	  (cd api && "$(TOOLS)/bin/oapi-codegen" -config oapi-codegen.yaml openapi.yaml) && \
	  (cd internal/httpapi && "$(TOOLS)/bin/oapi-codegen" -config oapi-codegen.yaml ../../api/openapi.yaml) && $(OPENAPI_SUM) > api/openapi.sum; }
	$(SQLC_SUM) | cmp -s - internal/store/sqlc.sum || { \
	  go build -modfile=tools.mod -o .tools/bin/ github.com/sqlc-dev/sqlc/cmd/sqlc && \
	  .tools/bin/sqlc generate --file internal/store/sqlc.yaml && $(SQLC_SUM) > internal/store/sqlc.sum; }
	$(TEMPL_SUM) | cmp -s - web/templ.sum || { \
	  go build -modfile=tools.mod -o .tools/bin/ github.com/a-h/templ/cmd/templ && \
	  (cd web && "$(TOOLS)/bin/templ" generate -log-level warn) && $(TEMPL_SUM) > web/templ.sum; }
	go test -vet=off ./docs -update
