#include "lib/profile/stable_names.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

static void assert_stable(const char *name, bool is_root, const char *expected)
{
	fg_buffer stable = {0};

	fg_stable_name_write(&stable, &(fg_frame_text){.name = fg_str_of(name)}, is_root);
	assert_buffer(&stable, expected);
}

TEST(what_a_build_or_a_run_makes_up_is_dropped)
{
	static const char *const names[][2] = {
		{"core::fmt::write::h0123456789abcdef", "core::fmt::write"},
		{"std[9f3a0c41d27be865]::rt::lang_start", "std::rt::lang_start"},
		{"Shop$$Lambda$14/0x0000000800c03000.run", "Shop$$Lambda.run"},
		{"Shop$$Lambda$14/1831932724.run", "Shop$$Lambda.run"},
		{"Shop$$Lambda/0x00007f3a10004a10.run", "Shop$$Lambda.run"},
		{"Shop$$Lambda$7.1915503092.run", "Shop$$Lambda.run"},
		{"parse.constprop.0.isra.3", "parse"},
		{"parse.llvm.1234567890123", "parse"},
		{"parse(int) [clone .cold]", "parse(int)"},
		{"JS:*scan /app/a.js:1:2", "JS:scan /app/a.js:1:2"},
		{"LazyCompile:~scan a.js:1", "JS:scan a.js:1"},
		{"*scan a.js:1", "scan a.js:1"},
		{"0x7f3a10004a10", "0x..."},
		{"[libc.so.6+0x27a10]", "[libc.so.6]"},
		{"[libc.so.6 <27a10>]", "[libc.so.6]"},
		{"[perf-4100.map]", "[perf.map]"},
		{"thread (16239): MainThread", "thread: MainThread"},
	};

	for (size_t i = 0; i < sizeof names / sizeof *names; i++)
		assert_stable(names[i][0], false, names[i][1]);
}

TEST(a_root_loses_its_process_and_thread_numbers)
{
	assert_stable("app-4100/4101", true, "app");
	assert_stable("app-?/4101", true, "app");
	assert_stable("pool-1-thread-12", true, "pool-thread");
	assert_stable("pool_worker_3", true, "pool_worker");
	assert_stable("GC_Thread#0", true, "GC_Thread");
}

TEST(numbers_that_tell_functions_apart_stay)
{
	static const char *const names[] = {"leaf_20",	      "sha256",	      "idct_10x10",
					    "Function::Call", "a::hash",      "part.cold_start",
					    "python3.11",     "lambda$main$0"};

	for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
		assert_stable(names[i], true, names[i]);
		assert_stable(names[i], false, names[i]);
	}
	assert_stable("worker-3", false, "worker-3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_a_build_or_a_run_makes_up_is_dropped),
		cmocka_unit_test(a_root_loses_its_process_and_thread_numbers),
		cmocka_unit_test(numbers_that_tell_functions_apart_stay),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
