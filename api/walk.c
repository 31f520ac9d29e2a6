/* The public functions that look into a profile. */
#include <stdlib.h>

#include "api/profile.h"
#include "lib/base/array.h"
#include "lib/profile/outline.h"

_Static_assert(FG_MOST_COLUMNS == 2, "an fg_visit holds two columns");

static const char *const kind_names[] = {
	[FG_KIND_PLAIN] = "",	     [FG_KIND_THREAD] = "thread", [FG_KIND_NATIVE] = "native",
	[FG_KIND_KERNEL] = "kernel", [FG_KIND_JIT] = "jit",	  [FG_KIND_INLINED] = "inlined",
	[FG_KIND_WAKER] = "waker",
};

_Static_assert(FG_COUNT_OF(kind_names) == FG_KIND_COUNT, "each kind needs a name");

size_t fg_profile_columns(const fg_profile *profile)
{
	return profile->column_count;
}

const char *fg_profile_unit(const fg_profile *profile, size_t column)
{
	return column < profile->column_count ? profile->measures[column].unit : "";
}

const char *fg_profile_event(const fg_profile *profile, size_t column)
{
	return column < profile->column_count ? profile->measures[column].event : "";
}

double fg_profile_total(const fg_profile *profile, size_t column)
{
	return column < profile->column_count ? fg_weight_value(profile->columns[column].total) : 0;
}

int fg_profile_is_partial(const fg_profile *profile, size_t column)
{
	return column < profile->column_count &&
	       fg_measure_is_incomplete(&profile->measures[column]);
}

static fg_visit describe(const fg_profile *profile, const fg_outline_row *row,
			 fg_weight *const *totals)
{
	const fg_frame_text frame = fg_profile_frame_text(profile, row->frame);
	fg_visit visit = {.name = frame.name.data,
			  .module = frame.module.data,
			  .kind = kind_names[frame.kind],
			  .depth = row->depth - 1};

	for (size_t column = 0; column < FG_MOST_COLUMNS && totals[column]; column++) {
		const fg_weight self = profile->columns[column].self[row->node];
		const fg_weight total = totals[column][row->node];

		visit.self[column] = fg_weight_value(self);
		visit.total[column] = fg_weight_value(total);
		visit.whole_self[column] = self.whole;
		visit.whole_total[column] = total.whole;
	}
	return visit;
}

static void visit_rows(const fg_outline *outline, fg_weight *const *totals, fg_visitor *visitor,
		       void *context)
{
	uint32_t deepest_wanted = UINT32_MAX;
	fg_walk next = FG_WALK_ON;

	for (size_t i = 1; i < outline->count && next != FG_WALK_STOP; i++) {
		const fg_outline_row *row = &outline->rows[i];

		if (row->depth > deepest_wanted)
			continue;

		const fg_visit visit = describe(outline->profile, row, totals);

		next = visitor(context, &visit);
		deepest_wanted = next == FG_WALK_SKIP_CALLEES ? row->depth : UINT32_MAX;
	}
}

fg_status fg_profile_walk(const fg_profile *profile, fg_visitor *visitor, void *context,
			  fg_error *error)
{
	fg_weight *totals[FG_MOST_COLUMNS] = {0};
	fg_outline outline;
	fg_status status = fg_outline_make(&outline, profile, NULL, error);

	for (size_t column = 0; column < profile->column_count && status == FG_OK; column++) {
		totals[column] = fg_profile_totals(profile, column);
		if (!totals[column])
			status = fg_fail_memory(error);
	}
	if (status == FG_OK)
		visit_rows(&outline, totals, visitor, context);
	fg_outline_free(&outline);
	free(totals[0]);
	free(totals[1]);
	return status;
}
