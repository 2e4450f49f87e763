# gomca needs only Go and make. `make help` lists the targets.
GO     ?= go
PREFIX ?= /usr/local

.PHONY: all demo test race lint install install-source generate clean help

all: ## build the commands and the plugins into bin/
	CGO_ENABLED=0 $(GO) build -o bin/ ./cmd/... ./plugins/...

demo: all ## solve the heat equation on 4 ranks, and show what carried the messages
	CGO_ENABLED=0 $(GO) build -o bin/examples/ ./examples/heat
	bin/mcarun -n 4 --timeout 120 --mca mca_base_report 1 bin/examples/heat

test: ## run the tests
	$(GO) test -timeout 30m ./...

race: ## run the tests under the race detector (needs a C compiler)
	$(GO) test -race -timeout 60m ./...

lint: ## run go vet and golangci-lint
	$(GO) vet ./...
	GOARCH=arm64 CGO_ENABLED=0 $(GO) vet ./...
	golangci-lint run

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
	$(GO) generate ./...

clean: ## remove what was built
	rm -rf bin heat.png

help: ## list the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 10
