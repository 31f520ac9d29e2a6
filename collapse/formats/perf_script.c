/* `perf script` text, which fg-record and Android's simpleperf write too. This file sorts the
 * lines into samples; its perf_ neighbours know what is within a line. */
#include <inttypes.h>

#include "collapse/formats/perf_events.h"
#include "collapse/formats/perf_layout.h"
#include "collapse/formats/perf_recording.h"
#include "collapse/formats/perf_stack.h"
#include "collapse/formats/perf_symbol.h"
#include "collapse/formats/table.h"
#include "lib/base/array.h"

typedef enum place {
	BETWEEN_SAMPLES,
	IN_SAMPLE,
	IN_UNCOUNTED, /* A sample of another event, or a record that is no sample. */
} place;

typedef struct sample {
	uint32_t root; /* A frame, or FG_NONE. */
	fg_weight weight;
	uint64_t line;
	bool frame_is_from_header; /* It gives way to a call chain. */
	bool tabbed;		   /* Its frames start with a tab, so no other line is one. */
	bool ended;		   /* A blank line has followed it. */
	bool cut;
} sample;

typedef struct perf_reader {
	fg_reading *reading;
	fg_profile *profile;
	fg_perf_layout layout;
	fg_perf_stack *stack;
	fg_perf_events events;
	fg_perf_recording recording;
	place place;
	sample sample;
	fg_buffer root_name;
	uint32_t last_root;
	uint64_t with_period;
	bool lacked_pid, saw_source, has_modules;
} perf_reader;

static fg_status end_sample(perf_reader *r, fg_error *error)
{
	const place was = r->place;

	r->place = BETWEEN_SAMPLES;
	if (was != IN_SAMPLE)
		return FG_OK;
	uint32_t node = fg_perf_stack_node(r->stack, r->sample.root, r->sample.cut);
	fg_status status = fg_profile_add(r->profile, node, 0, r->sample.weight, error);

	if (status != FG_OK)
		fg_error_prefix(error, "line %" PRIu64, r->sample.line);
	r->profile->measures[0].samples++;
	return status;
}

/* fg-record ends every sample with a blank line, so one without it lacks its outer callers. */
static fg_status end_input(perf_reader *r, fg_error *error)
{
	r->sample.cut |= r->recording.open && !r->sample.ended;
	return end_sample(r, error);
}

static void write_root_name(perf_reader *r, const fg_perf_header *header)
{
	const fg_read_options *options = r->reading->options;
	fg_buffer *name = &r->root_name;

	name->len = 0;
	fg_symbol_write_foldable(name, header->comm, true);
	if (!options->pid && !options->tid)
		return;
	r->lacked_pid |= header->pid.len == 0;
	fg_buffer_add_text(name, name->len > 0 ? "-" : "");
	fg_buffer_add(name, header->pid.len ? header->pid : FG_STR("?"));
	if (options->tid) {
		fg_buffer_add_char(name, '/');
		fg_buffer_add(name, header->tid.len ? header->tid : FG_STR("?"));
	}
}

static bool find_root(perf_reader *r, const fg_perf_header *header)
{
	write_root_name(r, header);
	const fg_frame_text text = {fg_buffer_str(&r->root_name), FG_STR(""), FG_KIND_THREAD,
				    false};

	if (text.name.len == 0)
		return !r->root_name.failed;
	if (r->last_root == FG_NONE ||
	    !fg_str_equal(text.name, fg_profile_frame_text(r->profile, r->last_root).name))
		r->last_root = fg_profile_frame(r->profile, &text);
	r->sample.root = r->last_root;
	return r->last_root != FG_NONE && !r->root_name.failed;
}

static fg_status begin_sample(perf_reader *r, const fg_perf_header *header, fg_error *error)
{
	fg_status status = end_sample(r, error);
	bool counted;

	if (status != FG_OK)
		return status;
	if (!fg_perf_events_admit(&r->events, header->event, &counted))
		return fg_fail_memory(error);
	r->recording.samples++;
	r->place = counted ? IN_SAMPLE : IN_UNCOUNTED;
	r->sample = (sample){FG_NONE, fg_weight_of(1), .line = r->reading->input->line};
	if (!counted)
		return FG_OK;
	r->with_period += header->period.len > 0;
	if (header->period.len > 0 &&
	    fg_weight_parse(header->period, &r->sample.weight) != FG_WEIGHT_VALID)
		return fg_input_fail(r->reading->input, error,
				     "the period passes 18446744073709551615, the most that fits");
	fg_perf_stack_clear(r->stack);
	r->sample.frame_is_from_header = header->frame.len > 0;
	if (!find_root(r, header) ||
	    (header->frame.len > 0 && fg_perf_stack_push(r->stack, header->frame) == FG_NO_MEMORY))
		return fg_fail_memory(error);
	return FG_OK;
}

/* Whether the input stops within this frame's line, as the lack of its module shows. */
static bool is_stump(perf_reader *r, fg_str line)
{
	fg_perf_frame frame;

	if (!r->reading->input->unterminated && r->has_modules)
		return false;
	bool has_module = fg_perf_frame_parse(line, &frame) && (frame.module.len || frame.inlined);

	r->has_modules |= has_module;
	return r->has_modules && !has_module;
}

static fg_status read_frame(perf_reader *r, fg_str line, fg_error *error)
{
	fg_status status = FG_OK;

	if (r->place == BETWEEN_SAMPLES && r->layout.mark == FG_PERF_NO_HEADER)
		status = begin_sample(r, &(fg_perf_header){0}, error);
	if (r->place == BETWEEN_SAMPLES)
		fg_reading_skip(r->reading, line, "a frame outside any sample");
	if (status != FG_OK || r->place != IN_SAMPLE)
		return status;
	if (r->sample.frame_is_from_header)
		fg_perf_stack_clear(r->stack);
	r->sample.frame_is_from_header = r->sample.ended = false;
	r->sample.tabbed = line.data[0] == '\t';
	if ((fg_perf_stack_depth(r->stack) == 0 || r->reading->input->unterminated) &&
	    is_stump(r, line)) {
		fg_reading_skip(r->reading, line, "the input ends within a frame");
		r->sample.cut = r->profile->measures[0].cut = true;
		return FG_OK;
	}
	status = fg_perf_stack_push(r->stack, line);
	if (status == FG_NO_MEMORY)
		return fg_fail_memory(error);
	if (status == FG_OK)
		fg_perf_stack_push_expected(r->stack, r->reading->input);
	/* simpleperf prints a tracepoint's fields below the frames. */
	else if (!fg_str_starts_with(line, FG_STR("\ttracing data:")) &&
		 !fg_str_starts_with(line, FG_STR("\t\t")))
		fg_reading_skip(r->reading, line, "expected a frame: ADDRESS SYMBOL (MODULE)");
	return FG_OK;
}

/* A sample without frames stays open, since some writers put a blank line before the frames. */
static fg_status read_blank(perf_reader *r, fg_error *error)
{
	r->sample.ended = true;
	return r->place == IN_SAMPLE && fg_perf_stack_depth(r->stack) == 0 ? FG_OK
									   : end_sample(r, error);
}

static fg_status read_comment(perf_reader *r, fg_str line, fg_error *error)
{
	fg_status status =
		fg_perf_recording_opens(line) ? end_input(r, error) : end_sample(r, error);

	if (status == FG_OK)
		status = fg_input_locate(
			r->reading->input,
			fg_perf_recording_read(&r->recording, line, r->reading->notes, error),
			error);
	if (r->recording.measure.stated)
		fg_perf_stack_suffix_all(r->stack);
	return status;
}

static fg_status read_record(perf_reader *r, fg_str line, fg_error *error)
{
	fg_status status = end_sample(r, error);
	const char *space = memrchr(line.data, ' ', line.len);
	fg_weight lost;

	if (fg_str_contains(line, FG_STR("PERF_RECORD_LOST")) && space &&
	    fg_weight_parse(fg_str_slice(line, (size_t)(space - line.data) + 1, line.len), &lost) ==
		    FG_WEIGHT_VALID)
		r->profile->measures[0].lost += lost.whole;
	r->place = IN_UNCOUNTED;
	return status;
}

/* What further -F fields print below a call chain: registers, branches, code. */
static bool is_trailer(const perf_reader *r, fg_str line)
{
	static const char *const openings[] = {
		"ABI:", "0x", "ilen:", "insn:", "|", "IPC:", "metric:"};
	fg_perf_frame number;

	for (size_t i = 0; i < FG_COUNT_OF(openings); i++)
		if (fg_str_starts_with(fg_str_trim(line), fg_str_of(openings[i])))
			return true;
	return r->sample.tabbed && fg_perf_frame_parse(line, &number) && number.module.len == 0;
}

static fg_status read_other(perf_reader *r, fg_str line, fg_error *error)
{
	const bool in_chain = r->place == IN_SAMPLE && fg_perf_stack_depth(r->stack) > 0;

	if (fg_perf_is_source(line) && r->place != BETWEEN_SAMPLES &&
	    (r->sample.tabbed || !fg_perf_header_parse(line).time.len)) {
		r->saw_source = true;
		return !in_chain || fg_perf_stack_set_source(r->stack, line)
			       ? FG_OK
			       : fg_fail_memory(error);
	}
	const fg_perf_header header = fg_perf_header_parse(line);
	/* A command name may start with # as well. */
	const bool comment = line.data[0] == '#' && (line.len == 1 || line.data[1] == ' ') &&
			     !(header.time.len && header.tid.len && header.event.len);

	if (comment)
		return FG_OK;
	if (fg_perf_is_record(line))
		return read_record(r, line, error);
	if (fg_perf_layout_admits(&r->layout, &header, line) &&
	    !(r->layout.mark == FG_PERF_PADDING && r->sample.tabbed && in_chain &&
	      is_trailer(r, line))) {
		/* Half a line may have half a period, or no event and so another unit. */
		if (r->reading->input->unterminated && r->events.names.count > 0 &&
		    header.event.len == 0 && r->layout.mark >= FG_PERF_EVENT &&
		    r->events.names.items[0].len > 0) {
			fg_reading_skip(r->reading, line,
					"the input ends within a sample's first line");
			r->profile->measures[0].cut = true;
			return FG_OK;
		}
		return begin_sample(r, &header, error);
	}
	if (!(r->sample.tabbed && r->place == IN_SAMPLE) && fg_perf_is_frame(line))
		return read_frame(r, line, error);
	if (r->place != BETWEEN_SAMPLES && is_trailer(r, line))
		return r->layout.mark == FG_PERF_NO_HEADER ? end_sample(r, error) : FG_OK;
	if (line.data[0] != '#')
		fg_reading_skip(r->reading, line,
				fg_str_contains(line, FG_STR(" trace error "))
					? "perf could not decode part of the trace"
					: "expected a sample or a frame");
	return FG_OK;
}

static fg_status read_line(perf_reader *r, fg_str line, fg_error *error)
{
	if (r->recording.open) {
		const char *opening = fg_perf_recording_find_opening(line);

		if (opening)
			line = fg_str_slice(line, (size_t)(opening - line.data), line.len);
		/* Half a line is no evidence of anything, and the cut is reported at the end. */
		if (r->reading->input->unterminated && !fg_str_contains(line, FG_STR(" unit=")))
			return FG_OK;
	}
	if (line.len == 0 || (fg_is_blank(line.data[line.len - 1]) && fg_str_trim(line).len == 0 &&
			      !r->reading->input->unterminated))
		return read_blank(r, error);
	if (line.data[0] == '\t')
		return read_frame(r, line, error);
	return fg_measure_is_comment(line) ? read_comment(r, line, error)
					   : read_other(r, line, error);
}

static fg_status finish(perf_reader *r, fg_error *error)
{
	const fg_notes *notes = r->reading->notes;
	fg_measure *measure = &r->profile->measures[0];
	fg_status status = end_input(r, error);

	if (status == FG_OK)
		status = fg_perf_events_finish(&r->events, r->with_period > 0, notes, measure,
					       error);
	if (status != FG_OK)
		return status;
	if (r->with_period > 0 && r->with_period < measure->samples)
		fg_note(notes,
			"%" PRIu64 " of %" PRIu64 " samples have no period, and weigh 1 each",
			measure->samples - r->with_period, measure->samples);
	if (measure->lost > 0)
		fg_note(notes, "perf lost %" PRIu64 " record%s while recording", measure->lost,
			fg_plural(measure->lost));
	if (r->lacked_pid)
		fg_note(notes, "process ids are missing; `perf script -F +pid` prints them");
	if (r->reading->options->srcline && !r->saw_source)
		fg_note(notes, "source lines are missing; `perf script -F +srcline` prints them");
	return fg_perf_recording_finish(&r->recording, notes, measure, error);
}

static fg_status read_perf_script(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	perf_reader r = {reading, fg_profile_new(1), fg_perf_layout_of(reading->head),
			 .events.filter = reading->options->event_filter, .last_root = FG_NONE};
	fg_str line;

	/* Under --from, the head may hold nothing to learn from. */
	if (!r.layout.recognised && r.layout.mark == FG_PERF_NO_HEADER)
		r.layout.mark = FG_PERF_TIME;
	*profile = r.profile;
	r.stack = fg_perf_stack_new(r.profile, reading->options);
	fg_status status = r.profile && r.stack ? FG_OK : fg_fail_memory(error);

	while (status == FG_OK && fg_input_next_line(reading->input, &line))
		status = read_line(&r, line, error);
	if (status == FG_OK)
		status = fg_input_status(reading->input, error);
	if (status == FG_OK)
		status = finish(&r, error);
	fg_perf_stack_free(r.stack);
	fg_perf_events_free(&r.events);
	fg_buffer_free(&r.root_name);
	return status;
}

static bool probe_perf_script(fg_head head)
{
	return fg_perf_layout_of(head).recognised;
}

const fg_reader fg_reader_perf_script = {
	.name = "perf-script",
	.description = "`perf script` text (as fg-record writes)",
	.probe = probe_perf_script,
	.read = read_perf_script,
};
