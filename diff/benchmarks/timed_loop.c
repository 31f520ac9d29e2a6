#include "diff/benchmarks/timed_loop.h"

#include <math.h>
#include <stdlib.h>

enum {
	NEIGHBOURS = 8 /* So many samples on each side show that the program has moved on. */
};

/* How far the time between two changes of phase may be from the loop's duration. */
#define TOLERANCE_SHARE 0.03
#define TOLERANCE_NANOSECONDS 2e6

size_t fg_timeline_after(const fg_timeline *timeline, uint64_t time)
{
	size_t at;

	FG_BISECT(at, timeline->count, timeline->samples[at].time <= time);
	return at;
}

static uint32_t common_ancestor(const fg_profile *profile, uint32_t a, uint32_t b)
{
	while (a != b)
		*(a > b ? &a : &b) = profile->nodes[a > b ? a : b].parent;
	return a;
}

/* The node itself if it is the ancestor, and else the ancestor's child on the way to it. */
static uint32_t branch_of(const fg_profile *profile, uint32_t node, uint32_t ancestor)
{
	while (node != ancestor && profile->nodes[node].parent != ancestor)
		node = profile->nodes[node].parent;
	return node;
}

/* Whether the samples before `middle` and those from it on are in different calls of one function.
 */
static bool changes_phase(const fg_profile *profile, const fg_sample *middle)
{
	uint32_t ancestor = middle->node, branches[NEIGHBOURS];

	if (middle[-1].node == middle->node)
		return false;
	for (int i = -NEIGHBOURS; i < NEIGHBOURS; i++)
		ancestor = common_ancestor(profile, ancestor, middle[i].node);
	for (int i = 0; i < NEIGHBOURS; i++)
		branches[i] = branch_of(profile, middle[i].node, ancestor);
	for (int i = -NEIGHBOURS; i < 0; i++) {
		const uint32_t branch = branch_of(profile, middle[i].node, ancestor);

		for (int j = 0; j < NEIGHBOURS; j++)
			if (branch == branches[j])
				return false;
	}
	return true;
}

/* The latest phase that is as long as the loop ends it. `changes` are times, in order. */
static uint64_t find_end(const uint64_t *changes, size_t count, double duration)
{
	const double tolerance = TOLERANCE_SHARE * duration + TOLERANCE_NANOSECONDS;

	for (size_t end = count; end-- > 1;) {
		size_t start;

		FG_BISECT(start, end,
			  (double)(changes[end] - changes[start]) > duration + tolerance);
		if (start < end && (double)(changes[end] - changes[start]) >= duration - tolerance)
			return changes[end];
	}
	return changes[count - 1];
}

/* Only the samples under the harness count, since other threads would blur the phases. */
bool fg_timed_loop_find(const fg_profile *profile, const bool *in_harness, double duration,
			fg_time_span *span)
{
	const fg_timeline *timeline = &profile->timeline;
	const size_t first = fg_timeline_after(timeline, span->from),
		     end = fg_timeline_after(timeline, span->to);
	const size_t most = end > first ? end - first : 1;
	fg_sample *samples = calloc(most, sizeof *samples);
	uint64_t *changes = calloc(most + 1, sizeof *changes);
	size_t count = 0, change_count = 0;
	const bool made = samples && changes;

	for (size_t i = first; made && i < end; i++)
		if (in_harness[timeline->samples[i].node])
			samples[count++] = timeline->samples[i];
	if (count >= (size_t)2 * NEIGHBOURS) {
		changes[change_count++] = samples[0].time;
		for (size_t i = NEIGHBOURS; i + NEIGHBOURS <= count; i++)
			if (changes_phase(profile, &samples[i]))
				changes[change_count++] = samples[i - 1].time;
		changes[change_count++] = samples[count - 1].time;
		span->to = find_end(changes, change_count, duration);
	}
	span->from = span->to - (uint64_t)fmin(duration, (double)(span->to - span->from));
	free(samples);
	free(changes);
	return made;
}
