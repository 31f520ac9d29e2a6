#include "lib/native/eh_frame.h"

#include <dwarf.h>

enum {
	FORMAT_BITS = 0x0f,
	BASE_BITS = 0x70,
};

typedef struct section {
	const GElf_Ehdr *header;
	Elf_Data *data;
	uint64_t address;
	Dwarf_Off last_cie; /* Most entries share it with the one before. */
	uint8_t last_encoding;
} section;

/* 0 for the encodings of varying length, which no linker uses for these fields. */
static size_t encoded_size(const section *frames, uint8_t encoding)
{
	switch (encoding & FORMAT_BITS & ~DW_EH_PE_signed) {
	case DW_EH_PE_absptr:
		return frames->header->e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	case DW_EH_PE_udata2:
		return 2;
	case DW_EH_PE_udata4:
		return 4;
	case DW_EH_PE_udata8:
		return 8;
	default:
		return 0;
	}
}

static uint64_t read_number(const section *frames, const uint8_t *bytes, size_t size,
			    bool is_signed)
{
	bool big_endian = frames->header->e_ident[EI_DATA] == ELFDATA2MSB;
	uint64_t sign = UINT64_C(1) << (8 * size - 1), value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[big_endian ? i : size - 1 - i];
	return is_signed ? (value ^ sign) - sign : value;
}

/* How the entries under the CIE at `offset` encode their addresses. */
static uint8_t address_encoding(const section *frames, Dwarf_Off offset)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;
	size_t at = 0;

	if (dwarf_next_cfi(frames->header->e_ident, frames->data, true, offset, &next, &entry) ||
	    !dwarf_cfi_cie_p(&entry))
		return DW_EH_PE_omit;
	for (const char *letter = entry.cie.augmentation;
	     *letter && at < entry.cie.augmentation_data_size; letter++) {
		uint8_t encoding = entry.cie.augmentation_data[at];

		if (*letter == 'R')
			return encoding;
		if (*letter == 'P')
			at += 1 + encoded_size(frames, encoding);
		else if (*letter == 'L')
			at++;
	}
	return DW_EH_PE_absptr;
}

static bool add_function(section *frames, const Dwarf_FDE *entry, fg_ranges *functions)
{
	if (entry->CIE_pointer != frames->last_cie)
		frames->last_encoding = address_encoding(frames, entry->CIE_pointer);
	frames->last_cie = entry->CIE_pointer;
	uint8_t encoding = frames->last_encoding;
	size_t size = encoded_size(frames, encoding);

	if (size == 0 || entry->end - entry->start < (ptrdiff_t)(2 * size))
		return true;
	uint64_t start = read_number(frames, entry->start, size, encoding & DW_EH_PE_signed);
	uint64_t length = read_number(frames, entry->start + size, size, false);

	if ((encoding & BASE_BITS) == DW_EH_PE_pcrel)
		start += frames->address + (entry->start - (const uint8_t *)frames->data->d_buf);
	else if (encoding & BASE_BITS)
		return true;
	return fg_ranges_add(functions, start, start + length, 0);
}

void fg_eh_frame_functions(const fg_elf_file *file, fg_ranges *functions)
{
	GElf_Shdr header;
	Elf_Scn *found = fg_elf_section(file, ".eh_frame", &header);
	Dwarf_CFI_Entry entry;

	if (!found)
		return;
	section frames = {&file->header, elf_rawdata(found, NULL), header.sh_addr, (Dwarf_Off)-1,
			  DW_EH_PE_omit};

	for (Dwarf_Off at = 0; frames.data && frames.data->d_buf;)
		if (dwarf_next_cfi(file->header.e_ident, frames.data, true, at, &at, &entry) ||
		    (!dwarf_cfi_cie_p(&entry) && !add_function(&frames, &entry.fde, functions)))
			break;
	fg_ranges_seal(functions);
}
