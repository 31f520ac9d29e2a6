/* This file decides what each line is. Its neighbours know what is within a line. */
#include "collapse/formats/perf_script/reader.h"

#include "collapse/formats/perf_script/cookies.h"
#include "collapse/formats/perf_script/symbol.h"
#include "lib/base/scan.h"

static bool in_chain(const fg_perf_reader *r)
{
	return r->samples.place == FG_PERF_IN_SAMPLE && !fg_perf_stack_is_empty(r->samples.stack);
}

static bool awaits_frames(const fg_perf_reader *r)
{
	return r->samples.place == FG_PERF_IN_SAMPLE && !r->sample.ended &&
	       !r->sample.frame_is_from_header;
}

/* fg-record ends every sample with a blank line, so one without it lacks its outer callers. */
static fg_status end_stream(fg_perf_reader *r, fg_error *error)
{
	return fg_perf_samples_end(&r->samples, r->recording.open && !r->sample.ended, error);
}

static void skip_stump(fg_perf_reader *r, fg_str line)
{
	fg_reading_skip(r->reading, line, "the input ends in the middle of a line");
	fg_reading_cut(r->reading, "in the middle of a line");
}

static fg_status read_header(fg_perf_reader *r, const fg_perf_header *header, fg_str line,
			     fg_error *error)
{
	if (r->reading->input->unterminated && r->saw_event && header->event.len == 0) {
		skip_stump(r, line);
		return FG_OK;
	}
	r->saw_event |= header->event.len > 0;
	r->recording.samples++;
	r->sample = (fg_perf_appearance){.frame_is_from_header = header->frame.len > 0};
	return fg_perf_samples_begin(&r->samples, header, error);
}

/* Whether the input stops within this frame's line, as the lack of its module shows. */
static bool is_stump(fg_perf_reader *r, fg_str line)
{
	const bool last = r->reading->input->unterminated;
	fg_perf_frame frame;

	if (!last && (r->saw_module || in_chain(r)))
		return false;
	bool has_module = fg_perf_frame_parse(line, &frame) && (frame.module.len || frame.inlined);

	r->saw_module |= has_module;
	return last && r->saw_module && !has_module;
}

/* simpleperf prints a tracepoint's fields below the frames. */
static bool is_tracing_data(fg_str line)
{
	return fg_str_starts_with(line, FG_STR("\ttracing data:")) ||
	       (fg_str_starts_with(line, FG_STR("\t\t")) && fg_str_contains(line, FG_STR(" : ")));
}

static fg_status read_frame(fg_perf_reader *r, fg_str line, fg_error *error)
{
	fg_perf_samples *samples = &r->samples;
	fg_status status = FG_OK;

	if (samples->place == FG_PERF_BETWEEN_SAMPLES && r->layout.mark == FG_PERF_NO_HEADER)
		status = read_header(r, &(fg_perf_header){0}, line, error);
	if (samples->place == FG_PERF_BETWEEN_SAMPLES)
		fg_reading_skip(r->reading, line, "a frame outside any sample");
	if (status != FG_OK || samples->place != FG_PERF_IN_SAMPLE || is_tracing_data(line))
		return status;
	if (r->sample.frame_is_from_header)
		fg_perf_stack_start(samples->stack, samples->root);
	r->sample = (fg_perf_appearance){.tabbed = line.data[0] == '\t'};
	if (is_stump(r, line)) {
		skip_stump(r, line);
		return fg_perf_samples_end(samples, true, error);
	}
	status = fg_perf_stack_push(samples->stack, line);
	if (status == FG_NO_MEMORY)
		return fg_fail_memory(error);
	if (status == FG_OK)
		fg_perf_stack_push_expected(samples->stack, r->reading->input);
	else
		fg_reading_skip(r->reading, line, "expected a frame: ADDRESS SYMBOL (MODULE)");
	return FG_OK;
}

/* A sample without frames stays open, since some writers put a blank line before the frames. */
static fg_status read_blank(fg_perf_reader *r, fg_error *error)
{
	r->sample.ended = true;
	if (in_chain(r) || r->layout.mark == FG_PERF_NO_HEADER)
		return fg_perf_samples_end(&r->samples, false, error);
	return FG_OK;
}

static fg_status read_source(fg_perf_reader *r, fg_str line, fg_error *error)
{
	r->saw_source = true;
	if (in_chain(r) && !fg_perf_stack_set_source(r->samples.stack, line))
		return fg_fail_memory(error);
	return FG_OK;
}

void fg_perf_reader_follow_recording(fg_perf_reader *r)
{
	if (r->recording.measure.stated)
		fg_perf_stack_suffix_all(r->samples.stack);
	fg_perf_stack_show(r->samples.stack, r->recording.open && r->recording.lines,
			   r->recording.open && r->recording.offsets);
}

static fg_status read_own_comment(fg_perf_reader *r, fg_str line, fg_error *error)
{
	fg_status status = end_stream(r, error);

	if (status != FG_OK)
		return status;
	status = fg_perf_is_build_id(line)
			 ? fg_perf_build_ids_read(&r->build_ids, line, error)
			 : fg_perf_recording_read(&r->recording, line, r->reading, error);
	r->saw_own_comment = true;
	fg_perf_reader_follow_recording(r);
	return fg_input_locate(r->reading->input, status, error);
}

static fg_status read_record(fg_perf_reader *r, fg_str line, fg_error *error)
{
	fg_status status = fg_perf_samples_end(&r->samples, false, error);
	fg_weight lost;
	fg_str count;

	if (fg_str_contains(line, FG_STR("PERF_RECORD_LOST")) &&
	    fg_scan_cut_last(&line, " ", &count) &&
	    fg_weight_parse(count, &lost) == FG_WEIGHT_VALID)
		r->samples.profile->measures[0].lost += lost.whole;
	r->samples.place = FG_PERF_IN_UNCOUNTED;
	return status;
}

/* Fields such as phys_addr follow a call chain as bare numbers, in place of its blank line. */
static bool ends_chain(const fg_perf_reader *r, fg_str line)
{
	fg_perf_frame number;

	return r->sample.tabbed && !r->sample.ended &&
	       (fg_perf_is_trailer(line) || (fg_perf_frame_parse(line, &number) &&
					     number.module.len == 0 && fg_is_blank(line.data[0])));
}

static fg_status read_unknown(fg_perf_reader *r, fg_str line, fg_error *error)
{
	if (r->reading->input->unterminated && r->saw_module && awaits_frames(r) &&
	    fg_is_blank(line.data[0])) {
		skip_stump(r, line);
		return fg_perf_samples_end(&r->samples, true, error);
	}
	fg_reading_skip(r->reading, line,
			fg_str_contains(line, FG_STR(" trace error "))
				? "perf could not decode part of the trace"
				: "expected a sample or a frame");
	/* The line may have opened a sample, whose frames must not join the previous one. */
	return r->sample.ended ? fg_perf_samples_end(&r->samples, false, error) : FG_OK;
}

static fg_status read_untabbed(fg_perf_reader *r, fg_str line, fg_error *error)
{
	const bool in_sample = r->samples.place != FG_PERF_BETWEEN_SAMPLES;
	const fg_perf_header header = fg_perf_header_parse(line);
	const bool timed = header.time.len > 0;
	fg_perf_header of_chain;
	uint64_t cookie;

	if (fg_perf_cookie_of_header(line, &of_chain, &cookie)) {
		r->sample = (fg_perf_appearance){0};
		return fg_perf_samples_begin_chain(&r->samples, &of_chain, cookie, error);
	}
	if (!timed && in_sample && fg_perf_is_source(line))
		return read_source(r, line, error);
	/* A command name may start so too. */
	if ((fg_str_equal(line, FG_STR("#")) || fg_str_starts_with(line, FG_STR("# "))) &&
	    !(timed && header.tid.len > 0 && header.event.len > 0))
		return FG_OK;
	if (fg_perf_is_record(&header, line))
		return read_record(r, line, error);
	if (!timed && ends_chain(r, line))
		return read_blank(r, error);
	if (!timed && fg_perf_is_trailer(line) && !fg_perf_is_frame(line))
		return FG_OK;
	if (fg_perf_layout_admits(&r->layout, &header, line)) {
		fg_perf_header_remember(&r->last_header, &header, line);
		return read_header(r, &header, line, error);
	}
	if (fg_perf_is_frame(line))
		return read_frame(r, line, error);
	return line.data[0] == '#' ? FG_OK : read_unknown(r, line, error);
}

fg_status fg_perf_reader_read_line(fg_perf_reader *r, fg_str line, fg_error *error)
{
	const bool unterminated = r->reading->input->unterminated;

	if (r->recording.open) {
		const char *opening = fg_perf_recording_find_opening(line);

		if (opening)
			line = fg_str_slice(line, (size_t)(opening - line.data), line.len);
		/* Half a line is no evidence of anything, and the cut is reported at the end. */
		if (unterminated && !fg_perf_recording_closes(line))
			return FG_OK;
	}
	if (line.len == 0 ||
	    (fg_is_blank(line.data[line.len - 1]) && fg_str_trim(line).len == 0 && !unterminated))
		return read_blank(r, error);
	if (line.data[0] == '\t')
		return read_frame(r, line, error);
	/* fg-record indents no header, so a file's name cannot pass for one. */
	if (r->recording.open && r->recording.lines && fg_perf_is_source(line))
		return read_source(r, line, error);
	if (fg_perf_header_recall(&r->last_header, line))
		return read_header(r, &r->last_header.header, line, error);
	if (fg_measure_is_comment(line) && fg_perf_header_parse(line).time.len == 0)
		return read_own_comment(r, line, error);
	return read_untabbed(r, line, error);
}

bool fg_perf_reader_always_opens(const fg_perf_reader *r, fg_str line)
{
	if (line.len == 0 || line.data[0] == '\t' || memchr(line.data, '#', line.len))
		return false;
	const fg_perf_header header = fg_perf_header_parse(line);

	return header.time.len > 0 && !fg_perf_is_source(line) &&
	       !fg_perf_is_record(&header, line) &&
	       fg_perf_layout_admits(&r->layout, &header, line);
}

static void explain_missing_lines(const fg_perf_reader *r)
{
	const fg_read_options *options = r->reading->options;
	const char *remedy = r->recording.lines ? "build the program with -g"
			     : r->recording.measure.stated
				     ? "`fg-record --lines` records them"
				     : "`perf script -F +srcline` prints them";

	if (options->srcline || options->lines || r->recording.lines)
		fg_note(r->reading->notes, "source lines are missing; %s", remedy);
}

/* perf ends a call chain with a blank line. Editors and shells strip the last one from whole text,
 * so its lack shows a cut only if the stack too looks unfinished. */
static fg_status end_input(fg_perf_reader *r, fg_error *error)
{
	if (r->recording.open || r->reading->input->blank_lines == 0 || !awaits_frames(r) ||
	    !fg_perf_stack_lacks_callers(r->samples.stack))
		return end_stream(r, error);
	fg_reading_cut(r->reading, "in the middle of a stack");
	return fg_perf_samples_end(&r->samples, true, error);
}

fg_status fg_perf_reader_finish(fg_perf_reader *r, fg_error *error)
{
	fg_status status = fg_input_status(r->reading->input, error);

	if (status == FG_OK)
		status = end_input(r, error);
	if (status == FG_OK)
		status = fg_perf_samples_finish(&r->samples, error);
	if (status == FG_OK)
		status = fg_perf_build_ids_apply(&r->build_ids, r->samples.profile, error);
	if (status != FG_OK)
		return status;
	if (!r->saw_source && r->samples.profile->measures[0].samples > 0)
		explain_missing_lines(r);
	return fg_perf_recording_finish(&r->recording, r->reading, &r->samples.profile->measures[0],
					error);
}
