#include "collapse/read.h"

#include <inttypes.h>

#include "collapse/detect.h"
#include "collapse/metrics.h"

static fg_status refuse_empty(const fg_reading *reading, fg_error *error)
{
	if (reading->cut)
		return fg_fail(error, FG_BAD_INPUT,
			       "found no whole sample: the input is cut short %s",
			       reading->how_cut.message);
	if (reading->skipped == reading->preamble_lines)
		return fg_fail(error, FG_BAD_INPUT, "found no samples; expected %s",
			       reading->reader->description);
	return fg_fail(error, FG_BAD_INPUT, "found no samples; line %" PRIu64 ": %s: %s",
		       reading->first_skipped_line, reading->first_skipped_cause,
		       reading->first_skipped.text);
}

static fg_status refuse_flaws(const fg_reading *reading, const fg_profile *profile, fg_error *error)
{
	if (reading->skipped > 0)
		return fg_fail(error, FG_BAD_INPUT, "line %" PRIu64 ": %s: %s (--strict)",
			       reading->first_skipped_line, reading->first_skipped_cause,
			       reading->first_skipped.text);
	if (reading->cut)
		return fg_fail(error, FG_BAD_INPUT, "the input is cut short %s (--strict)",
			       reading->how_cut.message);
	for (size_t column = 0; column < profile->column_count; column++)
		if (profile->measures[column].cut || profile->measures[column].skipped > 0)
			return fg_fail(error, FG_BAD_INPUT,
				       "says that it was made from input that %s (--strict)",
				       profile->measures[column].cut ? "was cut short"
								     : "had unreadable lines");
	return FG_OK;
}

static void report_flaws(const fg_reading *reading, fg_profile *profile)
{
	for (size_t column = 0; column < profile->column_count; column++) {
		/* What stands above a profile is no part of it, and so not missing from it. */
		profile->measures[column].skipped += reading->skipped - reading->preamble_lines;
		profile->measures[column].cut |= reading->cut;
	}
	if (reading->skipped > 0)
		fg_note(reading->notes,
			"skipped %" PRIu64 " unreadable line%s; %sline %" PRIu64 ": %s: %s",
			reading->skipped, fg_plural(reading->skipped),
			reading->skipped > 1 ? "the first is " : "", reading->first_skipped_line,
			reading->first_skipped_cause, reading->first_skipped.text);
	if (reading->cut)
		fg_note(reading->notes, "the input is cut short %s; read what is whole",
			reading->how_cut.message);
}

static fg_status run_reader(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	const fg_input *input = reading->input;
	const fg_status status = reading->reader->read(reading, profile, error);

	/* A failed read looks to the reader like the end, and explains whatever it made of that. */
	if (input->status != FG_OK)
		return fg_input_status(input, error);
	if (input->cut && status != FG_OK)
		fg_error_prefix(error, "%s", input->failure.message);
	if (input->cut)
		fg_reading_cut(reading, "in its compressed data, after %" PRIu64 " bytes",
			       input->position);
	return status;
}

fg_status fg_read_profile(fg_input *input, const fg_read_options *options, const fg_notes *notes,
			  fg_profile **profile, fg_error *error)
{
	fg_reading reading = {.input = input, .options = options, .notes = notes};

	*profile = NULL;
	input->accepts_cut = true;

	fg_status status = fg_detect_format(&reading, error);

	if (status == FG_OK)
		status = run_reader(&reading, profile, error);
	if (status == FG_OK && (*profile)->node_count == 1)
		status = refuse_empty(&reading, error);
	if (status == FG_OK && options->strict)
		status = refuse_flaws(&reading, *profile, error);
	if (status == FG_OK) {
		report_flaws(&reading, *profile);
		status = fg_reading_settle_metric(&reading, *profile, error);
	}
	if (status != FG_OK) {
		fg_profile_free(*profile);
		*profile = NULL;
	}
	return status;
}
