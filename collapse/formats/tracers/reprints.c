#include "collapse/formats/tracers/reprints.h"

#include <inttypes.h>

#include "lib/base/array.h"

enum {
	/* In a cleared map a sampled stack shrinks about every other time. */
	CONVINCING_RETURNS = 8
};

/* Until a stack shrinks, each print has every node, so this takes time linear in the input. */
bool fg_reprints_end_print(fg_reprints *reprints, const fg_profile *profile)
{
	const fg_column *column = &profile->columns[0];

	if (reprints->cleared || fg_weight_compare(column->total, reprints->total) == 0)
		return true;
	if (!FG_RESERVE(reprints->nodes, reprints->capacity, profile->node_count))
		return false;
	while (reprints->node_count < profile->node_count)
		reprints->nodes[reprints->node_count++] = (struct fg_reprinted){0};
	for (size_t node = 0; node < profile->node_count; node++) {
		struct fg_reprinted *old = &reprints->nodes[node];
		const fg_weight printed = fg_weight_distance(column->self[node], old->sum);
		const int change = fg_weight_compare(printed, old->last);

		reprints->cleared |= change < 0;
		reprints->grew += change > 0 && !fg_weight_is_zero(old->last);
		reprints->stood += change == 0 && !fg_weight_is_zero(old->last);
		*old = (struct fg_reprinted){column->self[node], printed};
	}
	reprints->total = column->total;
	reprints->count++;
	return true;
}

fg_status fg_reprints_check(const fg_reprints *reprints, const fg_notes *notes, fg_error *error)
{
	if (reprints->cleared || reprints->count < 2)
		return FG_OK;
	/* A steady load repeats every weight of a cleared map, and a rising load raises them. */
	if (reprints->grew > 0 && reprints->stood > 0 &&
	    reprints->grew + reprints->stood >= CONVINCING_RETURNS)
		return fg_fail(error, FG_BAD_INPUT,
			       "no stack shrinks in %" PRIu64
			       " prints of the map, so each seems to "
			       "hold those before it; keep only the last, or clear() the map after "
			       "print()",
			       reprints->count);
	fg_note(notes,
		"summed %" PRIu64
		" prints of the map; if it was not cleared between them, keep only the last",
		reprints->count);
	return FG_OK;
}
