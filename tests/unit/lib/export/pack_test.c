#include "lib/export/pack.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

static fg_buffer pack_sample(bool backwards)
{
	static const char *const stacks[] = {"main;read_[k]", "main", "idle", "main;parse;lex_[i]"};
	fg_profile *profile = fg_profile_new(1);
	fg_buffer packed = {0};
	fg_outline outline;
	fg_error error;

	for (size_t i = 0; i < 4; i++)
		add_stack(profile, stacks[backwards ? 3 - i : i], 0,
			  (backwards ? 3 - i : i) * 1000);
	assert_int_equal(fg_outline_make(&outline, profile, NULL, &error), FG_OK);
	assert_int_equal(fg_pack_write(&packed, &outline, NULL, &error), FG_OK);
	fg_outline_free(&outline);
	fg_profile_free(profile);
	return packed;
}

TEST(a_packed_profile_reads_back_whole)
{
	fg_buffer packed = pack_sample(false);
	fg_profile *profile;
	fg_error error;

	assert_int_equal(fg_pack_read(fg_buffer_str(&packed), &profile, &error), FG_OK);
	assert_folded(profile, "idle 2000\nmain 1000\nmain;parse;lex_[i] 3000\nmain;read_[k] 0\n");
	fg_profile_free(profile);
	fg_buffer_free(&packed);
}

TEST(the_order_of_the_input_does_not_show)
{
	fg_buffer one = pack_sample(false), other = pack_sample(true);

	assert_true(fg_str_equal(fg_buffer_str(&one), fg_buffer_str(&other)));
	fg_buffer_free(&one);
	fg_buffer_free(&other);
}

TEST(every_cut_is_refused_and_no_changed_byte_crashes)
{
	fg_buffer packed = pack_sample(false);
	fg_profile *profile;
	fg_error error;

	for (size_t at = 0; at < packed.len; at++) {
		assert_int_equal(fg_pack_read((fg_str){packed.data, at}, &profile, &error),
				 FG_BAD_INPUT);
		for (int change = 0; change < 256; change++) {
			packed.data[at] = (char)((unsigned char)packed.data[at] + 1);

			fg_status status = fg_pack_read(fg_buffer_str(&packed), &profile, &error);

			assert_int_equal(status, profile ? FG_OK : FG_BAD_INPUT);
			fg_profile_free(profile);
		}
	}
	fg_buffer_free(&packed);
}

TEST(weight_at_the_root_gets_a_frame_so_that_exports_keep_it)
{
	/* No measure; two rows, which both end a stack; the frame "a"; the weights 5 and 3. */
	const fg_str packed = FG_STR("\1\1\0\0\2\1\1\0\1a\0\0\1\0\5\3");
	fg_profile *profile;
	fg_error error;

	assert_int_equal(fg_pack_read(packed, &profile, &error), FG_OK);
	assert_false(profile->ends_stack[FG_ROOT]);
	assert_folded(profile, " 5\na 3\n");
	fg_profile_free(profile);
}

TEST(a_newer_version_asks_for_an_upgrade)
{
	fg_profile *profile;
	fg_error error;

	assert_int_equal(fg_pack_read(FG_STR("\x7f\x01"), &profile, &error), FG_BAD_INPUT);
	assert_non_null(strstr(error.message, "version 127"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_packed_profile_reads_back_whole),
		cmocka_unit_test(the_order_of_the_input_does_not_show),
		cmocka_unit_test(every_cut_is_refused_and_no_changed_byte_crashes),
		cmocka_unit_test(weight_at_the_root_gets_a_frame_so_that_exports_keep_it),
		cmocka_unit_test(a_newer_version_asks_for_an_upgrade),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
