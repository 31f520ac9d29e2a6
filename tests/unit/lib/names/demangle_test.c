#include "lib/names/demangle.h"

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

TEST(a_symbol_that_doubles_at_each_step_stays_mangled)
{
	static const char digits[] = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
	fg_buffer symbol = {0};

	/* f<A<int, int>, ...>, in which each argument is an A of two of the one before. */
	fg_buffer_add_text(&symbol, "_Z1fI1AIiiE");
	for (const char *digit = digits; *digit; digit++)
		fg_buffer_printf(&symbol, "S0_IS%c_S%c_E", *digit, *digit);
	fg_buffer_add_text(&symbol, "Evv");
	expect(fg_demangle_symbol, fg_buffer_text(&symbol), fg_buffer_text(&symbol));
	fg_buffer_free(&symbol);
	expect(fg_demangle_symbol, "_Z1fI1AIiiES0_IS1_S1_EEvv",
	       "f<A<int, int>, A<A<int, int>, A<int, int> > >");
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
		cmocka_unit_test(a_symbol_that_doubles_at_each_step_stays_mangled),
		cmocka_unit_test(gcc_types_are_spelt_as_in_symbols),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
