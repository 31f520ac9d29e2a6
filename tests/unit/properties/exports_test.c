/* What fg writes, it reads back. */
#include "lib/base/utf8.h"
#include "lib/export/folded.h"
#include "tests/unit/properties/support/files.h"
#include "tests/unit/properties/support/invent.h"

/* Frees `bytes`. */
static fg_profile *read_back(fg_buffer bytes)
{
	fg_profile *profile = read_bytes(fg_buffer_str(&bytes), &(fg_read_options){0});

	assert_int_equal(profile->measures[0].skipped, 0);
	assert_false(profile->measures[0].cut);
	fg_buffer_free(&bytes);
	return profile;
}

/* In folded text, blanks at the end of a stack belong to the gap before its weight. */
static bool without_final_blanks(fg_buffer *out, fg_str text, const void *context)
{
	(void)context;
	while (text.len > 0 && fg_is_blank(text.data[text.len - 1]))
		text.len--;
	fg_buffer_add(out, text);
	return true;
}

static bool as_exported(fg_buffer *out, fg_str text, const void *context)
{
	(void)context;
	for (fg_str name; next_name(&text, &name);) {
		fg_utf8_add_printable(out, name.len ? name : FG_STR("[unknown]"));
		fg_buffer_add_text(out, text.data ? ";" : "");
	}
	return true;
}

static void check_round_trip(dice *d, recipe wanted, fg_buffer (*write)(const fg_profile *),
			     stack_rule *rule)
{
	stacks list = invent_stacks(d, wanted), expected = stacks_change(&list, rule, NULL);
	fg_profile *profile = profile_of(&list);

	assert_holds(read_back(write(profile)), &expected);
	fg_profile_free(profile);
	stacks_free(&expected);
	stacks_free(&list);
}

static fg_buffer write_usual_folded(const fg_profile *profile)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;

	MUST(fg_folded_write(profile, FG_HEADER_IF_STATED, &output, &error));
	return output.buffer;
}

PROPERTY(folded_text_reads_back)
{
	check_round_trip(d, ANYTHING, write_folded, without_final_blanks);
}

PROPERTY(folded_text_reads_back_without_its_comment)
{
	check_round_trip(d, (recipe){PRINTABLE, 0, 18, true, true}, write_usual_folded,
			 without_final_blanks);
}

PROPERTY(folded_text_is_sorted)
{
	stacks list = invent_stacks(d, ANYTHING);
	fg_profile *profile = profile_of(&list);
	fg_buffer text = write_folded(profile);
	fg_str rest = fg_buffer_str(&text), comment, previous = FG_STR("");

	assert_true(fg_str_next_field(&rest, '\n', &comment));
	for (fg_str line; fg_str_next_field(&rest, '\n', &line); previous = line)
		assert_true(fg_str_compare(previous, line) < 0);
	fg_buffer_free(&text);
	fg_profile_free(profile);
	stacks_free(&list);
}

PROPERTY(pprof_reads_back)
{
	check_round_trip(d, (recipe){ANY_BYTES, INT64_MAX / MOST_LINES, 0, true, true}, write_pprof,
			 as_exported);
}

PROPERTY(pprof_rounds_the_total_by_half_at_most)
{
	stacks list =
		invent_stacks(d, (recipe){IDENTIFIERS, INT64_MAX / MOST_LINES, 18, true, true});
	fg_profile *profile = profile_of(&list), *back = read_back(write_pprof(profile));

	assert_int_equal(back->column_count, list.columns);
	for (size_t column = 0; column < list.columns; column++)
		assert_true(fg_weight_compare(fg_weight_distance(back->columns[column].total,
								 stacks_total(&list, column)),
					      (fg_weight){0, FG_WEIGHT_ONE / 2}) <= 0);
	fg_profile_free(back);
	fg_profile_free(profile);
	stacks_free(&list);
}

PROPERTY(speedscope_reads_back)
{
	check_round_trip(d, (recipe){ANY_BYTES, UINT64_MAX / MOST_LINES, 18, true, true},
			 write_speedscope, as_exported);
}

/* However few frames are wide enough to be drawn. */
PROPERTY(pictures_read_back)
{
	stacks list = invent_stacks(d, ANYTHING);
	fg_profile *profile = profile_of(&list);
	fg_render_options options = fg_render_options_default();

	options.exact = true;
	options.inverted = roll(d, 2);
	options.reverse = roll(d, 4) == 0;
	options.flamechart = list.columns == 1 && !options.reverse && roll(d, 4) == 0;
	options.max_depth = roll(d, 4) ? options.max_depth : 2;
	assert_holds(read_back(write_rendered(profile, &options,
					      roll(d, 4) ? FG_FORMAT_SVG : FG_FORMAT_HTML)),
		     &list);
	fg_render_options_free(&options);
	fg_profile_free(profile);
	stacks_free(&list);
}

int main(int argc, char **argv)
{
	const property properties[] = {
		ROUNDS(folded_text_reads_back, 100),
		ROUNDS(folded_text_reads_back_without_its_comment, 100),
		ROUNDS(folded_text_is_sorted, 100),
		ROUNDS(pprof_reads_back, 60),
		ROUNDS(pprof_rounds_the_total_by_half_at_most, 60),
		ROUNDS(speedscope_reads_back, 60),
		ROUNDS(pictures_read_back, 60),
	};

	(void)argc;
	return check_properties(properties, FG_COUNT_OF(properties), argv[1]);
}
