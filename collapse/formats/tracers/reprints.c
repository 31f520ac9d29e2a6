#include "collapse/formats/tracers/reprints.h"

#include <inttypes.h>

#include "lib/base/array.h"

enum {
	/* In a cleared map a sampled stack shrinks about every other time. */
	CONVINCING_STAYS = 8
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

		reprints->cleared |= fg_weight_compare(printed, old->last) < 0;
		reprints->stayed += !fg_weight_is_zero(old->last);
		*old = (struct fg_reprinted){column->self[node], printed};
	}
	reprints->total = column->total;
	reprints->count++;
	return true;
}

void fg_reprints_settle(const fg_reprints *reprints, fg_profile *profile, const fg_notes *notes)
{
	fg_column *column = &profile->columns[0];

	if (reprints->cleared || reprints->count < 2)
		return;
	if (reprints->stayed < CONVINCING_STAYS) {
		fg_note(notes,
			"summed %" PRIu64
			" prints of a map that is too small to show whether it was "
			"cleared between them; if it was not, keep only the last",
			reprints->count);
		return;
	}
	column->total = fg_weight_of(0);
	for (size_t node = 0; node < reprints->node_count; node++) {
		column->self[node] = reprints->nodes[node].last;
		fg_weight_add(&column->total, column->self[node]);
	}
	fg_note(notes,
		"counted only the last of %" PRIu64 " prints of the map: no stack ever shrinks, so "
		"it was not cleared between them",
		reprints->count);
}
