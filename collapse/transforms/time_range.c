/* --time. */
#include <stdlib.h>

#include "collapse/transforms/steps.h"
#include "lib/profile/amount.h"
#include "lib/profile/transform.h"

typedef struct window {
	uint64_t origin;
	fg_time_range range;
	double nanoseconds_per_weight; /* 0 if the entries are instants. */
	bool has_untimed;
} window;

/* Times that stand for no count of samples are a trace's: each lasts as long as it weighs. */
static window window_of(const fg_profile *profile, fg_time_range range)
{
	const fg_unit unit = fg_unit_of(profile);
	window w = {.origin = FG_NO_TIME, .range = range};

	if (fg_timeline_has_intervals(profile))
		w.nanoseconds_per_weight = unit.factor;
	for (size_t i = 0; i < profile->timeline.count; i++) {
		const uint64_t time = profile->timeline.samples[i].time;

		w.origin = time < w.origin ? time : w.origin;
		w.has_untimed |= time == FG_NO_TIME;
	}
	return w;
}

/* Counted from the origin. */
static uint64_t end_of(const window *w, const fg_sample *sample)
{
	const uint64_t start = sample->time - w->origin;
	const double length = fg_weight_value(sample->weights[0]) * w->nanoseconds_per_weight + 0.5;
	const uint64_t room = FG_NO_TIME - 1 - sample->time;

	return start + (length < 0x1p63 && (uint64_t)length < room ? (uint64_t)length : room);
}

/* Cuts the sample down to what lies in the window. False if nothing does. */
static bool clip(const window *w, fg_sample *sample)
{
	const uint64_t start = sample->time - w->origin, end = end_of(w, sample);
	const uint64_t from = start > w->range.from ? start : w->range.from;
	const uint64_t to = end < w->range.to ? end : w->range.to;

	if (start == end)
		return start >= w->range.from && start < w->range.to;
	if (from >= to)
		return false;
	if (to - from < end - start) {
		const uint64_t per_weight = (uint64_t)w->nanoseconds_per_weight;

		sample->time = w->origin + from;
		sample->weights[0] =
			(fg_weight){(to - from) / per_weight,
				    (to - from) % per_weight * (FG_WEIGHT_ONE / per_weight)};
	}
	return true;
}

/* Fills `part`, which starts empty, with the tree of `from` and the weights in the window. */
static fg_status copy_window(const fg_profile *from, const window *w, fg_profile *part,
			     uint64_t *longest, fg_error *error)
{
	const bool lists_each_sample = from->timeline.count == from->measures[0].samples;
	fg_status status = FG_OK;

	/* Added in the same order, the frames and nodes keep their numbers. */
	for (uint32_t frame = 0; frame < from->frame_count; frame++) {
		const fg_frame_text text = fg_profile_frame_text(from, frame);

		if (fg_profile_frame(part, &text) != frame)
			return fg_fail_memory(error);
	}
	for (size_t node = FG_ROOT + 1; node < from->node_count; node++)
		if (fg_profile_child(part, from->nodes[node].parent, from->nodes[node].frame) !=
		    node)
			return fg_fail_memory(error);
	for (size_t i = 0; i < from->timeline.count && status == FG_OK; i++) {
		fg_sample sample = from->timeline.samples[i];

		if (sample.time == FG_NO_TIME)
			continue;
		if (end_of(w, &sample) > *longest)
			*longest = end_of(w, &sample);
		if (!clip(w, &sample))
			continue;
		status = fg_profile_log(part, &sample, error);
		if (status == FG_OK && lists_each_sample)
			status = fg_profile_count_samples(part, sample.node, 0, 1, error);
		for (size_t column = 0; column < from->column_count && status == FG_OK; column++)
			status = fg_profile_add(part, sample.node, column, sample.weights[column],
						error);
	}
	return status;
}

fg_status fg_step_time(fg_step_state *state, const fg_profile *from, fg_profile **made,
		       fg_error *error)
{
	if (!state->options->time.given)
		return FG_OK;
	const window w = window_of(from, state->options->time);

	if (w.origin == FG_NO_TIME)
		return fg_fail(error, FG_BAD_INPUT,
			       "--time: the input does not say when its samples were taken");
	fg_profile *part = fg_profile_new_like(from);
	uint8_t *fates = calloc(from->node_count, sizeof *fates);
	fg_status status = part && fates
				   ? copy_window(from, &w, part, &state->found.longest_time, error)
				   : fg_fail_memory(error);

	if (status == FG_OK)
		status = fg_profile_prune(part, fates, made, error);
	if (status == FG_OK && w.has_untimed) {
		fg_note(state->notes, "--time left out the samples that have no time, though they "
				      "may lie in the range");
		for (size_t column = 0; column < from->column_count; column++)
			(*made)->measures[column].cut = true;
	}
	fg_profile_free(part);
	free(fates);
	return status;
}
