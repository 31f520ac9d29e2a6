GCOV ?= gcov
COVERAGE := $(BUILD)/coverage

.PHONY: coverage

# A tool that a test runs as another user cannot save its counts, and must not say so on stderr.
coverage: | $(filter deps,$(MAKECMDGOALS))
	@[ ! -d $(COVERAGE) ] || find $(COVERAGE) -name '*.gcda' -delete
	@GCOV_ERROR_FILE=/dev/null $(MAKE) --no-print-directory test BUILD=$(COVERAGE) \
		BIN=$(COVERAGE)/bin CFLAGS='-Og --coverage -fprofile-update=prefer-atomic'; \
		tests=$$?; \
		GCOV='$(GCOV)' scripts/coverage $(COVERAGE) $(filter-out lib/native,$(PARTS)) && \
		exit $$tests
