#include "diff/align.h"

#include "lib/profile/transform.h"

static void strip_addresses(fg_buffer *out, fg_str name)
{
	for (size_t at = 0; at < name.len;) {
		size_t end = at + 2;

		if (fg_str_starts_with(fg_str_slice(name, at, name.len), FG_STR("0x")))
			while (end < name.len && fg_is_hex_digit(name.data[end]))
				end++;
		if (end > at + 2) {
			fg_buffer_add_text(out, "0x...");
			at = end;
		} else {
			fg_buffer_add_char(out, name.data[at++]);
		}
	}
}

static void match_frame(const void *context, fg_frame_text *frame, fg_buffer *scratch)
{
	const fg_align_options *options = context;

	fg_frame_as_folded(NULL, frame, scratch);
	if (options->strip_addresses) {
		strip_addresses(scratch, frame->name);
		frame->name = fg_buffer_str(scratch);
	}
}

static long double precise_value(fg_weight weight)
{
	return (long double)weight.whole + (long double)weight.fraction / FG_WEIGHT_ONE;
}

static fg_status normalize(fg_profile *pair, fg_error *error)
{
	const fg_weight before = pair->columns[0].total, after = pair->columns[1].total;

	if (fg_weight_is_zero(before) || fg_weight_is_zero(after))
		return fg_fail(error, FG_BAD_INPUT, "cannot normalise: the %s profile weighs 0",
			       fg_weight_is_zero(before) ? "before" : "after");
	return fg_profile_scale(pair, 0, precise_value(after) / precise_value(before), error);
}

fg_status fg_align(const fg_profile *before, const fg_profile *after,
		   const fg_align_options *options, fg_profile **pair, fg_error *error)
{
	*pair = NULL;
	if (!fg_measure_comparable(&before->measures[0], &after->measures[0], error))
		return FG_BAD_INPUT;
	*pair = fg_profile_new(2);
	if (!*pair)
		return fg_fail_memory(error);
	(*pair)->measures[0] = before->measures[0];
	(*pair)->measures[1] = after->measures[0];

	fg_status status = fg_profile_merge(*pair, 0, before, match_frame, options, error);

	if (status == FG_OK)
		status = fg_profile_merge(*pair, 1, after, match_frame, options, error);
	if (status == FG_OK && options->normalize)
		status = normalize(*pair, error);
	if (status != FG_OK) {
		fg_profile_free(*pair);
		*pair = NULL;
	}
	return status;
}
