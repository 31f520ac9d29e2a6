#include "collapse/formats/perf_stack.h"

#include <stdlib.h>

#include "collapse/formats/perf_symbol.h"
#include "lib/base/array.h"

enum {
	/* Lines that never repeat, as from a JIT, are forgotten once they take about this much. */
	MOST_CACHED_BYTES = 32 * 1024 * 1024,
	BYTES_PER_LINE = 96,
};

/* What the lines around a frame's own line add to it. */
typedef struct context {
	uint32_t source; /* In `texts`, or FG_NONE. */
	uint32_t holder; /* The line of the function that it is inlined into, or FG_NONE. */
	bool inlined;
} context;

typedef struct known_line {
	uint32_t follower; /* The line after it when it was last seen, or FG_NONE. */
	uint32_t first_frame, frame_count; /* In `frames`, outermost first. None until needed. */
	context named_in;		   /* What those frames are good for. */
	uint32_t address;		   /* Its last digits. */
	bool is_frame, inlined;
} known_line;

typedef struct call {
	uint32_t line, source;
	bool inlined;
} call;

typedef struct step {
	uint32_t frame, node;
} step;

struct fg_perf_stack {
	fg_profile *profile;
	const fg_read_options *options;
	bool suffix_all;

	fg_strings texts;
	known_line *lines; /* By text. */
	uint32_t *frames;
	size_t line_capacity, frame_count, frame_capacity, cached_bytes;

	call *calls; /* The current sample, leaf first. */
	size_t depth, call_capacity;
	step *path; /* The previous sample, root first. */
	size_t path_length, path_capacity;
	fg_buffer name;
};

fg_perf_stack *fg_perf_stack_new(fg_profile *profile, const fg_read_options *options)
{
	fg_perf_stack *stack = calloc(1, sizeof *stack);

	if (stack) {
		stack->profile = profile;
		stack->options = options;
	}
	return stack;
}

void fg_perf_stack_free(fg_perf_stack *stack)
{
	if (!stack)
		return;
	fg_strings_free(&stack->texts);
	fg_buffer_free(&stack->name);
	free(stack->lines);
	free(stack->frames);
	free(stack->calls);
	free(stack->path);
	free(stack);
}

static void forget_lines(fg_perf_stack *stack)
{
	fg_strings_free(&stack->texts);
	stack->frame_count = stack->cached_bytes = stack->depth = 0;
}

void fg_perf_stack_suffix_all(fg_perf_stack *stack)
{
	if (!stack->suffix_all)
		forget_lines(stack);
	stack->suffix_all = true;
}

void fg_perf_stack_clear(fg_perf_stack *stack)
{
	stack->depth = 0;
	if (stack->cached_bytes > MOST_CACHED_BYTES)
		forget_lines(stack);
}

size_t fg_perf_stack_depth(const fg_perf_stack *stack)
{
	return stack->depth;
}

static uint32_t learn(fg_perf_stack *stack, fg_str text)
{
	size_t known = stack->texts.count;
	fg_perf_frame frame;

	if (!FG_RESERVE(stack->lines, stack->line_capacity, known + 1))
		return FG_NONE;
	uint32_t number = fg_strings_intern(&stack->texts, text);

	if (number != known)
		return number;
	known_line *line = &stack->lines[number];

	*line = (known_line){.follower = FG_NONE, .is_frame = fg_perf_frame_parse(text, &frame)};
	line->inlined = line->is_frame && frame.inlined;
	for (size_t i = 0; line->is_frame && i < frame.address.len; i++) {
		char digit = frame.address.data[i];

		line->address = line->address << 4 | ((digit & 0xf) + (fg_is_digit(digit) ? 0 : 9));
	}
	stack->cached_bytes += text.len + BYTES_PER_LINE;
	return number;
}

fg_status fg_perf_stack_push(fg_perf_stack *stack, fg_str line)
{
	uint32_t number = learn(stack, line);

	if (number == FG_NONE || !FG_RESERVE(stack->calls, stack->call_capacity, stack->depth + 1))
		return FG_NO_MEMORY;
	if (!stack->lines[number].is_frame)
		return FG_BAD_INPUT;
	if (stack->depth > 0)
		stack->lines[stack->calls[stack->depth - 1].line].follower = number;
	stack->calls[stack->depth++] = (call){number, FG_NONE, stack->lines[number].inlined};
	return FG_OK;
}

void fg_perf_stack_push_expected(fg_perf_stack *stack, fg_input *input)
{
	uint32_t next = stack->lines[stack->calls[stack->depth - 1].line].follower;

	while (next != FG_NONE && stack->depth < stack->call_capacity &&
	       fg_input_take_line_if(input, stack->texts.items[next])) {
		stack->calls[stack->depth++] = (call){next, FG_NONE, stack->lines[next].inlined};
		next = stack->lines[next].follower;
	}
}

bool fg_perf_stack_set_source(fg_perf_stack *stack, fg_str line)
{
	const fg_str mark = FG_STR("(inlined)");
	call *last = &stack->calls[stack->depth - 1];

	line = fg_str_trim(line);
	if (fg_str_ends_with(line, mark)) {
		last->inlined = true;
		line = fg_str_trim(fg_str_slice(line, 0, line.len - mark.len));
	}
	if (!stack->options->srcline)
		return true;
	/* Without debug information perf prints MODULE[ADDRESS], which would split the function. */
	if (fg_str_ends_with(line, FG_STR("]"))) {
		const char *bracket = memrchr(line.data, '[', line.len);

		line.len = bracket && line.data[0] != '[' ? (size_t)(bracket - line.data) : 0;
	}
	if (line.len > 0)
		last->source = learn(stack, line);
	return line.len == 0 || last->source != FG_NONE;
}

static bool wants_suffix(const fg_perf_stack *stack, fg_kind kind)
{
	const fg_read_options *options = stack->options;

	return stack->suffix_all || (kind == FG_KIND_KERNEL && (options->kernel || options->all)) ||
	       (kind == FG_KIND_JIT && (options->jit || options->all));
}

static bool add_frame(fg_perf_stack *stack, const fg_perf_frame *parsed, fg_str function,
		      uint32_t source, fg_frame_text text)
{
	stack->name.len = 0;
	fg_perf_frame_write_name(parsed, function, stack->options->addrs, &stack->name);
	text.name = fg_buffer_str(&stack->name);
	/* Some agents write the suffix into their map, and it must not be doubled. */
	fg_frame_text marked = fg_frame_from_folded(text.name);

	if (marked.suffixed) {
		stack->name.len = marked.name.len;
		text.kind = marked.kind;
		text.suffixed = true;
	}
	if (source != FG_NONE) {
		fg_buffer_add_char(&stack->name, ':');
		fg_symbol_write_foldable(&stack->name, stack->texts.items[source], false);
	}
	text.name = fg_buffer_str(&stack->name);
	if (stack->name.failed ||
	    !FG_RESERVE(stack->frames, stack->frame_capacity, stack->frame_count + 1))
		return false;
	stack->frames[stack->frame_count++] = fg_profile_frame(stack->profile, &text);
	stack->cached_bytes += sizeof *stack->frames;
	return true;
}

static bool name_line(fg_perf_stack *stack, uint32_t number, context around)
{
	known_line *line = &stack->lines[number];
	fg_perf_frame parsed, holder;

	fg_perf_frame_parse(stack->texts.items[number], &parsed);
	if (around.holder != FG_NONE &&
	    fg_perf_frame_parse(stack->texts.items[around.holder], &holder))
		parsed.module = holder.module;
	fg_frame_text text = {
		.module = fg_str_equal(parsed.module, FG_STR("[unknown]")) ? FG_STR("")
									   : parsed.module,
		.kind = around.inlined ? FG_KIND_INLINED : fg_perf_frame_kind(&parsed),
	};

	text.suffixed = wants_suffix(stack, text.kind);
	line->first_frame = (uint32_t)stack->frame_count;
	line->named_in = around;
	do {
		fg_str function = fg_perf_frame_next_function(&parsed);

		if (!add_frame(stack, &parsed, function,
			       parsed.symbol.len ? FG_NONE : around.source, text))
			return false;
		text.kind = FG_KIND_INLINED;
		text.suffixed = true;
	} while (parsed.symbol.len > 0);
	line->frame_count = (uint32_t)stack->frame_count - line->first_frame;
	return true;
}

/* Makes `frame` the step at `*level` of the path, and moves on. */
static inline bool descend(fg_perf_stack *stack, size_t *level, uint32_t frame)
{
	size_t at = (*level)++;

	if (at < stack->path_length && stack->path[at].frame == frame)
		return true;
	if (!FG_RESERVE(stack->path, stack->path_capacity, at + 1))
		return false;
	uint32_t parent = at > 0 ? stack->path[at - 1].node : FG_ROOT;

	stack->path[at] = (step){frame, fg_profile_child(stack->profile, parent, frame)};
	stack->path_length = at + 1;
	return true;
}

static bool descend_to_placeholder(fg_perf_stack *stack, size_t *level, fg_str name)
{
	const fg_frame_text text = {.name = name, .module = FG_STR("")};

	return descend(stack, level, fg_profile_frame(stack->profile, &text));
}

static bool same_context(context a, context b)
{
	return a.source == b.source && a.holder == b.holder && a.inlined == b.inlined;
}

uint32_t fg_perf_stack_node(fg_perf_stack *stack, uint32_t root, bool cut)
{
	uint32_t holder = FG_NONE;
	size_t level = 0;

	if ((root != FG_NONE && !descend(stack, &level, root)) ||
	    (cut && !descend_to_placeholder(stack, &level, FG_STR(FG_TRUNCATED))))
		return FG_NONE;
	for (size_t i = stack->depth; i-- > 0;) {
		const call *c = &stack->calls[i];
		const known_line *line = &stack->lines[c->line];
		context around = {c->source, FG_NONE, c->inlined};

		/* perf may call the holder inlined too, and then the caller's module is a guess. */
		if (!c->inlined)
			holder = c->line;
		else if (holder != FG_NONE &&
			 (stack->suffix_all || stack->lines[holder].address == line->address))
			around.holder = holder;
		if ((line->frame_count == 0 || !same_context(line->named_in, around)) &&
		    !name_line(stack, c->line, around))
			return FG_NONE;
		for (uint32_t k = 0; k < line->frame_count; k++)
			if (!descend(stack, &level, stack->frames[line->first_frame + k]))
				return FG_NONE;
	}
	if (level == 0 && !descend_to_placeholder(stack, &level, FG_STR("[unknown]")))
		return FG_NONE;
	return stack->path[level - 1].node;
}
