#include "collapse/formats/perf_script/symbol.h"

#include "tests/unit/support/unit.h"

static void assert_named(const char *line, const char *expected)
{
	fg_buffer name = {0};
	fg_perf_frame frame;

	assert_true(fg_perf_frame_parse(fg_str_of(line), &frame));
	fg_perf_frame_write_name(&frame, frame.symbol, false, &name);
	assert_string_equal(fg_buffer_text(&name), expected);
	fg_buffer_free(&name);
}

TEST(only_the_final_argument_list_goes)
{
	assert_named("1 f(int)::{lambda(char)#1}::operator()(char) const &&+0x1 (/a)",
		     "f(int)::{lambda(char)#1}::operator()");
	assert_named("1 f(int) [clone .isra.0] [clone .cold] (/a)", "f");
	assert_named("1 my_operator() (/a)", "my_operator");
	assert_named("1 T::operator() const (/a)", "T::operator()");
	assert_named("1 <fn() as Trait>::call (/a)", "<fn() as Trait>::call");
	assert_named("1 (garbage collector) (/a)", "(garbage collector)");
}

TEST(java_descriptors_go_only_from_jit_symbols)
{
	assert_named("1 Lorg/x/Shop;.add(Lorg/x/Item;)V (/tmp/perf-1.map)", "org/x/Shop:.add");
	assert_named("1 Lorg/x/Shop;.add(Lorg/x/It (/tmp/perf-1.map)", "org/x/Shop:.add");
	assert_named("1 LazyCompile:*f /srv/a.js:3 (/tmp/perf-1.map)",
		     "LazyCompile:*f /srv/a.js:3");
	assert_named("1 Lib/cache.Get (/a)", "Lib/cache.Get");
}

TEST(unknown_symbol_takes_its_module)
{
	assert_named("1 [unknown] (/tmp/a.out (deleted))", "[a.out]");
	assert_named("1 [unknown] (/opt/a)b/c.so)", "[c.so]");
	assert_named("1 [unknown] (/lib/c.so+0x1a29)", "[c.so]");
	assert_named("1  (/lib/c.so)", "[c.so]");
	assert_named("1 [unknown] ([unknown])", "[unknown]");
	assert_named("1", "[unknown]");
}

TEST(line_without_an_address_is_no_frame)
{
	fg_perf_frame frame;

	assert_false(fg_perf_frame_parse(FG_STR("\tdecode+0x1 (/a)"), &frame));
	assert_false(fg_perf_frame_parse(FG_STR("\t"), &frame));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_final_argument_list_goes),
		cmocka_unit_test(java_descriptors_go_only_from_jit_symbols),
		cmocka_unit_test(unknown_symbol_takes_its_module),
		cmocka_unit_test(line_without_an_address_is_no_frame),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
