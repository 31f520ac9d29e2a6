#include "diff/analysis/inline_groups.h"

#include <stdlib.h>

static void note_presence(fg_inline_groups *h, const fg_tally *tally)
{
	for (uint32_t function = 0; function < tally->profile->frame_count; function++) {
		const fg_change total = fg_tally_change(tally, function, FG_TOTAL, false);

		h->presence[function] = total.after == 0    ? FG_ONLY_BEFORE
					: total.before == 0 ? FG_ONLY_AFTER
							    : FG_ON_BOTH_SIDES;
	}
}

/* Numbers each node's call, from its nearest caller that both sides have, and notes in `sides` a
 * bit for each side that makes it. `callers` and `calls` are by node. */
static bool number_calls(const fg_inline_groups *h, const fg_profile *profile, uint32_t *callers,
			 uint32_t *calls, uint8_t *sides)
{
	fg_weight *const totals[2] = {fg_profile_totals(profile, 0), fg_profile_totals(profile, 1)};
	fg_strings pairs = {0};
	bool made = totals[0] && totals[1];

	for (uint32_t node = 1; made && node < profile->node_count; node++) {
		const uint32_t parent = profile->nodes[node].parent;

		if (parent == FG_ROOT)
			callers[node] = (uint32_t)profile->frame_count;
		else if (h->presence[profile->nodes[parent].frame] == FG_ON_BOTH_SIDES)
			callers[node] = profile->nodes[parent].frame;
		else
			callers[node] = callers[parent];

		const uint32_t pair[2] = {callers[node], profile->nodes[node].frame};

		calls[node] = fg_strings_intern(&pairs, (fg_str){(const char *)pair, sizeof pair});
		made = calls[node] != FG_NONE;
		for (int side = 0; made && side < 2; side++)
			sides[calls[node]] |=
				(uint8_t)(!fg_weight_is_zero(totals[side][node]) << side);
	}
	fg_strings_free(&pairs);
	free(totals[0]);
	free(totals[1]);
	return made;
}

static bool find_hosts(fg_inline_groups *h, const fg_profile *profile)
{
	const size_t count = profile->node_count;
	uint32_t *callers = calloc(count, sizeof *callers), *calls = calloc(count, sizeof *calls);
	uint8_t *sides = calloc(count, sizeof *sides);
	bool *is_visiting = calloc(count, sizeof *is_visiting);
	const bool made = callers && calls && sides && is_visiting &&
			  number_calls(h, profile, callers, calls, sides);

	for (uint32_t node = 1; made && node < count; node++) {
		const uint32_t function = profile->nodes[node].frame,
			       parent = profile->nodes[node].parent;
		const bool stays = h->presence[function] == FG_ON_BOTH_SIDES;

		/* A function that lives elsewhere too brings its callees along. Cut stacks are no
		 * code. */
		is_visiting[node] = is_visiting[parent] || (stays && sides[calls[node]] != 3);
		if (fg_str_equal(fg_profile_frame_text(profile, function).name,
				 FG_STR(FG_TRUNCATED)))
			is_visiting[node] = false;
		h->hosts[node] = is_visiting[parent]	       ? h->hosts[parent]
				 : stays && !is_visiting[node] ? function
							       : callers[node];
	}
	free(callers);
	free(calls);
	free(sides);
	free(is_visiting);
	return made;
}

fg_status fg_inline_groups_make(fg_inline_groups *h, const fg_tally *tally, fg_error *error)
{
	const fg_profile *profile = tally->profile;
	const fg_repeats *repeats = &profile->repeats;

	*h = (fg_inline_groups){
		calloc(profile->frame_count + 1, sizeof *h->presence),
		calloc(profile->node_count, sizeof *h->hosts),
		calloc(profile->frame_count + 1, tally->run_count * sizeof *h->weights)};
	if (!h->presence || !h->hosts || !h->weights)
		return fg_fail_memory(error);
	note_presence(h, tally);
	if (!find_hosts(h, profile))
		return fg_fail_memory(error);
	for (const fg_repeat *repeat = repeats->items; repeat < repeats->items + repeats->count;
	     repeat++)
		h->weights[h->hosts[repeat->node] * tally->run_count + repeat->run] +=
			repeat->weight;
	return FG_OK;
}

void fg_inline_groups_free(fg_inline_groups *h)
{
	free(h->presence);
	free(h->hosts);
	free(h->weights);
}
