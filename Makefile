# gomca needs only Go and make. `make help` lists the targets.
GO     ?= go
PREFIX ?= /usr/local

# The components for UCX and libfabric need cgo and the library's headers, and
# each has a build tag. FABRICS=ucx names those to build, and FABRICS= none.
HAS_CGO := $(filter 1,$(shell $(GO) env CGO_ENABLED))
found    = $(if $(HAS_CGO),$(shell pkg-config --exists $(2) 2>/dev/null && echo $(1)))
ifeq ($(origin FABRICS),undefined)
FABRICS := $(strip $(call found,ucx,ucx) $(call found,ofi,libfabric))
endif
comma          := ,
TAG_LIST       := $(subst $() ,$(comma),$(FABRICS))
TAGS           := -tags=$(TAG_LIST)
FABRIC_PLUGINS := $(foreach tag,$(FABRICS),$(wildcard ./plugins/mca_*_$(tag)))
export CGO_CPPFLAGS += $(foreach tag,$(FABRICS),$(shell pkg-config --cflags $(subst ofi,libfabric,$(tag))))

.PHONY: all demo test race lint install install-source generate clean help

all: ## build the commands and the plugins into bin/
	CGO_ENABLED=0 $(GO) build -o bin/ ./cmd/... ./plugins/...
	$(if $(FABRICS),$(GO) build $(TAGS) -o bin/ $(FABRIC_PLUGINS))
	$(if $(FABRICS),$(GO) build $(TAGS) -o bin/mcabench-fabric ./cmd/mcabench)
	$(if $(filter ucx,$(FABRICS)),,@echo "left out pml/ucx and spml/ucx: they need a C compiler, pkg-config and UCX (libucx-dev)")
	$(if $(filter ofi,$(FABRICS)),,@echo "left out pml/ofi and btl/ofi: they need a C compiler, pkg-config and libfabric (libfabric-dev)")

demo: all ## solve the heat equation on 4 ranks, and show what carried the messages
	CGO_ENABLED=0 $(GO) build -o bin/examples/ ./examples/heat
	bin/mcarun -n 4 --timeout 120 --mca mca_base_report 1 bin/examples/heat

test: ## run the tests
	$(GO) test $(TAGS) -timeout 30m ./...

race: ## run the tests under the race detector (needs a C compiler)
	$(GO) test $(TAGS) -race -timeout 60m ./...

lint: ## run go vet and golangci-lint
	$(GO) vet $(TAGS) ./...
	GOARCH=arm64 CGO_ENABLED=0 $(GO) vet ./...
	golangci-lint run --build-tags=$(TAG_LIST)

install: all install-source ## install under PREFIX
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/mca* "$(DESTDIR)$(PREFIX)/bin"

# mcaplugin new builds against these, and so needs neither a clone nor the network.
SHARE = $(DESTDIR)$(PREFIX)/share/gomca
install-source:
	rm -rf "$(SHARE)/src" "$(SHARE)/modules"
	install -d "$(SHARE)/src" "$(SHARE)/modules"
	tar -c --exclude '*_test.go' --exclude testdata go.mod go.sum LICENSE components internal mca mpi params registry shmem \
		| tar -x --no-same-owner -C "$(SHARE)/src"
	$(GO) mod download
	$(GO) mod download -json | sed -nE 's,.*"(GoMod|Zip)": ".*/cache/download/(.*)".*,\2,p' \
		| tar -c -C "$$($(GO) env GOMODCACHE)/cache/download" -T - | tar -x --no-same-owner -C "$(SHARE)/modules"
	chmod -R u+w,a+rX "$(SHARE)"

generate: ## rewrite the generated files (needs protoc and its Go generators)
	GOFLAGS=$(TAGS) $(GO) generate ./...

clean: ## remove what was built
	rm -rf bin heat.png

help: ## list the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 10
