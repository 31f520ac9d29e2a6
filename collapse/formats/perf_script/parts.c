#include "collapse/formats/perf_script/parts.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "collapse/formats/reading_part.h"

enum {
	MOST_THREADS = 64
};

typedef struct script_part {
	fg_reading_part base;
	fg_perf_reader reader;
	atomic_bool unwanted;
	bool whole;
} script_part;

/* Finds a line that is sure to open a sample. */
static uint64_t find_sample(const void *first, fg_input *input)
{
	fg_str line;

	for (uint64_t at = fg_input_offset(input); fg_input_next_line(input, &line);
	     at = fg_input_offset(input))
		if (!input->unterminated && fg_perf_reader_always_opens(first, line))
			return at;
	return 0;
}

static void *read_part(void *context)
{
	script_part *p = context;
	fg_perf_reader *r = &p->reader;
	fg_status status = FG_OK;
	fg_error unreported;
	fg_str line;

	/* A sample and its deferred chain may lie in different parts. */
	while (status == FG_OK && !r->saw_own_comment && !r->samples.met_cookie &&
	       !atomic_load_explicit(&p->unwanted, memory_order_relaxed) &&
	       fg_input_next_line(&p->base.input, &line))
		status = fg_perf_reader_read_line(r, line, &unreported);
	p->whole = status == FG_OK && !r->saw_own_comment && p->base.input.status == FG_OK &&
		   !p->base.input.unterminated && fg_input_offset(&p->base.input) == p->base.to &&
		   fg_perf_samples_end(&r->samples, false, &unreported) == FG_OK &&
		   !r->samples.met_cookie;
	fg_perf_stack_free(r->samples.stack);
	r->samples.stack = NULL;
	return NULL;
}

/* A part that cannot be started is left to the first reader. */
static void start_part(script_part *p, const fg_perf_reader *first, uint64_t from, uint64_t to)
{
	fg_perf_reader *r = &p->reader;

	*p = (script_part){0};
	fg_reading_part_open(&p->base, first->reading, from, to);
	*r = (fg_perf_reader){.reading = &p->base.reading,
			      .layout = first->layout,
			      .recording = first->recording};
	r->recording.samples = 0;
	if (!fg_perf_samples_init(&r->samples, &p->base.reading,
				  fg_reading_new_profile(&p->base.reading, 1)) ||
	    !fg_perf_events_follow(&r->samples.events, &first->samples.events))
		return;
	fg_perf_reader_follow_recording(r);
	fg_reading_part_start(&p->base, read_part, p);
}

static void free_part(script_part *p)
{
	atomic_store(&p->unwanted, true);
	fg_reading_part_close(&p->base);
	fg_perf_build_ids_free(&p->reader.build_ids);
	fg_perf_samples_free(&p->reader.samples);
	fg_profile_free(p->reader.samples.profile);
}

/* Whether the part has been read as the first reader would read it now. */
static bool guess_held(const fg_perf_reader *first, const script_part *p)
{
	const fg_perf_recording *now = &first->recording, *guessed = &p->reader.recording;
	fg_weight total = first->samples.profile->columns[0].total;

	return p->whole && fg_input_offset(first->reading->input) == p->base.from &&
	       now->open == guessed->open && now->lines == guessed->lines &&
	       now->offsets == guessed->offsets && now->measure.stated == guessed->measure.stated &&
	       fg_weight_add(&total, p->reader.samples.profile->columns[0].total);
}

static fg_status take_over(fg_perf_reader *first, const script_part *p, fg_error *error)
{
	fg_reading *reading = first->reading;

	if (reading->skipped == 0 && p->base.reading.skipped > 0) {
		reading->first_skipped = p->base.reading.first_skipped;
		reading->first_skipped_cause = p->base.reading.first_skipped_cause;
		reading->first_skipped_line =
			reading->input->line + p->base.reading.first_skipped_line;
	}
	reading->skipped += p->base.reading.skipped;
	reading->stray_lines += p->base.reading.stray_lines;
	first->recording.samples += p->reader.recording.samples;
	first->saw_event |= p->reader.saw_event;
	first->saw_module |= p->reader.saw_module;
	first->saw_source |= p->reader.saw_source;
	reading->input->blank_lines += p->base.input.blank_lines;
	fg_input_skip_to(reading->input, p->base.to, p->base.input.line);
	return fg_perf_samples_merge(&first->samples, &p->reader.samples, error);
}

static fg_status read_through(fg_perf_reader *first, script_part *p, fg_error *error)
{
	fg_input *input = first->reading->input;
	fg_status status = FG_OK;
	fg_str line;

	while (status == FG_OK && fg_input_offset(input) < p->base.from &&
	       fg_input_next_line(input, &line))
		status = fg_perf_reader_read_line(first, line, error);
	if (status != FG_OK || fg_input_offset(input) != p->base.from)
		return status;
	/* The next line would end the sample too. */
	status = fg_perf_samples_end(&first->samples, false, error);
	if (status != FG_OK)
		return status;
	fg_reading_part_wait(&p->base);
	return guess_held(first, p) ? take_over(first, p, error) : FG_OK;
}

fg_status fg_perf_read_parts(fg_perf_reader *first, fg_error *error)
{
	uint64_t bounds[MOST_THREADS];
	const size_t count = first->reading->options->on_metrics
				     ? 0
				     : fg_reading_divide(first->reading, find_sample, first, bounds,
							 MOST_THREADS);
	script_part *parts =
		count ? aligned_alloc(_Alignof(script_part), count * sizeof *parts) : NULL;
	fg_status status = FG_OK;

	if (!parts)
		return FG_OK;
	for (size_t i = 0; i < count; i++)
		start_part(&parts[i], first, bounds[i], bounds[i + 1]);
	for (size_t i = 0; i < count; i++) {
		if (status == FG_OK)
			status = read_through(first, &parts[i], error);
		free_part(&parts[i]);
	}
	free(parts);
	return status;
}
