#include "collapse/formats/perf_script/chains.h"

#include "tests/unit/collapse/reading.h"

static void wide_vectors_find_what_the_baseline_finds(void **state)
{
	fg_perf_chains chains = {0};
	char text[4400];
	size_t found = 0;

	(void)state;
#ifdef __x86_64__
	const bool has_avx2 = __builtin_cpu_supports("avx2");
#else
	const bool has_avx2 = false;
#endif
	if (!has_avx2) {
		print_message("this processor has no AVX2\n");
		skip();
	}
	for (size_t end = 1; end + 2 < sizeof text; end++) {
		const fg_str shown = {text, end % 5 ? sizeof text : end + 2};

		for (size_t i = 0; i < sizeof text; i++)
			text[i] = "\t4005d0 main (app)\n"[i % 19];
		text[end] = '\n';
		text[end + 1] = end % 7 ? '\n' : 'x';
		chains.portable = true;
		const fg_perf_chain plain = fg_perf_chains_find(&chains, shown, 1);

		chains.portable = false;
		const fg_perf_chain wide = fg_perf_chains_find(&chains, shown, 1);

		assert_int_equal(wide.length, plain.length);
		assert_int_equal(wide.hash, plain.hash);
		found += wide.length == end + 1;
	}
	assert_true(found > 2000);
	fg_perf_chains_free(&chains);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wide_vectors_find_what_the_baseline_finds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
