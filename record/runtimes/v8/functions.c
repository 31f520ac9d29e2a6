#include "record/runtimes/v8/functions.h"

#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/array.h"

enum {
	SCRIPT_SOURCE = 8,
	SCRIPT_NAME = 16,
	SCRIPT_LINE_OFFSET = 24,
	SCRIPT_COLUMN_OFFSET = 32,
	SCRIPT_ID = 64,
	ODDBALL_TYPE = 131, /* Of `undefined`, in Node 20. */
	SCOPE_LOCAL_COUNT = 24,
	SCOPE_START = 32,
	MOST_LISTED_LOCALS = 74, /* The names of more are in a hash table. */
};

typedef struct v8_script {
	uint64_t id;
	const char *file;
	uint32_t first_line, first_column;
	bool has_source;
	size_t count;
	uint32_t line_starts[]; /* But for the first line's. */
} v8_script;

typedef struct line_search {
	uint32_t *starts;
	size_t count, capacity;
	uint32_t position;
	bool follows_return;
} line_search;

static bool note_character(line_search *s, uint32_t character)
{
	const bool continues_break = character == '\n' && s->follows_return;

	s->position++;
	s->follows_return = character == '\r';
	if (character != '\n' && character != '\r' && character != 0x2028 && character != 0x2029)
		return true;
	s->count -= continues_break;
	return FG_APPEND(s->starts, s->count, s->capacity, s->position);
}

/* The same for text that has no other ends of lines. Bundles have megabytes of that. */
static bool note_newlines(line_search *s, const uint8_t *text, size_t size)
{
	for (const uint8_t *end = text + size, *found; text < end; text = found + 1) {
		found = memchr(text, '\n', (size_t)(end - text));
		found = found ? found : end - 1;
		s->position += (uint32_t)(found - text);
		s->follows_return &= found == text;
		if (!note_character(s, *found))
			return false;
	}
	return true;
}

static bool find_line_starts(fg_inspection *in, fg_v8_characters run, void *context)
{
	uint8_t piece[16 * FG_PAGE];

	for (uint64_t done = 0, count; done < run.count; done += count) {
		count = MIN(run.count - done, sizeof piece / run.width);
		if (!fg_peek(in->memory, run.address + done * run.width, piece, count * run.width))
			return false;
		if (run.width == 1 && !memchr(piece, '\r', count)) {
			if (!note_newlines(context, piece, count))
				return false;
			continue;
		}
		for (size_t i = 0; i < count; i++)
			if (!note_character(context,
					    run.width == 1 ? piece[i] : fg_u16_at(piece, 2 * i)))
				return false;
	}
	return true;
}

static const v8_script *read_script(fg_inspection *in, uint64_t address, const uint8_t *header)
{
	const uint64_t source = fg_word_at(header, SCRIPT_SOURCE),
		       name = fg_word_at(header, SCRIPT_NAME);
	line_search lines = {0};
	v8_script *script = NULL;

	/* Code from eval has no name. */
	fg_v8_read_string(in, name);

	const char *file = fg_inspection_take_name(in, true);
	const bool has_source = fg_v8_visit_string(in, source, find_line_starts, &lines);

	/* A long source takes a while, in which the collector may have run. */
	if (file && in->memory->allowance > 0 &&
	    fg_v8_field(in, address, SCRIPT_SOURCE) == source &&
	    fg_v8_field(in, address, SCRIPT_NAME) == name)
		script = fg_cache_put(&in->cache, (fg_cache_key){FG_V8_CACHED_SCRIPT, address, 0},
				      sizeof *script + lines.count * sizeof *lines.starts);
	if (script) {
		*script = (v8_script){
			fg_word_at(header, SCRIPT_ID),
			file,
			(uint32_t)fg_v8_small_integer(fg_word_at(header, SCRIPT_LINE_OFFSET)) + 1,
			(uint32_t)fg_v8_small_integer(fg_word_at(header, SCRIPT_COLUMN_OFFSET)),
			has_source,
			lines.count};
		if (lines.count > 0)
			memcpy(script->line_starts, lines.starts,
			       lines.count * sizeof *lines.starts);
	}
	free(lines.starts);
	return script;
}

/* Sets `*is_missing` if the function has no script at all. */
static const v8_script *find_script(fg_inspection *in, uint64_t address, bool *is_missing)
{
	const fg_v8_state *v8 = in->state;
	uint8_t header[SCRIPT_ID + FG_WORD];
	uint32_t type = fg_v8_read_object(in, &address, header, sizeof header);

	/* In Node 20, a function that is debugged or measured for coverage points to a DebugInfo.
	 */
	if (type != v8->script_type && v8->release.major == 11 && type > ODDBALL_TYPE &&
	    type != FG_NONE) {
		address = fg_word_at(header, 3 * FG_WORD);
		type = fg_v8_read_object(in, &address, header, sizeof header);
	}
	*is_missing = type != v8->script_type && type != FG_NONE;
	if (type != v8->script_type)
		return NULL;
	const v8_script *known =
		fg_cache_find(&in->cache, (fg_cache_key){FG_V8_CACHED_SCRIPT, address, 0});

	return known && known->id == fg_word_at(header, SCRIPT_ID)
		       ? known
		       : read_script(in, address, header);
}

static uint32_t locate(const v8_script *script, uint32_t position, uint32_t *column)
{
	size_t at;

	FG_BISECT(at, script->count, script->line_starts[at] <= position);
	*column = at > 0 ? position - script->line_starts[at - 1] + 1
			 : position + script->first_column + 1;
	return script->first_line + (uint32_t)at;
}

/* After a scope's variables come its function's name, a number, and the name that was inferred
 * from an assignment. */
static bool add_name(fg_inspection *in, uint64_t scope, uint32_t *position)
{
	const fg_v8_state *v8 = in->state;
	uint8_t header[SCOPE_START + FG_WORD];
	uint64_t slots[4];

	if (fg_v8_read_object(in, &scope, header, sizeof header) != v8->scope_type)
		return false;
	const uint64_t locals =
		(uint32_t)fg_v8_small_integer(fg_word_at(header, SCOPE_LOCAL_COUNT));
	const uint64_t skipped =
		1 + v8->first_local + locals + (locals > MOST_LISTED_LOCALS ? 1 : locals);
	const size_t start = in->text.len;

	memset(slots, 0, sizeof slots);
	fg_peek_some(in->memory, scope - 1 + skipped * FG_WORD, slots, sizeof slots);
	*position = (uint32_t)fg_v8_small_integer(
		v8->release.has_fixed_positions ? fg_word_at(header, SCOPE_START)
						: slots[fg_v8_is_object(slots[2]) ? 3 : 2]);
	if (fg_v8_is_object(slots[0]) && !fg_v8_read_string(in, slots[0]))
		return false;
	if (in->text.len == start)
		fg_v8_read_string(in, slots[2]);
	return true;
}

const fg_v8_function *fg_v8_find_function(fg_inspection *in, uint64_t shared)
{
	const fg_v8_state *v8 = in->state;
	const fg_cache_key key = {FG_V8_CACHED_FUNCTION, shared, 0};
	fg_v8_function *known = fg_cache_find(&in->cache, key);
	uint8_t header[72];

	if (known && in->time - known->checked_at < FG_V8_LIFETIME)
		return known;
	/* The functions of a process that has just ended are what they were. */
	if (fg_v8_read_object(in, &shared, header, sizeof header) != v8->shared_type)
		return known && !fg_inspection_is_alive(in) ? known : NULL;
	fg_v8_function read = {.script = fg_word_at(header, v8->release.shared_script),
			       .name_field = fg_word_at(header, v8->release.shared_name),
			       .ids = fg_u32_at(header, v8->release.shared_ids),
			       .checked_at = in->time};
	bool is_builtin;
	uint32_t position = 0, column;
	const v8_script *script = find_script(in, read.script, &is_builtin);

	if (!script && !is_builtin)
		return NULL;
	read.ids |= script ? script->id : 0;
	if (known && known->script == read.script && known->name_field == read.name_field &&
	    known->ids == read.ids) {
		known->checked_at = in->time;
		return known;
	}
	if (script) {
		fg_buffer_add_text(&in->text, "JS:");

		/* A script's top level is its function number 0, and has a scope of another form.
		 */
		const bool is_whole =
			(uint32_t)read.ids == 0 || add_name(in, read.name_field, &position);
		const uint32_t line = locate(script, position, &column);

		fg_buffer_printf(&in->text, " %s", script->file);
		if (script->has_source)
			fg_buffer_printf(&in->text, ":%u:%u", line, column);
		read.file = script->file;
		read.name = fg_inspection_take_name(in, is_whole);
		if (!read.name ||
		    fg_v8_field(in, shared, v8->release.shared_name) != read.name_field)
			return NULL;
	}
	if ((known = fg_cache_put(&in->cache, key, sizeof *known)))
		*known = read;
	return known;
}

uint32_t fg_v8_line_at(fg_inspection *in, const fg_v8_function *function, uint32_t position)
{
	bool is_missing;
	uint32_t column;
	const v8_script *script = find_script(in, function->script, &is_missing);

	return script && script->has_source ? locate(script, position, &column) : 0;
}
