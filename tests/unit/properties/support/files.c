#include "tests/unit/properties/support/files.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "collapse/read.h"
#include "lib/export/export.h"
#include "lib/export/folded.h"
#include "tests/unit/properties/support/property.h"

enum {
	LARGEST_PIECE = 4096,
	FINE_PIECES = 500, /* About so many may be of the smallest size. */
};

static const fg_notes unheard = {0};

static void keep_input(fg_str bytes)
{
	const char *path = getenv("FG_PROPERTY_KEEP");
	fg_output output;

	if (!path)
		return;
	MUST(fg_output_open(&output, path, &error));
	fg_buffer_add(&output.buffer, bytes);
	MUST(fg_output_commit(&output, &error));
}

fg_profile *read_bytes(fg_str bytes, const fg_read_options *options)
{
	fg_profile *profile;
	fg_input input;

	keep_input(bytes);
	fg_input_open_memory(&input, bytes);
	MUST(fg_read_profile(&input, options, &unheard, &profile, &error));
	fg_input_close(&input);
	return profile;
}

typedef struct feeder {
	fg_str rest;
	dice d;
	int fd;
} feeder;

static void *feed(void *context)
{
	feeder *f = context;
	const uint64_t usual = (1 + f->rest.len / FINE_PIECES) << roll(&f->d, 6);

	while (f->rest.len > 0) {
		size_t size = 1 + roll(&f->d, roll(&f->d, 3) ? usual : 2) % LARGEST_PIECE;

		size = size < f->rest.len ? size : f->rest.len;
		if (send(f->fd, f->rest.data, size, MSG_NOSIGNAL) < 0)
			break;
		f->rest = fg_str_from(f->rest, size);
	}
	close(f->fd);
	return NULL;
}

/* Unlike a pipe, this kind of socket never joins two pieces, so a seed repeats the same reads. */
fg_profile *read_in_pieces(fg_str bytes, const fg_read_options *options, uint64_t seed)
{
	const int saved = dup(STDIN_FILENO);
	fg_profile *profile;
	fg_input input;
	fg_error failure;
	pthread_t thread;
	int ends[2];

	keep_input(bytes);
	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
	assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
	close(ends[0]);
	MUST(fg_input_open(&input, "-", &error));

	feeder f = {bytes, {seed}, ends[1]};

	assert_int_equal(pthread_create(&thread, NULL, feed, &f), 0);

	const fg_status status = fg_read_profile(&input, options, &unheard, &profile, &failure);

	fg_input_close(&input);
	assert_int_equal(dup2(saved, STDIN_FILENO), STDIN_FILENO);
	close(saved);
	pthread_join(thread, NULL);
	if (status != FG_OK)
		fail_msg("%s", failure.message);
	return profile;
}

fg_buffer write_folded(const fg_profile *profile)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;

	MUST(fg_folded_write(profile, FG_HEADER_ALWAYS, &output, &error));
	return output.buffer;
}

fg_buffer write_pprof(const fg_profile *profile)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;

	MUST(fg_pprof_write(profile, &unheard, &output, &error));
	return output.buffer;
}

fg_buffer write_speedscope(const fg_profile *profile)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;

	MUST(fg_speedscope_write(profile, &output, &error));
	return output.buffer;
}

fg_buffer write_rendered(const fg_profile *profile, const fg_render_options *options,
			 fg_format format)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;

	MUST(fg_render(profile, options, format, &output, &unheard, &error));
	return output.buffer;
}

void assert_same_bytes(fg_buffer got, fg_buffer expected)
{
	size_t at = 0;

	while (at < got.len && at < expected.len && got.data[at] == expected.data[at])
		at++;
	if (at < got.len || at < expected.len)
		fail_msg("from byte %zu, got \"%.80s\"\nexpected \"%.80s\"", at,
			 fg_buffer_text(&got) + at, fg_buffer_text(&expected) + at);
	fg_buffer_free(&got);
	fg_buffer_free(&expected);
}

void assert_same_profile(fg_profile *got, fg_profile *expected)
{
	assert_same_bytes(write_folded(got), write_folded(expected));
	fg_profile_free(got);
	fg_profile_free(expected);
}
