#include "render/figure/label.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

/* At this size a character is 10 pixels wide, and a CJK one just over 10. */
static void assert_label(const char *name, int truncate, double room, const char *expected)
{
	fg_render_options options = fg_render_options_default();
	fg_buffer forms = {0}, label = {0};
	fg_font font;

	options.font_size = 10;
	options.font_width = 1;
	fg_font_for_labels(&font, &options);
	fg_label_forms(&forms, &(fg_frame_text){.name = fg_str_of(name)}, truncate);
	fg_label_fit(&label, fg_buffer_str(&forms), &font, room, truncate);
	assert_buffer(&label, expected);
	fg_buffer_free(&forms);
}

TEST(the_named_end_is_the_one_that_is_cut)
{
	assert_label("abc::defgh", FG_CUT_LEFT, 50, "…efgh");
	assert_label("abc::defgh", FG_CUT_RIGHT, 50, "abc:…");
	assert_label("abc::defgh", FG_CUT_MIDDLE, 50, "ab…gh");
	assert_label("abc::defgh", FG_CUT_MIDDLE, 100, "abc::defgh");
}

TEST(by_default_the_functions_own_name_survives)
{
	assert_label("abc::defgh", FG_CUT_AUTO, 50, "defgh");
	assert_label("abc::defgh", FG_CUT_AUTO, 49, "def…");
	assert_label("__send_all", FG_CUT_AUTO, 50, "send…");
}

TEST(wide_characters_are_cut_whole_and_a_stump_is_not_drawn)
{
	assert_label("設定ファイル", FG_CUT_RIGHT, 40, "設定…");
	assert_label("設定ファイル", FG_CUT_LEFT, 40, "…イル");
	assert_label("abcdef", FG_CUT_RIGHT, 29, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_named_end_is_the_one_that_is_cut),
		cmocka_unit_test(by_default_the_functions_own_name_survives),
		cmocka_unit_test(wide_characters_are_cut_whole_and_a_stump_is_not_drawn),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
