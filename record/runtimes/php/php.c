#include "record/runtimes/php/php.h"

#include <stdio.h>
#include <sys/param.h>

#include "lib/base/array.h"

enum {
	CACHED_FUNCTION = 1,

	FRAME_INSTRUCTION = 0,
	FRAME_FUNCTION = 24,
	FRAME_THIS = 32,
	FRAME_FLAGS = 40,
	FRAME_PREVIOUS = 48,
	FRAME_SIZE = 56,
	OBJECT_TYPE = 8,
	ENDS_EVALUATOR = 1 << 17,

	INTERNAL_FUNCTION = 1, /* Its first byte. */
	FUNCTION_FLAGS = 4,
	IS_IMMUTABLE = 1 << 7, /* It is in opcache's shared memory. */
	FUNCTION_NAME = 8,
	FUNCTION_CLASS = 16,
	FUNCTION_SIZE = 184,
	CLASS_NAME = 8,
	STRING_HASH = 8,
	STRING_LENGTH = 16,
	STRING_TEXT = 24,
	INSTRUCTION_SIZE = 32,
	INSTRUCTION_LINE = 24,
	GENERATOR_FRAME = 56,
	GENERATOR_DELEGATE = 152,
	MOST_DELEGATES = 256,
};

typedef struct php_layout {
	uint32_t version;	/* As in 805. */
	uint16_t current_frame; /* zend_executor_globals: current_execute_data */
	uint16_t instruction_count, instructions, file; /* zend_op_array: last, opcodes, filename */
	bool serves_requests;
	uint64_t globals;
} php_layout;

/* Each request may compile anew, so a function is known by all that identifies it. */
typedef struct php_function {
	uint64_t identity[6];
	const char *name, *file;
} php_function;

static const php_layout layouts[] = {
	{800, 488, 68, 72, .file = 144},
	{801, 488, 68, 72, .file = 144},
	{802, 488, 80, 88, .file = 152},
	{805, 512, 96, 104, .file = 168},
};

/* From 8.3 on a function returns it as a constant. Before, only what each version added tells. */
static uint32_t find_version(fg_inspection *in)
{
	static const char *const added[] = {"zend_ce_sensitive_parameter", "zend_ce_fiber",
					    "zend_get_gc_buffer_create"};
	enum {
		MOVE_TO_EAX = 0xb8
	};
	uint8_t code[24];

	if (fg_peek(in->memory, fg_inspection_symbol(in, "php_version_id"), code, sizeof code)) {
		const uint8_t *move = memchr(code, MOVE_TO_EAX, sizeof code - sizeof(uint32_t));

		return move ? fg_u32_at(move, 1) / 100 : 0;
	}
	for (uint32_t i = 0; i < FG_COUNT_OF(added); i++)
		if (fg_inspection_symbol(in, added[i]))
			return 802 - i;
	return 0;
}

static fg_opening open_php(fg_inspection *in)
{
	const uint32_t version = find_version(in);
	const uint64_t globals = fg_inspection_symbol(in, "executor_globals");
	php_layout *layout = in->state;

	/* The dynamic linker may still be at work. */
	if (!fg_peek_word(in->memory, fg_inspection_symbol(in, "zend_execute_ex")))
		return FG_OPENING_LATER;
	if (version)
		snprintf(in->version, sizeof in->version, "%u.%u%s", version / 100, version % 100,
			 globals ? "" : " with threads (ZTS)");
	else
		snprintf(in->version, sizeof in->version, "before 8.0");
	for (size_t i = 0; i < FG_COUNT_OF(layouts); i++)
		if (layouts[i].version == version)
			*layout = layouts[i];
	if (!layout->version || !globals)
		return FG_OPENING_UNSUPPORTED;
	char interface[8];

	/* The command line becomes a web server only after it has started. */
	if (fg_peek_string(in->memory,
			   fg_peek_word(in->memory, fg_inspection_symbol(in, "sapi_module")),
			   interface, sizeof interface)
			    .len == 0 ||
	    !fg_peek_word(in->memory, globals + layout->current_frame))
		return FG_OPENING_LATER;
	layout->serves_requests = strcmp(interface, "cli") != 0;
	layout->globals = globals;
	fg_inspection_find_evaluator(in, "execute_ex");
	return FG_OPENING_DONE;
}

/* An anonymous class has its place in the source after a NUL in its name. */
static bool add_string(fg_inspection *in, uint64_t string)
{
	const size_t start = in->text.len;
	const uint64_t length = fg_peek_word(in->memory, string + STRING_LENGTH);

	if (length == 0 || !fg_peek_bytes(in->memory, string + STRING_TEXT,
					  MIN(length, FG_LONGEST_NAME), &in->text))
		return false;
	in->text.len = start + strnlen(in->text.data + start, in->text.len - start);
	return true;
}

static void read_names(fg_inspection *in, const uint8_t *header, php_function *function)
{
	const php_layout *layout = in->state;
	const uint64_t name = fg_word_at(header, FUNCTION_NAME),
		       scope = fg_word_at(header, FUNCTION_CLASS);
	bool is_whole = true;

	if (header[0] != INTERNAL_FUNCTION) {
		function->file = fg_inspection_take_name(
			in, add_string(in, fg_word_at(header, layout->file)));
		is_whole = function->file != NULL;
	}
	fg_buffer_add_text(&in->text, name ? "php::" : "php::{main}");
	if (name && scope) {
		is_whole &= add_string(in, fg_peek_word(in->memory, scope + CLASS_NAME));
		fg_buffer_add_text(&in->text, "::");
	}

	const size_t start = in->text.len;

	is_whole &= !name || add_string(in, name);
	/* From 8.4 on, a closure's name repeats its file. */
	if (fg_str_has_at(fg_buffer_str(&in->text), start, "{closure:")) {
		in->text.len = start;
		fg_buffer_add_text(&in->text, "{closure}");
	}
	if (function->file)
		fg_buffer_printf(&in->text, ":%s", function->file);
	function->name = fg_inspection_take_name(in, is_whole);
}

static php_function find_function(fg_inspection *in, const uint8_t *header)
{
	const php_layout *layout = in->state;
	php_function read = {.identity = {fg_word_at(header, FUNCTION_NAME),
					  fg_word_at(header, FUNCTION_CLASS)}};

	if (header[0] != INTERNAL_FUNCTION) {
		read.identity[2] = fg_word_at(header, layout->instructions);
		read.identity[3] = fg_word_at(header, layout->file);
		read.identity[4] = fg_word_at(header, layout->file + FG_WORD);
	}

	/* The next request may put other strings at the same addresses. */
	if (header[0] != INTERNAL_FUNCTION && layout->serves_requests &&
	    !(fg_u32_at(header, FUNCTION_FLAGS) & IS_IMMUTABLE))
		read.identity[5] = fg_peek_word(in->memory, read.identity[0] + STRING_HASH) +
				   3 * fg_peek_word(in->memory, read.identity[3] + STRING_HASH);

	/* Each closure has a copy of its function, so that has no lasting address. */
	const fg_cache_key key = {CACHED_FUNCTION, read.identity[0],
				  read.identity[1] ^ read.identity[2]};
	php_function *known = fg_cache_find(&in->cache, key);

	if (known && memcmp(known->identity, read.identity, sizeof read.identity) == 0)
		return *known;
	read_names(in, header, &read);
	/* A file's top level is freed as soon as it has run. */
	if (read.name && key.address && (known = fg_cache_put(&in->cache, key, sizeof read)))
		*known = read;
	return read;
}

/* The innermost frame has its instruction in a register, and stores it only before it calls out. */
static uint32_t line_of(fg_inspection *in, const uint8_t *frame, const uint8_t *function)
{
	const php_layout *layout = in->state;
	const uint64_t start = fg_word_at(function, layout->instructions),
		       size = (uint64_t)fg_u32_at(function, layout->instruction_count) *
			      INSTRUCTION_SIZE;
	uint64_t instruction = in->registers.values[FG_R15];

	if (in->capture->frame_count > 0 || instruction - start >= size)
		instruction = fg_word_at(frame, FRAME_INSTRUCTION);
	return instruction - start < size ? fg_peek_u32(in->memory, instruction + INSTRUCTION_LINE)
					  : 0;
}

static bool read_function(fg_inspection *in, const uint8_t *frame, uint8_t header[FUNCTION_SIZE])
{
	memset(header, 0, FUNCTION_SIZE);
	return fg_peek_some(in->memory, fg_word_at(frame, FRAME_FUNCTION), header, FUNCTION_SIZE) >
	       0;
}

static void add_frame(fg_inspection *in, const uint8_t *frame, const uint8_t *header)
{
	const php_function function = find_function(in, header);
	const bool has_line = in->lines && header[0] != INTERNAL_FUNCTION;

	fg_capture_add_frame(in->capture,
			     (fg_runtime_frame){function.name, function.file,
						.line = has_line ? line_of(in, frame, header) : 0});
}

/* A frame without a function stands for the generators that wait in `yield from`. Each points to
 * the one that it waits for, and the last is the one that runs. */
static bool add_delegators(fg_inspection *in, const uint8_t *placeholder)
{
	uint64_t waiting[MOST_DELEGATES];
	uint8_t frame[FRAME_SIZE], header[FUNCTION_SIZE];
	size_t count = 0;

	for (uint64_t generator = fg_word_at(placeholder, FRAME_THIS), next;
	     generator && (next = fg_peek_word(in->memory, generator + GENERATOR_DELEGATE));
	     generator = next) {
		if (count == MOST_DELEGATES)
			return false;
		waiting[count++] = fg_peek_word(in->memory, generator + GENERATOR_FRAME);
	}
	while (count > 0) {
		if (!fg_peek(in->memory, waiting[--count], frame, sizeof frame) ||
		    !read_function(in, frame, header))
			return false;
		add_frame(in, frame, header);
	}
	return true;
}

static bool walk(fg_inspection *in)
{
	const php_layout *layout = in->state;
	uint8_t frame[FRAME_SIZE], header[FUNCTION_SIZE];

	for (uint64_t at = fg_peek_word(in->memory, layout->globals + layout->current_frame); at;
	     at = fg_word_at(frame, FRAME_PREVIOUS)) {
		if (!fg_peek_nearby(in->memory, at, frame, sizeof frame))
			return false;
		if (!fg_word_at(frame, FRAME_FUNCTION)) {
			if (frame[FRAME_FLAGS] == OBJECT_TYPE && !add_delegators(in, frame))
				return false;
			continue;
		}
		if (!read_function(in, frame, header))
			return false;
		/* A fiber starts here. The frames beyond belong to another native stack. */
		if (header[0] == INTERNAL_FUNCTION && !fg_word_at(header, FUNCTION_NAME))
			return true;
		add_frame(in, frame, header);
		if (header[0] != INTERNAL_FUNCTION &&
		    fg_u32_at(frame, FRAME_FLAGS) & ENDS_EVALUATOR)
			fg_capture_end_group(in->capture, (fg_frame_group){0});
	}
	return true;
}

static void capture(fg_inspection *in)
{
	in->capture->is_unknown = !in->is_stopped || !in->is_first_thread || !walk(in);
}

const fg_runtime fg_runtime_php = {
	.name = "PHP",
	.unknown = "[unknown PHP]",
	.supported = "8.0 to 8.2 and 8.5",
	.symbols = FG_LIST("zend_execute_ex", "execute_ex", "executor_globals", "php_version_id",
			   "sapi_module", "zend_ce_sensitive_parameter", "zend_ce_fiber",
			   "zend_get_gc_buffer_create"),
	.modules = FG_LIST("php", "libphp"),
	/* Built-in functions have frames of their own. */
	.plumbing = FG_LIST("@plt"),
	.operations = FG_LIST(""),
	.collector = FG_LIST("zend_gc_collect_cycles"),
	.has_jit = true,
	.needs_stop = true,
	.state_size = sizeof(php_layout),
	.open = open_php,
	.capture = capture,
};
