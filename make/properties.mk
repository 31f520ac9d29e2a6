# The property tests link every tool's code, and their own support first.
PROPERTY_SUPPORT := tests/unit/properties/support

properties_PARTS := $(PROPERTY_SUPPORT) $(diff_PARTS)
properties_PACKAGES := $(diff_PACKAGES)

$(call archives,$(PROPERTY_SUPPORT)): $(call objects_of,$(call sources_in,$(PROPERTY_SUPPORT)))
	@$(archive)
