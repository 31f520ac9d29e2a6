#include "collapse/formats/perf/parts.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
	MOST_THREADS = 64,
	LEAST_PART_BYTES = 4 * 1024 * 1024,
	TAIL_BYTES =
		128 * 1024, /* Left to the first reader: it may be cut, or close a recording. */
	SEARCH_BYTES = 1024 * 1024, /* How far to look for the start of a sample. */
	CACHE_LINE = 128,
};

typedef struct part {
	_Alignas(CACHE_LINE) uint64_t from;
	uint64_t to;
	fg_input input;
	fg_reading reading;
	fg_perf_reader reader;
	pthread_t thread;
	atomic_bool unwanted;
	bool running, whole;
} part;

/* The offset of the first line after `from` that is sure to open a sample, or 0. */
static uint64_t find_sample(const fg_perf_reader *first, uint64_t from)
{
	fg_input input;
	fg_str line;
	uint64_t found = 0;

	fg_input_open_part(&input, first->reading->input, from, from + SEARCH_BYTES);
	for (uint64_t at = from; !found && fg_input_next_line(&input, &line);
	     at = fg_input_offset(&input))
		if (at > from && !input.unterminated && fg_perf_reader_always_opens(first, line))
			found = at;
	fg_input_close(&input);
	return found;
}

/* Fills in where the parts start, and where the last one ends. Returns how many there are. */
static size_t divide(const fg_perf_reader *first, uint64_t bounds[MOST_THREADS])
{
	const fg_read_options *options = first->reading->options;
	const uint64_t least = options->part_bytes ? options->part_bytes : LEAST_PART_BYTES;
	const uint64_t tail = least < TAIL_BYTES ? least : TAIL_BYTES;
	const uint64_t start = fg_input_offset(first->reading->input);
	const uint64_t size = fg_input_plain_size(first->reading->input);
	size_t count = 0;

	if (options->keep_order || options->on_metrics || size < start + tail + 2 * least)
		return 0;
	const uint64_t length = size - tail - start;
	uint64_t threads = fg_read_options_threads(options);

	threads = threads < MOST_THREADS ? threads : MOST_THREADS;
	threads = threads < length / least ? threads : length / least;
	for (uint64_t i = 1; threads > 1 && i <= threads; i++) {
		const uint64_t at = find_sample(first, start + length / threads * i);

		if (at > (count ? bounds[count - 1] : start))
			bounds[count++] = at;
	}
	return count ? count - 1 : 0;
}

static void *read_part(void *context)
{
	part *p = context;
	fg_perf_reader *r = &p->reader;
	fg_status status = FG_OK;
	fg_error unreported;
	fg_str line;

	while (status == FG_OK && !r->saw_own_comment &&
	       !atomic_load_explicit(&p->unwanted, memory_order_relaxed) &&
	       fg_input_next_line(&p->input, &line))
		status = fg_perf_reader_read_line(r, line, &unreported);
	p->whole = status == FG_OK && !r->saw_own_comment && p->input.status == FG_OK &&
		   !p->input.unterminated && fg_input_offset(&p->input) == p->to &&
		   fg_perf_samples_end(&r->samples, false, &unreported) == FG_OK;
	fg_perf_stack_free(r->samples.stack);
	r->samples.stack = NULL;
	return NULL;
}

static void ignore_note(void *context, const char *message)
{
	(void)context, (void)message;
}

/* A part that cannot be started is left to the first reader. */
static void start_part(part *p, const fg_perf_reader *first, uint64_t from, uint64_t to)
{
	static const fg_notes no_notes = {ignore_note, NULL};
	fg_perf_reader *r = &p->reader;

	*p = (part){.from = from, .to = to};
	fg_input_open_part(&p->input, first->reading->input, from, to);
	p->reading = (fg_reading){
		.input = &p->input, .options = first->reading->options, .notes = &no_notes};
	*r = (fg_perf_reader){
		.reading = &p->reading, .layout = first->layout, .recording = first->recording};
	r->recording.samples = 0;
	if (!fg_perf_samples_init(&r->samples, &p->reading, fg_profile_new(1)) ||
	    !fg_perf_events_follow(&r->samples.events, &first->samples.events))
		return;
	fg_perf_reader_follow_recording(r);
	p->running = pthread_create(&p->thread, NULL, read_part, p) == 0;
}

static void wait_for(part *p)
{
	if (p->running)
		pthread_join(p->thread, NULL);
	p->running = false;
}

static void free_part(part *p)
{
	atomic_store(&p->unwanted, true);
	wait_for(p);
	fg_perf_samples_free(&p->reader.samples);
	fg_profile_free(p->reader.samples.profile);
	fg_input_close(&p->input);
}

/* Whether the part has been read as the first reader would read it now. */
static bool guess_held(const fg_perf_reader *first, const part *p)
{
	const fg_perf_recording *now = &first->recording, *guessed = &p->reader.recording;
	fg_weight total = first->samples.profile->columns[0].total;

	return p->whole && fg_input_offset(first->reading->input) == p->from &&
	       now->open == guessed->open && now->lines == guessed->lines &&
	       now->offsets == guessed->offsets && now->measure.stated == guessed->measure.stated &&
	       fg_weight_add(&total, p->reader.samples.profile->columns[0].total);
}

static fg_status take_over(fg_perf_reader *first, const part *p, fg_error *error)
{
	fg_reading *reading = first->reading;

	if (reading->skipped == 0 && p->reading.skipped > 0) {
		reading->first_skipped = p->reading.first_skipped;
		reading->first_skipped_cause = p->reading.first_skipped_cause;
		reading->first_skipped_line = reading->input->line + p->reading.first_skipped_line;
	}
	reading->skipped += p->reading.skipped;
	first->recording.samples += p->reader.recording.samples;
	first->saw_event |= p->reader.saw_event;
	first->saw_module |= p->reader.saw_module;
	first->saw_source |= p->reader.saw_source;
	fg_input_skip_to(reading->input, p->to, p->input.line);
	return fg_perf_samples_merge(&first->samples, &p->reader.samples, error);
}

static fg_status read_through(fg_perf_reader *first, part *p, fg_error *error)
{
	fg_input *input = first->reading->input;
	fg_status status = FG_OK;
	fg_str line;

	while (status == FG_OK && fg_input_offset(input) < p->from &&
	       fg_input_next_line(input, &line))
		status = fg_perf_reader_read_line(first, line, error);
	if (status != FG_OK || fg_input_offset(input) != p->from)
		return status;
	/* The next line would end the sample too. */
	status = fg_perf_samples_end(&first->samples, false, error);
	if (status != FG_OK)
		return status;
	wait_for(p);
	return guess_held(first, p) ? take_over(first, p, error) : FG_OK;
}

fg_status fg_perf_read_parts(fg_perf_reader *first, fg_error *error)
{
	uint64_t bounds[MOST_THREADS];
	const size_t count = divide(first, bounds);
	part *parts = count ? aligned_alloc(CACHE_LINE, count * sizeof *parts) : NULL;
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
