#include "record/runtimes/join.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/scan.h"

typedef struct weaving {
	fg_join *join;
	const fg_capture *capture;
	const fg_user_stack *stack;
	fg_native_frame evaluator[2];
	bool is_whole_in_language;
} weaving;

static const fg_runtime_frame unknown_frame;

static void add(fg_join *join, fg_joined_frame added)
{
	join->failed |= !FG_APPEND(join->frames, join->count, join->capacity, added);
}

static void add_group(weaving *w, const fg_frame_group *group)
{
	for (uint32_t i = 0; i < group->count; i++)
		add(w->join, (fg_joined_frame){group->is_stub ? FG_ROLE_RUNTIME : FG_ROLE_LANGUAGE,
					       NULL, &w->capture->frames[group->first + i]});
}

static bool is_evaluator(const weaving *w, const fg_native_frame *frame)
{
	for (size_t i = 0; frame->site && i < FG_COUNT_OF(w->evaluator); i++)
		if (w->evaluator[i].site && w->evaluator[i].module == frame->module &&
		    strcmp(w->evaluator[i].site->name, frame->site->name) == 0)
			return true;
	return false;
}

static fg_frame_role role_of(const weaving *w, const fg_native_frame *frame)
{
	if (is_evaluator(w, frame))
		return FG_ROLE_EVALUATOR;
	/* A program of any name may have the runtime linked in. */
	if ((frame->module && frame->module == w->capture->module) ||
	    fg_scan_starts_with_any(fg_file_of_frame(frame), w->capture->runtime->modules))
		return FG_ROLE_RUNTIME;
	/* Python's perf trampoline, which would repeat the function's name. */
	return !frame->module && frame > w->stack->frames && is_evaluator(w, frame - 1)
		       ? FG_ROLE_RUNTIME
		       : FG_ROLE_FOREIGN;
}

static const fg_frame_group *find_group(const weaving *w, size_t at)
{
	const fg_native_frame *frame = &w->stack->frames[at];
	const fg_frame_group *group = fg_capture_find(w->capture, frame->pc - !frame->running,
						      frame->sp),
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
			add(w->join, (fg_joined_frame){role_of(w, frame), frame, NULL});
		if (group)
			add_group(w, group);
		if (group && frame->site && !frame->running)
			add(w->join, (fg_joined_frame){FG_ROLE_EVALUATOR, frame, NULL});
	}
}

static bool ends_in_generated_code(const fg_user_stack *stack)
{
	const fg_native_frame *last = &stack->frames[stack->count - 1];

	return stack->end != FG_STACK_WHOLE && last->mapped && !last->module;
}

static void weave_unknown(weaving *w)
{
	const bool ends_in_jit = w->capture->runtime->has_jit && ends_in_generated_code(w->stack);

	for (size_t i = 0; i < w->stack->count; i++) {
		const fg_frame_role found = ends_in_jit && i + 1 == w->stack->count
						    ? FG_ROLE_EVALUATOR
						    : role_of(w, &w->stack->frames[i]);

		if (found == FG_ROLE_EVALUATOR)
			add(w->join, (fg_joined_frame){FG_ROLE_LANGUAGE, NULL, &unknown_frame});
		add(w->join, (fg_joined_frame){found, &w->stack->frames[i], NULL});
	}
}

static bool holds_group(const weaving *w, size_t at, fg_frame_role found,
			const fg_frame_group *group)
{
	const fg_user_stack *stack = w->stack;

	if (!group->address || at + 1 == stack->count)
		return found == FG_ROLE_EVALUATOR;
	return group->address >= stack->frames[at].sp && group->address < stack->frames[at + 1].sp;
}

/* Groups without an address belong to the evaluators in turn. If a whole stack has one evaluator
 * more, the innermost is starting or ending. If it has one less, a frame is about to start.
 * Returns the first group that has found no place. */
static const fg_frame_group *place_groups(weaving *w)
{
	const fg_frame_group *next = w->capture->groups, *end = next + w->capture->group_count;
	const bool is_whole = w->stack->end == FG_STACK_WHOLE;
	size_t evaluators = 0, passed = 0;

	for (size_t i = 0; i < w->stack->count; i++)
		evaluators += is_evaluator(w, &w->stack->frames[i]);

	const bool skips_one = is_whole && evaluators == w->capture->group_count + 1;

	if (is_whole && evaluators + 1 == w->capture->group_count && !next->address &&
	    next->count == 1)
		next++;
	for (size_t i = 0; i < w->stack->count; i++) {
		fg_frame_role found = role_of(w, &w->stack->frames[i]);
		const bool is_innermost = found == FG_ROLE_EVALUATOR && passed++ == 0;

		if (next < end && holds_group(w, i, found, next) &&
		    (next->address || !skips_one || !is_innermost)) {
			add_group(w, next++);
			found = FG_ROLE_EVALUATOR;
		} else if (found == FG_ROLE_EVALUATOR && !is_innermost &&
			   (next < end || next == w->capture->groups)) {
			add(w->join, (fg_joined_frame){FG_ROLE_LANGUAGE, NULL, &unknown_frame});
		}
		add(w->join, (fg_joined_frame){found, &w->stack->frames[i], NULL});
	}
	return next;
}

static void weave_interpreted(weaving *w)
{
	const fg_frame_group *next = place_groups(w),
			     *end = w->capture->groups + w->capture->group_count;
	fg_join *join = w->join;

	if (join->failed || (next == end && w->stack->end == FG_STACK_WHOLE))
		return;
	/* The two stacks disagree, so the frames are not those of this moment or of this stack. */
	if (w->stack->end == FG_STACK_WHOLE) {
		join->count = 0;
		weave_unknown(w);
		return;
	}
	fg_joined_frame *last = &join->frames[join->count - 1];

	if (next < end && w->capture->runtime->has_jit && ends_in_generated_code(w->stack))
		last->role = FG_ROLE_EVALUATOR;
	/* Nothing is missing but the runtime's own frames, as at the start of a Ruby fiber. */
	w->is_whole_in_language =
		!join->shows_all && w->capture->group_count > 0 &&
		(next < end ? last->role == FG_ROLE_EVALUATOR : last->role != FG_ROLE_FOREIGN);
	join->marks_gap = next < end && !w->is_whole_in_language;
	if (join->marks_gap)
		add(join, (fg_joined_frame){FG_ROLE_GAP, NULL, NULL});
	while (next < end)
		add_group(w, next++);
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

static fg_named_frame name_frame(fg_join *join, const fg_runtime *runtime,
				 const fg_joined_frame *it)
{
	const fg_runtime_frame *frame = it->frame;
	fg_named_frame named = {
		.module_path = FG_MODULE_RUNTIME, .kind = FG_KIND_JIT, .named = true};

	if (it->role == FG_ROLE_GAP)
		return (fg_named_frame){.name = FG_TRUNCATED, .module_path = FG_MODULE_UNKNOWN};
	join->has_frames |= it->role == FG_ROLE_LANGUAGE;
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

static bool name_frames(weaving *w, fg_resolver *resolver, const fg_record *record)
{
	fg_join *join = w->join;
	/* An interpreter's generated code does not keep its frame's place in the source up to date.
	 */
	bool has_stale_line = w->capture->evaluator[0] && !w->stack->frames[0].module &&
			      w->capture->runtime->has_jit;
	bool is_folded = false;

	for (const fg_joined_frame *it = join->frames; it < join->frames + join->count; it++)
		is_folded |= !join->shows_all && it->role == FG_ROLE_LANGUAGE;
	for (const fg_joined_frame *it = join->frames; it < join->frames + join->count; it++) {
		const size_t first = resolver->count;

		if (!(it->native ? fg_resolver_add_native(resolver, record, it->native)
				 : fg_resolver_add(resolver,
						   name_frame(join, w->capture->runtime, it))))
			return false;
		if (it->role == FG_ROLE_LANGUAGE && has_stale_line)
			resolver->frames[first].line = 0;
		has_stale_line &= it->role != FG_ROLE_LANGUAGE;
		/* What was inlined into one of the runtime's functions is more of its insides. */
		if (it->role == FG_ROLE_RUNTIME && is_folded) {
			resolver->frames[first] = resolver->frames[resolver->count - 1];
			resolver->count = first + 1;
		}
	}
	return true;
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
		join->count = fg_fold(capture->runtime, join->frames, join->count);
	return fg_resolver_name_kernel(resolver, record) && name_frames(&w, resolver, record) &&
	       !join->failed;
}

void fg_join_free(fg_join *join)
{
	free(join->frames);
	fg_strings_free(&join->names);
	fg_buffer_free(&join->text);
}
