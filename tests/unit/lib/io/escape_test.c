#include "lib/io/escape.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

static void assert_escaped(void (*escape)(fg_buffer *, fg_str), fg_str text, const char *expected)
{
	fg_buffer out = {0};

	escape(&out, text);
	assert_buffer(&out, expected);
}

TEST(xml_gets_entities_and_no_forbidden_character)
{
	assert_escaped(fg_escape_xml, FG_STR("</a>&\"]]>"), "&lt;/a&gt;&amp;&quot;]]&gt;");
	assert_escaped(fg_escape_xml, FG_STR("a\0b\033[m"), "a\\x00b\\x1b[m");
	assert_escaped(fg_escape_xml, FG_STR("naïve 日本"), "naïve 日本");
}

TEST(invalid_and_unfit_sequences_are_replaced)
{
	assert_escaped(fg_escape_xml, FG_STR("caf\xe9_"), "caf\uFFFD_");
	assert_escaped(fg_escape_xml, FG_STR("\xc0\xbc"), "\uFFFD\uFFFD");
	assert_escaped(fg_escape_xml, FG_STR("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD");
	assert_escaped(fg_escape_xml, FG_STR("\xef\xbf\xbf|\xc2\x9b|\xe6"), "\uFFFD|\uFFFD|\uFFFD");
}

TEST(json_escapes_the_backslash_of_a_spelled_control)
{
	assert_escaped(fg_escape_json, FG_STR("\"\\\n"), "\"\\\"\\\\\\\\x0a\"");
}

TEST(a_spreadsheet_gets_no_formula_or_date)
{
	assert_escaped(fg_escape_csv, FG_STR("=A1&\"x\""), "\"'=A1&\"\"x\"\"\"");
	assert_escaped(fg_escape_csv, FG_STR("-[View draw]"), "\"'-[View draw]\"");
	assert_escaped(fg_escape_csv, FG_STR("1/2"), "\"'1/2\"");
	assert_escaped(fg_escape_csv, FG_STR("a,b"), "\"a,b\"");
}

TEST(markdown_code_cannot_be_left)
{
	assert_escaped(fg_escape_markdown, FG_STR("operator|"), "`operator\\|`");
	assert_escaped(fg_escape_markdown, FG_STR("libc`a``"), "``` libc`a`` ```");
	assert_escaped(fg_escape_markdown, FG_STR("a\\|b"), "`a\\\u200b\\|b`");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(xml_gets_entities_and_no_forbidden_character),
		cmocka_unit_test(invalid_and_unfit_sequences_are_replaced),
		cmocka_unit_test(json_escapes_the_backslash_of_a_spelled_control),
		cmocka_unit_test(a_spreadsheet_gets_no_formula_or_date),
		cmocka_unit_test(markdown_code_cannot_be_left),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
