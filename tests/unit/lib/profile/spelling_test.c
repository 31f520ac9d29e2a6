#include "lib/base/array.h"
#include "lib/profile/spelling.h"
#include "tests/unit/support/unit.h"

static void only_the_place_is_taken_off(void **state)
{
	static const char *const cases[][2] = {
		{"parse:lexer.c:40", "parse"},
		{"parse+0x1f:lexer.c:40", "parse"},
		{"parse+0x1f", "parse"},
		{"parse:??:0", "parse"},
		{"app.Parser.parse:40", "app.Parser.parse"},
		{"app/Parser.parse:40", "app/Parser.parse"},
		{"json::parse:40", "json::parse"},
		{"operator new:new_op.cc:50", "operator new"},
		{"parse (json/decoder.py:12)", "parse"},
		{"json::parse2", "json::parse2"},
		{":40", ":40"},
		{"", ""},
	};

	(void)state;
	for (size_t i = 0; i < FG_COUNT_OF(cases); i++) {
		const fg_str bare = fg_name_without_place(fg_str_of(cases[i][0]));

		if (!fg_str_equal(bare, fg_str_of(cases[i][1])))
			fail_msg("%s became %.*s", cases[i][0], (int)bare.len, bare.data);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_place_is_taken_off),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
