/* What is drawn and listed agrees with the weights. */
#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>

#include "tests/unit/properties/support/files.h"
#include "tests/unit/properties/support/invent.h"

/* Lengths are written in hundredths of a pixel, and a box's end is the sum of two. */
#define ROUNDING 0.021

typedef struct box {
	double x, y, width;
} box;

typedef struct boxes {
	box *items;
	size_t count, capacity;
} boxes;

static double number_after(const char *text, const char *key)
{
	return strtod(strstr(text, key) + strlen(key), NULL);
}

/* In reading order: a box is followed by those of its callees. */
static boxes draw(const stacks *list, const fg_render_options *options)
{
	const fg_str mark = FG_STR("</title><rect");
	fg_profile *profile = profile_of(list);
	fg_buffer svg = write_rendered(profile, options, FG_FORMAT_SVG);
	boxes drawn = {0};

	for (fg_str rest = fg_buffer_str(&svg), line; fg_str_next_field(&rest, '\n', &line);) {
		const char *rect = memmem(line.data, line.len, mark.data, mark.len);

		if (!rect)
			continue;
		if (!FG_RESERVE(drawn.items, drawn.capacity, drawn.count + 1))
			abort();
		svg.data[line.data + line.len - svg.data] = '\0';
		drawn.items[drawn.count++] =
			(box){number_after(rect, " x=\""), number_after(rect, " y=\""),
			      number_after(rect, " width=\"")};
	}
	if (!drawn.items)
		abort();
	fg_buffer_free(&svg);
	fg_profile_free(profile);
	return drawn;
}

static bool contains(box outer, box inner)
{
	return inner.x >= outer.x - ROUNDING &&
	       inner.x + inner.width <= outer.x + outer.width + ROUNDING;
}

PROPERTY(boxes_stay_within_their_callers_and_apart)
{
	stacks list = invent_stacks(d, ANYTHING);
	fg_render_options options = fg_render_options_default();

	options.sort = (int)roll(d, 2);
	options.inverted = roll(d, 2);
	options.reverse = roll(d, 4) == 0;
	options.flamechart = list.columns == 1 && !options.reverse && roll(d, 4) == 0;
	options.view = list.columns == 2 ? (int)roll(d, FG_VIEW_CHANGE) : FG_VIEW_BOTH;

	const boxes drawn = draw(&list, &options);
	box *latest = calloc(drawn.count + 1, sizeof *latest); /* By depth. */

	assert_true(drawn.count > 0 && latest);
	latest[0] = drawn.items[0];
	for (size_t i = 1; i < drawn.count; i++) {
		const box b = drawn.items[i];
		const size_t depth =
			(size_t)lround((b.y - latest[0].y) / (drawn.items[1].y - latest[0].y));

		assert_in_range(depth, 1, i);
		assert_true(contains(latest[depth - 1], b));
		assert_true(b.x >= latest[depth].x + latest[depth].width - ROUNDING);
		latest[depth] = b;
	}
	free(latest);
	free(drawn.items);
	fg_render_options_free(&options);
	stacks_free(&list);
}

/* The share of the weight that stacks with so many frames or more have. */
static double share_reaching(const stacks *list, size_t depth)
{
	double weight = 0;

	for (size_t i = 0; i < list->count; i++) {
		size_t frames = 0;

		for (fg_str rest = list->items[i].text, name; next_name(&rest, &name);)
			frames++;
		weight += frames >= depth ? fg_weight_value(list->items[i].weights[0]) : 0;
	}
	return weight / fg_weight_value(stacks_total(list, 0));
}

PROPERTY(each_row_is_as_wide_as_the_stacks_that_reach_it)
{
	stacks list = invent_stacks(d, (recipe){.names = PRINTABLE, .decimals = 18});
	fg_render_options options = fg_render_options_default();

	options.min_width = (fg_min_width){.value = 0, .given = true};
	options.inverted = true;

	const boxes drawn = draw(&list, &options);

	assert_true(drawn.count > 1);
	for (size_t depth = 1; depth < 8; depth++) {
		const box root = drawn.items[0];
		const double y = root.y + (double)depth * (drawn.items[1].y - root.y);
		double width = 0;

		for (size_t i = 0; i < drawn.count; i++)
			width += fabs(drawn.items[i].y - y) < 1 ? drawn.items[i].width : 0;
		assert_true(fabs(width - root.width * share_reaching(&list, depth)) <=
			    ROUNDING * (double)list.count);
	}
	free(drawn.items);
	fg_render_options_free(&options);
	stacks_free(&list);
}

static double number_in(const cJSON *object, const char *key)
{
	return cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
}

PROPERTY(listed_functions_share_the_total_and_none_exceeds_it)
{
	stacks list = invent_stacks(d, (recipe){ANY_BYTES, UINT32_MAX, 0, true, false});
	const double total = fg_weight_value(stacks_total(&list, 0));
	fg_render_options options = fg_render_options_default();
	fg_profile *profile = profile_of(&list);
	fg_buffer text = write_rendered(profile, &options, FG_FORMAT_JSON);
	cJSON *listing = cJSON_Parse(fg_buffer_text(&text));
	const cJSON *rows = cJSON_GetObjectItem(listing, "rows");
	double self = 0;

	assert_non_null(rows);
	for (const cJSON *row = rows->child; row; row = row->next) {
		assert_true(number_in(row, "self") <= number_in(row, "total"));
		assert_true(number_in(row, "total") <= total);
		self += number_in(row, "self");
	}
	assert_int_equal((uint64_t)self, (uint64_t)total);
	cJSON_Delete(listing);
	fg_buffer_free(&text);
	fg_profile_free(profile);
	fg_render_options_free(&options);
	stacks_free(&list);
}

int main(int argc, char **argv)
{
	const property properties[] = {
		ROUNDS(boxes_stay_within_their_callers_and_apart, 80),
		ROUNDS(each_row_is_as_wide_as_the_stacks_that_reach_it, 40),
		ROUNDS(listed_functions_share_the_total_and_none_exceeds_it, 40),
	};

	(void)argc;
	return check_properties(properties, FG_COUNT_OF(properties), argv[1]);
}
