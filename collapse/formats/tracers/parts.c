#include "collapse/formats/tracers/parts.h"

#include "collapse/formats/reading_part.h"
#include "lib/profile/transform.h"

enum {
	MOST_THREADS = 8, /* Each parses the distinct lines anew, so more gain little. */
};

typedef struct tracer_part {
	fg_reading_part base;
	fg_stack_counts tally;
	fg_profile *profile;
	fg_stack_counts_line_reader *read_line;
	bool sound;
} tracer_part;

static fg_status read_until(fg_stack_counts *tally, uint64_t offset,
			    fg_stack_counts_line_reader *read_line, fg_error *error)
{
	fg_status status = FG_OK;
	fg_str line;

	while (status == FG_OK && fg_input_offset(tally->builder.reading->input) < offset &&
	       fg_stack_counts_next_line(tally, &line))
		status = read_line(tally, line, error);
	return status;
}

static bool rests_at(const fg_stack_counts *tally, uint64_t offset)
{
	return tally->builder.depth == 0 && tally->key_count == 0 && !tally->builder.failed &&
	       fg_input_offset(tally->builder.reading->input) == offset;
}

static uint64_t find_gap(const void *context, fg_input *input)
{
	fg_str line;

	(void)context;
	while (fg_input_next_line(input, &line))
		if (line.len == 0 && !input->unterminated)
			return fg_input_offset(input);
	return 0;
}

static void *read_part(void *context)
{
	tracer_part *p = context;
	fg_error unreported;

	p->sound = fg_stack_counts_start(&p->tally, &p->base.reading, &p->profile, &unreported) ==
			   FG_OK &&
		   read_until(&p->tally, p->base.to, p->read_line, &unreported) == FG_OK &&
		   p->base.input.status == FG_OK && p->base.reading.skipped == 0 &&
		   rests_at(&p->tally, p->base.to);
	fg_stack_counts_finish(&p->tally);
	return NULL;
}

static fg_status take_over(fg_stack_counts *first, const tracer_part *p, fg_error *error)
{
	fg_profile *profile = first->builder.profile;
	fg_weight total = profile->columns[0].total;

	if (!p->sound || !rests_at(first, p->base.from) ||
	    !fg_weight_add(&total, p->profile->columns[0].total))
		return FG_OK;
	profile->measures[0].samples += p->profile->measures[0].samples;
	fg_stack_counts_lose(first, p->profile->measures[0].lost);
	first->builder.reading->input->blank_lines += p->base.input.blank_lines;
	fg_input_skip_to(first->builder.reading->input, p->base.to, p->base.input.line);
	return fg_profile_merge(profile, 0, p->profile, NULL, NULL, error);
}

fg_status fg_stack_counts_read_all(fg_stack_counts *tally, fg_stack_counts_line_reader *read_line,
				   fg_error *error)
{
	uint64_t bounds[MOST_THREADS];
	tracer_part parts[MOST_THREADS - 1];
	const size_t count =
		fg_reading_divide(tally->builder.reading, find_gap, NULL, bounds, MOST_THREADS);
	fg_status status = FG_OK;

	for (size_t i = 0; i < count; i++) {
		parts[i] = (tracer_part){.read_line = read_line};
		fg_reading_part_open(&parts[i].base, tally->builder.reading, bounds[i],
				     bounds[i + 1]);
		fg_reading_part_start(&parts[i].base, read_part, &parts[i]);
	}
	for (tracer_part *p = parts; p < parts + count; p++) {
		if (status == FG_OK)
			status = read_until(tally, p->base.from, read_line, error);
		fg_reading_part_wait(&p->base);
		if (status == FG_OK)
			status = take_over(tally, p, error);
		fg_profile_free(p->profile);
		fg_reading_part_close(&p->base);
	}
	return status == FG_OK ? read_until(tally, UINT64_MAX, read_line, error) : status;
}
