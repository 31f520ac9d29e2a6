#include "lib/native/module.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/base/hash.h"
#include "lib/native/eh_frame.h"
#include "lib/native/role.h"
#include "lib/native/symbols.h"
#include "lib/profile/demangle.h"

typedef struct entry {
	uint64_t offset;
	fg_site site;
	fg_code_facts facts;
	bool has_facts;
} entry;

typedef struct lazy_dwarf {
	Dwarf *dwarf;
	bool tried;
} lazy_dwarf;

/* Kept for each symbol, since a function has many sites and demangling is slow. */
typedef struct spellings {
	const char *plain, *as_perf;
} spellings;

struct fg_module {
	char *path;
	fg_module_options options;
	int unread_fd;
	struct stat opened;

	fg_elf_file file, debug;
	fg_elf_file common; /* What dwz has moved out of `debug`, if a server had to send it. */
	const fg_arch *arch;
	bool loaded, is_go;
	fg_go_table go_table;
	fg_symbols symbols;
	spellings *spelled;
	Dwarf_CFI *eh_frame;
	bool has_eh_frame;
	fg_ranges functions;
	bool has_functions;
	lazy_dwarf file_dwarf, debug_dwarf, common_dwarf;
	fg_inlines *inlines;
	bool has_inlines;
	fg_strings names;

	entry **entries;
	size_t count, capacity;
	fg_index index;
};

fg_module *fg_module_new(const char *path, int fd, const fg_module_options *options)
{
	fg_module *module = malloc(sizeof *module);
	char *copy = strdup(path);

	if (module && copy) {
		*module = (fg_module){.path = copy, .options = *options, .unread_fd = fd};
		if (fd < 0 || fstat(fd, &module->opened) == 0)
			return module;
	}
	if (fd >= 0)
		close(fd);
	free(copy);
	free(module);
	return NULL;
}

void fg_module_free(fg_module *module)
{
	if (!module)
		return;
	for (size_t i = 0; i < module->count; i++) {
		free(module->entries[i]->site.rule);
		free(module->entries[i]);
	}
	free(module->entries);
	fg_index_free(&module->index);
	fg_inlines_free(module->inlines);
	fg_strings_free(&module->names);
	fg_ranges_free(&module->functions);
	free(module->spelled);
	fg_symbols_free(&module->symbols);
	dwarf_cfi_end(module->eh_frame);
	dwarf_end(module->file_dwarf.dwarf);
	dwarf_end(module->debug_dwarf.dwarf);
	dwarf_end(module->common_dwarf.dwarf);
	fg_elf_close(&module->file);
	fg_elf_close(&module->debug);
	fg_elf_close(&module->common);
	if (module->unread_fd >= 0)
		close(module->unread_fd);
	free(module->path);
	free(module);
}

static Dwarf *dwarf_of(const fg_module *module, lazy_dwarf *lazy, fg_elf_file *file)
{
	if (!lazy->tried)
		*lazy = (lazy_dwarf){fg_elf_begin_dwarf(file, module->options.lines), true};
	return lazy->dwarf;
}

static bool was_overwritten(const fg_module *module, int fd)
{
	struct stat now;

	return fstat(fd, &now) != 0 || now.st_size != module->opened.st_size ||
	       now.st_mtim.tv_sec != module->opened.st_mtim.tv_sec ||
	       now.st_mtim.tv_nsec != module->opened.st_mtim.tv_nsec;
}

static bool open_file(fg_module *module)
{
	int fd = module->unread_fd;

	module->unread_fd = -1;
	/* Another program's names are worse than none. */
	if (fd >= 0 && fg_elf_open(&module->file, fd) && was_overwritten(module, fd))
		fg_elf_close(&module->file);
	return module->file.elf != NULL;
}

static void find_debug_file(fg_module *module)
{
	const fg_module_options *options = &module->options;
	const fg_elf_file *file = &module->file;
	GElf_Shdr header;
	bool has_dwarf = fg_elf_section(file, ".debug_info", &header) != NULL;
	bool has_symbols = fg_elf_section(file, ".symtab", &header) != NULL;

	if ((has_dwarf && has_symbols) ||
	    fg_elf_open_debug_file(&module->debug, file, module->path,
				   options->symfs ? options->symfs : "", options->debug_root))
		return;
	if (!has_symbols || options->inlines || options->lines)
		fg_elf_fetch_debug_file(&module->debug, options->debuginfod, fg_elf_build_id(file));
}

static void load(fg_module *module)
{
	fg_elf_file *file = &module->file;
	GElf_Shdr header;

	module->loaded = true;
	module->arch = fg_arch_of_machine(file->header.e_machine);
	module->is_go = fg_elf_section(file, ".go.buildinfo", &header) != NULL;
	find_debug_file(module);
	if (module->is_go && !fg_elf_section(file, ".debug_frame", &header))
		fg_go_table_open(&module->go_table, file);
	fg_symbols_load(&module->symbols, file, &module->debug, &module->go_table);
}

const char *fg_module_path(const fg_module *module)
{
	return module->path;
}

static bool is_readable(fg_module *module)
{
	if (!module->loaded && open_file(module))
		load(module);
	return module->loaded;
}

bool fg_module_is_go(fg_module *module)
{
	return is_readable(module) && module->is_go;
}

/* Opening the debug information can mean inflating all of it, so look for the section first. */
static Dwarf_CFI *debug_frame_of(const fg_module *module, lazy_dwarf *lazy, fg_elf_file *file)
{
	GElf_Shdr header;

	if (!lazy->tried && !fg_elf_section(file, ".debug_frame", &header) &&
	    !fg_elf_section(file, ".zdebug_frame", &header))
		return NULL;
	return dwarf_getcfi(dwarf_of(module, lazy, file));
}

static Dwarf_CFI *eh_frame_of(fg_module *module)
{
	if (!module->has_eh_frame)
		module->eh_frame = dwarf_getcfi_elf(module->file.elf);
	module->has_eh_frame = true;
	return module->eh_frame;
}

static fg_cfi_rule *find_rule(fg_module *module, uint64_t address)
{
	fg_cfi_rule *rule = fg_cfi_rule_at(eh_frame_of(module), module->arch, address);
	uint32_t size;

	if (!rule)
		rule = fg_cfi_rule_at(debug_frame_of(module, &module->file_dwarf, &module->file),
				      module->arch, address);
	if (!rule)
		rule = fg_cfi_rule_at(debug_frame_of(module, &module->debug_dwarf, &module->debug),
				      module->arch, address);
	if (!rule && module->arch && fg_go_table_frame_size(&module->go_table, address, &size))
		rule = fg_cfi_rule_of_size(module->arch, size);
	return rule;
}

/* A handler returns to a trampoline's first byte, and not every CFI covers the byte before it. */
static fg_cfi_rule *rule_of_trampoline_after(fg_module *module, uint64_t address)
{
	fg_cfi_rule *rule = fg_cfi_rule_at(eh_frame_of(module), module->arch, address + 1);

	if (rule && rule->signal_frame)
		return rule;
	free(rule);
	return NULL;
}

/* Each of these sections is one function, which has no CFI. */
static uint64_t function_start_by_section(const fg_module *module, uint64_t address)
{
	static const char *const sections[] = {".init", ".fini"};
	GElf_Shdr header;

	for (size_t i = 0; i < FG_COUNT_OF(sections); i++)
		if (fg_elf_section(&module->file, sections[i], &header) &&
		    address - header.sh_addr < header.sh_size)
			return header.sh_addr;
	return 0;
}

static uint64_t function_start_without_symbol(fg_module *module, uint64_t address)
{
	if (!module->has_functions)
		fg_eh_frame_functions(&module->file, &module->functions);
	module->has_functions = true;
	const fg_range *range = fg_ranges_find(&module->functions, address);

	return range ? range->start : function_start_by_section(module, address);
}

static bool is_vdso(const fg_module *module)
{
	return strcmp(module->path, "[vdso]") == 0;
}

/* The vdso is stripped, and some of its exported functions are one jump to the real code. */
static const fg_symbol *vdso_export_of(const fg_module *module, uint64_t function)
{
	uint8_t code[FG_CODE_AFTER];

	if (!module->arch || !is_vdso(module))
		return NULL;
	for (size_t i = 0; i < module->symbols.count; i++) {
		uint64_t start = module->symbols.items[i].start;

		fg_elf_read_code(&module->file, start, code, sizeof code);
		if (module->arch->jump_target(code, start) == function)
			return fg_symbols_find(&module->symbols, start);
	}
	return NULL;
}

static void add_nameless(const fg_module *module, uint64_t function, fg_buffer *name)
{
	fg_str base = fg_str_basename(fg_str_of(module->path));

	if (module->path[0] == '[' && base.len >= 2)
		base = fg_str_slice(base, 1, base.len - 1);
	fg_buffer_printf(name, "[%.*s+0x%" PRIx64 "]", (int)base.len, base.data, function);
}

/* Frees `name`. NULL if it is empty or memory ran out. */
static const char *keep_name(fg_module *module, fg_buffer *name)
{
	const uint32_t number = name->len > 0 && !name->failed
					? fg_strings_intern(&module->names, fg_buffer_str(name))
					: FG_NONE;

	fg_buffer_free(name);
	return number == FG_NONE ? NULL : module->names.items[number].data;
}

static const char *spell(fg_module *module, const fg_symbol *symbol, bool as_perf)
{
	fg_buffer name = {0};

	if (!module->spelled)
		module->spelled = calloc(module->symbols.count, sizeof *module->spelled);
	if (!module->spelled)
		return NULL;
	spellings *both = &module->spelled[symbol - module->symbols.items];
	const char **known = as_perf ? &both->as_perf : &both->plain;

	if (*known)
		return *known;
	if (as_perf)
		fg_symbols_write_perf_name(&module->symbols, symbol, &name);
	else
		fg_demangle_symbol(&name, symbol->name);
	*known = keep_name(module, &name);
	return *known;
}

/* Returns the symbol that gave the name, or NULL. */
static const fg_symbol *name_site(fg_module *module, fg_site *site)
{
	/* A handler returns to the first byte of the signal trampoline, which follows no call. */
	uint64_t address = site->address + (site->rule && site->rule->signal_frame);
	const fg_symbol *symbol = fg_symbols_find(&module->symbols, address);
	const bool as_perf = module->options.perf_names && module->options.names_only;
	fg_buffer nameless = {0};

	if (!symbol || !symbol->sized)
		site->function = function_start_without_symbol(module, address);
	if (symbol && symbol->start >= site->function)
		site->function = symbol->start;
	else
		symbol = site->function ? vdso_export_of(module, site->function) : NULL;
	if (!symbol && site->function)
		add_nameless(module, site->function, &nameless);
	const char *name = symbol ? spell(module, symbol, as_perf) : keep_name(module, &nameless);

	site->name = name ? name : "[unknown]";
	site->in_plt = symbol && symbol->in_plt;
	return symbol;
}

/* This comes last, since roles are told by the plain names. */
static void rename_as_perf(fg_module *module, fg_site *site, const fg_symbol *symbol)
{
	const char *name = spell(module, symbol, true);

	if (name)
		site->name = name;
}

/* libdw looks for the common file on this machine by itself. */
static void fetch_common_dwarf(fg_module *module, Dwarf *dwarf)
{
	const char *name;
	const void *id;
	ssize_t length = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id);

	if (length > 0 && !dwarf_getalt(dwarf) &&
	    fg_elf_fetch_debug_file(&module->common, module->options.debuginfod,
				    (fg_str){id, (size_t)length}))
		dwarf_setalt(dwarf, dwarf_of(module, &module->common_dwarf, &module->common));
}

static fg_inlines *inlines_of(fg_module *module)
{
	GElf_Shdr header;

	if (module->has_inlines)
		return module->inlines;
	Dwarf *dwarf = fg_elf_section(&module->debug, ".debug_info", &header)
			       ? dwarf_of(module, &module->debug_dwarf, &module->debug)
			       : dwarf_of(module, &module->file_dwarf, &module->file);

	if (dwarf)
		fetch_common_dwarf(module, dwarf);
	module->inlines = fg_inlines_new(dwarf, &module->names, module->options.lines);
	module->has_inlines = true;
	return module->inlines;
}

static void place_in_source(fg_module *module, fg_site *site)
{
	const fg_module_options *options = &module->options;
	/* Every stack has these frames, and they are not worth inflating the C library's DWARF. */
	bool wanted = options->lines || (options->inlines && !fg_role_is_launcher(site->name));
	fg_inlines *inlines = wanted ? inlines_of(module) : NULL;

	if (inlines)
		site->inlined = fg_inlines_find(inlines, site->address);
	if (inlines && options->lines)
		site->source = fg_inlines_find_source(inlines, site->address);
	if (options->lines && !site->source.file && !site->inlined)
		site->source = fg_go_table_source(&module->go_table, site->address);
	/* Without inlined frames, the line to show is the function's own. */
	for (; !options->inlines && site->inlined; site->inlined = site->inlined->caller)
		site->source = site->inlined->called_at;
}

/* A name depends on the rule only in that a signal trampoline is named by the next byte. */
static bool needs_rule(fg_module *module, uint64_t address)
{
	if (!module->options.names_only)
		return true;
	const fg_symbol *symbol = fg_symbols_find(&module->symbols, address);

	if (symbol != fg_symbols_find(&module->symbols, address + 1))
		return true;
	return !(symbol && symbol->sized) &&
	       function_start_without_symbol(module, address) !=
		       function_start_without_symbol(module, address + 1);
}

static entry *new_entry(fg_module *module, uint64_t offset)
{
	fg_site site = {0};

	if (!fg_elf_address_of(&module->file, offset, &site.address))
		return NULL;
	entry *made = malloc(sizeof *made);

	if (!made)
		return NULL;
	if (needs_rule(module, site.address)) {
		site.rule = find_rule(module, site.address);
		site.rule = fg_cfi_rule_amend(site.rule, &module->file, module->arch, site.address);
		if (!site.rule)
			site.rule = rule_of_trampoline_after(module, site.address);
	}
	const fg_symbol *symbol = name_site(module, &site);

	site.role = is_vdso(module) ? FG_SITE_ORDINARY
				    : fg_role_of(&site, &module->file.header, module->is_go);
	place_in_source(module, &site);
	if (symbol && module->options.perf_names)
		rename_as_perf(module, &site, symbol);
	*made = (entry){.offset = offset, .site = site};
	return made;
}

static entry *find_entry(fg_module *module, uint64_t offset)
{
	uint32_t hash = (uint32_t)fg_hash_in_process(&offset, sizeof offset);
	fg_index *index = &module->index;
	fg_index_slot *slot;

	if (!is_readable(module) || !fg_index_prepare(index))
		return NULL;
	for (slot = fg_index_first(index, hash); slot->item; slot = fg_index_next(index, slot))
		if (slot->hash == hash && module->entries[slot->item - 1]->offset == offset)
			return module->entries[slot->item - 1];
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
	if (!FG_RESERVE(module->entries, module->capacity, module->count + 1))
		return NULL;
	entry *made = new_entry(module, offset);

	if (made) {
		fg_index_fill(index, slot, hash, (uint32_t)module->count);
		module->entries[module->count++] = made;
	}
	return made;
}

const fg_site *fg_module_site(fg_module *module, uint64_t offset)
{
	entry *found = find_entry(module, offset);

	return found ? &found->site : NULL;
}

static fg_code_facts read_facts(const fg_module *module, const fg_site *site)
{
	uint8_t around[FG_CODE_BEFORE + FG_CODE_AFTER], start[FG_CODE_AFTER] = {0};
	const uint8_t *current = around + FG_CODE_BEFORE;
	uint64_t into = site->function ? site->address - site->function : UINT64_MAX;
	const fg_arch *arch = module->arch;
	fg_code_facts facts = {0};

	fg_elf_read_code(&module->file, site->address - FG_CODE_BEFORE, around, sizeof around);
	if (site->function)
		fg_elf_read_code(&module->file, site->function, start, sizeof start);
	facts.call = arch->call_ending(around + 1, site->address + 1, &facts.call_target);
	facts.shape_if_running =
		site->in_plt ? FG_SHAPE_BARE : arch->frame_shape(start, into, current);
	facts.shape_if_calling = arch->frame_shape(start, into, NULL);
	facts.follows_system_call = arch->follows_system_call(around, current);
	return facts;
}

const fg_code_facts *fg_module_code_facts(fg_module *module, uint64_t offset)
{
	entry *found = find_entry(module, offset);

	if (!found || !module->arch)
		return NULL;
	if (!found->has_facts)
		found->facts = read_facts(module, &found->site);
	found->has_facts = true;
	return &found->facts;
}
