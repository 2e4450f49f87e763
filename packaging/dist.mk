# make dist: one installation, as a tarball, a .deb and an .rpm. See docs/install.md.
DIST   ?= dist
ARCH    = $(shell $(GO) env GOARCH)
PACKAGE = gomca-$(VERSION)-$(shell $(GO) env GOOS)-$(ARCH)
NFPM   ?= $(HOST_GO) run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.46.3

# The C parts are built against the headers and libraries of an old glibc, so that they run on that and every later one.
MACHINE      := $(shell uname -m)
CONDA_GLIBC  := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/gomca-glibc-2.28
CONDA_SYSROOT = $(CONDA_GLIBC)/$(MACHINE)-conda-linux-gnu/sysroot
ifeq ($(origin SYSROOT),undefined)
SYSROOT := $(if $(HAS_CGO),$(if $(or $(wildcard $(CONDA_SYSROOT)),$(shell command -v micromamba 2>/dev/null)),$(CONDA_SYSROOT)))
endif
# Without -B gcc would still prefer this machine's libraries. /usr/include comes last, for the fabrics' headers.
DIST_CC = $(CC)$(if $(SYSROOT), --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -idirafter /usr/include)
GLIBC   = $(if $(HAS_CGO),2.$(shell echo __GLIBC_MINOR__ | $(DIST_CC) -include features.h -E -P - | tail -n 1))

.PHONY: dist sysroot

$(CONDA_SYSROOT):
	micromamba create -y -q -p "$(CONDA_GLIBC)" -c conda-forge sysroot_linux-$(subst x86_64,64,$(MACHINE))=2.28 >/dev/null

sysroot: $(SYSROOT) ## fetch glibc 2.28 for dist (needs micromamba), and print its directory
	@echo $(SYSROOT)

# The build is apart from the usual one, whose objects are for this machine's glibc. The packages'
# files are laid out in ROOT. The dots hide both from the tools that walk the source.
DIST_OUT = build/.dist
ROOT     = $(DIST)/.root
OPT      = $(ROOT)/opt/gomca
NFPM_ENV = VERSION=$(VERSION) ARCH=$(ARCH) ROOT="$(ROOT)" \
	DEB_LIBC="$(if $(GLIBC),libc6 (>= $(GLIBC)))" RPM_LIBC="$(if $(GLIBC),glibc >= $(GLIBC))"
# expose links the files $(1) of the installation into the directory $(2) of /usr.
expose = install -d "$(ROOT)/usr/$(2)" && ln -sr -t "$(ROOT)/usr/$(2)" $(addprefix "$(OPT)"/,$(1))

dist: $(SYSROOT)
	rm -rf $(DIST_OUT) "$(ROOT)"
	$(MAKE) install CC="$(DIST_CC)" OUT=$(DIST_OUT) DESTDIR= PREFIX="$(OPT)"
	cp -R LICENSE README.md CHANGELOG.md docs "$(OPT)"
	$(call expose,$(addprefix bin/,$(COMMANDS)),bin)
	$(call expose,share/man/man1/*,share/man/man1)
	$(call expose,share/man/man7/*,share/man/man7)
	$(call expose,share/bash-completion/completions/*,share/bash-completion/completions)
	$(call expose,share/zsh/site-functions/*,share/zsh/site-functions)
	$(call expose,share/zsh/site-functions/*,share/zsh/vendor-completions)
	$(call expose,share/modulefiles/gomca/*,share/modulefiles/gomca)
	$(call expose,share/modulefiles/gomca/*,share/modules/modulefiles/gomca)
ifneq ($(HAS_CGO),)
	install -D -m 644 -t "$(ROOT)/usr/share/pkgconfig" "$(OPT)"/lib/pkgconfig/*.pc
	sed -i 's|$${pcfiledir}/\.\./\.\.|/opt/gomca|; s|$${pcfiledir}/\.\.|/opt/gomca/lib|' "$(ROOT)"/usr/share/pkgconfig/*.pc
endif
	chmod -R u=rwX,go=rX "$(ROOT)"
	tar -czf "$(DIST)/$(PACKAGE).tar.gz" --owner=0 --group=0 --transform 's/^gomca/$(PACKAGE)/S' -C "$(ROOT)/opt" gomca
	for format in deb rpm; do $(NFPM_ENV) $(NFPM) package -f packaging/nfpm.yaml -p $$format -t "$(DIST)" || exit; done
	rm -rf $(DIST_OUT) "$(ROOT)"
	$(if $(HAS_CGO),@echo "the C parts need glibc $(GLIBC) or later$(if $(SYSROOT),,; install micromamba or give SYSROOT=DIR to build them for 2.28)")
