#include "collapse/formats/tracers/parts.h"

#include <pthread.h>

#include "lib/profile/transform.h"

enum {
	MOST_THREADS = 8, /* Each parses the distinct lines anew, so more gain little. */
	LEAST_PART_BYTES = 4 * 1024 * 1024,
	SEARCH_BYTES = 1024 * 1024, /* How far to look for an empty line. */
	CACHE_LINE = 128,
};

typedef struct part {
	_Alignas(CACHE_LINE) uint64_t from;
	uint64_t to;
	fg_input input;
	fg_reading reading;
	fg_tally tally;
	fg_profile *profile;
	fg_tally_line_reader *read_line;
	pthread_t thread;
	bool running, sound;
} part;

static fg_status read_until(fg_tally *tally, uint64_t offset, fg_tally_line_reader *read_line,
			    fg_error *error)
{
	fg_status status = FG_OK;
	fg_str line;

	while (status == FG_OK && fg_input_offset(tally->builder.reading->input) < offset &&
	       fg_tally_next_line(tally, &line))
		status = read_line(tally, line, error);
	return status;
}

static bool rests_at(const fg_tally *tally, uint64_t offset)
{
	return tally->builder.depth == 0 && tally->key_count == 0 && !tally->builder.failed &&
	       fg_input_offset(tally->builder.reading->input) == offset;
}

/* The offset that follows the first empty line after `from`, or 0. */
static uint64_t find_gap(const fg_input *whole, uint64_t from)
{
	fg_input input;
	fg_str line;
	uint64_t found = 0;

	fg_input_open_part(&input, whole, from, from + SEARCH_BYTES);
	if (fg_input_next_line(&input, &line))
		while (!found && fg_input_next_line(&input, &line))
			if (line.len == 0 && !input.unterminated)
				found = fg_input_offset(&input);
	fg_input_close(&input);
	return found;
}

/* Fills in where the parts start, and where the last one ends. Returns how many there are. The
 * input's end, which may be cut, is left to the first reader. */
static size_t divide(const fg_reading *reading, uint64_t bounds[MOST_THREADS])
{
	const fg_read_options *options = reading->options;
	const uint64_t least = options->part_bytes ? options->part_bytes : LEAST_PART_BYTES;
	const uint64_t start = fg_input_offset(reading->input);
	const uint64_t size = fg_input_plain_size(reading->input);
	size_t count = 0;

	if (options->keep_order || size < start + 3 * least)
		return 0;
	const uint64_t length = size - start - least / 16;
	uint64_t threads = fg_read_options_threads(options);

	threads = threads < MOST_THREADS ? threads : MOST_THREADS;
	threads = threads < length / least ? threads : length / least;
	for (uint64_t i = 1; threads > 1 && i <= threads; i++) {
		const uint64_t at = find_gap(reading->input, start + length / threads * i);

		if (at > (count ? bounds[count - 1] : start))
			bounds[count++] = at;
	}
	return count ? count - 1 : 0;
}

static void *read_part(void *context)
{
	part *p = context;
	fg_error unreported;

	p->sound = fg_tally_start(&p->tally, &p->reading, &p->profile, &unreported) == FG_OK &&
		   read_until(&p->tally, p->to, p->read_line, &unreported) == FG_OK &&
		   p->input.status == FG_OK && p->reading.skipped == 0 &&
		   rests_at(&p->tally, p->to);
	fg_tally_finish(&p->tally);
	return NULL;
}

static void ignore_note(void *context, const char *message)
{
	(void)context, (void)message;
}

/* A part that cannot be started is left to the first reader. */
static void start_part(part *p, const fg_reading *first)
{
	static const fg_notes no_notes = {ignore_note, NULL};

	fg_input_open_part(&p->input, first->input, p->from, p->to);
	p->reading = (fg_reading){.input = &p->input,
				  .options = first->options,
				  .notes = &no_notes,
				  .reader = first->reader};
	p->running = pthread_create(&p->thread, NULL, read_part, p) == 0;
}

static fg_status take_over(fg_tally *first, const part *p, fg_error *error)
{
	fg_profile *profile = first->builder.profile;
	fg_weight total = profile->columns[0].total;

	if (!p->sound || !rests_at(first, p->from) ||
	    !fg_weight_add(&total, p->profile->columns[0].total))
		return FG_OK;
	profile->measures[0].samples += p->profile->measures[0].samples;
	fg_tally_lose(first, p->profile->measures[0].lost);
	fg_input_skip_to(first->builder.reading->input, p->to, p->input.line);
	return fg_profile_merge(profile, 0, p->profile, NULL, NULL, error);
}

fg_status fg_tally_read_all(fg_tally *tally, fg_tally_line_reader *read_line, fg_error *error)
{
	uint64_t bounds[MOST_THREADS];
	part parts[MOST_THREADS - 1];
	const size_t count = divide(tally->builder.reading, bounds);
	fg_status status = FG_OK;

	for (size_t i = 0; i < count; i++) {
		parts[i] = (part){.from = bounds[i], .to = bounds[i + 1], .read_line = read_line};
		start_part(&parts[i], tally->builder.reading);
	}
	for (part *p = parts; p < parts + count; p++) {
		if (status == FG_OK)
			status = read_until(tally, p->from, read_line, error);
		if (p->running)
			pthread_join(p->thread, NULL);
		if (status == FG_OK)
			status = take_over(tally, p, error);
		fg_profile_free(p->profile);
		fg_input_close(&p->input);
	}
	return status == FG_OK ? read_until(tally, UINT64_MAX, read_line, error) : status;
}
