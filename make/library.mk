# make library            build libfg, shared and static
# make install-library    copy it and fg.pc to $(DESTDIR)$(LIBDIR)

OBJCOPY ?= objcopy

# The number rises only when a program that is already built would stop working.
SONAME := libfg.so.0

# All of api/, and from the other parts only what it uses.
LIBRARY_INPUTS = $(call objects_of,$(call sources_in,api)) $(call archives,$(diff_PARTS))
LIBRARY_LIBS = $(call package_libs,$(diff_PACKAGES)) $(SYSTEM_LIBS)

.PHONY: library install-library uninstall-library

library: $(BUILD)/$(SONAME) $(BUILD)/libfg.a

# A sanitizer's runtime belongs to the program that loads the library.
$(BUILD)/$(SONAME): $(LIBRARY_INPUTS) api/libfg.map
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script=api/libfg.map \
		-fno-sanitize=all -Wl,--as-needed -o $@ $(LIBRARY_INPUTS) -liberty $(LIBRARY_LIBS) $(LDLIBS)

# One object, so that the internal names can be made local and never clash with a program's.
$(BUILD)/libfg.a: $(LIBRARY_INPUTS)
	@echo "  LINK  $@"
	@$(CC) $(LDFLAGS) -r -nostdlib -o $(BUILD)/libfg.o $^ -liberty
	@$(OBJCOPY) --localize-hidden --wildcard --keep-global-symbol='fg_*' $(BUILD)/libfg.o
	@rm -f $@
	@$(AR) qcs $@ $(BUILD)/libfg.o

# Libs.private, since Requires.private would ask every user for those libraries' headers.
install-library: library
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig'
	install -m 644 $(BUILD)/$(SONAME) $(BUILD)/libfg.a '$(DESTDIR)$(LIBDIR)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libfg.so'
	@printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(call under_prefix,$(LIBDIR))' \
		'includedir=$(call under_prefix,$(INCLUDEDIR))' '' 'Name: fg' \
		'Description: Read, transform, compare and draw profiles' \
		'Version: $(VERSION)' 'Cflags: -I$${includedir}' 'Libs: -L$${libdir} -lfg' \
		"Libs.private: $(LIBRARY_LIBS)" >'$(DESTDIR)$(LIBDIR)/pkgconfig/fg.pc'
	chmod 644 '$(DESTDIR)$(LIBDIR)/pkgconfig/fg.pc'

under_prefix = $(patsubst $(PREFIX)/%,$${prefix}/%,$(1))

uninstall-library:
	rm -f $(foreach file,$(SONAME) libfg.so libfg.a pkgconfig/fg.pc,'$(DESTDIR)$(LIBDIR)/$(file)')
