HEADERS := $(sort $(wildcard include/fg/*.h))

.PHONY: install install-tools install-headers uninstall

install: install-tools install-headers install-library install-manuals

install-tools: $(TOOLS)
	install -d '$(DESTDIR)$(BINDIR)'
	install -m 755 $(TOOLS) '$(DESTDIR)$(BINDIR)'

install-headers:
	install -d '$(DESTDIR)$(INCLUDEDIR)/fg'
	install -m 644 $(HEADERS) '$(DESTDIR)$(INCLUDEDIR)/fg'

# Folders go if they are empty, deepest first, down to bin, lib, include and share, which stay.
uninstall: uninstall-library uninstall-manuals
	rm -f $(foreach tool,$(notdir $(TOOLS)),'$(DESTDIR)$(BINDIR)/$(tool)')
	rm -f $(foreach header,$(notdir $(HEADERS)),'$(DESTDIR)$(INCLUDEDIR)/fg/$(header)')
	@rmdir '$(DESTDIR)$(INCLUDEDIR)/fg' '$(DESTDIR)$(LIBDIR)/pkgconfig' \
		$(foreach folder,$(SHARE_FOLDERS),'$(DESTDIR)$(PREFIX)/share/$(folder)') \
		2>/dev/null || true

SHARE_FOLDERS := man/man1 man bash-completion/completions bash-completion zsh/site-functions zsh \
	fish/vendor_completions.d fish
