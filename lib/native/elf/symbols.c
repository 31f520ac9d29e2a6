#include "lib/native/elf/symbols.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/base/buffer.h"
#include "lib/base/hash.h"
#include "lib/names/demangle.h"
#include "lib/native/arch/arch.h"

enum {
	PLT_ENTRY_SIZE = 16,
	SHORT_PLT_ENTRY_SIZE = 8,
	NAME_ROOM = 512,
};

static bool add(fg_symbols *symbols, fg_symbol symbol, uint64_t end)
{
	if (!FG_RESERVE(symbols->items, symbols->capacity, symbols->count + 1))
		return false;
	symbols->items[symbols->count] = symbol;
	return fg_ranges_add(&symbols->ranges, symbol.start, end, (uint32_t)symbols->count++);
}

/* Where the code of `entry` ends at the latest, or 0 if it is not code. */
static uint64_t code_end(Elf *elf, const GElf_Sym *entry)
{
	unsigned type = GELF_ST_TYPE(entry->st_info);
	GElf_Shdr section;

	if (entry->st_shndx == SHN_UNDEF ||
	    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
		return 0;
	if (type != STT_NOTYPE && entry->st_size > 0)
		return entry->st_value + entry->st_size;
	if (!gelf_getshdr(elf_getscn(elf, entry->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR))
		return 0;
	return entry->st_size ? entry->st_value + entry->st_size
			      : section.sh_addr + section.sh_size;
}

static bool add_table(fg_symbols *symbols, const fg_elf_file *file, const char *section_name)
{
	GElf_Shdr header;
	Elf_Scn *section = fg_elf_section(file, section_name, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym entry;

	for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
		uint64_t end = code_end(file->elf, &entry);
		fg_symbol symbol = {
			.name = end ? elf_strptr(file->elf, header.sh_link, entry.st_name) : NULL,
			.start = entry.st_value,
			.sized = entry.st_size > 0,
			.global = GELF_ST_BIND(entry.st_info) != STB_LOCAL,
			.weak = GELF_ST_BIND(entry.st_info) == STB_WEAK,
		};

		/* "$x" and ".L1" are the assembler's marks. */
		if (symbol.name && !strchr("$.", symbol.name[0]) && !add(symbols, symbol, end))
			return false;
	}
	return true;
}

/* A hash of the places, sizes and kinds of a table's global code, in any order. */
static uint64_t hash_globals(const fg_elf_file *file, const char *section_name)
{
	GElf_Shdr header;
	Elf_Scn *section = fg_elf_section(file, section_name, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	uint64_t sum = 0;
	GElf_Sym entry;

	for (int i = 0; data && gelf_getsym(data, i, &entry); i++)
		if (GELF_ST_BIND(entry.st_info) != STB_LOCAL && code_end(file->elf, &entry))
			sum += fg_hash_number(
				entry.st_value,
				fg_hash_number(entry.st_size << 8 | entry.st_info, 1));
	return sum;
}

/* Node exports all its functions, so this table often only repeats the full one, with megabytes of
 * names. Where symbols have versions, the two spell them differently. */
static bool add_exports(fg_symbols *symbols, const fg_elf_file *file, bool has_full_table)
{
	const bool repeats = has_full_table && !fg_elf_has_section(file, ".gnu.version_d") &&
			     hash_globals(file, ".symtab") == hash_globals(file, ".dynsym");

	return repeats || add_table(symbols, file, ".dynsym");
}

/* As elf_strptr, but a name that fits in `room` is read without the rest of its table. */
static const char *read_name(const fg_elf_file *file, size_t table, uint64_t offset,
			     char room[NAME_ROOM])
{
	GElf_Shdr header;

	if (gelf_getshdr(elf_getscn(file->elf, table), &header) && header.sh_type == SHT_STRTAB &&
	    !(header.sh_flags & SHF_COMPRESSED) && offset < header.sh_size) {
		const uint64_t left = header.sh_size - offset;
		const ssize_t size = pread(file->fd, room, left < NAME_ROOM ? left : NAME_ROOM,
					   (off_t)(header.sh_offset + offset));

		if (size > 0 && memchr(room, '\0', (size_t)size))
			return room;
	}
	return elf_strptr(file->elf, table, offset);
}

/* The function whose address a relocation puts into a GOT slot, or NULL. */
static const char *relocated_name(const fg_symbols *symbols, const fg_elf_file *file,
				  const GElf_Shdr *table, const GElf_Rela *relocation,
				  char room[NAME_ROOM])
{
	Elf_Scn *section = elf_getscn(file->elf, table->sh_link);
	int number = (int)GELF_R_SYM(relocation->r_info);
	GElf_Shdr header;
	GElf_Sym entry;

	if (number == 0) {
		/* The slot is filled by the resolver of an indirect function. */
		const fg_symbol *resolver = fg_symbols_find(symbols, relocation->r_addend);

		return resolver ? resolver->name : NULL;
	}
	if (!gelf_getshdr(section, &header) ||
	    !gelf_getsym(elf_getdata(section, NULL), number, &entry))
		return NULL;
	return read_name(file, header.sh_link, entry.st_name, room);
}

static void name_plt_entry(fg_symbols *symbols, fg_symbol *entry, const char *target)
{
	fg_buffer name = {0};

	fg_buffer_printf(&name, "%.*s@plt", (int)strcspn(target, "@"), target);
	uint32_t number = fg_strings_intern(&symbols->made_names, fg_buffer_str(&name));

	if (number != FG_NONE && !name.failed)
		entry->name = symbols->made_names.items[number].data;
	fg_buffer_free(&name);
}

/* `slots` leads from the address of a GOT slot to the symbol of the entry that uses it. */
static void name_plt_entries(fg_symbols *symbols, const fg_elf_file *file, const fg_ranges *slots)
{
	char room[NAME_ROOM];
	GElf_Shdr header;
	GElf_Rela relocation;

	for (Elf_Scn *section = NULL;
	     slots->count > 0 && (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
			continue;
		Elf_Data *data = elf_getdata(section, NULL);

		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
			const fg_range *slot = fg_ranges_find(slots, relocation.r_offset);
			const char *target =
				slot ? relocated_name(symbols, file, &header, &relocation, room)
				     : NULL;

			if (target)
				name_plt_entry(symbols, &symbols->items[slot->item], target);
		}
	}
}

static bool add_plt(fg_symbols *symbols, const fg_elf_file *file, const char *section_name,
		    fg_ranges *slots)
{
	const fg_arch *arch = fg_arch_of_machine(file->header.e_machine);
	GElf_Shdr header;
	Elf_Scn *section = arch ? fg_elf_section(file, section_name, &header) : NULL;
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	size_t size;

	for (size_t at = 0; data && data->d_buf && at < data->d_size; at += size) {
		const uint8_t *code = (const uint8_t *)data->d_buf + at;
		size_t left = data->d_size - at;
		fg_symbol symbol = {"[plt]", header.sh_addr + at, .sized = true, .in_plt = true};
		uint64_t slot = arch->plt_slot(code, left, symbol.start);

		/* Linkers do not state the size reliably: see where the next entry begins. */
		size = arch->plt_entry_size ? arch->plt_entry_size(code, left) : PLT_ENTRY_SIZE;
		if (slot && left >= PLT_ENTRY_SIZE &&
		    arch->plt_slot(code + SHORT_PLT_ENTRY_SIZE, SHORT_PLT_ENTRY_SIZE, symbol.start))
			size = SHORT_PLT_ENTRY_SIZE;
		if (size > left)
			size = left;
		if ((slot && !fg_ranges_add(slots, slot, slot + 1, (uint32_t)symbols->count)) ||
		    !add(symbols, symbol, symbol.start + size))
			return false;
	}
	return true;
}

static bool add_go_functions(fg_symbols *symbols, const fg_go_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		fg_go_function function = fg_go_table_function(table, i);
		fg_symbol symbol = {function.name, function.start, .sized = true};

		if (function.name && !add(symbols, symbol, function.end))
			return false;
	}
	return true;
}

static bool add_mini_debug(fg_symbols *symbols, const fg_elf_file *file)
{
	fg_mini_debug_open(&symbols->mini, file);
	return add_table(symbols, &symbols->mini.file, ".symtab");
}

void fg_symbols_load(fg_symbols *symbols, const fg_elf_file *file, const fg_elf_file *debug,
		     const fg_go_table *go_table)
{
	static const char *const plts[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
	fg_ranges slots = {0};
	bool loaded = add_table(symbols, file, ".symtab");
	const bool has_full_table = symbols->count > 0;

	loaded = loaded && add_table(symbols, debug, ".symtab") &&
		 (symbols->count > 0 || add_go_functions(symbols, go_table)) &&
		 (symbols->count > 0 || add_mini_debug(symbols, file)) &&
		 add_exports(symbols, file, has_full_table);

	for (size_t i = 0; loaded && i < FG_COUNT_OF(plts); i++)
		loaded = add_plt(symbols, file, plts[i], &slots);
	if (loaded) {
		fg_ranges_seal(&symbols->ranges);
		fg_ranges_seal(&slots);
		name_plt_entries(symbols, file, &slots);
	} else {
		fg_symbols_free(symbols);
	}
	fg_ranges_free(&slots);
}

/* The vdso's short names are those of their callers in the C library, and would pass for
 * recursion. */
static size_t count_marks(const char *name)
{
	return strncmp(name, "__vdso_", strlen("__vdso_")) == 0 ? 0 : 1 + strspn(name, "_");
}

static bool is_better_alias(const fg_symbol *a, const fg_symbol *b)
{
	size_t a_marks = count_marks(a->name), b_marks = count_marks(b->name);
	size_t a_length = strcspn(a->name, "@"), b_length = strcspn(b->name, "@");

	if (a->sized != b->sized)
		return a->sized;
	if (a->global != b->global)
		return a->global;
	if (a_marks != b_marks)
		return a_marks < b_marks;
	return a_length != b_length ? a_length < b_length : strcmp(a->name, b->name) < 0;
}

const fg_symbol *fg_symbols_find(const fg_symbols *symbols, uint64_t address)
{
	const fg_ranges *ranges = &symbols->ranges;
	const fg_symbol *best = NULL;

	for (const fg_range *range = fg_ranges_find(ranges, address); range;
	     range = fg_ranges_outer(ranges, range, address)) {
		const fg_symbol *symbol = &symbols->items[range->item];
		bool is_alias = best && symbol->start == best->start;

		/* A label yields to the function around it. */
		if (!best ||
		    (is_alias ? is_better_alias(symbol, best) : symbol->sized && !best->sized))
			best = symbol;
		else if (!is_alias)
			break;
	}
	if (best && !best->sized) {
		const fg_range *last = fg_ranges_find(ranges, best->start);

		while (last + 1 < ranges->items + ranges->count && last[1].start <= address)
			if ((++last)->start > best->start)
				return NULL; /* It ended where that symbol began. */
	}
	return best;
}

static void write_with_version(fg_buffer *out, const fg_symbol *symbol)
{
	const size_t bare = strcspn(symbol->name, "@");

	out->len = 0;
	fg_demangle_symbol(out, symbol->name);
	if (!symbol->in_plt && fg_str_equal(fg_buffer_str(out), (fg_str){symbol->name, bare}))
		fg_buffer_add_text(out, symbol->name + bare);
}

/* perf wants a size, then a strong binding, a global one, few underscores and a long name. */
static bool perf_prefers(const fg_symbol *a, const char *a_name, const fg_symbol *b,
			 const char *b_name)
{
	const size_t a_marks = strspn(a_name, "_"), b_marks = strspn(b_name, "_");
	const size_t a_length = strlen(a_name), b_length = strlen(b_name);

	if (a->sized != b->sized)
		return a->sized;
	if (a->weak != b->weak)
		return b->weak;
	if (a->global != b->global)
		return a->global;
	if (a_marks != b_marks)
		return a_marks < b_marks;
	return a_length != b_length ? a_length > b_length : a < b;
}

void fg_symbols_write_perf_name(const fg_symbols *symbols, const fg_symbol *symbol, fg_buffer *out)
{
	const fg_ranges *ranges = &symbols->ranges;
	const uint64_t start = symbol->start;
	fg_buffer name = {0};

	write_with_version(out, symbol);
	for (const fg_range *range = fg_ranges_find(ranges, start); range && range->start == start;
	     range = fg_ranges_outer(ranges, range, start)) {
		const fg_symbol *alias = &symbols->items[range->item];

		if (alias == symbol)
			continue;
		/* An exported function is in two tables, and demangling is slow. */
		if (alias->in_plt == symbol->in_plt && strcmp(alias->name, symbol->name) == 0) {
			if (perf_prefers(alias, "", symbol, ""))
				symbol = alias;
			continue;
		}
		write_with_version(&name, alias);
		if (perf_prefers(alias, fg_buffer_text(&name), symbol, fg_buffer_text(out))) {
			symbol = alias;
			write_with_version(out, symbol);
		}
	}
	fg_buffer_free(&name);
}

void fg_symbols_free(fg_symbols *symbols)
{
	free(symbols->items);
	fg_ranges_free(&symbols->ranges);
	fg_strings_free(&symbols->made_names);
	fg_mini_debug_close(&symbols->mini);
	*symbols = (fg_symbols){0};
}
