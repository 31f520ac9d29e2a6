#include "record/runtimes/v8/heap.h"

#include <stdio.h>

#include "lib/base/array.h"

enum {
	MAP_TYPE = 12,
	FIRST_USER_TYPE = 320, /* V8's own types, and those of strings, lie below it. */
	ARRAY_LENGTH = 8,

	STRING_LENGTH = 12,
	STRING_FIRST = 16, /* Its characters, its first part, or what holds them. */
	STRING_SECOND = 24,
	FIRST_NONSTRING = 128,
	SEQUENTIAL = 0,
	CONS = 1,
	EXTERNAL = 2,
	SLICED = 3,
	THIN = 5,
	ONE_BYTE = 8,
	UNCACHED = 16, /* Of an external string: only its owner knows where the characters are. */
};

static const fg_v8_release releases[] = {
	{11, 3, "20", 16, 32, 52, 16, 24, 48, 56, 3, 1, false},
	{12, 4, "22", 16, 32, 52, 8, 16, 48, 52, 3, 1, false},
	{13, 6, "24", 24, 40, 60, 8, 16, 52, 56, 3, 1, true},
	{14, 1, "25", 24, 40, 60, 8, 16, 52, 56, 3, 2, true},
	{14, 6, "26", 24, 40, 60, 8, 16, 52, 56, 4, 2, true},
};

static uint32_t constant(fg_inspection *in, const char *name)
{
	char symbol[128];

	snprintf(symbol, sizeof symbol, "v8dbg_%s", name);
	return fg_peek_u32(in->memory, fg_inspection_symbol(in, symbol));
}

fg_opening fg_v8_open(fg_inspection *in)
{
	const uint32_t major = fg_peek_u32(
			       in->memory,
			       fg_inspection_symbol(in, "_ZN2v88internal7Version6major_E")),
		       minor = fg_peek_u32(
			       in->memory,
			       fg_inspection_symbol(in, "_ZN2v88internal7Version6minor_E"));
	const fg_v8_release *release = releases, *const end = releases + FG_COUNT_OF(releases);

	if (major == 0)
		return FG_OPENING_LATER;
	while (release < end && (release->major != major || release->minor != minor))
		release++;
	const bool is_compressed = constant(in, "SmiShiftSize") != 31;

	if (release == end || is_compressed) {
		snprintf(in->version, sizeof in->version, "with V8 %u.%u%s", major, minor,
			 is_compressed ? " and short pointers" : "");
		return FG_OPENING_UNSUPPORTED;
	}
	snprintf(in->version, sizeof in->version, "%s", release->node);
	*(fg_v8_state *)in->state = (fg_v8_state){
		.release = *release,
		.closure_type = constant(in, "type_JSFunction__JS_FUNCTION_TYPE"),
		.shared_type = constant(in, "type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE"),
		.scope_type = constant(in, "type_ScopeInfo__SCOPE_INFO_TYPE"),
		.script_type = constant(in, "type_Script__SCRIPT_TYPE"),
		.bytecode_type = constant(in, "type_BytecodeArray__BYTECODE_ARRAY_TYPE"),
		.code_type = constant(in, "type_Code__CODE_TYPE"),
		.stream_type = constant(in, "type_InstructionStream__INSTRUCTION_STREAM_TYPE"),
		.map_type = constant(in, "type_Map__MAP_TYPE"),
		.closure_shared =
			constant(in, "class_JSFunction__shared__SharedFunctionInfo") & 0x3f,
		.baseline_kind = constant(in, "CodeKindBaseline"),
		.first_local = constant(in, "scopeinfo_idx_first_vars"),
		.inlining_index = constant(in, "DeoptimizationDataInliningPositionsIndex"),
		.literals_index = constant(in, "DeoptimizationDataLiteralArrayIndex"),
	};
	return FG_OPENING_DONE;
}

/* A map may die, but those of strings and of V8's own objects never do. Only they are kept. */
uint32_t fg_v8_type_of_map(fg_inspection *in, uint64_t map)
{
	const fg_v8_state *v8 = in->state;
	const fg_cache_key key = {FG_V8_CACHED_MAP, map, 0};
	uint32_t *known = fg_cache_find(&in->cache, key);
	uint8_t header[2 * FG_WORD];

	if (known)
		return *known;
	if (!fg_v8_is_object(map) || !fg_peek(in->memory, map - 1, header, sizeof header))
		return FG_NONE;
	const uint32_t type = fg_u16_at(header, MAP_TYPE);
	const uint64_t meta_map = fg_word_at(header, 0);

	if (type >= FIRST_USER_TYPE)
		return type;
	if (!fg_v8_is_object(meta_map) ||
	    fg_peek_u16(in->memory, meta_map - 1 + MAP_TYPE) != v8->map_type)
		return FG_NONE;
	if ((known = fg_cache_put(&in->cache, key, sizeof *known)))
		*known = type;
	return type;
}

uint32_t fg_v8_read_object(fg_inspection *in, uint64_t *object, void *out, size_t size)
{
	memset(out, 0, size);
	if (!fg_v8_is_object(*object) || fg_peek_some(in->memory, *object - 1, out, size) < FG_WORD)
		return FG_NONE;
	if (fg_v8_is_object(fg_word_at(out, 0) + 1)) {
		*object = fg_word_at(out, 0) + 1;
		if (fg_peek_some(in->memory, *object - 1, out, size) < FG_WORD)
			return FG_NONE;
	}
	return fg_v8_type_of_map(in, fg_word_at(out, 0));
}

bool fg_v8_read_bytes(fg_inspection *in, uint64_t array, fg_buffer *out)
{
	const int32_t length = fg_v8_small_integer(fg_v8_field(in, array, ARRAY_LENGTH));

	return length >= 0 && fg_v8_is_object(array) &&
	       fg_peek_bytes(in->memory, array - 1 + FG_V8_ELEMENTS, (uint64_t)length, out);
}

/* A string that has no parts, or only one. `address` is 0 for any other. */
static fg_v8_characters find_characters(fg_inspection *in, uint64_t string, uint32_t type,
					const uint8_t *header)
{
	const uint64_t count = fg_u32_at(header, STRING_LENGTH);
	uint8_t inner[STRING_SECOND + FG_WORD];
	uint64_t skipped = 0;

	/* What these point to may have been flattened or made unique since. */
	while (type < FIRST_NONSTRING &&
	       ((type & 7) == SLICED || (type & 7) == THIN || (type & 7) == CONS)) {
		if ((type & 7) == SLICED)
			skipped += (uint32_t)fg_v8_small_integer(fg_word_at(header, STRING_SECOND));
		string = fg_word_at(header, STRING_FIRST);
		type = fg_v8_read_object(in, &string, inner, sizeof inner);
		header = inner;
	}
	const size_t width = type & ONE_BYTE ? 1 : 2;

	if (type >= FIRST_NONSTRING || skipped + count > fg_u32_at(header, STRING_LENGTH) ||
	    ((type & 7) != SEQUENTIAL && (type & (7 | UNCACHED)) != EXTERNAL))
		return (fg_v8_characters){0};
	return (fg_v8_characters){((type & 7) == EXTERNAL ? fg_word_at(header, STRING_SECOND)
							  : string - 1 + STRING_FIRST) +
					  skipped * width,
				  count, width};
}

bool fg_v8_visit_string(fg_inspection *in, uint64_t string, fg_v8_text_sink *sink, void *context)
{
	uint64_t waiting[64] = {string};
	uint8_t header[STRING_SECOND + FG_WORD];

	for (size_t count = 1; count > 0;) {
		uint64_t part = waiting[--count];
		const uint32_t type = fg_v8_read_object(in, &part, header, sizeof header);

		if (type < FIRST_NONSTRING && (type & 7) == CONS &&
		    count + 2 <= FG_COUNT_OF(waiting)) {
			waiting[count++] = fg_word_at(header, STRING_SECOND);
			waiting[count++] = fg_word_at(header, STRING_FIRST);
			continue;
		}
		const fg_v8_characters run = find_characters(in, part, type, header);

		if (!run.address || !sink(in, run, context))
			return false;
	}
	return true;
}

static bool add_to_text(fg_inspection *in, fg_v8_characters run, void *context)
{
	(void)context;
	return in->text.len > 2 * FG_LONGEST_NAME ||
	       fg_peek_characters(in->memory, run.address, run.count, run.width, &in->text);
}

bool fg_v8_read_string(fg_inspection *in, uint64_t string)
{
	return fg_v8_visit_string(in, string, add_to_text, NULL);
}
