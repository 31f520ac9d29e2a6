/* A transform does to the tree what its rule does to each line, and tells what it leaves out. */
#include "collapse/transforms/apply.h"
#include "lib/profile/transform.h"
#include "tests/unit/properties/support/invent.h"

/* No kind's suffix has this letter, so each flag sees it alike. */
#define LETTER "a"

static bool matches(fg_str text)
{
	return fg_str_contains(text, FG_STR(LETTER));
}

static bool focus(fg_buffer *out, fg_str text, const void *context)
{
	(void)context;
	fg_buffer_add(out, text);
	return matches(text);
}

static bool ignore(fg_buffer *out, fg_str text, const void *context)
{
	return !focus(out, text, context);
}

static bool root(fg_buffer *out, fg_str text, const void *context)
{
	(void)context;
	for (fg_str rest = text, name; next_name(&rest, &name);) {
		if (matches(name)) {
			out->len = 0;
			fg_buffer_add(out, fg_str_from(text, (size_t)(name.data - text.data)));
		}
	}
	return matches(text);
}

static bool skip_after(fg_buffer *out, fg_str text, const void *context)
{
	size_t start = 0;

	for (fg_str rest = text, name; next_name(&rest, &name);)
		if (fg_str_equal(name, fg_str_of(context)))
			start = (size_t)(name.data - text.data);
	fg_buffer_add(out, fg_str_from(text, start));
	return true;
}

static bool hide(fg_buffer *out, fg_str text, const void *context)
{
	bool any = false;

	(void)context;
	for (fg_str name; next_name(&text, &name);) {
		if (matches(name))
			continue;
		fg_buffer_add_text(out, any ? ";" : "");
		fg_buffer_add(out, name);
		any = true;
	}
	return any;
}

static bool rename_letter(fg_buffer *out, fg_str text, const void *context)
{
	(void)context;
	for (size_t i = 0; i < text.len; i++)
		fg_buffer_add(out,
			      text.data[i] == *LETTER ? FG_STR("b") : (fg_str){text.data + i, 1});
	return true;
}

static bool fold_recursion(fg_buffer *out, fg_str text, const void *context)
{
	(void)context;
	for (fg_str name, caller = {0}; next_name(&text, &name); caller = name) {
		if (caller.data && fg_str_equal(name, caller))
			continue;
		fg_buffer_add_text(out, caller.data ? ";" : "");
		fg_buffer_add(out, name);
	}
	return true;
}

static void listen_for_losses(void *context, const char *message)
{
	*(bool *)context |= strstr(message, " left out ") != NULL;
}

/* Fails unless a loss of weight is told, and only then. */
static fg_profile *transform(const stacks *list, const fg_transform_options *options)
{
	fg_profile *profile = profile_of(list);
	fg_transformer *transformer;
	bool told = false, lost = false;
	const fg_notes notes = {listen_for_losses, &told};
	fg_error refusal;

	MUST(fg_transformer_new(options, true, &transformer, &error));
	MUST(fg_transformer_apply(transformer, &profile, &notes, &error));
	for (size_t column = 0; column < list->columns; column++) {
		const fg_weight kept = profile->columns[column].total;
		fg_weight logged = {0};

		for (size_t i = 0; i < profile->timeline.count; i++)
			fg_weight_add(&logged, profile->timeline.samples[i].weights[column]);
		assert_weight(logged, kept);
		lost |= fg_weight_compare(kept, stacks_total(list, column)) != 0;
	}
	if (fg_transformer_finish(transformer, &notes, &refusal) == FG_OK)
		assert_int_equal(told, lost);
	else
		assert_false(fg_profile_has_stacks(profile));
	fg_transformer_free(transformer);
	return profile;
}

static void check_rule(dice *d, alphabet names, fg_transform_options options, stack_rule *rule,
		       const void *context)
{
	stacks list = invent_stacks(d, (recipe){names, 0, 18, true, true});
	stacks expected = stacks_change(&list, rule, context);

	assert_holds(transform(&list, &options), &expected);
	stacks_free(&expected);
	stacks_free(&list);
}

#define ONLY(text)                                                                                 \
	{                                                                                          \
		(const char *[]){text}, 1, 1                                                       \
	}
#define FLAGS(...) ((fg_transform_options){__VA_ARGS__})

PROPERTY(focus_and_ignore_divide_the_stacks_between_them)
{
	dice same = *d;

	check_rule(d, ANY_BYTES, FLAGS(.focus = ONLY(LETTER)), focus, NULL);
	check_rule(&same, ANY_BYTES, FLAGS(.ignore = ONLY(LETTER)), ignore, NULL);
}

PROPERTY(root_starts_stacks_at_the_innermost_match)
{
	check_rule(d, ANY_BYTES, FLAGS(.root = ONLY(LETTER)), root, NULL);
}

PROPERTY(skip_after_keeps_every_stack)
{
	check_rule(d, IDENTIFIERS, FLAGS(.skip_after = ONLY("f")), skip_after, "f");
}

PROPERTY(hide_gives_weight_to_callers)
{
	check_rule(d, ANY_BYTES, FLAGS(.hide = ONLY(LETTER)), hide, NULL);
}

PROPERTY(rename_merges_what_it_makes_equal)
{
	check_rule(d, PRINTABLE, FLAGS(.rename = ONLY(LETTER "=b")), rename_letter, NULL);
}

PROPERTY(fold_recursion_keeps_every_stack)
{
	check_rule(d, IDENTIFIERS, FLAGS(.fold_recursion = true), fold_recursion, NULL);
}

PROPERTY(flags_that_only_change_names_keep_the_total)
{
	const uint64_t flags = roll(d, 64);
	stacks list = invent_stacks(d, ANYTHING);
	fg_profile *profile =
		transform(&list, &FLAGS(.demangle = flags & 1, .merge_threads = flags & 2,
					.modules = flags & 4, .stable_names = flags & 8,
					.fold_recursion = flags & 16,
					.rename = {(const char *[]){"[^b]="}, flags >> 5, 1}));
	stacks got = stacks_of(profile);

	for (size_t column = 0; column < list.columns; column++)
		assert_weight(stacks_total(&got, column), stacks_total(&list, column));
	fg_profile_free(profile);
	stacks_free(&got);
	stacks_free(&list);
}

PROPERTY(spans_of_time_add_up_to_the_whole)
{
	stacks list = invent_stacks(d, ANYTHING);
	const uint64_t split = 500 * (1 + roll(d, 2 * list.count));
	fg_profile *early = transform(&list, &FLAGS(.time = {true, 0, split}));
	fg_profile *late = transform(&list, &FLAGS(.time = {true, split, UINT64_MAX}));

	assert_int_equal(early->timeline.count, (split + 999) / 1000);
	MUST(fg_profile_merge(early, 0, late, NULL, NULL, &error));
	assert_holds(early, &list);
	fg_profile_free(late);
	stacks_free(&list);
}

PROPERTY(reversing_turns_each_stack_round)
{
	stacks list = invent_stacks(d, ANYTHING);
	stacks expected = stacks_change(&list, reverse_names, NULL);
	fg_profile *profile = profile_of(&list), *reversed;

	MUST(fg_profile_reverse(profile, &reversed, &error));
	assert_holds(reversed, &expected);
	fg_profile_free(profile);
	stacks_free(&expected);
	stacks_free(&list);
}

int main(int argc, char **argv)
{
	const property properties[] = {
		ROUNDS(focus_and_ignore_divide_the_stacks_between_them, 50),
		ROUNDS(root_starts_stacks_at_the_innermost_match, 50),
		ROUNDS(skip_after_keeps_every_stack, 50),
		ROUNDS(hide_gives_weight_to_callers, 50),
		ROUNDS(rename_merges_what_it_makes_equal, 50),
		ROUNDS(fold_recursion_keeps_every_stack, 50),
		ROUNDS(flags_that_only_change_names_keep_the_total, 100),
		ROUNDS(spans_of_time_add_up_to_the_whole, 50),
		ROUNDS(reversing_turns_each_stack_round, 50),
	};

	(void)argc;
	return check_properties(properties, FG_COUNT_OF(properties), argv[1]);
}
