#include "collapse/read.h"

#include <inttypes.h>

#include "collapse/detect.h"
#include "collapse/metrics.h"

static fg_status refuse_empty(const fg_reading *reading, const fg_reader *reader, fg_error *error)
{
	if (reading->skipped == 0)
		return fg_fail(error, FG_BAD_INPUT, "found no samples; expected %s",
			       reader->description);
	return fg_fail(error, FG_BAD_INPUT, "found no samples; line %" PRIu64 ": %s: %s",
		       reading->first_skipped_line, reading->first_skipped_cause,
		       reading->first_skipped.text);
}

static void report_skipped(const fg_reading *reading, fg_profile *profile)
{
	if (reading->skipped == 0)
		return;
	for (size_t column = 0; column < profile->column_count; column++)
		profile->measures[column].skipped += reading->skipped;
	fg_note(reading->notes, "skipped %" PRIu64 " unreadable line%s; %sline %" PRIu64 ": %s: %s",
		reading->skipped, fg_plural(reading->skipped),
		reading->skipped > 1 ? "the first is " : "", reading->first_skipped_line,
		reading->first_skipped_cause, reading->first_skipped.text);
}

fg_status fg_read_profile(fg_input *input, const fg_read_options *options, const fg_notes *notes,
			  fg_profile **profile, fg_error *error)
{
	fg_reading reading = {.input = input, .options = options, .notes = notes};
	const fg_reader *reader;
	fg_status status = fg_detect_format(&reading, &reader, error);

	*profile = NULL;
	if (status != FG_OK)
		return status;
	reading.reader = reader;
	status = reader->read(&reading, profile, error);
	/* A failed read looks to the reader like the end, and explains whatever it made of that. */
	if (input->status != FG_OK)
		status = fg_input_status(input, error);
	if (status == FG_OK && (*profile)->node_count == 1)
		status = refuse_empty(&reading, reader, error);
	if (status == FG_OK)
		report_skipped(&reading, *profile);
	if (status == FG_OK && reading.cut) {
		(*profile)->measures[0].cut = true;
		fg_note(notes, "the input is cut short %s; read what is whole",
			reading.how_cut.message);
	}
	if (status == FG_OK)
		status = fg_reading_settle_metric(&reading, *profile, error);
	if (status != FG_OK) {
		fg_profile_free(*profile);
		*profile = NULL;
	}
	return status;
}
