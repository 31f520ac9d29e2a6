#include "collapse/formats/perf_script/stack.h"

#include <stdlib.h>

#include "collapse/formats/perf_script/chains.h"
#include "collapse/formats/perf_script/cookies.h"
#include "collapse/formats/perf_script/lines.h"
#include "lib/base/array.h"

enum {
	/* Lines that never repeat, as from a JIT, are forgotten once they take about this much. */
	MOST_LINE_BYTES = 16 * 1024 * 1024,
	/* If hardly any of them came twice, so many go by before keeping lines is tried again. */
	PASSING_LINE_BYTES = 16 * MOST_LINE_BYTES,
};

typedef struct frame_line {
	uint32_t line, source;
	bool inlined;
} frame_line;

typedef struct cached_edge {
	uint32_t frame, node;
} cached_edge;

struct fg_perf_stack {
	fg_perf_lines lines;
	fg_perf_chains chains;
	bool shows_sources;
	uint64_t frames_read; /* Since the lines were last forgotten. */

	uint32_t root;
	frame_line *calls; /* Leaf first. */
	size_t depth, call_capacity;
	fg_perf_chain callers; /* Of the leaf. If they are known, `calls` has only the leaf. */

	cached_edge *path; /* The last one walked, root first. */
	size_t path_length, path_capacity;
};

/* A place on the way from the root to a leaf. */
typedef struct walk {
	uint32_t node, holder;
	size_t level; /* In the path, or SIZE_MAX if the walk did not come along it. */
} walk;

fg_perf_stack *fg_perf_stack_new(fg_profile *profile, const fg_read_options *options)
{
	fg_perf_stack *stack = calloc(1, sizeof *stack);

	if (stack) {
		stack->lines = (fg_perf_lines){.profile = profile, .options = options};
		fg_perf_stack_show(stack, false, false);
	}
	return stack;
}

static void forget(fg_perf_stack *stack)
{
	fg_perf_lines_free(&stack->lines);
	fg_perf_chains_free(&stack->chains);
	stack->frames_read = 0;
}

void fg_perf_stack_free(fg_perf_stack *stack)
{
	if (!stack)
		return;
	forget(stack);
	free(stack->calls);
	free(stack->path);
	free(stack);
}

void fg_perf_stack_suffix_all(fg_perf_stack *stack)
{
	if (!stack->lines.suffix_all)
		forget(stack);
	stack->lines.suffix_all = true;
}

void fg_perf_stack_show(fg_perf_stack *stack, bool sources, bool offsets)
{
	const fg_read_options *options = stack->lines.options;

	stack->shows_sources = sources || options->srcline || options->lines;
	offsets |= options->offsets;
	if (stack->lines.offsets != offsets || stack->lines.hides_folders != sources)
		forget(stack);
	stack->lines.hides_folders = sources;
	stack->lines.offsets = offsets;
}

static void limit_lines(fg_perf_stack *stack)
{
	fg_perf_lines *lines = &stack->lines;

	if (lines->passing && lines->bytes <= PASSING_LINE_BYTES) {
		fg_perf_lines_drop(lines);
	} else if (lines->bytes > MOST_LINE_BYTES) {
		const bool in_vain = !lines->passing && lines->count > stack->frames_read / 4 * 3;

		forget(stack);
		lines->passing = in_vain;
	}
}

void fg_perf_stack_start(fg_perf_stack *stack, uint32_t root)
{
	stack->frames_read += stack->depth + stack->callers.lines;
	stack->root = root;
	stack->depth = 0;
	stack->callers = (fg_perf_chain){0};
	limit_lines(stack);
}

bool fg_perf_stack_is_empty(const fg_perf_stack *stack)
{
	return stack->depth == 0;
}

/* A stack without end must not fill the memory before its nodes are counted. */
static bool grow_calls(fg_perf_stack *stack)
{
	fg_tree_guard *guard = stack->lines.profile->guard;

	if (guard && stack->depth > guard->most_depth) {
		guard->passed = true;
		guard->limit = FG_LIMIT_DEPTH;
		return false;
	}
	return FG_RESERVE(stack->calls, stack->call_capacity, stack->depth + 1);
}

fg_status fg_perf_stack_push(fg_perf_stack *stack, fg_str line)
{
	uint32_t number = fg_perf_lines_learn(&stack->lines, line);
	fg_perf_line *lines = stack->lines.items;

	if (number == FG_NONE || (stack->depth == stack->call_capacity && !grow_calls(stack)))
		return FG_NO_MEMORY;
	if (!lines[number].is_frame)
		return FG_BAD_INPUT;
	if (stack->depth > 0)
		lines[stack->calls[stack->depth - 1].line].follower = number;
	stack->calls[stack->depth++] = (frame_line){number, FG_NONE, lines[number].inlined};
	return FG_OK;
}

void fg_perf_stack_push_expected(fg_perf_stack *stack, fg_input *input)
{
	const fg_perf_line *lines = stack->lines.items;
	uint32_t next = lines[stack->calls[stack->depth - 1].line].follower;

	if (stack->depth == 1 && !stack->lines.passing) {
		stack->callers =
			fg_perf_chains_find(&stack->chains, fg_input_peek(input, 0), stack->root);
		if (stack->callers.lines > 0) {
			fg_input_take(input, stack->callers.length, stack->callers.lines);
			return;
		}
	}
	while (next != FG_NONE && stack->depth < stack->call_capacity &&
	       fg_input_take_line_if(input, lines[next].text)) {
		stack->calls[stack->depth++] = (frame_line){next, FG_NONE, lines[next].inlined};
		next = lines[next].follower;
	}
}

bool fg_perf_stack_set_source(fg_perf_stack *stack, fg_str line)
{
	const fg_str mark = FG_STR("(inlined)");
	frame_line *last = &stack->calls[stack->depth - 1];

	line = fg_str_trim(line);
	if (fg_str_ends_with(line, mark)) {
		last->inlined = true;
		line = fg_str_trim(fg_str_slice(line, 0, line.len - mark.len));
	}
	if (!stack->shows_sources)
		return true;
	/* Without debug information perf prints MODULE[ADDRESS], which would split the function. */
	if (fg_str_ends_with(line, FG_STR("]"))) {
		const char *bracket = memrchr(line.data, '[', line.len);

		line.len = bracket && line.data[0] != '[' ? (size_t)(bracket - line.data) : 0;
	}
	if (line.len > 0)
		last->source = fg_perf_lines_learn(&stack->lines, line);
	return line.len == 0 || last->source != FG_NONE;
}

/* A chain with a cookie is never walked, so it is never among the known callers. */
bool fg_perf_stack_pop_cookie(fg_perf_stack *stack, uint64_t *cookie)
{
	if (stack->depth == 0 || stack->callers.lines > 0 ||
	    !fg_perf_cookie_of_frame(stack->lines.items[stack->calls[stack->depth - 1].line].text,
				     cookie))
		return false;
	stack->depth--;
	return true;
}

/* Each frame takes two lines: its own, and its source, which may be empty. */
void fg_perf_stack_save(const fg_perf_stack *stack, fg_buffer *out)
{
	for (size_t i = 0; i < stack->depth; i++) {
		const frame_line *c = &stack->calls[i];

		fg_buffer_add(out, stack->lines.items[c->line].text);
		fg_buffer_add_char(out, '\n');
		if (c->source != FG_NONE)
			fg_buffer_add(out, stack->lines.items[c->source].text);
		fg_buffer_add_text(out, c->inlined ? " (inlined)\n" : "\n");
	}
}

bool fg_perf_stack_restore(fg_perf_stack *stack, fg_str saved)
{
	fg_str frame, source;

	while (fg_str_next_field(&saved, '\n', &frame) && fg_str_next_field(&saved, '\n', &source))
		if (fg_perf_stack_push(stack, frame) != FG_OK ||
		    !fg_perf_stack_set_source(stack, source))
			return false;
	return true;
}

static inline void descend(fg_perf_stack *stack, walk *w, uint32_t frame)
{
	const size_t at = w->level;

	if (at < stack->path_length && stack->path[at].frame == frame) {
		w->node = stack->path[w->level++].node;
		return;
	}
	w->node = fg_profile_child(stack->lines.profile, w->node, frame);
	w->level = SIZE_MAX;
	if (at != SIZE_MAX && FG_RESERVE(stack->path, stack->path_capacity, at + 1)) {
		stack->path[at] = (cached_edge){frame, w->node};
		stack->path_length = w->level = at + 1;
	}
}

static void descend_to_placeholder(fg_perf_stack *stack, walk *w, fg_str name)
{
	const fg_frame_text text = {.name = name, .module = FG_STR("")};

	descend(stack, w, fg_profile_frame(stack->lines.profile, &text));
}

static inline void descend_to_call(fg_perf_stack *stack, walk *w, const frame_line *c)
{
	fg_perf_lines *lines = &stack->lines;
	const fg_perf_line *line = &lines->items[c->line];
	fg_perf_context around = {c->source, FG_NONE, c->inlined};

	/* perf may call the holder inlined too, and then the caller's module would be a guess. */
	if (!c->inlined)
		w->holder = c->line;
	else if (w->holder != FG_NONE &&
		 (lines->suffix_all || lines->items[w->holder].address == line->address))
		around.holder = w->holder;
	if (!fg_perf_line_is_named(line, around) && !fg_perf_lines_name(lines, c->line, around)) {
		*w = (walk){FG_NONE, FG_NONE, SIZE_MAX};
		return;
	}
	descend(stack, w, line->frame);
	for (uint32_t i = 0; i < line->inner_count; i++)
		descend(stack, w, lines->inner_frames[line->first_inner + i]);
}

static walk walk_to_leaf(fg_perf_stack *stack, bool cut)
{
	fg_perf_chain *callers = &stack->callers;
	walk w = {FG_ROOT, FG_NONE, 0};
	size_t length = 0;

	if (callers->lines > 0)
		return (walk){callers->node, callers->holder, SIZE_MAX};
	if (stack->root != FG_NONE)
		descend(stack, &w, stack->root);
	if (cut)
		descend_to_placeholder(stack, &w, FG_STR(FG_TRUNCATED));
	for (size_t i = stack->depth; i-- > 1;) {
		descend_to_call(stack, &w, &stack->calls[i]);
		length += stack->lines.items[stack->calls[i].line].text.len + 1;
	}
	/* A chain with an unreadable line is not kept, so that each such line is counted. */
	if (length > 0 && length == callers->length && !cut)
		fg_perf_chains_keep(&stack->chains, (fg_perf_chain){callers->hash, callers->length,
								    (uint16_t)(stack->depth - 1),
								    w.node, w.holder});
	return w;
}

static bool has_only_chains(const fg_profile *profile, uint32_t root)
{
	for (size_t node = FG_ROOT + 1; node < profile->node_count; node++)
		if (profile->nodes[node].frame == root)
			return !profile->ends_stack[node];
	return false;
}

bool fg_perf_stack_lacks_callers(fg_perf_stack *stack)
{
	const fg_profile *profile = stack->lines.profile;
	bool was_called = false;

	if (stack->depth == 0)
		return has_only_chains(profile, stack->root);
	const frame_line *c = &stack->calls[stack->depth - 1];

	if (stack->callers.lines > 0 ||
	    !fg_perf_lines_name(&stack->lines, c->line,
				(fg_perf_context){c->source, FG_NONE, c->inlined}))
		return false;
	/* Names are compared, since an inlined frame has no module until its holder is read. */
	const fg_str name = fg_profile_frame_text(profile, stack->lines.items[c->line].frame).name;

	for (size_t i = FG_ROOT + 1; i < profile->node_count; i++) {
		const fg_node node = profile->nodes[i];
		const fg_frame_text frame = fg_profile_frame_text(profile, node.frame);

		if (frame.kind == FG_KIND_THREAD || !fg_str_equal(frame.name, name))
			continue;
		if (node.parent == FG_ROOT ||
		    fg_profile_frame_text(profile, profile->nodes[node.parent].frame).kind ==
			    FG_KIND_THREAD)
			return false;
		was_called = true;
	}
	return was_called;
}

uint32_t fg_perf_stack_node(fg_perf_stack *stack, bool cut)
{
	walk w = walk_to_leaf(stack, cut);

	if (stack->depth > 0)
		descend_to_call(stack, &w, &stack->calls[0]);
	if (w.node == FG_ROOT)
		descend_to_placeholder(stack, &w, FG_STR("[unknown]"));
	return w.node;
}
