# make fuzz       fuzz the parsers under ASan and UBSan; takes TARGETS, and SECONDS for each

FUZZ_CC ?= clang
FUZZ_CFLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fsanitize=fuzzer-no-link
FUZZ_SOURCES := $(call sources_in,tests/fuzz)

# The fuzzer and tests/unit/fuzz link the same targets. tests/fuzz/seal.c has the wrappers.
fuzz_PARTS := tests/fuzz record $(collapse_PARTS)
fuzz_PACKAGES := $(collapse_PACKAGES)
$(BUILD)/fuzzer $(BUILD)/tests/unit/fuzz/replay_test: private override LDLIBS += \
	-Wl,--wrap=open64,--wrap=openat64,--wrap=fopen64

$(BUILD)/tests/fuzz.a: $(call objects_of,$(FUZZ_SOURCES))
	@$(archive)

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/main.o $(call archives,$(fuzz_PARTS))
	@echo "  LINK  $@"
	@$(call link,fuzz) -fsanitize=fuzzer

$(BUILD)/snapshot: $(BUILD)/tests/snapshot/main.o $(BUILD)/tests/fuzz/snapshot.o \
		$(call archives,$(record_PARTS))
	@$(call link,record)

test: $(BUILD)/snapshot

.PHONY: fuzz
fuzz: $(BUILD)/snapshot | $(filter deps,$(MAKECMDGOALS))
	@$(MAKE) --no-print-directory $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' \
		CFLAGS='$(FUZZ_CFLAGS)'
	@$(if $(filter runtime,$(or $(TARGETS),runtime)),tests/snapshot/take-all '$(BUILD)' '$(RUNTIMES)')
	@scripts/fuzz '$(BUILD)/fuzz' '$(or $(SECONDS),60)' $(TARGETS)

-include $(wildcard $(BUILD)/tests/fuzz/*.d $(BUILD)/tests/snapshot/*.d)
