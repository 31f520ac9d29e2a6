# make manuals            have each tool write its man page and its shell completions
# make install-manuals    copy them to where man, bash, zsh and fish look

MANDIR ?= $(PREFIX)/share/man
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
FISHDIR ?= $(PREFIX)/share/fish/vendor_completions.d

MANUAL_KINDS := man bash zsh fish

# For each kind: a tool's file, and the folder that it is installed in.
man_FILE := %.1
bash_FILE := %
zsh_FILE := _%
fish_FILE := %.fish
man_FOLDER = $(MANDIR)/man1
bash_FOLDER = $(BASHDIR)
zsh_FOLDER = $(ZSHDIR)
fish_FOLDER = $(FISHDIR)

manual_names = $(patsubst %,$($(1)_FILE),$(notdir $(TOOLS)))
manual_paths = $(addprefix $(BUILD)/manuals/$(1)/,$(call manual_names,$(1)))

define manual_rules
manuals: $(call manual_paths,$(1))

$(call manual_paths,$(1)): $(BUILD)/manuals/$(1)/$($(1)_FILE): $(BIN)/%
	@mkdir -p $$(@D)
	@$$< --generate $(1) >$$@
endef

define install_manuals
install -d '$(DESTDIR)$($(1)_FOLDER)'
install -m 644 $(call manual_paths,$(1)) '$(DESTDIR)$($(1)_FOLDER)'

endef

.PHONY: manuals install-manuals uninstall-manuals

$(foreach kind,$(MANUAL_KINDS),$(eval $(call manual_rules,$(kind))))

install-manuals: manuals
	$(foreach kind,$(MANUAL_KINDS),$(call install_manuals,$(kind)))

uninstall-manuals:
	rm -f $(foreach kind,$(MANUAL_KINDS),$(foreach name,$(call manual_names,$(kind)),\
		'$(DESTDIR)$($(kind)_FOLDER)/$(name)'))
