#include "lib/profile/transform.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

TEST(reversing_merges_stacks_from_the_leaf)
{
	fg_profile *profile = fg_profile_new(1), *reversed;
	fg_error error;

	add_stack(profile, "main;read;copy", 0, 3);
	add_stack(profile, "main;copy", 0, 2);
	add_stack(profile, "main", 0, 1);
	assert_int_equal(fg_profile_reverse(profile, &reversed, &error), FG_OK);
	assert_folded(reversed, "copy;main 2\ncopy;read;main 3\nmain 1\n");
	fg_profile_free(profile);
	fg_profile_free(reversed);
}

TEST(rebasing_starts_at_the_innermost_base_and_keeps_the_timeline)
{
	const bool is_base[4] = {[1] = true};
	fg_profile *profile = fg_profile_new(1), *based;
	fg_error error;
	const fg_sample kept = {.node = add_stack(profile, "main;walk;walk;leaf", 0, 3), .time = 5};
	const fg_sample dropped = {.node = add_stack(profile, "main;other", 0, 2), .time = 6};

	assert_int_equal(fg_profile_log(profile, &kept, &error), FG_OK);
	assert_int_equal(fg_profile_log(profile, &dropped, &error), FG_OK);
	assert_int_equal(fg_profile_rebase(profile, is_base, false, &based, &error), FG_OK);
	assert_folded(based, "walk;leaf 3\n");
	assert_int_equal(based->timeline.count, 1);
	assert_true(based->ends_stack[based->timeline.samples[0].node]);
	fg_profile_free(profile);
	fg_profile_free(based);
}

TEST(a_total_past_64_bits_is_refused)
{
	fg_profile *profile = fg_profile_new(1), *sum = fg_profile_new(1);
	fg_error error;

	add_stack(profile, "a", 0, UINT64_MAX);
	add_stack(sum, "b", 0, 1);
	assert_int_equal(fg_profile_merge(sum, 0, profile, NULL, NULL, &error), FG_BAD_INPUT);
	fg_profile_free(profile);
	fg_profile_free(sum);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reversing_merges_stacks_from_the_leaf),
		cmocka_unit_test(rebasing_starts_at_the_innermost_base_and_keeps_the_timeline),
		cmocka_unit_test(a_total_past_64_bits_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
