#include "lib/io/kernel_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/io/output.h"
#include "tests/unit/support/unit.h"

static void open_text(fg_kernel_file *file, fg_str text)
{
	const int fd = memfd_create("text", 0);

	assert_int_equal(fg_write_all(fd, text), 0);
	assert_true(fg_kernel_file_open(file, "/proc/self/fd/%d", fd));
	close(fd);
}

TEST(lines_are_whole_across_the_ends_of_the_buffer)
{
	fg_buffer text = {0};
	fg_kernel_file file;
	int count = 0;

	for (int i = 0; i < 10000; i++)
		fg_buffer_printf(&text, "%d\n", i);
	open_text(&file, fg_buffer_str(&text));
	for (const char *line; (line = fg_kernel_file_next(&file, '\n'));)
		assert_int_equal(strtol(line, NULL, 10), count++);
	assert_int_equal(count, 10000);
	fg_kernel_file_close(&file);
	fg_buffer_free(&text);
}

TEST(a_line_longer_than_the_buffer_comes_in_pieces)
{
	fg_buffer text = {0};
	fg_kernel_file file;
	size_t total = 0;

	fg_buffer_printf(&text, "%*s", (int)(3 * sizeof file.text), "x");
	open_text(&file, fg_buffer_str(&text));
	for (const char *piece; (piece = fg_kernel_file_next(&file, '\n'));)
		total += strlen(piece);
	assert_int_equal(total, text.len);
	fg_kernel_file_close(&file);
	fg_buffer_free(&text);
}

TEST(a_key_is_found_only_at_the_start_of_a_line)
{
	fg_kernel_file file;

	open_text(&file, FG_STR("NSpid:\t1\n\npid:\t2"));
	assert_string_equal(fg_kernel_file_find(&file, "pid:"), "\t2");
	assert_null(fg_kernel_file_find(&file, "pid:"));
	fg_kernel_file_close(&file);
}

TEST(a_missing_file_is_empty)
{
	fg_kernel_file file;

	assert_false(fg_kernel_file_open(&file, "/proc/self/%s", "missing"));
	assert_null(fg_kernel_file_next(&file, '\n'));
	assert_int_equal(fg_kernel_setting("missing", 7), 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_whole_across_the_ends_of_the_buffer),
		cmocka_unit_test(a_line_longer_than_the_buffer_comes_in_pieces),
		cmocka_unit_test(a_key_is_found_only_at_the_start_of_a_line),
		cmocka_unit_test(a_missing_file_is_empty),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
