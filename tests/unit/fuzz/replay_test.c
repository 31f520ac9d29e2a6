/* Runs each fuzz target on its seeds and on all that once broke it. */
#include <fcntl.h>
#include <unistd.h>

#include "lib/base/buffer.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/seal.h"
#include "tests/unit/support/unit.h"

static fg_buffer read_file(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	fg_buffer bytes = {0};
	char chunk[4096];
	ssize_t got;

	while ((got = read(fd, chunk, sizeof chunk)) > 0)
		fg_buffer_add(&bytes, (fg_str){chunk, (size_t)got});
	assert_true(got == 0 && !bytes.failed);
	close(fd);
	return bytes;
}

static void replay(const fuzz_target *target, fg_str bytes)
{
	char *copy = copy_exactly(bytes);

	fuzz_target_run(target, (fg_str){copy, bytes.len});
	free(copy);
}

TEST(every_target_has_inputs_and_survives_them_whole_and_cut)
{
	fuzz_target target;

	for (size_t i = 0; fuzz_target_at(i, &target); i++) {
		glob_t files = fuzz_target_inputs(&target);

		if (files.gl_pathc == 0)
			fail_msg("%s has no sample and no seed", target.name);
		for (size_t file = 0; file < files.gl_pathc; file++) {
			fg_buffer bytes = read_file(files.gl_pathv[file]);

			replay(&target, fg_buffer_str(&bytes));
			replay(&target, fg_str_slice(fg_buffer_str(&bytes), 0, bytes.len / 2));
			fg_buffer_free(&bytes);
		}
		replay(&target, FG_STR(""));
		globfree(&files);
	}
}

/* Otherwise renaming a target would retire its inputs unnoticed. */
TEST(every_folder_of_inputs_has_a_target)
{
	glob_t folders;

	assert_int_equal(glob("tests/fuzz/*/*", 0, NULL, &folders), 0);
	for (size_t i = 0; i < folders.gl_pathc; i++) {
		const fg_str name = fg_str_basename(fg_str_of(folders.gl_pathv[i]));
		fuzz_target target;
		bool known = false;

		for (size_t number = 0; !known && fuzz_target_at(number, &target); number++)
			known = fg_str_equal(name, fg_str_of(target.name));
		if (!known)
			fail_msg("%s belongs to no target", folders.gl_pathv[i]);
	}
	globfree(&folders);
}

TEST(no_file_opens_while_a_reader_is_fuzzed)
{
#ifndef __GLIBC__
	print_message("# the seal knows only glibc's names\n");
	skip();
#endif
	fuzz_seal();
	const bool opened = open(__FILE__, O_RDONLY) >= 0 ||
			    openat(AT_FDCWD, __FILE__, O_RDONLY) >= 0 || fopen(__FILE__, "re");

	fuzz_unseal();
	assert_false(opened);
	assert_int_equal(close(open(__FILE__, O_RDONLY)), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_target_has_inputs_and_survives_them_whole_and_cut),
		cmocka_unit_test(every_folder_of_inputs_has_a_target),
		cmocka_unit_test(no_file_opens_while_a_reader_is_fuzzed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
