/* V8's layouts, and the plain objects of its heap. */
#ifndef FG_RECORD_RUNTIMES_V8_HEAP_H
#define FG_RECORD_RUNTIMES_V8_HEAP_H

#include "record/runtimes/common/runtime.h"

typedef enum fg_v8_item {
	FG_V8_CACHED_MAP = 1,
	FG_V8_CACHED_SCRIPT,
	FG_V8_CACHED_FUNCTION,
	FG_V8_CACHED_BYTECODE,
	FG_V8_CACHED_CODE,
	FG_V8_CACHED_SITE,
} fg_v8_item;

enum {
	FG_V8_ELEMENTS = 16, /* Of every kind of array. */
	/* Code that ran cannot be collected, replaced and run again within so many nanoseconds. */
	FG_V8_LIFETIME = 25000000,
};

/* What the v8dbg_ constants leave out, or name differently in each version. */
typedef struct fg_v8_release {
	uint32_t major, minor;
	const char *node;
	/* SharedFunctionInfo: name_or_scope_info, script, function_literal_id */
	uint8_t shared_name, shared_script, shared_ids;
	/* Code: deoptimization_data, position_table, flags, instruction_size */
	uint8_t code_deoptimisation, code_positions, code_flags, code_size;
	uint8_t regexp_kind; /* CodeKind::REGEXP */
	uint8_t position_flag_bits;
	bool has_fixed_positions; /* A ScopeInfo starts with them. Before, they came last. */
} fg_v8_release;

typedef struct fg_v8_closure {
	uint64_t address, code, shared, read_at;
} fg_v8_closure;

typedef struct fg_v8_state {
	fg_v8_release release;
	uint32_t closure_type, shared_type, scope_type, script_type, bytecode_type, code_type,
		stream_type, map_type;
	uint32_t closure_shared, baseline_kind, first_local;
	uint32_t inlining_index, literals_index;

	uint64_t stream_map; /* The first word of all generated code, once one was found. */
	fg_v8_closure closures[1021];
} fg_v8_state;

/* Sets `in->state`. */
fg_opening fg_v8_open(fg_inspection *in);

/* Objects are tagged pointers throughout. */
static inline bool fg_v8_is_object(uint64_t word)
{
	return (word & 7) == 1 && word >> 47 == 0;
}

static inline int32_t fg_v8_small_integer(uint64_t word)
{
	return (int32_t)(word >> 32);
}

static inline uint64_t fg_v8_field(fg_inspection *in, uint64_t object, uint64_t offset)
{
	return fg_v8_is_object(object) ? fg_peek_word(in->memory, object - 1 + offset) : 0;
}

/* Reads the object's first `size` bytes, and gives its instance type, or FG_NONE. It follows an
 * object that the collector is moving, and updates `*object`. */
uint32_t fg_v8_read_object(fg_inspection *in, uint64_t *object, void *out, size_t size);

/* The instance type of the objects that start with `map`, or FG_NONE. */
uint32_t fg_v8_type_of_map(fg_inspection *in, uint64_t map);

/* Appends the contents of an array of bytes. */
bool fg_v8_read_bytes(fg_inspection *in, uint64_t array, fg_buffer *out);

/* A run of characters in the process. */
typedef struct fg_v8_characters {
	uint64_t address, count;
	size_t width;
} fg_v8_characters;

/* Returns whether to go on. */
typedef bool fg_v8_text_sink(fg_inspection *in, fg_v8_characters run, void *context);

/* Passes on the string's parts in order. False if it is none, or cannot be read. */
bool fg_v8_visit_string(fg_inspection *in, uint64_t string, fg_v8_text_sink *sink, void *context);

/* Appends it to `in->text`. */
bool fg_v8_read_string(fg_inspection *in, uint64_t string);

#endif
