#include "lib/names/rust.h"
#include "tests/unit/support/unit.h"

TEST(escapes_and_hash_are_tidied)
{
	fg_buffer out = {0};

	assert_true(fg_rust_name_tidy(&out,
				      FG_STR("_$LT$a..B$u20$as$u20$C$GT$::f::h0123456789abcdef")));
	assert_string_equal(fg_buffer_text(&out), "<a::B as C>::f");
	fg_buffer_free(&out);
}

TEST(other_names_are_left_alone)
{
	fg_buffer out = {0};

	assert_false(fg_rust_name_tidy(&out, FG_STR("memset$VARIANT$Haswell")));
	assert_false(fg_rust_name_tidy(&out, FG_STR("log::handle_the_signal")));
	assert_int_equal(out.len, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escapes_and_hash_are_tidied),
		cmocka_unit_test(other_names_are_left_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
