/* Parsers of short texts. */
#include <fg/region.h>

#include "lib/names/demangle.h"
#include "lib/names/names.h"
#include "lib/names/rust.h"
#include "lib/names/stable.h"
#include "lib/native/kernel/kallsyms.h"
#include "lib/profile/measure.h"
#include "record/regions/channel.h"
#include "tests/fuzz/bytes.h"

static fg_str first_line(fg_str bytes)
{
	fg_str_next_field(&(fg_str){bytes.data, bytes.len}, '\n', &bytes);
	return bytes;
}

void fuzz_region_line(fg_str bytes)
{
	fg_region_event event;

	if (!fg_region_line_parse(first_line(bytes), &event))
		return;
	REQUIRE(event.pid <= INT32_MAX && event.tid <= INT32_MAX);
	REQUIRE(event.begins == (event.name.len > 0));
	REQUIRE(event.name.len <= FG_REGION_LONGEST_NAME);
	REQUIRE(!event.begins || !memchr(event.name.data, '\0', event.name.len));
}

static fg_buffer rewrite_comment(fg_str comment, size_t columns)
{
	fg_measure measures[2] = {0};
	fg_buffer written = {0};

	for (size_t i = 0; i < columns; i++)
		fg_measure_parse(&measures[i], comment, i);
	fg_measure_write(&written, measures, columns);
	REQUIRE(first_line(fg_buffer_str(&written)).len == written.len - 1);
	written.len--;
	return written;
}

/* A comment must not change from one tool in a pipe to the next. */
void fuzz_comment(fg_str bytes)
{
	for (size_t columns = 1; columns <= 2; columns++) {
		fg_buffer once = rewrite_comment(first_line(bytes), columns);
		fg_buffer twice = rewrite_comment(fg_buffer_str(&once), columns);

		REQUIRE(fg_measure_is_comment(fg_buffer_str(&once)));
		REQUIRE(fg_str_equal(fg_buffer_str(&once), fg_buffer_str(&twice)));
		fg_buffer_free(&once);
		fg_buffer_free(&twice);
	}
}

void fuzz_names(fg_str bytes)
{
	const fg_str name = first_line(bytes), package = fg_name_package(name);
	const size_t room = 24;
	char *terminated = strndup(name.data, name.len);
	fg_buffer out = {0};

	REQUIRE(terminated && lies_within(package.data, package.len, name));
	fg_name_write_within(&out, name, room);
	REQUIRE(out.len <= room + strlen("…"));
	fg_frame_shorten(&out, &(fg_frame_text){.name = name});
	fg_demangle_respell(&out, terminated);
	fg_stable_name_write(&out, &(fg_frame_text){.name = name}, bytes.len & 1);
	fg_name_write_without_addresses(&out, name);
	fg_buffer_free(&out);
	free(terminated);
}

void fuzz_demangle(fg_str bytes)
{
	const fg_str name = first_line(bytes), bare = fg_rust_name_without_hash(name);
	char *terminated = strndup(name.data, name.len);
	fg_buffer out = {0};

	REQUIRE(terminated && lies_within(bare.data, bare.len, name));
	REQUIRE(fg_rust_name_tidy(&out, name) || out.len == 0);
	out.len = 0;
	REQUIRE(fg_demangle(&out, terminated) || out.len == 0);
	fg_demangle_symbol(&out, terminated);
	fg_buffer_free(&out);
	free(terminated);
}

static void look_up(const fg_kernel_symbols *symbols, uint64_t address)
{
	const char *module = NULL, *name = fg_kernel_symbols_find(symbols, address, &module);

	REQUIRE(module && strlen(module) > 0);
	REQUIRE(!name || lies_within(name, strlen(name), fg_buffer_str(&symbols->names)));
}

void fuzz_kallsyms(fg_str bytes)
{
	if (bytes.len == 0)
		return;
	fg_kernel_symbols symbols = {0};
	void *copy = copy_exactly(bytes);
	FILE *text = fmemopen(copy, bytes.len, "r");

	REQUIRE(text);
	fg_kernel_symbols_load(&symbols, text);
	look_up(&symbols, fg_kernel_symbols_address(&symbols, "_stext"));
	fg_kernel_symbols_prefer_last(&symbols);
	look_up(&symbols, fg_kernel_symbols_address(&symbols, "_etext") - 1);
	look_up(&symbols, UINT64_MAX);
	fg_kernel_symbols_free(&symbols);
	fclose(text);
	free(copy);
}
