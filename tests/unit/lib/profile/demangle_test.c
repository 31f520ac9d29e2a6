#include "lib/profile/demangle.h"

#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

static void expect(void (*spell)(fg_buffer *, const char *), const char *name, const char *expected)
{
	fg_buffer out = {0};

	spell(&out, name);
	assert_buffer(&out, expected);
}

TEST(symbols_lose_parameters_hashes_and_versions)
{
	expect(fg_demangle_symbol, "_ZN4demo3mixImEET_S1_", "demo::mix<unsigned long>");
	expect(fg_demangle_symbol, "_ZN4demo3runEv.cold", "demo::run");
	expect(fg_demangle_symbol, "_ZN4demo12Box$LT$T$GT$3get17h0123456789abcdefE.llvm.42",
	       "demo::Box<T>::get");
	expect(fg_demangle_symbol, "_RNvCs1234_4demo3run", "demo::run");
	expect(fg_demangle_symbol, "memcpy@@GLIBC_2.14", "memcpy");
	expect(fg_demangle_symbol, "_Znwm@plt", "operator new@plt");
}

TEST(what_only_looks_mangled_is_kept)
{
	expect(fg_demangle_symbol, "_ZN4demo99cut", "_ZN4demo99cut");
	expect(fg_demangle_symbol, "_Run", "_Run");
	expect(fg_demangle_symbol, "_", "_");
}

TEST(gcc_types_are_spelt_as_in_symbols)
{
	expect(fg_demangle_respell, "f<long unsigned int, long long int>",
	       "f<unsigned long, long long>");
	expect(fg_demangle_respell, "f<const char*, const short int>",
	       "f<char const*, short const>");
	expect(fg_demangle_respell, "f<const Box<const int, 2> >", "f<Box<int const, 2> const>");
	expect(fg_demangle_respell, "f<char* const, long double>", "f<char* const, long double>");
	expect(fg_demangle_respell, "operator>><long int>", "operator>><long>");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_lose_parameters_hashes_and_versions),
		cmocka_unit_test(what_only_looks_mangled_is_kept),
		cmocka_unit_test(gcc_types_are_spelt_as_in_symbols),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
