#include "record/runtimes/hotspot/methods.h"

#include <sys/param.h>

#include "lib/base/hash.h"
#include "lib/base/utf8.h"

enum {
	HAS_LINES = 1,
	CONST_METHOD_HEADER = 48,
	LONGEST_LINE_TABLE = 16384,
	/* A class that ran cannot be unloaded, replaced and run again within so many nanoseconds.
	 */
	METHOD_LIFETIME = 100000000,
	/* Its names are read again this often, even if its header is the same. */
	NAMES_LIFETIME = 2000000000,
};

typedef struct jvm_method {
	const char *name, *file;
	uint64_t bytecodes, fingerprint, read_at, checked_at;
	uint32_t code_size;
	size_t table_size;
	char table[];
} jvm_method;

/* The JVM writes each half of a surrogate pair as three bytes, which is no UTF-8. */
static void add_joining_pairs(fg_buffer *out, const uint8_t *text, size_t size)
{
	for (size_t at = 0; at < size; at++) {
		const uint8_t *next = text + at;

		if (size - at < 6 || next[0] != 0xed || next[1] < 0xa0 || next[3] != 0xed) {
			fg_buffer_add_char(out, (char)*next);
			continue;
		}
		fg_utf8_add_utf16(out, 0xd000U | (next[1] & 63U) << 6 | (next[2] & 63U),
				  0xd000U | (next[4] & 63U) << 6 | (next[5] & 63U));
		at += 5;
	}
}

static bool add_symbol(fg_inspection *in, uint64_t symbol)
{
	const fg_jvm_layout *layout = in->state;
	const uint16_t length = fg_peek_u16(in->memory, symbol + layout->symbol_length);
	const size_t size = MIN(length, FG_LONGEST_NAME);
	uint8_t text[FG_LONGEST_NAME];

	if (size == 0 || !fg_peek(in->memory, symbol + layout->symbol_body, text, size))
		return false;
	add_joining_pairs(&in->text, text, size);
	return true;
}

static bool add_pool_symbol(fg_inspection *in, uint64_t pool, uint16_t index)
{
	const fg_jvm_layout *layout = in->state;

	/* Java 11 may keep a flag in the lowest bit. */
	return index > 0 &&
	       add_symbol(in, fg_peek_word(in->memory, pool + layout->pool_size + index * FG_WORD) &
				      ~UINT64_C(1));
}

/* As in "java/util/HashMap.java". */
static const char *read_file(fg_inspection *in, uint64_t pool, uint64_t holder)
{
	const fg_jvm_layout *layout = in->state;

	add_symbol(in, fg_peek_word(in->memory, holder + layout->class_name));
	in->text.len -= fg_str_basename(fg_buffer_str(&in->text)).len;
	return fg_inspection_take_name(
		in, add_pool_symbol(in, pool,
				    fg_peek_u16(in->memory,
						layout->pool_source_index
							? pool + layout->pool_source_index
							: holder + layout->class_source_index)));
}

static const char *read_name(fg_inspection *in, uint64_t constant, uint64_t pool, uint64_t holder)
{
	const fg_jvm_layout *layout = in->state;
	const bool has_class =
		add_symbol(in, fg_peek_word(in->memory, holder + layout->class_name));

	for (size_t i = 0; i < in->text.len; i++)
		if (in->text.data[i] == '/')
			in->text.data[i] = '.';
	fg_buffer_add_char(&in->text, '.');
	return fg_inspection_take_name(
		in, has_class && add_pool_symbol(
					 in, pool,
					 fg_peek_u16(in->memory, constant + layout->name_index)));
}

static const jvm_method *find_method(fg_inspection *in, uint64_t address)
{
	const fg_jvm_layout *layout = in->state;
	const fg_cache_key key = {FG_JVM_CACHED_METHOD, address, 0};
	jvm_method *known = fg_cache_find(&in->cache, key);
	uint8_t header[CONST_METHOD_HEADER];

	if (known && in->time - known->checked_at < METHOD_LIFETIME)
		return known;
	const uint64_t constant = fg_peek_word(in->memory, address + layout->const_method);

	/* The methods of a process that has just ended are what they were. */
	if (!fg_peek(in->memory, constant, header, sizeof header) && known &&
	    !fg_inspection_is_alive(in))
		return known;
	jvm_method read = {.bytecodes = constant + layout->const_method_size,
			   .fingerprint = fg_hash_in_process(header, sizeof header),
			   .read_at = in->time,
			   .checked_at = in->time};

	if (known && known->name && known->bytecodes == read.bytecodes &&
	    known->fingerprint == read.fingerprint && in->time - known->read_at < NAMES_LIFETIME) {
		known->checked_at = in->time;
		return known;
	}
	const uint64_t pool = fg_peek_word(in->memory, constant + layout->constants),
		       holder = fg_peek_word(in->memory, pool + layout->pool_holder);

	/* That there is none is kept too, since the same words stay on the stack for long. */
	read.name = read_name(in, constant, pool, holder);
	if (read.name && in->lines &&
	    fg_peek_u16(in->memory, constant + layout->method_flags) & HAS_LINES) {
		read.file = read_file(in, pool, holder);
		read.code_size = fg_peek_u16(in->memory, constant + layout->code_size);
		/* The table ends by itself, and is hardly ever longer than the code. */
		read.table_size = MIN(2 * read.code_size + 16, LONGEST_LINE_TABLE);
	}
	if (!(known = fg_cache_put(&in->cache, key, sizeof read + read.table_size)))
		return NULL;
	*known = read;
	known->table_size = fg_peek_some(in->memory, read.bytecodes + read.code_size, known->table,
					 read.table_size);
	return known;
}

static uint32_t take_signed(const fg_jvm_layout *layout, fg_str *table)
{
	const uint32_t number = fg_jvm_take_number(layout, table);

	return number & 1 ? ~(number >> 1) : number >> 1;
}

/* An entry gives the steps in the bytecode and in the source, in one byte if both are small. The
 * entries need not be in order. */
static uint32_t line_at(const fg_jvm_layout *layout, fg_str table, uint32_t index)
{
	uint32_t at = 0, line = 0, best_at = 0, best = 0;

	for (uint32_t byte; table.len > 0;) {
		if ((byte = fg_take_byte(&table)) == 0)
			return best;
		at += byte == 0xff ? take_signed(layout, &table) : byte >> 3;
		line += byte == 0xff ? take_signed(layout, &table) : byte & 7;
		if (at <= index && at >= best_at) {
			best_at = at;
			best = line;
		}
	}
	return 0;
}

fg_runtime_frame fg_jvm_frame_of(fg_inspection *in, uint64_t method, uint32_t index,
				 uint64_t bytecode)
{
	const jvm_method *found = find_method(in, method);

	if (!found)
		return (fg_runtime_frame){0};
	const uint64_t at = bytecode ? bytecode - found->bytecodes : index;

	return (fg_runtime_frame){
		.name = found->name,
		.file = found->file,
		.line = at < found->code_size
				? line_at(in->state, (fg_str){found->table, found->table_size},
					  (uint32_t)at)
				: 0};
}
