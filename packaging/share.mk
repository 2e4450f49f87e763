# What an installation has for man, for the shells and for environment modules. See docs/install.md.
COMMANDS = $(notdir $(wildcard cmd/*))
# What the build itself runs is built for this machine, whatever GOARCH says.
HOST_GO  = CGO_ENABLED=0 GOOS= GOARCH= $(GO)
MAN      = $(OUT)/build/man

.PHONY: man install-share
install: install-share

# go-md2man has a go.mod of its own, so that the module's users do not depend on it.
man: ## make the man pages from the commands' help and the manual, in build/man/
	rm -rf "$(MAN)"
	mkdir -p "$(MAN)"
	$(HOST_GO) build -modfile=packaging/md2man.mod -o "$(MAN)/" github.com/cpuguy83/go-md2man/v2
	$(HOST_GO) build $(BUILD_FLAGS) -o "$(MAN)/" ./cmd/... ./internal/tools/man
	"$(MAN)/man" "$(MAN)"
	for page in "$(MAN)"/*.md; do "$(MAN)/go-md2man" -in "$$page" -out "$${page%.md}" || exit; done

# The usual names get their pages and completions beside their own directory, where those shadow no other MPI's.
PREFIX_SHARE = $(DESTDIR)$(PREFIX)/share
USUAL_SHARE  = $(DESTDIR)$(PREFIX)/lib/gomca/share
BASH_DIR     = bash-completion/completions
install-share: man install-lib install-fortran
	install -D -m 644 -t "$(PREFIX_SHARE)/man/man1" "$(MAN)"/*.1
	install -D -m 644 -t "$(PREFIX_SHARE)/man/man7" "$(MAN)"/*.7
	install -D -m 644 internal/tools/cli/completion.zsh "$(PREFIX_SHARE)/zsh/site-functions/_gomca"
	for command in $(COMMANDS); do install -D -m 644 internal/tools/cli/completion.bash "$(PREFIX_SHARE)/$(BASH_DIR)/$$command" || exit; done
	install -d "$(USUAL_SHARE)/man/man1" "$(USUAL_SHARE)/$(BASH_DIR)"
	set -e; for link in "$(USUAL)"/*; do \
		name=$$(basename "$$link"); command=$$(basename "$$(readlink "$$link")"); \
		ln -sf "../../../../../share/man/man1/$$command.1" "$(USUAL_SHARE)/man/man1/$$name.1"; \
		ln -sf "../../../../../share/$(BASH_DIR)/$$command" "$(USUAL_SHARE)/$(BASH_DIR)/$$name"; \
	done
	rm -rf "$(PREFIX_SHARE)/modulefiles/gomca"
	install -D -m 644 packaging/modulefile "$(PREFIX_SHARE)/modulefiles/gomca/$(VERSION)"
