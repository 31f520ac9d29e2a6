#include "record/runtimes/join.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/scan.h"

typedef enum frame_role {
	LANGUAGE, /* A frame of the user's language, known or not. */
	EVALUATOR,
	RUNTIME,
	FOREIGN,
	GAP,
} frame_role;

/* It has a frame of one kind or the other, unless it is a gap. */
typedef struct fg_join_item {
	frame_role role;
	const fg_native_frame *native;
	const fg_runtime_frame *frame;
} item;

typedef struct weaving {
	fg_join *join;
	const fg_capture *capture;
	const fg_user_stack *stack;
	fg_native_frame evaluator[2];
	bool is_whole_in_language;
} weaving;

static const fg_runtime_frame unknown_frame;

static void add(fg_join *join, item added)
{
	join->failed |= !FG_APPEND(join->items, join->count, join->capacity, added);
}

static void add_group(weaving *w, const fg_frame_group *group)
{
	for (uint32_t i = 0; i < group->count; i++)
		add(w->join, (item){group->is_stub ? RUNTIME : LANGUAGE, NULL,
				    &w->capture->frames[group->first + i]});
}

static fg_str file_of(const fg_native_frame *frame)
{
	return frame->module ? fg_str_basename(fg_str_of(fg_module_path(frame->module)))
			     : FG_STR("");
}

static bool is_evaluator(const weaving *w, const fg_native_frame *frame)
{
	for (size_t i = 0; frame->site && i < FG_COUNT_OF(w->evaluator); i++)
		if (w->evaluator[i].site && w->evaluator[i].module == frame->module &&
		    strcmp(w->evaluator[i].site->name, frame->site->name) == 0)
			return true;
	return false;
}

static frame_role role_of(const weaving *w, const fg_native_frame *frame)
{
	if (is_evaluator(w, frame))
		return EVALUATOR;
	/* A program of any name may have the runtime linked in. */
	if ((frame->module && frame->module == w->capture->module) ||
	    fg_scan_starts_with_any(file_of(frame), w->capture->runtime->modules))
		return RUNTIME;
	/* Python's perf trampoline, which would repeat the function's name. */
	return !frame->module && frame > w->stack->frames && is_evaluator(w, frame - 1) ? RUNTIME
											: FOREIGN;
}

static const fg_frame_group *find_group(const weaving *w, size_t at)
{
	const fg_native_frame *frame = &w->stack->frames[at];
	const fg_frame_group *group = fg_capture_find(w->capture, frame->pc - !frame->running,
						      frame->fp),
			     *owned = NULL;

	/* Code that has CFI is C++, whose variables can look like a frame of the runtime's. */
	if ((!group || group->is_stub) && !(frame->site && frame->site->rule) &&
	    frame->fp >= frame->sp &&
	    (at + 1 == w->stack->count ? !frame->running : frame[1].sp > frame->fp))
		owned = fg_capture_find(w->capture, FG_ANY_CODE, frame->fp);
	return owned ? owned : group;
}

static void weave_generated(weaving *w)
{
	for (size_t i = 0; i < w->stack->count; i++) {
		const fg_native_frame *frame = &w->stack->frames[i];
		const fg_frame_group *group = find_group(w, i);

		/* A built-in function that runs in its caller's frame is the callee. */
		if (!group || (frame->site && frame->running))
			add(w->join, (item){role_of(w, frame), frame, NULL});
		if (group)
			add_group(w, group);
		if (group && frame->site && !frame->running)
			add(w->join, (item){EVALUATOR, frame, NULL});
	}
}

static void weave_unknown(weaving *w)
{
	for (size_t i = 0; i < w->stack->count; i++) {
		const frame_role found = role_of(w, &w->stack->frames[i]);

		if (found == EVALUATOR)
			add(w->join, (item){LANGUAGE, NULL, &unknown_frame});
		add(w->join, (item){found, &w->stack->frames[i], NULL});
	}
}

static bool holds_group(const weaving *w, size_t at, frame_role found, const fg_frame_group *group)
{
	const fg_user_stack *stack = w->stack;

	if (!group->address || at + 1 == stack->count)
		return found == EVALUATOR;
	return group->address >= stack->frames[at].sp && group->address < stack->frames[at + 1].sp;
}

/* Groups without an address belong to the evaluators in turn. If a whole stack has one evaluator
 * more, the innermost is starting or ending. If it has one less, a frame is about to start. */
static void weave_interpreted(weaving *w)
{
	const fg_frame_group *next = w->capture->groups, *end = next + w->capture->group_count;
	const bool is_whole = w->stack->end == FG_STACK_WHOLE;
	size_t evaluators = 0;

	for (size_t i = 0; i < w->stack->count; i++)
		evaluators += is_evaluator(w, &w->stack->frames[i]);
	bool skips_one = is_whole && evaluators == w->capture->group_count + 1;

	if (is_whole && evaluators + 1 == w->capture->group_count && !next->address &&
	    next->count == 1)
		next++;

	for (size_t i = 0; i < w->stack->count; i++) {
		frame_role found = role_of(w, &w->stack->frames[i]);

		if (next < end && !next->address && skips_one && found == EVALUATOR) {
			skips_one = false;
		} else if (next < end && holds_group(w, i, found, next)) {
			add_group(w, next++);
			found = EVALUATOR;
		}
		add(w->join, (item){found, &w->stack->frames[i], NULL});
	}
	/* The two stacks disagree, so the frames are not those of this moment or of this stack. */
	if ((next < end && is_whole) || (w->capture->group_count == 0 && evaluators > 1)) {
		w->join->count = 0;
		weave_unknown(w);
	} else if (next < end) {
		w->join->marks_gap = true;
		add(w->join, (item){GAP, NULL, NULL});
		while (next < end)
			add_group(w, next++);
	} else if (!is_whole && !w->join->shows_all && w->capture->group_count > 0) {
		/* Only the runtime's own frames are missing, as at the start of a Ruby fiber. */
		w->is_whole_in_language = w->join->items[w->join->count - 1].role != FOREIGN;
	}
}

static bool is_plumbing(const fg_runtime *runtime, const item *it)
{
	if (it->role != RUNTIME)
		return it->role == EVALUATOR;
	if (it->native && (!it->native->site || it->native->site->name[0] == '['))
		return true;
	return fg_scan_matches_any(fg_str_of(it->native ? it->native->site->name : it->frame->name),
				   fg_str_contains, runtime->plumbing);
}

/* What starts every thread, and the few lines of a launcher such as javac. */
static bool is_startup(const item *it)
{
	const fg_site *site = it->native ? it->native->site : NULL;

	return site && (site->role == FG_SITE_OUTERMOST || strcmp(site->name, "main") == 0 ||
			fg_scan_starts_with_any(file_of(it->native),
						FG_LIST("libc.so", "libc-", "libpthread", "ld-")));
}

static void fold(fg_join *join, const fg_runtime *runtime)
{
	size_t innermost = join->count, outermost = 0, kept = 0;
	bool is_embedded = false;

	for (size_t i = 0; i < join->count; i++) {
		const item *it = &join->items[i];

		if (it->role == LANGUAGE) {
			innermost = innermost < i ? innermost : i;
			outermost = i;
			is_embedded = false;
		}
		is_embedded |= it->role == FOREIGN && !is_startup(it);
	}
	if (innermost == join->count)
		return;
	for (size_t i = 0; i < join->count; i++) {
		const item it = join->items[i];
		bool stays = it.role != RUNTIME && it.role != EVALUATOR;

		if (i < innermost)
			stays = !is_plumbing(runtime, &it);
		else if (i > outermost)
			stays &= is_embedded;
		else if (it.role == LANGUAGE && !it.frame->name && kept > 0)
			stays = !join->items[kept - 1].frame || join->items[kept - 1].frame->name;
		if (stays)
			join->items[kept++] = it;
	}
	join->count = kept;
}

/* V8 writes the mark after the "JS:". */
static const char *with_tier(fg_join *join, const fg_runtime_frame *frame)
{
	fg_buffer_set(&join->text, FG_STR("JS:"));
	fg_buffer_add_char(&join->text, frame->tier);
	fg_buffer_add_text(&join->text, frame->name + strlen("JS:"));

	const uint32_t number = fg_strings_intern(&join->names, fg_buffer_str(&join->text));

	join->failed |= join->text.failed || number == FG_NONE;
	return number == FG_NONE ? frame->name : join->names.items[number].data;
}

static fg_named_frame name_item(fg_join *join, const fg_runtime *runtime, const item *it)
{
	const fg_runtime_frame *frame = it->frame;
	fg_named_frame named = {
		.module_path = FG_MODULE_RUNTIME, .kind = FG_KIND_JIT, .named = true};

	if (it->role == GAP)
		return (fg_named_frame){.name = FG_TRUNCATED, .module_path = FG_MODULE_UNKNOWN};
	join->has_frames |= it->role == LANGUAGE;
	join->has_unknown |= !frame->name;
	named.name = frame->name ? frame->name : runtime->unknown;
	named.file = frame->file;
	named.line = frame->line;
	if (join->shows_all && frame->is_inlined)
		named.kind = FG_KIND_INLINED;
	if (join->shows_all && frame->tier && frame->name)
		named.name = with_tier(join, frame);
	return named;
}

bool fg_join_name(fg_join *join, fg_resolver *resolver, const fg_record *record)
{
	const fg_capture *capture = record->sample.capture;
	weaving w = {join, capture, .stack = &resolver->stack};

	join->has_frames = join->has_unknown = join->marks_gap = false;
	join->count = 0;
	if (!capture || resolver->stack.count == 0)
		return fg_resolver_name(resolver, record);
	for (size_t i = 0; i < FG_COUNT_OF(w.evaluator) && capture->evaluator[i]; i++)
		w.evaluator[i] = fg_frame_at(fg_tasks_space(&resolver->tasks, record->pid),
					     capture->evaluator[i], true);
	if (!capture->evaluator[0])
		weave_generated(&w);
	else if (capture->is_unknown)
		weave_unknown(&w);
	else
		weave_interpreted(&w);
	if (w.is_whole_in_language)
		resolver->stack.end = FG_STACK_WHOLE;
	if (!join->shows_all)
		fold(join, capture->runtime);

	bool is_whole = fg_resolver_name_kernel(resolver, record);

	for (const item *it = join->items; is_whole && it < join->items + join->count; it++)
		is_whole = it->native ? fg_resolver_add_native(resolver, record, it->native)
				      : fg_resolver_add(resolver,
							name_item(join, capture->runtime, it));
	return is_whole && !join->failed;
}

void fg_join_free(fg_join *join)
{
	free(join->items);
	fg_strings_free(&join->names);
	fg_buffer_free(&join->text);
}
