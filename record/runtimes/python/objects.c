#include "record/runtimes/python/objects.h"

enum {
	STRING_STATE = 32,
	IS_COMPACT = 1 << 5,
	IS_ASCII = 1 << 6,
	TYPE_DICT_OFFSET = 288,
	DICT_KEYS = 32,
	DICT_VALUES = 40,
	MANAGED_DICT = 24,   /* Before the object. */
	MANAGED_VALUES = 32, /* The same, in 3.11. */
	INLINE_VALUES = 16,
	MOST_ATTRIBUTES = 128,
};

bool fg_python_read_string(fg_inspection *in, uint64_t string)
{
	const fg_python_layout *layout = in->state;
	uint8_t bytes[FG_PY_LARGEST_STRUCT];
	const size_t size = fg_peek_some(in->memory, string, bytes, sizeof bytes);

	if (size < layout->ascii_text || fg_word_at(bytes, FG_PY_TYPE) != layout->string_type)
		return false;
	const uint64_t length = fg_word_at(bytes, FG_PY_SIZE);
	const unsigned state = bytes[STRING_STATE], width = state >> 2 & 7;

	if (!(state & IS_COMPACT) || (width != 1 && width != 2 && width != 4))
		return false;
	if (!(state & IS_ASCII) || length > size - layout->ascii_text)
		return fg_peek_characters(
			in->memory,
			string + (state & IS_ASCII ? layout->ascii_text : layout->other_text),
			length, width, &in->text);
	fg_buffer_add(&in->text, (fg_str){(const char *)bytes + layout->ascii_text, length});
	return true;
}

/* A dictionary's entries follow its hash table. An entry ends with its key and its value. */
typedef struct key_table {
	uint64_t first_key, stride, count;
} key_table;

static key_table read_keys(fg_inspection *in, uint64_t keys)
{
	const fg_python_layout *layout = in->state;
	uint8_t header[40];

	fg_peek(in->memory, keys, header, sizeof header);
	if (layout->minor <= 10) {
		const uint64_t slots = fg_word_at(header, 8);

		return (key_table){keys + 40 + slots * (slots > 0xff ? 2 : 1) + FG_WORD, 24,
				   fg_word_at(header, 32)};
	}
	const bool has_hashes = header[10] == 0;

	return (key_table){keys + 32 + (UINT64_C(1) << (header[9] & 63)) +
				   (has_hashes ? FG_WORD : 0),
			   has_hashes ? 24 : 16, fg_word_at(header, 24)};
}

/* Sets `*values` if the object has no dictionary, but only values for its type's keys. */
static uint64_t find_dictionary(fg_inspection *in, uint64_t object, uint64_t type, uint64_t *values)
{
	const fg_python_layout *layout = in->state;

	if (layout->minor <= 10)
		return fg_peek_word(in->memory,
				    object + fg_peek_word(in->memory, type + TYPE_DICT_OFFSET));
	const uint64_t dictionary = fg_peek_word(in->memory, object - MANAGED_DICT);

	if (layout->minor == 11)
		*values = fg_peek_word(in->memory, object - MANAGED_VALUES);
	else if (layout->minor == 12)
		*values = dictionary & 1 ? dictionary + 1 : 0;
	else
		*values = dictionary ? 0 : object + INLINE_VALUES;
	return *values ? 0 : dictionary;
}

uint64_t fg_python_find_attribute(fg_inspection *in, uint64_t object, const char *name)
{
	const fg_python_layout *layout = in->state;
	fg_process_memory *memory = in->memory;
	const uint64_t type = fg_peek_word(memory, object + FG_PY_TYPE);
	uint64_t values = 0;
	const uint64_t dictionary = find_dictionary(in, object, type, &values);
	const key_table keys =
		read_keys(in, fg_peek_word(memory, dictionary ? dictionary + DICT_KEYS
							      : type + layout->cached_keys));

	if (dictionary)
		values = fg_peek_word(memory, dictionary + DICT_VALUES);
	for (uint64_t i = 0; i < keys.count && i < MOST_ATTRIBUTES; i++) {
		const uint64_t key = keys.first_key + i * keys.stride;
		const bool matches = fg_python_read_string(in, fg_peek_word(memory, key)) &&
				     fg_str_equal(fg_buffer_str(&in->text), fg_str_of(name));

		in->text.len = 0;
		if (matches)
			return fg_peek_word(memory,
					    values ? values + FG_WORD * (i + (layout->minor >= 13))
						   : key + FG_WORD);
	}
	return 0;
}
