#include "tests/unit/properties/support/stacks.h"

#include <stdlib.h>

#include "lib/base/utf8.h"
#include "tests/unit/properties/support/property.h"

enum {
	SHOWN_BYTES = 120
};

void stacks_add(stacks *list, fg_str text, const fg_weight *weights)
{
	const uint32_t number = fg_strings_intern(&list->texts, text);
	stack added = {0};

	if (number == FG_NONE || !FG_RESERVE(list->items, list->capacity, list->count + 1))
		abort();
	added.text = list->texts.items[number];
	memcpy(added.weights, weights, list->columns * sizeof *weights);
	list->items[list->count++] = added;
}

void stacks_free(stacks *list)
{
	free(list->items);
	fg_strings_free(&list->texts);
}

fg_weight stacks_total(const stacks *list, size_t column)
{
	fg_weight total = {0};

	for (size_t i = 0; i < list->count; i++)
		assert_true(fg_weight_add(&total, list->items[i].weights[column]));
	return total;
}

bool next_name(fg_str *rest, fg_str *name)
{
	if (!rest->data)
		return false;
	const char *end = memchr(rest->data, ';', rest->len);

	*name = (fg_str){rest->data, end ? (size_t)(end - rest->data) : rest->len};
	*rest = end ? fg_str_from(*rest, name->len + 1) : (fg_str){0};
	return true;
}

stacks stacks_change(const stacks *list, stack_rule *rule, const void *context)
{
	stacks changed = {.columns = list->columns};
	fg_buffer text = {0};

	fg_buffer_reserve(&text, 1);
	for (size_t i = 0; i < list->count; i++) {
		text.len = 0;
		if (rule(&text, list->items[i].text, context))
			stacks_add(&changed, fg_buffer_str(&text), list->items[i].weights);
	}
	fg_buffer_free(&text);
	return changed;
}

bool reverse_names(fg_buffer *out, fg_str text, const void *context)
{
	(void)context;
	for (const char *last; (last = memrchr(text.data, ';', text.len));) {
		fg_buffer_add(out, fg_str_from(text, (size_t)(last - text.data) + 1));
		fg_buffer_add_char(out, ';');
		text.len = (size_t)(last - text.data);
	}
	fg_buffer_add(out, text);
	return true;
}

fg_profile *profile_of(const stacks *list)
{
	fg_profile *profile = fg_profile_new(list->columns);

	for (size_t i = 0; i < list->count; i++) {
		fg_sample sample = {.node = FG_ROOT, .time = i * 1000};

		for (fg_str rest = list->items[i].text, name; next_name(&rest, &name);) {
			const fg_frame_text frame = fg_frame_from_folded(name);

			sample.node = fg_profile_child(profile, sample.node,
						       fg_profile_frame(profile, &frame));
		}
		for (size_t column = 0; column < list->columns; column++) {
			sample.weights[column] = list->items[i].weights[column];
			MUST(fg_profile_add(profile, sample.node, column, sample.weights[column],
					    &error));
		}
		MUST(fg_profile_log(profile, &sample, &error));
	}
	return profile;
}

void assert_weight(fg_weight got, fg_weight expected)
{
	assert_int_equal(got.whole, expected.whole);
	assert_int_equal(got.fraction, expected.fraction);
}

static void assert_sound(const fg_profile *profile, size_t column)
{
	fg_weight *totals = fg_profile_totals(profile, column);
	fg_weight *children = calloc(profile->node_count, sizeof *children);

	if (!totals || !children)
		abort();
	for (size_t node = FG_ROOT + 1; node < profile->node_count; node++) {
		assert_true(profile->nodes[node].parent < node);
		assert_true(fg_weight_add(&children[profile->nodes[node].parent], totals[node]));
	}
	for (size_t node = FG_ROOT; node < profile->node_count; node++) {
		const fg_weight self = profile->columns[column].self[node];

		assert_true(profile->ends_stack[node] || fg_weight_is_zero(self));
		assert_true(fg_weight_add(&children[node], self));
		assert_weight(totals[node], children[node]);
	}
	assert_weight(totals[FG_ROOT], profile->columns[column].total);
	free(totals);
	free(children);
}

stacks stacks_of(const fg_profile *profile)
{
	stacks leaf_first = {.columns = profile->column_count};
	fg_buffer text = {0};

	for (size_t column = 0; column < profile->column_count; column++)
		assert_sound(profile, column);
	for (uint32_t leaf = FG_ROOT; leaf < profile->node_count; leaf++) {
		fg_weight weights[FG_MOST_COLUMNS] = {{0}};

		if (!profile->ends_stack[leaf])
			continue;
		text.len = 0;
		for (uint32_t node = leaf; node != FG_ROOT; node = profile->nodes[node].parent) {
			const fg_frame_text frame =
				fg_profile_frame_text(profile, profile->nodes[node].frame);

			assert_false(fg_str_contains(frame.name, FG_STR(";")));
			assert_false(fg_str_contains(frame.name, FG_STR("\n")));
			fg_buffer_add_text(&text, node == leaf ? "" : ";");
			fg_buffer_add(&text, frame.name);
			fg_buffer_add(&text, fg_frame_suffix(&frame));
		}
		for (size_t column = 0; column < profile->column_count; column++)
			weights[column] = profile->columns[column].self[leaf];
		stacks_add(&leaf_first, fg_buffer_str(&text), weights);
	}
	const stacks list = stacks_change(&leaf_first, reverse_names, NULL);

	fg_buffer_free(&text);
	stacks_free(&leaf_first);
	return list;
}

static int by_text(const void *a, const void *b)
{
	return fg_str_compare(((const stack *)a)->text, ((const stack *)b)->text);
}

static void sum_equal_stacks(stacks *list)
{
	size_t kept = 0;

	if (list->count > 1)
		qsort(list->items, list->count, sizeof *list->items, by_text);
	for (size_t i = 0; i < list->count; i++) {
		const stack next = list->items[i];

		if (fg_weight_is_zero(next.weights[0]) && fg_weight_is_zero(next.weights[1]))
			continue;
		if (kept == 0 || !fg_str_equal(list->items[kept - 1].text, next.text))
			list->items[kept++] = (stack){.text = next.text};
		for (size_t column = 0; column < list->columns; column++)
			assert_true(fg_weight_add(&list->items[kept - 1].weights[column],
						  next.weights[column]));
	}
	list->count = kept;
}

static void describe(fg_buffer *out, const stacks *list, size_t i, size_t from)
{
	if (i >= list->count) {
		fg_buffer_add_text(out, "no more stacks");
		return;
	}
	const fg_str whole = list->items[i].text;
	const fg_str text = fg_str_from(whole, from < whole.len ? from : whole.len);

	fg_buffer_add_text(out, from ? "...\"" : "\"");
	fg_utf8_add_printable(out,
			      (fg_str){text.data, text.len < SHOWN_BYTES ? text.len : SHOWN_BYTES});
	fg_buffer_add_char(out, '"');
	for (size_t column = 0; column < list->columns; column++) {
		fg_buffer_add_char(out, ' ');
		fg_weight_write(out, list->items[i].weights[column]);
	}
}

static size_t shared_length(fg_str a, fg_str b)
{
	size_t at = 0;

	while (at < a.len && at < b.len && a.data[at] == b.data[at])
		at++;
	return at;
}

static bool is_same(const stack *a, const stack *b)
{
	return fg_str_equal(a->text, b->text) &&
	       memcmp(a->weights, b->weights, sizeof a->weights) == 0;
}

void assert_same_stacks(stacks *got, stacks *expected)
{
	fg_buffer difference = {0};
	size_t i = 0;

	assert_int_equal(got->columns, expected->columns);
	sum_equal_stacks(got);
	sum_equal_stacks(expected);
	while (i < got->count && i < expected->count &&
	       is_same(&got->items[i], &expected->items[i]))
		i++;
	if (i == got->count && i == expected->count)
		return;
	const size_t shared = i < got->count && i < expected->count
				      ? shared_length(got->items[i].text, expected->items[i].text)
				      : 0;
	const size_t from = shared > SHOWN_BYTES / 2 ? shared - SHOWN_BYTES / 2 : 0;

	describe(&difference, got, i, from);
	fg_buffer_add_text(&difference, "\nexpected ");
	describe(&difference, expected, i, from);
	fail_msg("got %s", fg_buffer_text(&difference));
}

void assert_holds(fg_profile *profile, stacks *expected)
{
	stacks got = stacks_of(profile);

	assert_same_stacks(&got, expected);
	stacks_free(&got);
	fg_profile_free(profile);
}
