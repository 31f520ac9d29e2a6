#include "diff/analysis/inline_groups.h"

#include <stdlib.h>

static void note_presence(fg_inline_groups *groups, const fg_tally *tally)
{
	for (uint32_t function = 0; function < tally->profile->frame_count; function++) {
		const fg_change total = fg_tally_change(tally, function, FG_TOTAL, false);

		groups->presence[function] = total.after == 0	 ? FG_ONLY_BEFORE
					     : total.before == 0 ? FG_ONLY_AFTER
								 : FG_ON_BOTH_SIDES;
	}
}

/* Numbers each node's call, from its nearest caller that both sides have, and notes in `sides` a
 * bit for each side that makes it. `callers` and `calls` are by node. */
static bool number_calls(const fg_inline_groups *groups, const fg_profile *profile,
			 uint32_t *callers, uint32_t *calls, uint8_t *sides)
{
	fg_weight *const totals[2] = {fg_profile_totals(profile, 0), fg_profile_totals(profile, 1)};
	fg_strings pairs = {0};
	bool made = totals[0] && totals[1];

	for (uint32_t node = 1; made && node < profile->node_count; node++) {
		const uint32_t parent = profile->nodes[node].parent;

		if (parent == FG_ROOT)
			callers[node] = (uint32_t)profile->frame_count;
		else if (groups->presence[profile->nodes[parent].frame] == FG_ON_BOTH_SIDES)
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

static bool find_hosts(fg_inline_groups *groups, const fg_profile *profile)
{
	const size_t count = profile->node_count;
	uint32_t *callers = calloc(count, sizeof *callers), *calls = calloc(count, sizeof *calls);
	uint8_t *sides = calloc(count, sizeof *sides);
	bool *is_moved_call = calloc(count, sizeof *is_moved_call);
	const bool made = callers && calls && sides && is_moved_call &&
			  number_calls(groups, profile, callers, calls, sides);

	for (uint32_t node = 1; made && node < count; node++) {
		const uint32_t function = profile->nodes[node].frame,
			       parent = profile->nodes[node].parent;
		const bool stays = groups->presence[function] == FG_ON_BOTH_SIDES;

		/* A function that this caller calls on only one side brings its callees into the
		 * group. The root of the truncated stacks is no function, and brings none. */
		is_moved_call[node] = is_moved_call[parent] || (stays && sides[calls[node]] != 3);
		if (fg_str_equal(fg_profile_frame_text(profile, function).name,
				 FG_STR(FG_TRUNCATED)))
			is_moved_call[node] = false;
		groups->hosts[node] = is_moved_call[parent]	      ? groups->hosts[parent]
				      : stays && !is_moved_call[node] ? function
								      : callers[node];
	}
	free(callers);
	free(calls);
	free(sides);
	free(is_moved_call);
	return made;
}

fg_status fg_inline_groups_make(fg_inline_groups *groups, const fg_tally *tally, fg_error *error)
{
	const fg_profile *profile = tally->profile;
	const fg_repeats *repeats = &profile->repeats;

	*groups = (fg_inline_groups){
		calloc(profile->frame_count + 1, sizeof *groups->presence),
		calloc(profile->node_count, sizeof *groups->hosts),
		calloc(profile->frame_count + 1, tally->run_count * sizeof *groups->weights)};
	if (!groups->presence || !groups->hosts || !groups->weights)
		return fg_fail_memory(error);
	note_presence(groups, tally);
	if (!find_hosts(groups, profile))
		return fg_fail_memory(error);
	for (const fg_repeat *repeat = repeats->items; repeat < repeats->items + repeats->count;
	     repeat++)
		groups->weights[groups->hosts[repeat->node] * tally->run_count + repeat->run] +=
			repeat->weight;
	return FG_OK;
}

void fg_inline_groups_free(fg_inline_groups *groups)
{
	free(groups->presence);
	free(groups->hosts);
	free(groups->weights);
}
