#include "lib/native/jit/jit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/native/jit/file.h"
#include "lib/native/jit/paths.h"
#include "tests/unit/support/unit.h"

typedef struct dump {
	fg_buffer bytes;
	bool big_endian;
} dump;

static void put(dump *d, uint64_t number, size_t size)
{
	for (size_t i = 0; i < size; i++)
		fg_buffer_add_char(&d->bytes,
				   (char)(number >> 8 * (d->big_endian ? size - 1 - i : i)));
}

static void put_prefix(dump *d, uint32_t kind, size_t size, uint64_t time)
{
	put(d, kind, 4);
	put(d, size, 4);
	put(d, time, 8);
}

static void put_load(dump *d, uint64_t time, uint64_t start, const char name[4])
{
	const uint64_t fields[] = {0, start, start, 0x10, 0};

	put_prefix(d, 0, 56 + 4 + 0x10, time);
	for (size_t i = 0; i < 5; i++)
		put(d, fields[i], 8);
	fg_buffer_add(&d->bytes, (fg_str){name, 4});
	put(d, 0, 8);
	put(d, 0, 8);
}

/* "old" is loaded at 0x100 at time 10, and moves to 0x200 at 20; "new" takes its place at 30. */
static dump sample_dump(bool big_endian, uint64_t flags)
{
	const uint64_t header[] = {0x4a695444, 1, 40, 62, 0, 7},
		       move[] = {0, 0x200, 0x100, 0x200, 0x10, 0};
	dump d = {.big_endian = big_endian};

	for (size_t i = 0; i < 6; i++)
		put(&d, header[i], 4);
	put(&d, 0, 8);
	put(&d, flags, 8);
	put_prefix(&d, 2, 32 + 20 + 18, 10);
	put(&d, 0x100, 8);
	put(&d, 2, 8);
	for (uint64_t row = 0; row < 2; row++) {
		put(&d, 0x108 - 8 * row, 8);
		put(&d, 6 - row, 4);
		put(&d, 0, 4);
		fg_buffer_add(&d.bytes, row ? FG_STR("\xff\0") : FG_STR("a.c\0"));
	}
	put_load(&d, 10, 0x100, "old");
	put_prefix(&d, 1, 64, 20);
	for (size_t i = 0; i < 6; i++)
		put(&d, move[i], 8);
	put_load(&d, 30, 0x100, "new");
	return d;
}

static const char *name_at(const fg_jit_log *log, uint64_t address)
{
	const fg_jit_code *code = fg_jit_table_find(&log->table, address);

	return code ? log->texts.items[code->name].data : "none";
}

TEST(jitdump_follows_loads_moves_and_lines_in_either_byte_order)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		dump d = sample_dump(big_endian, 0);
		fg_jit_log log = {0};

		assert_int_equal(fg_jit_log_read_dump(&log, fg_buffer_str(&d.bytes)), d.bytes.len);
		fg_jit_log_play(&log, 19);
		assert_string_equal(name_at(&log, 0x10f), "old");
		assert_string_equal(name_at(&log, 0x110), "none");
		fg_jit_log_play(&log, 29);
		assert_string_equal(name_at(&log, 0x100), "none");
		fg_jit_log_play(&log, 30);
		assert_string_equal(name_at(&log, 0x100), "new");
		assert_string_equal(name_at(&log, 0x200), "old");

		const fg_jit_code *moved = fg_jit_table_find(&log.table, 0x200);

		assert_int_equal(fg_jit_log_row(&log, moved, 0x207)->line, 5);
		assert_int_equal(fg_jit_log_row(&log, moved, 0x208)->line, 6);
		assert_string_equal(log.texts.items[fg_jit_log_row(&log, moved, 0x200)->file].data,
				    "a.c");
		assert_null(log.problem);
		fg_jit_log_free(&log);
		fg_buffer_free(&d.bytes);
	}
}

/* The row of the second half of V8's code `name`, whose two rows both have `path`. */
static void assert_v8_row(const char *name, fg_str path, const char *file)
{
	const uint64_t header[] = {0x4a695444, 1, 40, 62, 0xdeadbeef, 7, 0, 0, 0, 0};
	const uint64_t start = 0x7f0012345600, load[] = {0, start, start, 0x10, 0};
	dump d = {0};
	fg_jit_log log = {0};

	for (size_t i = 0; i < 10; i++)
		put(&d, header[i], 4);
	put_prefix(&d, 2, 32 + 2 * (17 + path.len) + 3, 1);
	put(&d, start, 8);
	put(&d, 2, 8);
	for (uint64_t row = 0; row < 2; row++) {
		put(&d, start + 0x40 + 8 * row, 8);
		put(&d, 5 + row, 8);
		fg_buffer_add(&d.bytes, path);
		put(&d, 0, 1);
	}
	put(&d, 0, 3);
	put_prefix(&d, 0, 56 + strlen(name) + 1, 1);
	for (size_t i = 0; i < 5; i++)
		put(&d, load[i], 8);
	fg_buffer_add(&d.bytes, (fg_str){name, strlen(name) + 1});
	fg_jit_log_read_dump(&log, fg_buffer_str(&d.bytes));
	fg_jit_log_play(&log, 1);
	assert_null(log.problem);

	const fg_jit_row *row =
		fg_jit_log_row(&log, fg_jit_table_find(&log.table, start), start + 8);

	assert_string_equal(row ? log.texts.items[row->file].data : "none", file);
	assert_true(!row || row->line == 6);
	fg_jit_log_free(&log);
	fg_buffer_free(&d.bytes);
}

#define FREED "\x91\x46\x03\0\0\0\0\0keykeyke"

TEST(v8_paths_that_were_freed_are_restored_and_baseline_rows_dropped)
{
	assert_v8_row("JS:*f /a.js:1:2", FG_STR("/b.js"), "/b.js");
	assert_v8_row("JS:*f /srv/app/library.js:1:2", FG_STR(FREED ".js"), "/srv/app/library.js");
	assert_v8_row("JS:*f /a.js:1:2", FG_STR(FREED "/b.js"),
		      "????????????????"
		      "/b.js");
	assert_v8_row("JS:^f /a.js:1:2", FG_STR("/a.js"), "none");
}

TEST(jitdump_can_be_cut_anywhere_and_go_on)
{
	dump d = sample_dump(false, 0);
	const fg_str all = fg_buffer_str(&d.bytes);

	for (size_t cut = 0; cut < all.len; cut++) {
		fg_jit_log log = {0};
		const size_t taken = fg_jit_log_read_dump(&log, fg_str_slice(all, 0, cut));

		fg_jit_log_read_dump(&log, fg_str_from(all, taken));
		fg_jit_log_play(&log, UINT64_MAX);
		assert_string_equal(name_at(&log, 0x100), "new");
		assert_null(log.problem);
		fg_jit_log_free(&log);
	}
	fg_buffer_free(&d.bytes);
}

TEST(damaged_jitdump_is_survived_and_unknown_flags_are_refused)
{
	dump d = sample_dump(false, 0);

	for (size_t at = 0; at < d.bytes.len; at++) {
		fg_jit_log log = {0};

		d.bytes.data[at] ^= (char)0xff;
		assert_true(fg_jit_log_read_dump(&log, fg_buffer_str(&d.bytes)) <= d.bytes.len);
		d.bytes.data[at] ^= (char)0xff;
		fg_jit_log_play(&log, UINT64_MAX);
		if (at < 8 || (at >= 32 && at < 40))
			assert_true(log.given_up);
		fg_jit_log_free(&log);
	}
	fg_buffer_free(&d.bytes);
}

TEST(cycle_counts_are_not_taken_for_times)
{
	dump d = sample_dump(false, 1);
	fg_jit_log log = {0};

	fg_jit_log_read_dump(&log, fg_buffer_str(&d.bytes));
	fg_jit_log_play(&log, 1);
	assert_string_equal(name_at(&log, 0x100), "new");
	fg_jit_log_free(&log);
	fg_buffer_free(&d.bytes);
}

TEST(perf_map_lines_cover_earlier_ones_and_bad_ones_are_placed)
{
	const fg_str text = FG_STR("100 100 wide one\nwhat\n0x140 0x10 inner\r\n"
				   "ffffffffffffffff 2 wraps\n300 10 unfinis");
	fg_jit_log log = {0};

	assert_int_equal(fg_jit_log_read_map(&log, text), text.len - 14);
	fg_jit_log_play(&log, UINT64_MAX);
	assert_string_equal(name_at(&log, 0x13f), "wide one");
	assert_string_equal(name_at(&log, 0x140), "inner");
	assert_string_equal(name_at(&log, 0x150), "wide one");
	assert_string_equal(name_at(&log, 0x300), "none");
	assert_string_equal(name_at(&log, UINT64_MAX), "none");
	assert_int_equal(log.problem_at, 17);
	fg_jit_log_free(&log);
}

static void write_file(const char *path, const char *mode, const char *text)
{
	FILE *file = fopen(path, mode);

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

TEST(map_of_an_earlier_process_is_passed_over)
{
	static const char *const modes[] = {"a", "w"};
	const uint32_t pid = (uint32_t)getpid();
	fg_jit_symbol symbol;
	char path[48];

	snprintf(path, sizeof path, "/tmp/perf-%u.map", pid);
	for (size_t i = 0; i < 2; i++) {
		fg_jit *jit = fg_jit_new(&(fg_jit_options){.live = true});

		fg_jit_stop(jit, 0);
		write_file(path, "w", "100 10 stale\n");
		assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[2]){{1, 0}, {1, 0}}, 0),
				 0);
		assert_false(fg_jit_find(jit, pid, 0x100, fg_clock_now(), &symbol));
		write_file(path, modes[i], "200 10 fresh and longer\n");
		assert_true(fg_jit_find(jit, pid, 0x200, fg_clock_now(), &symbol));
		assert_string_equal(symbol.name, "fresh and longer");
		assert_false(fg_jit_find(jit, pid, 0x100, fg_clock_now(), &symbol));
		unlink(path);
		fg_jit_free(jit);
	}
}

TEST(child_inherits_names_until_it_execs)
{
	const uint32_t pid = (uint32_t)getpid(), child = UINT32_MAX;
	fg_jit *jit = fg_jit_new(&(fg_jit_options){0});
	fg_record record = {.kind = FG_RECORD_EXEC, .pid = pid, .tid = pid, .time = 1};
	fg_jit_symbol symbol;
	char path[48];

	snprintf(path, sizeof path, "/tmp/perf-%u.map", pid);
	write_file(path, "w", "100 10 shared\n");
	assert_true(fg_jit_apply(jit, &record));
	record = (fg_record){FG_RECORD_FORK, child, child, 2, .parent = {pid, pid}};
	assert_true(fg_jit_apply(jit, &record));
	assert_true(fg_jit_find(jit, child, 0x100, 3, &symbol));
	assert_string_equal(symbol.name, "shared");
	record = (fg_record){.kind = FG_RECORD_EXEC, .pid = child, .tid = child, .time = 4};
	assert_true(fg_jit_apply(jit, &record));
	assert_false(fg_jit_find(jit, child, 0x100, 5, &symbol));
	unlink(path);
	fg_jit_free(jit);
}

TEST(reused_address_has_no_name_without_times)
{
	const uint32_t pid = (uint32_t)getpid();
	fg_jit *jit = fg_jit_new(&(fg_jit_options){0});
	fg_jit_symbol symbol;
	char path[48];

	snprintf(path, sizeof path, "/tmp/perf-%u.map", pid);
	write_file(path, "w", "100 10 first\n200 10 same\n100 10 second\n200 10 same\n");
	assert_false(fg_jit_find(jit, pid, 0x100, 1, &symbol));
	assert_true(fg_jit_find(jit, pid, 0x200, 1, &symbol));
	assert_string_equal(symbol.name, "same");
	unlink(path);
	fg_jit_free(jit);
}

TEST(links_and_files_of_strangers_are_refused)
{
	char file[] = "/tmp/fg-jit-XXXXXX", link[sizeof file + 1];
	const int fd = mkstemp(file);
	const bool given_away = fchown(fd, 12345, 12345) == 0;
	const char *for_link, *for_stranger, *for_owner;

	snprintf(link, sizeof link, "%s~", file);
	assert_int_equal(symlink(file, link), 0);
	assert_int_equal(fg_jit_open_trusted(AT_FDCWD, link, 12345, &for_link), -1);
	close(fg_jit_open_trusted(AT_FDCWD, file, 12345, &for_owner));
	close(fg_jit_open_trusted(AT_FDCWD, file, 54321, &for_stranger));
	close(fd);
	unlink(link);
	unlink(file);
	assert_string_equal(for_link, "it is a link");
	assert_null(for_owner);
	if (!given_away) {
		print_message("only root can give a file to another user\n");
		skip();
	}
	assert_string_equal(for_stranger, "it belongs to another user");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(jitdump_follows_loads_moves_and_lines_in_either_byte_order),
		cmocka_unit_test(v8_paths_that_were_freed_are_restored_and_baseline_rows_dropped),
		cmocka_unit_test(jitdump_can_be_cut_anywhere_and_go_on),
		cmocka_unit_test(damaged_jitdump_is_survived_and_unknown_flags_are_refused),
		cmocka_unit_test(cycle_counts_are_not_taken_for_times),
		cmocka_unit_test(perf_map_lines_cover_earlier_ones_and_bad_ones_are_placed),
		cmocka_unit_test(map_of_an_earlier_process_is_passed_over),
		cmocka_unit_test(child_inherits_names_until_it_execs),
		cmocka_unit_test(reused_address_has_no_name_without_times),
		cmocka_unit_test(links_and_files_of_strangers_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
