DEB_ROOT = $(abspath $(BUILD))/deb/debian/fg

.PHONY: dist deb

dist:
	@scripts/dist fg-$(VERSION) '$(BUILD)'

# Everything is built first, so the inner make only copies.
deb: $(TOOLS) library manuals
	@command -v dpkg-shlibdeps >/dev/null || \
		{ echo 'dpkg-dev is missing: "make deps deb" installs it.' >&2; exit 1; }
	@rm -rf '$(BUILD)/deb'
	@$(MAKE) -s --no-print-directory -o FORCE install DESTDIR='$(DEB_ROOT)' \
		PREFIX=/usr BINDIR=/usr/bin \
		LIBDIR="/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)" \
		INCLUDEDIR=/usr/include MANDIR=/usr/share/man \
		BASHDIR=/usr/share/bash-completion/completions \
		ZSHDIR=/usr/share/zsh/vendor-completions FISHDIR=/usr/share/fish/vendor_completions.d
	@scripts/deb $(VERSION) '$(BUILD)/deb' '$(BUILD)'
