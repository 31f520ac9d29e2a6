#include "tests/unit/collapse/reading.h"

#define LOWER "x=\"0\" y=\"20\" width=\"100\" height=\"15\""
#define UPPER "x=\"0\" y=\"4\" width=\"75\" height=\"15\""
#define ALL "onmouseover=\"s('all (4 samples, 100%)')\""
#define PARSE "onmouseover=\"s('parse (3 samples, 75.00%)')\""

static void the_oldest_pictures_have_their_titles_in_a_call(void **state)
{
	(void)state;
	assert_reads("<svg><rect " LOWER " " ALL "/><rect " UPPER " " PARSE "/></svg>\n",
		     "[not shown] 1\nparse 3\n", "read from a picture");
	assert_reads("<svg><g " ALL "><rect " LOWER "/></g>\n"
		     "<g " PARSE "><rect " UPPER "/></g></svg>\n",
		     "[not shown] 1\nparse 3\n", "read from a picture");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_oldest_pictures_have_their_titles_in_a_call),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
