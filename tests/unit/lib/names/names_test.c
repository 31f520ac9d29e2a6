#include "lib/names/names.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

static void assert_forms(const char *name, const char *expected)
{
	fg_buffer forms = {0};

	fg_frame_shorten(&forms, &(fg_frame_text){.name = fg_str_of(name)});
	assert_buffer(&forms, expected);
}

static void assert_package(const char *name, const char *expected)
{
	fg_buffer package = {0};

	fg_buffer_add(&package, fg_name_package(fg_str_of(name)));
	assert_buffer(&package, expected);
}

TEST(cpp_loses_template_arguments_and_then_namespaces)
{
	assert_forms("std::vector<int, std::allocator<int> >::push_back",
		     "std::vector<…>::push_back\nstd::vector::push_back\nvector::push_back\npush_"
		     "back\n");
	assert_forms("void dispatch<int (*)(char)>(int)",
		     "void dispatch<…>\nvoid dispatch\ndispatch\n");
	assert_forms("(anonymous namespace)::Reader::next", "Reader::next\nnext\n");
}

TEST(operators_stay_whole)
{
	assert_forms("std::ostream::operator<<", "ostream::operator<<\noperator<<\n");
	assert_forms("Pool::operator new", "operator new\n");
	assert_forms("ns::Ptr::operator->", "Ptr::operator->\noperator->\n");
	assert_forms("ns::Hasher::operator()", "Hasher::operator()\n");
}

TEST(rust_keeps_the_type_and_a_closure_keeps_its_function)
{
	assert_forms("<alloc::vec::Vec<T, A> as core::ops::Drop>::drop",
		     "alloc::vec::Vec<…>::drop\nalloc::vec::Vec::drop\nvec::Vec::drop\nVec::"
		     "drop\ndrop\n");
	assert_forms("std::rt::lang_start::{{closure}}::h0123456789abcdef",
		     "std::rt::lang_start::{{closure}}\nrt::lang_start::{{closure}}\nlang_start::{{"
		     "closure}}\n");
}

TEST(java_and_go_lose_their_packages)
{
	assert_forms("java.util.HashMap.<init>", "util.HashMap.<init>\nHashMap.<init>\n");
	assert_forms("com/example/Shop:::checkout",
		     "example/Shop:::checkout\nShop:::checkout\ncheckout\n");
	assert_forms("net/http.(*Server).Run.func1",
		     "http.(*Server).Run.func1\n(*Server).Run.func1\nRun.func1\n");
}

TEST(scripts_lose_their_folders_and_then_their_file)
{
	assert_forms("JS:*scan /app/lib/tsc.js:12:3", "scan tsc.js:12:3\nscan\n");
	assert_forms("parse:parse.c:88", "parse\n");
	assert_forms("Shop#buy - /app/shop.rb", "Shop#buy shop.rb\nShop#buy\n");
	assert_forms("load resource://tools/rate.js", "load rate.js\nload\n");
	assert_forms("JS:~ /app/lib/tsc.js:12:3", "tsc.js:12:3\n");
	assert_forms("py::Shop.buy:/srv/app/views.py", "Shop.buy views.py\nShop.buy\nbuy\n");
	assert_forms("py::<module>:<frozen os>", "<module> <frozen os>\n<module>\n");
	assert_forms("JS:*scan /app/tsc.js:12:3:tsc.js:14", "scan tsc.js:14\nscan\n");
	assert_forms("dumps (json/encoder.py:238)", "dumps encoder.py:238\ndumps\n");
}

TEST(other_names_are_left_alone)
{
	assert_forms("parse.isra.0", "");
	assert_forms("[libc.so.6]", "");
	assert_forms("f<&><&>", "");
	assert_forms("a<<b", "");
	assert_forms("python3.11", "");
	assert_forms("libc.so.6", "");
	assert_forms("(anonymous ?a=b:6)", "");
}

TEST(packages_are_found_in_each_language)
{
	assert_package("v8::internal::Heap::Collect", "v8");
	assert_package("<serde::Value as Clone>::clone", "serde");
	assert_package("java.util.HashMap.get", "java.util");
	assert_package("com/example/Shop:::checkout", "com/example");
	assert_package("net/http.serverHandler.ServeHTTP", "net/http");
	assert_package("libc.so.6`read", "libc.so.6");
	assert_package("dumps (json/encoder.py:238)", "encoder.py");
	assert_package("parse.cold", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpp_loses_template_arguments_and_then_namespaces),
		cmocka_unit_test(operators_stay_whole),
		cmocka_unit_test(rust_keeps_the_type_and_a_closure_keeps_its_function),
		cmocka_unit_test(java_and_go_lose_their_packages),
		cmocka_unit_test(scripts_lose_their_folders_and_then_their_file),
		cmocka_unit_test(other_names_are_left_alone),
		cmocka_unit_test(packages_are_found_in_each_language),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
