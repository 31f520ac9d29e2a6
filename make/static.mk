# The static tools are linked from the ordinary objects. The stand-ins in make/static come first on
# the command line, so the archive members that they replace are never taken.

STATIC := $(BUILD)/static
STATIC_TOOLS := $(addprefix $(STATIC)/,$(notdir $(TOOLS)))
STAND_INS := $(call objects_of,$(call sources_in,make/static))

# What would load a library of the machine that the tools are copied to: see no_loading.c and no_iconv.c.
WRAPPED := dlopen iconv_open iconv iconv_close getaddrinfo gethostbyname

static_libs = $$($(PKG_CONFIG) --static --libs $(filter-out pangocairo,$(1)) | \
	sed 's/-licu[a-z0-9]*//g')

.PHONY: static

static: $(STATIC_TOOLS) $(STATIC)/NOTICE

$(BUILD)/make/static/no_icu.o $(BUILD)/make/static/no_iconv.o: PACKAGES := libxml-2.0

$(STATIC_TOOLS): $(STATIC)/fg-%: $(BUILD)/%/main.o $(STAND_INS) $$(call archives,$$($$*_PARTS))
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -static -s -Wl,--gc-sections -Wl,-Map=$(BUILD)/$*/static.map \
		$(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ -liberty \
		$(call static_libs,$($*_PACKAGES)) $(SYSTEM_LIBS) $(LDLIBS)

$(STATIC)/NOTICE: LICENSE make/demanglers.txt make/static/libraries.txt
	@mkdir -p $(@D)
	@for part in $^; do cat $$part && echo; done >$@
