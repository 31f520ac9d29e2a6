#include "record/runtimes/ruby/code.h"

#include "lib/base/hash.h"

enum {
	SEQUENCE_MASK = 0xf01f, /* Of the flags of an internal object, and its kind. */
	SEQUENCE_TYPE = 0x701a,
	SEQUENCE_BODY = 16,
	BODY_TYPE = 0,
	BODY_LENGTH = 4,
	BODY_CODE = 8,
	BODY_PATH = 64,
	BODY_LABEL = 80,
	BODY_FIXED_END = 96, /* What lies from the path to here never changes. */
	/* From the layout's `line_table`. */
	TABLE_LENGTH = 16,
	TABLE_INDEX = 24,
	TABLE_ENTRY_SIZE = 12,
	METHOD_TYPE = 1,
	BLOCK_TYPE = 2,
	MAIN_TYPE = 7,
	ENTRY_CALLED_ID = 24,
	/* A method that ran cannot be collected, replaced and run again within so many nanoseconds.
	 */
	CHECK_INTERVAL = 20000000,
};

typedef struct ruby_code {
	const char *name, *file;
	uint64_t start, size; /* Of its instructions. */
	uint64_t lines, line_index, line_count;
	uint64_t fingerprint, checked_at;
	bool is_lasting; /* Other code is compiled to run once, and its addresses are soon reused.
			  */
} ruby_code;

typedef struct c_method {
	const char *name;
	uint64_t id, checked_at;
} c_method;

static bool read_names(fg_inspection *in, const uint8_t *body, ruby_code *code)
{
	/* It is the path as given, or an array of that and the real one. */
	const uint64_t path = fg_word_at(body, BODY_PATH);
	const uint32_t type = fg_u32_at(body, BODY_TYPE);

	code->file = fg_inspection_take_name(
		in, fg_ruby_read_string(in, path) ||
			    fg_ruby_read_string(in, fg_ruby_element(in, path, 1)) ||
			    fg_ruby_read_string(in, fg_ruby_element(in, path, 0)));
	if (!code->file)
		return false;
	fg_buffer_add_text(&in->text, "rb::");

	const bool has_label = fg_ruby_read_string(in, fg_word_at(body, BODY_LABEL));

	fg_buffer_printf(&in->text, ":%s", code->file);
	code->name = fg_inspection_take_name(in, has_label);
	code->is_lasting = (type == METHOD_TYPE || type == BLOCK_TYPE || type == MAIN_TYPE) &&
			   fg_is_one_of(code->file[0], "/<");
	return code->name != NULL;
}

static const ruby_code *find_code(fg_inspection *in, uint64_t sequence, uint64_t pc)
{
	const fg_ruby_layout *layout = in->state;
	const fg_cache_key key = {FG_RUBY_CACHED_CODE, sequence, 0};
	ruby_code *known = fg_cache_find(&in->cache, key);
	uint64_t header[3];
	uint8_t body[160];

	if (known && pc - known->start <= known->size &&
	    in->time - known->checked_at <= (known->is_lasting ? CHECK_INTERVAL : 0))
		return known;
	if (!fg_peek(in->memory, sequence, header, sizeof header) ||
	    (header[0] & SEQUENCE_MASK) != SEQUENCE_TYPE ||
	    !fg_peek(in->memory, header[SEQUENCE_BODY / FG_WORD], body, sizeof body))
		return NULL;

	ruby_code read = {.start = fg_word_at(body, BODY_CODE),
			  .size = (uint64_t)fg_u32_at(body, BODY_LENGTH) * FG_WORD,
			  .lines = fg_word_at(body, layout->line_table),
			  .line_index = fg_word_at(body, layout->line_table + TABLE_INDEX),
			  .line_count = fg_u32_at(body, layout->line_table + TABLE_LENGTH),
			  .fingerprint =
				  fg_hash_in_process(body + BODY_PATH, BODY_FIXED_END - BODY_PATH),
			  .checked_at = in->time};

	if (known && known->is_lasting && known->fingerprint == read.fingerprint &&
	    known->start == read.start) {
		known->checked_at = in->time;
		return known;
	}
	if (!read_names(in, body, &read) ||
	    (!known && !(known = fg_cache_put(&in->cache, key, sizeof read))))
		return NULL;
	*known = read;
	return known;
}

/* How many entries start at or before `position`. The index has a bit for each position: the first
 * 54 counts are written out, and then each block of 512 has a count, seven partial ones, and its
 * bits.
 */
static uint64_t rank(fg_inspection *in, uint64_t index, uint64_t position)
{
	uint64_t block[10];

	if (position < 54)
		return fg_peek_word(in->memory, index + position / 9 * FG_WORD) >>
			       position % 9 * 7 &
		       127;
	position -= 54;
	fg_peek(in->memory, index + 6 * FG_WORD + position / 512 * sizeof block, block,
		sizeof block);

	const uint64_t word = position % 512 / 64;

	return (uint32_t)block[0] + (word ? block[1] >> (word - 1) * 9 & 511 : 0) +
	       (uint64_t)__builtin_popcountll(block[2 + word] << (63 - position % 64));
}

static uint32_t line_at(fg_inspection *in, const ruby_code *code, uint64_t pc)
{
	/* YJIT may leave an old pc in a new frame. */
	if (pc - code->start > code->size)
		return 0;
	/* The pc is that of the next instruction. */
	const uint64_t position = (pc - code->start) / FG_WORD,
		       entry = code->line_count > 1
				       ? rank(in, code->line_index, position - (position > 0)) - 1
				       : 0;
	const int32_t line =
		entry < code->line_count
			? (int32_t)fg_peek_u32(in->memory, code->lines + entry * TABLE_ENTRY_SIZE)
			: 0;

	return line > 0 ? (uint32_t)line : 0;
}

fg_runtime_frame fg_ruby_frame_of_code(fg_inspection *in, uint64_t sequence, uint64_t pc)
{
	const ruby_code *code = find_code(in, sequence, pc);

	return code ? (fg_runtime_frame){code->name, code->file,
					 .line = in->lines ? line_at(in, code, pc) : 0}
		    : (fg_runtime_frame){0};
}

fg_runtime_frame fg_ruby_frame_of_c_method(fg_inspection *in, uint64_t method_entry)
{
	const fg_cache_key key = {FG_RUBY_CACHED_C_METHOD, method_entry, 0};
	c_method *known = fg_cache_find(&in->cache, key);

	if (known && in->time - known->checked_at <= CHECK_INTERVAL)
		return (fg_runtime_frame){.name = known->name};
	const uint64_t id = fg_peek_word(in->memory, method_entry + ENTRY_CALLED_ID);

	if (!known && !(known = fg_cache_put(&in->cache, key, sizeof *known)))
		return (fg_runtime_frame){0};
	if (!known->name || known->id != id) {
		fg_buffer_add_text(&in->text, "rb::");
		known->name = fg_inspection_take_name(in, fg_ruby_read_symbol(in, id));
	}
	known->id = id;
	known->checked_at = known->name ? in->time : 0;
	return (fg_runtime_frame){.name = known->name};
}
