#include "lib/native/go_table.h"

#include <string.h>

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* The header's words, after its first eight bytes. */
enum {
	FUNCTION_COUNT = 0,
	TEXT_ADDRESS = 2,
	NAMES_OFFSET = 3,
	DELTAS_OFFSET = 6,
	INDEX_OFFSET = 7,
};

/* Words of the runtime's `moduledata`. */
enum {
	MODULE_LOWEST_ADDRESS = 20,
	MODULE_TEXT = 22,
};

enum {
	INDEX_ENTRY_SIZE = 8, /* A function's start, and the offset of its description. */
	NAME_FIELD = 4,
	FRAME_SIZES_FIELD = 16,
};

static fg_go_table bytes_of(const fg_elf_file *file, const char *section_name)
{
	GElf_Shdr header;
	Elf_Scn *section = fg_elf_section(file, section_name, &header);
	Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;

	return data && data->d_buf ? (fg_go_table){.bytes = data->d_buf, .size = data->d_size}
				   : (fg_go_table){0};
}

/* What lies outside the table reads as 0. */
static uint64_t number_at(const fg_go_table *table, uint64_t at, size_t size)
{
	uint64_t value = 0;

	while (at < table->size && size <= table->size - at && size > 0)
		value = value << 8 | table->bytes[at + --size];
	return value;
}

static uint64_t header_word(const fg_go_table *table, size_t number)
{
	size_t size = number_at(table, 7, 1);

	return number_at(table, 8 + number * size, size);
}

/* Since Go 1.26 only the runtime's description of the module has the address. */
static uint64_t text_of_module(const fg_elf_file *file, size_t word_size)
{
	fg_go_table module = bytes_of(file, ".go.module");
	uint64_t text = number_at(&module, MODULE_TEXT * word_size, word_size);

	return text == number_at(&module, MODULE_LOWEST_ADDRESS * word_size, word_size) ? text : 0;
}

void fg_go_table_open(fg_go_table *table, const fg_elf_file *file)
{
	*table = bytes_of(file, ".gopclntab");
	if (table->size == 0)
		*table = bytes_of(file, ".data.rel.ro.gopclntab");
	uint64_t magic = number_at(table, 0, 4), count = header_word(table, FUNCTION_COUNT);

	table->instruction_size = number_at(table, 6, 1);
	table->text = header_word(table, TEXT_ADDRESS);
	if (table->text == 0)
		table->text = text_of_module(file, number_at(table, 7, 1));
	table->names = header_word(table, NAMES_OFFSET);
	table->deltas = header_word(table, DELTAS_OFFSET);
	table->index = header_word(table, INDEX_OFFSET);
	if ((magic == MAGIC_1_18 || magic == MAGIC_1_20) && table->text != 0 &&
	    count < table->size / INDEX_ENTRY_SIZE)
		table->count = count;
}

/* The index ends with one more entry, for the end of the last function. */
static uint64_t start_of(const fg_go_table *table, size_t number)
{
	return table->text + number_at(table, table->index + number * INDEX_ENTRY_SIZE, 4);
}

static uint64_t field_of(const fg_go_table *table, size_t number, size_t field)
{
	uint64_t description = number_at(table, table->index + number * INDEX_ENTRY_SIZE + 4, 4);

	return number_at(table, table->index + description + field, 4);
}

fg_go_function fg_go_table_function(const fg_go_table *table, size_t number)
{
	fg_go_function function = {NULL, start_of(table, number), start_of(table, number + 1)};
	uint64_t name = table->names + field_of(table, number, NAME_FIELD);

	if (name < table->size && memchr(table->bytes + name, '\0', table->size - name))
		function.name = (const char *)table->bytes + name;
	return function;
}

static uint32_t take_varint(const fg_go_table *table, uint64_t *at)
{
	uint32_t value = 0, byte = 0x80;

	for (unsigned shift = 0; byte & 0x80 && shift < 32; shift += 7) {
		byte = (uint32_t)number_at(table, (*at)++, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

bool fg_go_table_frame_size(const fg_go_table *table, uint64_t address, uint32_t *size)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (start_of(table, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	uint64_t sizes = low > 0 ? field_of(table, low - 1, FRAME_SIZES_FIELD) : 0;

	if (sizes == 0)
		return false;
	/* Pairs of a signed change of size and the length of code that it holds for, from -1 on. */
	*size = UINT32_MAX;
	for (uint64_t at = table->deltas + sizes, end = start_of(table, low - 1); end <= address;) {
		uint32_t change = take_varint(table, &at);

		if (change == 0)
			return false;
		*size += change >> 1 ^ -(change & 1);
		end += (uint64_t)take_varint(table, &at) * table->instruction_size;
	}
	return *size <= INT32_MAX;
}
