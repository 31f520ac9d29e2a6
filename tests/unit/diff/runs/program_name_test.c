#include "diff/runs/program_name.h"

#include "lib/base/array.h"
#include "tests/unit/support/unit.h"

static void expect(const char *before, const char *after, const char *first, const char *second)
{
	char names[2][FG_PROGRAM_NAME_SIZE];

	fg_program_names((const char *[]){before, after}, names);
	assert_string_equal(names[0], first);
	assert_string_equal(names[1], second);
}

TEST(the_program_is_found_among_variables_arguments_and_chores)
{
	static const char *const commands[] = {
		"TOKEN=x ./app --password=y",	      "A=\"a b\" B='c; d' C=e\\ f app",
		"A=\"a \\\" b\" app 'x | y' \"(z)\"", "env A=b \"C=d e\" nice app",
		"cd x && exec ./app || true",	      "(export A=b; cd x; time ./app) 2>&1",
		"<in 2>err >>out app y &>log z",      "echo y | \"${BUILD}\"/app $KEY",
		"A=b \\\n  /opt/'app' \\\n y",	      "app warm\napp y",
	};

	for (size_t i = 0; i < FG_COUNT_OF(commands); i++)
		expect(commands[i], "other", "app", "other");
}

TEST(a_command_in_doubt_has_no_name)
{
	static const char *const commands[] = {
		"",
		"A=$(cat key file) app",
		"A=`cat key` app",
		"A=${B:-c d} app",
		"A=$'b\\' c' app",
		"A=(b c) app",
		"A+=b app",
		"./a=b/app y",
		"env -u A app",
		"$APP y",
		"make && ./app",
		"cat in | app",
		"for i in y; do app; done",
		"f() { app; }; f",
		"app <<E\ny\nE",
		"app 'y",
		"# y\napp",
		"'app -p a/y'",
		"eval y",
		"app <(y)",
	};

	for (size_t i = 0; i < FG_COUNT_OF(commands); i++)
		expect(commands[i], "other", "", "other");
}

TEST(programs_of_one_name_keep_the_folders_that_tell_them_apart)
{
	expect("/home/me/old/bin/app", "/home/me/new/bin/app", "old/bin/app", "new/bin/app");
	expect("./app", "app", "./app", "app");
	expect("/app", "x//app", "/app", "x//app");
	expect("/home/me/app 1", "/home/me/app 2", "app", "app");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_program_is_found_among_variables_arguments_and_chores),
		cmocka_unit_test(a_command_in_doubt_has_no_name),
		cmocka_unit_test(programs_of_one_name_keep_the_folders_that_tell_them_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
