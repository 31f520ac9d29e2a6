#include "render/table/levels.h"

#include <stdlib.h>

#include "lib/io/escape.h"

typedef struct level_row {
	fg_str cells;
	fg_weight weight;
} level_row;

static size_t count_levels(const fg_profile *profile)
{
	size_t count = profile->levels[0] != '\0';

	for (const char *c = profile->levels; *c; c++)
		count += *c == ';';
	return count;
}

/* Fills `names` from the leaf up. Returns the depth, or more than `most` if that is too little. */
static size_t names_of(const fg_profile *profile, uint32_t node, fg_str *names, size_t most)
{
	size_t depth = 0;

	for (; node != FG_ROOT && depth <= most; node = profile->nodes[node].parent)
		names[depth++] = fg_profile_frame_text(profile, profile->nodes[node].frame).name;
	return depth;
}

bool fg_listing_has_levels(const fg_profile *profile)
{
	const size_t levels = count_levels(profile);
	fg_str names[FG_LEVELS_SIZE + 1];

	if (levels == 0 || profile->column_count != 1)
		return false;
	for (uint32_t node = FG_ROOT; node < profile->node_count; node++) {
		if (!profile->ends_stack[node])
			continue;
		const size_t depth = names_of(profile, node, names, levels);

		if (depth == 0 || depth > levels ||
		    (depth < levels && !fg_str_equal(names[0], FG_STR(FG_NOT_SHOWN))))
			return false;
	}
	return true;
}

static int compare_rows(const void *left, const void *right)
{
	const level_row *a = left, *b = right;
	const int order = fg_weight_compare(b->weight, a->weight);

	return order ? order : fg_str_compare(a->cells, b->cells);
}

/* Stacks whose names are the same share a row. False if memory ran out. */
static bool gather(const fg_profile *profile, fg_strings *texts, level_row *rows)
{
	const size_t levels = count_levels(profile);
	fg_str names[FG_LEVELS_SIZE + 1];
	fg_buffer cells = {0};
	bool made = true;

	for (uint32_t node = FG_ROOT; made && node < profile->node_count; node++) {
		if (!profile->ends_stack[node])
			continue;
		const size_t depth = names_of(profile, node, names, levels);

		cells.len = 0;
		for (size_t level = 0; level < levels; level++) {
			if (level < depth)
				fg_escape_csv(&cells, names[depth - 1 - level]);
			fg_buffer_add_char(&cells, ',');
		}
		const uint32_t number = fg_strings_intern(texts, fg_buffer_str(&cells));

		made = number != FG_NONE && !cells.failed;
		if (made) {
			rows[number].cells = texts->items[number];
			fg_weight_add(&rows[number].weight, profile->columns[0].self[node]);
		}
	}
	fg_buffer_free(&cells);
	return made;
}

static void write_headings(fg_buffer *out, const fg_profile *profile)
{
	const char *unit = profile->measures[0].unit;
	fg_str rest = fg_str_of(profile->levels), heading;

	while (fg_str_next_field(&rest, ';', &heading)) {
		fg_escape_csv(out, heading);
		fg_buffer_add_char(out, ',');
	}
	fg_buffer_add_text(out, strcmp(unit, "samples") == 0   ? "Overhead,Samples\n"
				: strcmp(unit, "percent") == 0 ? "Overhead,Percent\n"
							       : "Overhead,Period\n");
}

fg_status fg_listing_write_levels(fg_buffer *out, const fg_profile *profile,
				  const fg_render_options *options, fg_error *error)
{
	const double total = fg_weight_value(profile->columns[0].total);
	level_row *rows = calloc(profile->node_count, sizeof *rows);
	fg_strings texts = {0};
	const bool made = rows && gather(profile, &texts, rows);

	if (made) {
		qsort(rows, texts.count, sizeof *rows, compare_rows);
		write_headings(out, profile);
	}
	for (size_t i = 0; made && i < texts.count && (!options->top || i < options->top); i++) {
		const double share = total > 0 ? fg_weight_value(rows[i].weight) / total : 0;
		const unsigned hundredths = (unsigned)(share * 10000 + 0.5);

		fg_buffer_add(out, rows[i].cells);
		fg_buffer_printf(out, "%u.%02u,", hundredths / 100, hundredths % 100);
		fg_weight_scale(&rows[i].weight, options->factor);
		fg_weight_write(out, rows[i].weight);
		fg_buffer_add_char(out, '\n');
	}
	fg_strings_free(&texts);
	free(rows);
	return made ? FG_OK : fg_fail_memory(error);
}
