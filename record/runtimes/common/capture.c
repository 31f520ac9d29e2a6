#include "record/runtimes/common/capture.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/array.h"

#define MOST_FRAMES 200000

void fg_capture_begin(fg_capture *capture, const struct fg_runtime *runtime)
{
	capture->runtime = runtime;
	capture->thread_name = NULL;
	capture->evaluator[0] = capture->evaluator[1] = 0;
	capture->is_unknown = capture->failed = false;
	capture->frame_count = capture->group_count = capture->rule_count = 0;
}

void fg_capture_add_frame(fg_capture *capture, fg_runtime_frame frame)
{
	capture->failed |=
		capture->frame_count >= MOST_FRAMES ||
		!FG_APPEND(capture->frames, capture->frame_count, capture->frame_capacity, frame);
}

void fg_capture_end_group(fg_capture *capture, fg_frame_group group)
{
	if (capture->group_count > 0) {
		const fg_frame_group *last = &capture->groups[capture->group_count - 1];

		group.first = last->first + last->count;
	}
	group.count = (uint32_t)capture->frame_count - group.first;
	capture->failed |=
		!FG_APPEND(capture->groups, capture->group_count, capture->group_capacity, group);
}

void fg_capture_add_rule(fg_capture *capture, fg_generated_rule rule)
{
	capture->failed |=
		!FG_APPEND(capture->rules, capture->rule_count, capture->rule_capacity, rule);
}

static int by_place(const void *left, const void *right)
{
	const fg_frame_group *a = left, *b = right;

	return a->pc != b->pc ? FG_COMPARE(a->pc, b->pc) : FG_COMPARE(a->address, b->address);
}

static int by_pc(const void *left, const void *right)
{
	const fg_generated_rule *a = left, *b = right;

	return FG_COMPARE(a->pc, b->pc);
}

static void *keep(char **storage, const void *items, size_t size)
{
	*storage += size;
	return size ? memcpy(*storage - size, items, size) : *storage;
}

fg_capture *fg_capture_copy(const fg_capture *capture, size_t *size)
{
	const size_t frames = capture->frame_count * sizeof *capture->frames,
		     groups = capture->group_count * sizeof *capture->groups,
		     rules = capture->rule_count * sizeof *capture->rules;
	fg_capture *copy = malloc(*size = sizeof *copy + frames + groups + rules);

	if (!copy)
		return NULL;
	char *storage = (char *)(copy + 1);

	*copy = *capture;
	copy->frames = keep(&storage, capture->frames, frames);
	copy->groups = keep(&storage, capture->groups, groups);
	copy->rules = keep(&storage, capture->rules, rules);
	if (capture->failed) {
		copy->is_unknown = true;
		copy->group_count = 0;
	}
	if (copy->group_count > 0 && copy->groups[0].pc)
		qsort(copy->groups, copy->group_count, sizeof *copy->groups, by_place);
	qsort(copy->rules, copy->rule_count, sizeof *copy->rules, by_pc);
	return copy;
}

const fg_frame_group *fg_capture_find(const fg_capture *capture, uint64_t pc, uint64_t address)
{
	const fg_frame_group exact = {.pc = pc, .address = address}, any = {.pc = pc};
	const fg_frame_group *found =
		bsearch(&exact, capture->groups, capture->group_count, sizeof exact, by_place);

	return found ? found
		     : bsearch(&any, capture->groups, capture->group_count, sizeof any, by_place);
}

void fg_capture_free(fg_capture *capture)
{
	free(capture->frames);
	free(capture->groups);
	free(capture->rules);
	*capture = (fg_capture){0};
}
