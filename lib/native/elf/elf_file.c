#include "lib/native/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/array.h"

enum {
	BEST_DEFLATE_RATIO = 1032
};

static bool read_segments(fg_elf_file *file)
{
	size_t count, capacity = 0;
	GElf_Phdr segment;

	if (elf_getphdrnum(file->elf, &count) != 0)
		return true;
	for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		if (!FG_APPEND(file->segments, file->segment_count, capacity, segment))
			return false;
	}
	return true;
}

bool fg_elf_open(fg_elf_file *file, int fd)
{
	*file = (fg_elf_file){.fd = fd};
	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	file->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!file->elf) {
		close(fd);
		return false;
	}
	if (gelf_getehdr(file->elf, &file->header) && read_segments(file))
		return true;
	fg_elf_close(file);
	return false;
}

void fg_elf_close(fg_elf_file *file)
{
	if (file->elf) {
		elf_end(file->elf);
		close(file->fd);
	}
	for (size_t i = 0; i < FG_COUNT_OF(file->own_contents); i++)
		free(file->own_contents[i]);
	free(file->segments);
	*file = (fg_elf_file){0};
}

static const char *section_name(const fg_elf_file *file, const GElf_Shdr *header)
{
	const char *name = NULL;
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names) == 0)
		name = elf_strptr(file->elf, names, header->sh_name);
	return name ? name : "";
}

Elf_Scn *fg_elf_section(const fg_elf_file *file, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    strcmp(section_name(file, header), name) == 0)
			return section;
	return NULL;
}

bool fg_elf_has_section(const fg_elf_file *file, const char *name)
{
	GElf_Shdr header;

	return fg_elf_section(file, name, &header) != NULL;
}

static fg_str bytes_of(const Elf_Data *data)
{
	return data && data->d_buf ? (fg_str){data->d_buf, data->d_size} : FG_STR("");
}

fg_str fg_elf_section_bytes(const fg_elf_file *file, const char *name, uint64_t *address)
{
	GElf_Shdr header;
	Elf_Scn *section = fg_elf_section(file, name, &header);

	if (address)
		*address = section ? header.sh_addr : 0;
	return bytes_of(elf_rawdata(section, NULL));
}

fg_str fg_elf_debug_frame(const fg_elf_file *file)
{
	GElf_Shdr header;
	Elf_Scn *section = fg_elf_section(file, ".debug_frame", &header);

	if (!section && (section = fg_elf_section(file, ".zdebug_frame", &header)) != NULL)
		elf_compress_gnu(section, 0, 0); /* Also fails if libdw has done it already. */
	if (!section || (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
		return FG_STR("");
	const fg_str bytes = bytes_of(elf_getdata(section, NULL));

	/* libdw would unpack these once more, and free them. */
	return fg_str_has_at(bytes, 0, "ZLIB") ? FG_STR("") : bytes;
}

static const GElf_Phdr *segment_at(const fg_elf_file *file, uint64_t address)
{
	for (size_t i = 0; i < file->segment_count; i++)
		if (address - file->segments[i].p_vaddr < file->segments[i].p_filesz)
			return &file->segments[i];
	return NULL;
}

fg_str fg_elf_loaded_bytes(const fg_elf_file *file, uint64_t address, uint64_t most)
{
	const GElf_Phdr *segment = segment_at(file, address);

	if (!segment)
		return FG_STR("");
	const uint64_t into = address - segment->p_vaddr, left = segment->p_filesz - into;

	return bytes_of(elf_getdata_rawchunk(file->elf, (int64_t)(segment->p_offset + into),
					     left < most ? left : most, ELF_T_BYTE));
}

bool fg_elf_address_of(const fg_elf_file *file, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < file->segment_count; i++) {
		const GElf_Phdr *segment = &file->segments[i];

		if (offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

void fg_elf_read_code(const fg_elf_file *file, uint64_t address, uint8_t *code, size_t size)
{
	const GElf_Phdr *segment = segment_at(file, address);
	const ssize_t got = segment ? pread(file->fd, code, size,
					    (off_t)(segment->p_offset + address - segment->p_vaddr))
				    : 0;
	const size_t filled = got > 0 ? (size_t)got : 0;

	memset(code + filled, 0, size - filled);
}

static void hide_section(fg_elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = fg_elf_section(file, name, &header);

	if (section) {
		header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
}

/* libdeflate is over twice as fast as the zlib that libdw would use. Returns the section's new
 * contents, with a NUL after them, or NULL if it is left to libdw. */
static void *inflate_section(fg_elf_file *file, const char *name)
{
	GElf_Shdr header;
	GElf_Chdr packing;
	Elf_Scn *section = fg_elf_section(file, name, &header);

	if (!section || !gelf_getchdr(section, &packing) || packing.ch_type != ELFCOMPRESS_ZLIB)
		return NULL;
	Elf_Data *data = elf_getdata(section, NULL);
	const size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);

	if (!data || data->d_size <= skipped || packing.ch_size == 0 ||
	    packing.ch_size / BEST_DEFLATE_RATIO > data->d_size || packing.ch_size > SIZE_MAX / 2)
		return NULL;
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	char *bytes = inflater ? malloc(packing.ch_size + 1) : NULL;

	header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	header.sh_size = packing.ch_size;
	const bool inflated =
		bytes &&
		libdeflate_zlib_decompress(inflater, (const char *)data->d_buf + skipped,
					   data->d_size - skipped, bytes, packing.ch_size,
					   NULL) == LIBDEFLATE_SUCCESS &&
		gelf_update_shdr(section, &header);

	libdeflate_free_decompressor(inflater);
	if (!inflated) {
		free(bytes);
		return NULL;
	}
	bytes[packing.ch_size] = '\0';
	data->d_buf = bytes;
	data->d_size = packing.ch_size;
	data->d_type = ELF_T_BYTE;
	return bytes;
}

/* libdw hands out a string without checking that it ends inside its section. Returns a copy of the
 * contents with a NUL after them, or NULL if they end in one or are hidden. */
static void *terminate_section(fg_elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = fg_elf_section(file, name, &header);
	Elf_Data *data =
		section && !(header.sh_flags & SHF_COMPRESSED) ? elf_getdata(section, NULL) : NULL;

	if (!data || !data->d_buf || data->d_size == 0 ||
	    ((const char *)data->d_buf)[data->d_size - 1] == '\0')
		return NULL;
	char *bytes = malloc(data->d_size + 1);

	if (!bytes) {
		hide_section(file, name);
		return NULL;
	}
	bytes[data->d_size] = '\0';
	data->d_buf = memcpy(bytes, data->d_buf, data->d_size);
	return bytes;
}

/* This must not return. libdw's own exits with 1, which would pass for the verdict of fg-diff or
 * the exit code of a recorded program. */
__attribute__((noreturn)) static void out_of_memory(void)
{
	fputs("libdw: out of memory\n", stderr);
	abort();
}

Dwarf *fg_elf_begin_dwarf(fg_elf_file *file, bool with_lines)
{
	/* libdw reads and inflates every section that it knows, and these are half of the bytes. */
	static const char *const unused[] = {".debug_loc",     ".debug_loclists", ".debug_macro",
					     ".debug_macinfo", ".debug_aranges",  ".debug_pubnames",
					     ".debug_pubtypes"};
	/* The small ones too: libdw would leave no trace of a lack of memory for them. */
	static const struct {
		const char *name;
		bool holds_names;
	} needed[FG_ELF_OWN_SECTIONS] = {
		{".debug_info", true},	       {".debug_types", true},	 {".debug_str", true},
		{".debug_line_str", true},     {".debug_abbrev", false}, {".debug_line", false},
		{".debug_rnglists", false},    {".debug_ranges", false}, {".debug_addr", false},
		{".debug_str_offsets", false},
	};

	if (!file->elf)
		return NULL;
	for (size_t i = 0; i < FG_COUNT_OF(unused); i++)
		hide_section(file, unused[i]);
	if (!with_lines)
		hide_section(file, ".debug_line");
	for (size_t i = 0; i < FG_COUNT_OF(needed); i++) {
		void **contents = &file->own_contents[i];

		if (!*contents)
			*contents = inflate_section(file, needed[i].name);
		if (!*contents && needed[i].holds_names)
			*contents = terminate_section(file, needed[i].name);
	}
	const int before = errno;
	Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);

	fg_elf_keep_shortage(before);
	if (dwarf)
		dwarf_new_oom_handler(dwarf, out_of_memory);
	return dwarf;
}

fg_str fg_elf_build_id(const fg_elf_file *file)
{
	const void *bytes = NULL;
	ssize_t length = dwelf_elf_gnu_build_id(file->elf, &bytes);

	return (fg_str){bytes, length > 0 ? (size_t)length : 0};
}
