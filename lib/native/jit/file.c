#include "lib/native/jit/file.h"

#include <unistd.h>

#define CHUNK ((size_t)64 << 10)

static uint64_t end_of_reading(const fg_jit_file *file)
{
	return file->log.position + file->rest.len;
}

static size_t read_tail(const fg_jit_file *file, char *tail)
{
	const uint64_t end = end_of_reading(file);
	const size_t size = end < sizeof file->tail ? end : sizeof file->tail;
	const ssize_t got = size ? pread(file->fd, tail, size, (off_t)(end - size)) : 0;

	return got > 0 ? (size_t)got : 0;
}

static bool was_written_anew(const fg_jit_file *file)
{
	char now[sizeof file->tail];

	return file->tail_size > 0 && !fg_str_equal((fg_str){now, read_tail(file, now)},
						    (fg_str){file->tail, file->tail_size});
}

void fg_jit_file_skip(fg_jit_file *file, uint64_t size)
{
	file->log.position = size;
	file->tail_size = read_tail(file, file->tail);
}

void fg_jit_file_rewind(fg_jit_file *file)
{
	fg_jit_log_play(&file->log, UINT64_MAX);
	file->log.position = file->rest.len = file->tail_size = 0;
	file->log.given_up = file->at_end = false;
}

static void read_chunk(fg_jit_file *file)
{
	fg_buffer *rest = &file->rest;

	if (was_written_anew(file))
		fg_jit_file_rewind(file);
	file->log.failed |= !fg_buffer_reserve(rest, CHUNK);

	const ssize_t got = file->log.failed || file->log.given_up
				    ? 0
				    : pread(file->fd, rest->data + rest->len, CHUNK,
					    (off_t)end_of_reading(file));

	file->at_end = got < (ssize_t)CHUNK;
	if (got <= 0)
		return;
	rest->len += (size_t)got;

	const size_t taken = file->is_dump ? fg_jit_log_read_dump(&file->log, fg_buffer_str(rest))
					   : fg_jit_log_read_map(&file->log, fg_buffer_str(rest));

	rest->len -= taken;
	if (taken > 0)
		memmove(rest->data, rest->data + taken, rest->len);
	file->tail_size = read_tail(file, file->tail);
}

void fg_jit_file_advance(fg_jit_file *file, uint64_t order)
{
	fg_jit_log *log = &file->log;

	fg_jit_log_play(log, order);
	while (file->fd >= 0 && !file->at_end && log->count - log->played < FG_JIT_FORESIGHT) {
		read_chunk(file);
		fg_jit_log_play(log, order);
	}
}

void fg_jit_file_conclude(fg_jit_file *file)
{
	if (file->at_end && file->rest.len > 0)
		fg_jit_log_complain(&file->log, "the file is cut short");
}

void fg_jit_file_close(fg_jit_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	fg_jit_log_free(&file->log);
	fg_buffer_free(&file->rest);
	*file = (fg_jit_file){.fd = -1};
}
