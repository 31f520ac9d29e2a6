/* `perf script` text, which fg-record and Android's simpleperf write too. */
#include "collapse/formats/perf_script/parts.h"
#include "collapse/formats/table.h"

static fg_status read_perf_script(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	fg_perf_reader r = {.reading = reading, .layout = fg_perf_layout_of(reading->head)};
	fg_status status = FG_OK;
	fg_str line;

	/* Under --from, the head may hold nothing to learn from. */
	if (!r.layout.recognised && r.layout.mark == FG_PERF_NO_HEADER)
		r.layout.mark = FG_PERF_TIME;
	*profile = fg_reading_new_profile(reading, 1);
	if (!fg_perf_samples_init(&r.samples, reading, *profile))
		status = fg_fail_memory(error);
	if (fg_read_options_threads(reading->options) > 1)
		fg_input_read_ahead(reading->input);
	while (status == FG_OK && r.samples.events.names.count == 0 &&
	       fg_input_next_line(reading->input, &line))
		status = fg_perf_reader_read_line(&r, line, error);
	if (status == FG_OK && r.samples.events.names.count > 0)
		status = fg_perf_read_parts(&r, error);
	while (status == FG_OK && fg_input_next_line(reading->input, &line))
		status = fg_perf_reader_read_line(&r, line, error);
	if (status == FG_OK)
		status = fg_perf_reader_finish(&r, error);
	fg_perf_build_ids_free(&r.build_ids);
	fg_perf_samples_free(&r.samples);
	return status;
}

static bool probe_perf_script(fg_head head)
{
	return fg_perf_layout_of(head).recognised;
}

const fg_reader fg_reader_perf_script = {
	.name = "perf-script",
	.traits = FG_UNFRAMED | FG_TAKES_IDS | FG_TAKES_EVENTS | FG_TAKES_SYMBOLS,
	.description = "`perf script` text (as fg-record writes)",
	.probe = probe_perf_script,
	.read = read_perf_script,
};
