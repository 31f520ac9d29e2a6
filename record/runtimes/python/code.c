#include "record/runtimes/python/code.h"

#include "lib/base/hash.h"
#include "lib/base/scan.h"
#include "record/runtimes/python/objects.h"

enum {
	BYTES_DATA = 32,
	/* Code that is compiled in a loop can reuse every address. So it is checked at each sample,
	 * unless it is from a file and has been the same so often. Then it is checked at intervals,
	 * as long as it runs in the same module. */
	ENOUGH_CONFIRMATIONS = 4,
	HEADER_INTERVAL = 20000000,
	STRINGS_INTERVAL = 100000000,
};

static bool read_names(fg_inspection *in, const uint8_t *header, fg_python_code *code)
{
	const fg_python_layout *layout = in->state;

	code->file = fg_inspection_take_name(
		in, fg_python_read_string(in, fg_word_at(header, layout->code.file)));
	fg_buffer_add_text(&in->text, "py::");

	const bool is_whole =
		code->file && fg_python_read_string(in, fg_word_at(header, layout->code.name));

	fg_buffer_printf(&in->text, ":%s", is_whole ? code->file : "");
	code->name = fg_inspection_take_name(in, is_whole);
	return code->name != NULL;
}

static fg_python_code *remember(fg_inspection *in, fg_cache_key key, const uint8_t *header,
				fg_python_code *read)
{
	const fg_python_layout *layout = in->state;
	const uint64_t table = fg_word_at(header, layout->code.lines);
	const fg_str name = fg_str_of(read->name);

	if (in->lines)
		fg_peek_bytes(in->memory, table + BYTES_DATA,
			      fg_peek_word(in->memory, table + FG_PY_SIZE), &in->text);
	read->table_size = in->text.len;
	in->text.len = 0;
	read->first_line = fg_u32_at(header, layout->code.first_line);
	read->is_shim = fg_str_equal(name, FG_STR("py::__init__:__init__"));
	read->starts_thread = fg_str_contains(name, FG_STR("_bootstrap:")) &&
			      fg_str_ends_with(name, FG_STR("/threading.py"));

	fg_python_code *code = fg_cache_put(&in->cache, key, sizeof *read + read->table_size);

	if (!code)
		return NULL;
	*code = *read;
	if (read->table_size > 0)
		memcpy(code->table, in->text.data, read->table_size);
	return code;
}

const fg_python_code *fg_python_find_code(fg_inspection *in, uint64_t address, uint64_t globals)
{
	const fg_python_layout *layout = in->state;
	const fg_cache_key key = {FG_PY_CACHED_CODE, address, 0};
	const size_t size = layout->code.lines + FG_WORD;
	fg_python_code *known = fg_cache_find(&in->cache, key);
	uint8_t header[FG_PY_LARGEST_STRUCT];

	const bool is_settled =
		known && known->confirmations >= ENOUGH_CONFIRMATIONS && known->globals == globals;

	if (known && in->time - known->checked_at <= (is_settled ? HEADER_INTERVAL : 0))
		return known;
	if (!fg_peek(in->memory, address, header, size) ||
	    fg_word_at(header, FG_PY_TYPE) != layout->code_type)
		return NULL;

	fg_python_code read = {.fingerprint =
				       fg_hash_in_process(header + FG_PY_SIZE, size - FG_PY_SIZE),
			       .globals = globals,
			       .checked_at = in->time,
			       .named_at = in->time};

	if (known && known->fingerprint != read.fingerprint)
		known = NULL;
	/* From 3.12 on, the header has a number that no other code has. */
	if (!known || (layout->minor < 12 &&
		       (!is_settled || in->time - known->named_at > STRINGS_INTERVAL))) {
		if (!read_names(in, header, &read))
			return NULL;
		/* Code of the same name may still have other lines. */
		if (!known || known->name != read.name || (in->lines && read.file[0] != '/'))
			return remember(in, key, header, &read);
		known->named_at = in->time;
	}
	if (!is_settled &&
	    fg_scan_starts_with_any(fg_str_of(known->file), FG_LIST("/", "<frozen ")))
		known->confirmations++;
	known->globals = globals;
	known->checked_at = in->time;
	return known;
}
