#include "lib/native/elf/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/buffer.h"
#include "lib/io/output.h"
#include "tests/unit/support/unit.h"

/* This program stands in for its own debug file. */
static void write_copy(const fg_elf_file *original, const char *path, fg_str id, bool other_build)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	size_t size = (size_t)lseek(original->fd, 0, SEEK_END);
	char *bytes = malloc(size);

	assert_int_equal(pread(original->fd, bytes, size, 0), size);
	*(char *)memmem(bytes, size, id.data, id.len) ^= other_build;
	assert_int_equal(fg_write_all(fd, (fg_str){bytes, size}), 0);
	close(fd);
	free(bytes);
}

TEST(a_debug_file_is_found_by_build_id_and_must_have_it)
{
	char root[] = "/tmp/fg-test.XXXXXX";
	const fg_debug_paths places = {.root = root};
	fg_elf_file file, debug = {0};
	fg_buffer path = {0};
	const void *bytes;
	GElf_Shdr header;

	assert_true(fg_elf_open(&file, open("/proc/self/exe", O_RDONLY | O_CLOEXEC)));
	ssize_t length = dwelf_elf_gnu_build_id(file.elf, &bytes);

	if (length < 2 || !fg_elf_section(&file, ".symtab", &header)) {
		fg_elf_close(&file);
		print_message("this program has no build-id or no symbols\n");
		skip();
	}
	fg_str id = {bytes, (size_t)length};

	fg_buffer_printf(&path, "%s/.build-id", mkdtemp(root));
	mkdir(fg_buffer_text(&path), 0700);
	fg_buffer_printf(&path, "/%02x/", (uint8_t)id.data[0]);
	mkdir(fg_buffer_text(&path), 0700);
	for (size_t i = 1; i < id.len; i++)
		fg_buffer_printf(&path, "%02x", (uint8_t)id.data[i]);
	fg_buffer_add_text(&path, ".debug");

	write_copy(&file, fg_buffer_text(&path), id, true);
	assert_false(fg_debug_file_find(&debug, &file, "/nowhere/app", &places));
	write_copy(&file, fg_buffer_text(&path), id, false);
	assert_true(fg_debug_file_find(&debug, &file, "/nowhere/app", &places));

	for (; path.len >= strlen(root); path.len -= fg_str_basename(fg_buffer_str(&path)).len + 1)
		remove(fg_buffer_text(&path));
	fg_buffer_free(&path);
	fg_elf_close(&debug);
	fg_elf_close(&file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_debug_file_is_found_by_build_id_and_must_have_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
