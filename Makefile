# gomca needs only Go and make. `make help` lists the targets.
GO     ?= go
PREFIX ?= /usr/local

# The components for UCX, libfabric and PMIx need cgo and the library's headers, and
# each has a build tag. FABRICS=ucx names those to build, and FABRICS= none.
HAS_CGO := $(filter 1,$(shell $(GO) env CGO_ENABLED))
found    = $(if $(HAS_CGO),$(shell pkg-config --exists $(2) 2>/dev/null && echo $(1)))
ifeq ($(origin FABRICS),undefined)
FABRICS := $(strip $(call found,ucx,ucx) $(call found,ofi,libfabric) $(call found,pmix,pmix))
endif
comma          := ,
TAG_LIST       := $(subst $() ,$(comma),$(FABRICS))
TAGS           := -tags=$(TAG_LIST)
export CGO_CPPFLAGS += $(foreach tag,$(FABRICS),$(shell pkg-config --cflags $(subst ofi,libfabric,$(tag))))

# OUT is where bin/, lib/ and include/ go.
OUT ?= .
# Symbols and debugging information would be a third of each executable. GO_LDFLAGS= keeps them.
GO_LDFLAGS ?= -s -w
# gRPC's pages of traces, which nothing serves, would keep the linker from dropping any unused method.
BUILD_FLAGS  = -tags=grpcnotrace -ldflags="$(GO_LDFLAGS)"
FABRIC_FLAGS = -tags=grpcnotrace,$(TAG_LIST) -ldflags="$(GO_LDFLAGS)"

# The plugins are links to two executables, one with cgo and one without, which look at the name that they run under.
plugins_of       = $(notdir $(foreach component,$(1),$(wildcard plugins/mca_*_$(component))))
PORTABLE_PLUGINS = $(filter-out $(call plugins_of,ucx ofi pmix),$(call plugins_of,*))
link_plugins     = for name in $(2); do ln -sf $(1) "$(OUT)/bin/$$name"; done

.PHONY: all browser arm64 debuggers huge providers modules packaging commands fabrics lib install-lib demo test soak race lint install install-source generate clean help

all: commands fabrics lib layers ## build everything that this machine can

commands: ## build the commands and the plugins that need no C into bin/
	CGO_ENABLED=0 $(GO) build $(BUILD_FLAGS) -o "$(OUT)/bin/" ./cmd/... ./internal/tools/mca-plugins
	$(call link_plugins,mca-plugins,$(PORTABLE_PLUGINS))

fabrics: ## build the plugins for UCX, libfabric and PMIx into bin/
ifneq ($(FABRICS),)
	$(GO) build $(FABRIC_FLAGS) -o "$(OUT)/bin/mca-plugins-fabric" ./internal/tools/mca-plugins
	$(call link_plugins,mca-plugins-fabric,$(call plugins_of,$(FABRICS)))
	$(GO) build $(FABRIC_FLAGS) -o "$(OUT)/bin/mcabench-fabric" ./cmd/mcabench
endif
	$(if $(filter ucx,$(FABRICS)),,@echo "left out the components named ucx: they need a C compiler, pkg-config and UCX (libucx-dev)")
	$(if $(filter ofi,$(FABRICS)),,@echo "left out pml/ofi and btl/ofi: they need a C compiler, pkg-config and libfabric (libfabric-dev)")
	$(if $(filter pmix,$(FABRICS)),,@echo "left out bootstrap/pmix: it needs a C compiler, pkg-config and PMIx (libpmix-dev)")

# The C library needs cgo.
VERSION := $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' mca/*.go)
LINK_LIB = -Wl,-soname,libmpi_abi.so.1,--wrap,pthread_create,--wrap,pthread_getattr_np,--wrap,mmap,-T,$(CURDIR)/abi/libmpi/start.ld,--version-script,$(CURDIR)/abi/libmpi/exports.map
# pkgconfig writes the files for pkg-config into $(1), for the headers in $(2) and the library in $(3).
pkgconfig = install -d "$(1)" && for name in gomca gomca-shmem; do \
	sed 's|@INCLUDE@|$(2)|; s|@LIB@|$(3)|; s|@VERSION@|$(VERSION)|' abi/libmpi/gomca.pc.in >"$(1)/$$name.pc"; done

lib: ## build the C library into lib/ and include/
ifeq ($(HAS_CGO),)
	@echo "left out the C library (lib/libmpi_abi.so.1, include/): it needs a C compiler"
else
	$(GO) build -tags=libmpi$(if $(FABRICS),$(comma)$(TAG_LIST)) -buildmode=c-shared -buildvcs=false -ldflags="-w '-extldflags=\"$(LINK_LIB)\"'" -o "$(OUT)/lib/libmpi_abi.so.1" ./abi/libmpi
	rm -f "$(OUT)/lib/libmpi_abi.so.h"
	ln -sf libmpi_abi.so.1 "$(OUT)/lib/libmpi_abi.so"
	install -d "$(OUT)/include"
	install -C -m 644 abi/libmpi/include/*.h "$(OUT)/include"
	install -C -D -m 644 -t "$(OUT)/include/mpp" abi/libmpi/include/mpp/*.h
	$(call pkgconfig,$(OUT)/lib/pkgconfig,$${pcfiledir}/../../include,$${pcfiledir}/..)
endif

include abi/layers/layers.mk

demo: commands ## solve the heat equation on 4 ranks, and show what carried the messages
	CGO_ENABLED=0 $(GO) build $(BUILD_FLAGS) -o bin/examples/ ./examples/heat
	bin/mcarun -n 4 --timeout 120 --mca mca_base_report 1 bin/examples/heat

# The tests fetch nothing, and some need more modules than a build does.
modules:
	$(GO) mod download

test: modules ## run the tests
	$(GO) test $(TAGS) -timeout 30m ./...

SOAK ?= 10m
soak: ## kill and stop processes of random jobs for SOAK, over every transport
	GOMCA_TEST_FABRICS=all $(GO) test $(TAGS) -count 1 -timeout 0 -v ./tests/chaos -seed 0 -time $(SOAK)

# One package at a time, since the detector makes each of them fill the CPUs.
race: modules ## run the tests under the race detector (needs a C compiler)
	$(GO) test $(TAGS) -race -p 1 -timeout 60m ./...

# Ranks start other arm64 programs, so the emulator is registered, in a namespace that ends with the tests.
arm64: ## run the data path's tests for arm64 (needs qemu-user-static and Linux 6.7)
	unshare -Urm sh -ec 'cd /proc/sys/fs; mount -t binfmt_misc none binfmt_misc; \
		cat /usr/lib/binfmt.d/qemu-aarch64.conf >binfmt_misc/register; cd "$$0"; \
		GOARCH=arm64 CGO_ENABLED=0 OMPI_MCA_mca_base_plugin_timeout=1m $(GO) test -timeout 30m ./mca/shm ./mca/ring ./mca/progress ./internal/objects/reduce ./mpi' "$(CURDIR)"

huge: ## test messages of over 4 GiB (needs 9 GiB of memory)
	$(GO) test -p 1 -timeout 30m ./tests ./mpi -run '64Bits|4GiB|Gigabytes' -huge
	$(GO) test $(TAGS) -timeout 30m ./tests/fabrics -run 4GiB -huge

providers: modules ## test Intel's psm3, and a provider that makes the demands of EFA, cxi, opx and verbs
	GOMCA_TEST_FABRICS=vendors $(GO) test $(TAGS) -timeout 30m -parallel 4 ./tests/fabrics ./mpi ./shmem \
		-run '^Test(Conformance|CPrograms|Finalize.*InVain|WaitingAndFloods|SuiteOnFabrics)$$|^TestSuite$$/ofi'

browser: ## open a profile's page in Chromium
	$(GO) test -timeout 30m ./tests/observe -run Browser -browser

debuggers: ## run a C program under gdb and Valgrind
	$(GO) test -timeout 30m ./abi/libmpi -run Debugger -debuggers

.PHONY: docs
docs: all modules ## run the commands that the manual shows
	$(GO) test -count 1 -timeout 30m ./tests -run DocsCommands -docs

packaging: modules ## test each way to install (needs the packages of .ci/install)
	$(GO) test -count 1 -timeout 30m ./tests -run '^TestPackaging' -packaging

lint: ## run go vet and golangci-lint
	$(GO) vet $(TAGS) ./...
	GOARCH=arm64 CGO_ENABLED=0 $(GO) vet ./...
	golangci-lint run --build-tags=$(TAG_LIST)$(if $(HAS_CGO),$(comma)libmpi)

install: all install-source install-lib install-layers ## install under PREFIX
	install -d "$(DESTDIR)$(PREFIX)/bin"
	find "$(OUT)/bin" -maxdepth 1 -name 'mca*' -type f -exec install -m 755 -t "$(DESTDIR)$(PREFIX)/bin" {} +
	find "$(OUT)/bin" -maxdepth 1 -name 'mca*' -type l -exec cp -P --remove-destination -t "$(DESTDIR)$(PREFIX)/bin" {} +

# The usual names, the headers and the library go in directories of their own, where they shadow no other MPI.
USUAL = $(DESTDIR)$(PREFIX)/lib/gomca/bin
install-lib: lib
	install -d "$(USUAL)"
	for name in mpirun mpiexec oshrun shmemrun; do ln -sf ../../../bin/mcarun "$(USUAL)/$$name"; done
	for name in ompi_info oshmem_info; do ln -sf ../../../bin/mcainfo "$(USUAL)/$$name"; done
ifneq ($(HAS_CGO),)
	for name in mpicc mpicxx mpic++ mpiCC oshcc oshcxx oshc++ shmemcc shmemcxx; do ln -sf ../../../bin/mcacc "$(USUAL)/$$name"; done
	install -m 755 "$(OUT)/lib/libmpi_abi.so.1" "$(USUAL)/.."
	ln -sf libmpi_abi.so.1 "$(USUAL)/../libmpi_abi.so"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/gomca" "$(OUT)"/include/*.h
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/gomca/mpp" "$(OUT)"/include/mpp/*.h
	$(call pkgconfig,$(DESTDIR)$(PREFIX)/lib/pkgconfig,$${pcfiledir}/../../include/gomca,$${pcfiledir}/../gomca)
endif

include abi/fortran/fortran.mk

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

include packaging/share.mk

dist: ## pack an installation as a tarball, a .deb and an .rpm, into DIST
include packaging/dist.mk

generate: ## rewrite the generated files (needs protoc and its Go generators)
	GOFLAGS=$(TAGS) $(GO) generate ./...

clean: ## remove what was built
	rm -rf bin build lib include dist heat.png

help: ## list the targets
	@sed -n 's/^\([a-z0-9]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 10
