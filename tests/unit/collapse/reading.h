/* Reads text as fg-collapse would, for the tests of the readers. */
#ifndef FG_TESTS_COLLAPSE_READING_H
#define FG_TESTS_COLLAPSE_READING_H

#include "collapse/read.h"
#include "lib/export/folded.h"
#include "tests/unit/support/unit.h"

typedef struct outcome {
	fg_status status;
	fg_error error;
	fg_profile *profile;
	fg_buffer folded, notes;
} outcome;

static inline void collect_note(void *notes, const char *message)
{
	fg_buffer_printf(notes, "%s\n", message);
}

/* tests/cli/modules.bats checks that field. */
static inline void drop_modules_field(fg_buffer *folded)
{
	const char *text = fg_buffer_text(folded), *field = strstr(text, " dso=");
	const char *end = field ? strstr(field, " unit=") : NULL;

	if (!end)
		return;
	memmove(folded->data + (field - text), end, folded->len - (size_t)(end - text));
	folded->len -= (size_t)(end - field);
}

static inline outcome read_bytes(fg_str bytes, fg_read_options options)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;
	outcome got = {0};
	fg_input input;

	fg_input_open_memory(&input, bytes);
	got.status = fg_read_profile(&input, &options, &(fg_notes){collect_note, &got.notes},
				     &got.profile, &got.error);
	fg_input_close(&input);
	if (got.status == FG_OK)
		got.status = fg_folded_write(got.profile, FG_HEADER_IF_STATED, &output, &got.error);
	got.folded = output.buffer;
	drop_modules_field(&got.folded);
	return got;
}

static inline void outcome_free(outcome *got)
{
	fg_profile_free(got->profile);
	fg_buffer_free(&got->folded);
	fg_buffer_free(&got->notes);
}

static inline void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("expected \"%s\" in \"%s\"", part, text);
}

/* `note` is part of the notes, or NULL if there must be none. */
static inline void assert_noted(outcome *got, const char *note)
{
	if (note)
		assert_contains(fg_buffer_text(&got->notes), note);
	else
		assert_string_equal(fg_buffer_text(&got->notes), "");
}

static inline void assert_reads_with(fg_read_options options, const char *text, const char *folded,
				     const char *note)
{
	outcome got = read_bytes(fg_str_of(text), options);

	assert_string_equal(got.error.message, "");

	const char *written = fg_buffer_text(&got.folded);
	const fg_measure *measure = &got.profile->measures[0];

	/* A test that expects a note about a flaw may leave out the comment that repeats it. */
	if (note && !measure->stated && fg_measure_is_incomplete(measure) &&
	    !fg_measure_is_comment(fg_str_of(folded))) {
		assert_true(fg_measure_is_comment(fg_str_of(written)));
		written = strchr(written, '\n') + 1;
	}
	assert_string_equal(written, folded);
	assert_noted(&got, note);
	outcome_free(&got);
}

static inline void assert_reads(const char *text, const char *folded, const char *note)
{
	assert_reads_with((fg_read_options){0}, text, folded, note);
}

static inline void assert_refused_with(fg_read_options options, const char *text, const char *cause)
{
	outcome got = read_bytes(fg_str_of(text), options);

	assert_int_equal(got.status, FG_BAD_INPUT);
	assert_null(got.profile);
	assert_contains(got.error.message, cause);
	outcome_free(&got);
}

static inline void assert_refused(const char *text, const char *cause)
{
	assert_refused_with((fg_read_options){0}, text, cause);
}

static inline void assert_same_outcome(outcome *one, outcome *many)
{
	assert_int_equal(many->status, one->status);
	assert_string_equal(many->error.message, one->error.message);
	assert_string_equal(fg_buffer_text(&many->notes), fg_buffer_text(&one->notes));
	assert_string_equal(fg_buffer_text(&many->folded), fg_buffer_text(&one->folded));
	if (!one->profile)
		return;
	const fg_profile *a = one->profile, *b = many->profile;

	assert_int_equal(b->measures[0].samples, a->measures[0].samples);
	assert_int_equal(b->timeline.count, a->timeline.count);
	assert_int_equal(b->node_count, a->node_count);
	assert_memory_equal(b->nodes, a->nodes, a->node_count * sizeof *a->nodes);
}

#endif
