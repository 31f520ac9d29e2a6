#include "render/selection.h"

#include <stdlib.h>

#include "lib/profile/matching.h"
#include "lib/profile/transform.h"

static fg_status rebase(const fg_profile *profile, const fg_render_options *options,
			fg_profile **made, fg_error *error)
{
	const fg_text_list *bases = &options->bases;

	bool *is_base = calloc(profile->frame_count + 1, sizeof *is_base), found = false;

	if (!is_base)
		return fg_fail_memory(error);
	for (uint32_t frame = 0; frame < profile->frame_count; frame++) {
		for (size_t i = 0; i < bases->count; i++)
			is_base[frame] |=
				fg_str_equal(fg_profile_frame_text(profile, frame).name,
					     fg_frame_from_folded(fg_str_of(bases->items[i])).name);
		found |= is_base[frame];
	}
	fg_status status =
		found ? fg_profile_rebase(profile, is_base, false, made, error)
		      : fg_fail(error, FG_BAD_ARGUMENT,
				"--base '%s': no stack holds a function of exactly that name",
				bases->items[0]);

	free(is_base);
	return status;
}

fg_status fg_selection_apply(const fg_profile *profile, const fg_render_options *options,
			     const fg_notes *notes, fg_profile **made, fg_error *error)
{
	fg_profile *matched = NULL;
	fg_status status = FG_OK;

	*made = NULL;
	if (fg_weight_is_zero(profile->columns[0].total) &&
	    fg_weight_is_zero(profile->columns[profile->column_count - 1].total))
		return fg_fail(error, FG_BAD_INPUT,
			       "every stack weighs 0, so there is nothing to show");
	if (profile->column_count == 2 && !options->exact)
		status = fg_profile_stabilize(profile, notes, &matched, error);
	if (status != FG_OK || options->bases.count == 0) {
		*made = matched;
		return status;
	}
	status = rebase(matched ? matched : profile, options, made, error);
	fg_profile_free(matched);
	return status;
}

fg_unit fg_selection_unit(const fg_profile *profile, const fg_render_options *options)
{
	fg_unit unit = options->count_name ? (fg_unit){FG_DIMENSION_COUNT, 1, options->count_name}
					   : fg_unit_of(profile);

	unit.factor *= options->factor;
	return unit;
}

fg_unit fg_selection_recorded_unit(const fg_profile *profile, const fg_render_options *options)
{
	return options->factor == 1 ? fg_selection_unit(profile, options) : fg_unit_of(profile);
}
