/* What a profile's bytes may be wrapped in. */
#include "lib/io/input.h"
#include "lib/io/zlib_base64.h"
#include "tests/fuzz/target.h"

/* gzip, zstd and UTF-16. */
void fuzz_input(fg_str bytes)
{
	const size_t most_bytes = 1 << 20;
	fg_error error = {0};
	fg_input input;
	fg_str line;

	fg_input_open_memory(&input, bytes);
	fg_input_limit(&input, &FUZZ_LIMITS);
	for (size_t seen = 0; seen < most_bytes && fg_input_next_line(&input, &line);
	     seen += line.len + 1)
		REQUIRE(!memchr(line.data, '\n', line.len));
	REQUIRE(fg_input_status(&input, &error) == FG_OK || *error.message);
	fg_input_close(&input);
}

void fuzz_armour(fg_str bytes)
{
	fg_buffer text = {0}, again = {0};
	fg_error error = {0};

	REQUIRE(fg_zlib_base64_read(&again, bytes, &error) == FG_OK || *error.message);
	fg_buffer_free(&again);
	fg_zlib_base64_write(&text, bytes);
	REQUIRE(fg_zlib_base64_read(&again, fg_buffer_str(&text), &error) == FG_OK);
	REQUIRE(fg_str_equal(fg_buffer_str(&again), bytes));
	fg_buffer_free(&text);
	fg_buffer_free(&again);
}
