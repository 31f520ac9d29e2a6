#include "lib/io/kernel_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool fg_kernel_file_open(fg_kernel_file *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(file->text, sizeof file->text, format, arguments);
	va_end(arguments);
	file->start = file->end = 0;
	file->fd = open(file->text, O_RDONLY | O_CLOEXEC);
	return file->fd >= 0;
}

void fg_kernel_file_close(fg_kernel_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

/* False at the end of the file, or if the buffer is full. */
static bool read_more(fg_kernel_file *file)
{
	ssize_t got;

	file->end -= file->start;
	memmove(file->text, file->text + file->start, file->end);
	file->start = 0;

	const size_t room = sizeof file->text - 1 - file->end;

	if (file->fd < 0 || room == 0)
		return false;
	do
		got = read(file->fd, file->text + file->end, room);
	while (got < 0 && errno == EINTR);
	file->end += got > 0 ? (size_t)got : 0;
	return got > 0;
}

char *fg_kernel_file_next(fg_kernel_file *file, char separator)
{
	const char *found;

	do
		found = memchr(file->text + file->start, separator, file->end - file->start);
	while (!found && read_more(file));
	if (file->start == file->end)
		return NULL;

	char *item = file->text + file->start;
	const size_t length = found ? (size_t)(found - item) : file->end - file->start;

	item[length] = '\0';
	file->start += length + (found != NULL);
	return item;
}

char *fg_kernel_file_find(fg_kernel_file *file, const char *key)
{
	for (char *line; (line = fg_kernel_file_next(file, '\n'));)
		if (strncmp(line, key, strlen(key)) == 0)
			return line + strlen(key);
	return NULL;
}

int64_t fg_kernel_status_number(pid_t tid, const char *key, int column)
{
	fg_kernel_file status;
	int64_t number = -1;

	fg_kernel_file_open(&status, "/proc/%d/status", tid);
	for (char *next = fg_kernel_file_find(&status, key); next && *next == '\t' && column >= 0;
	     column--)
		number = strtoll(next, &next, 10);
	fg_kernel_file_close(&status);
	return number;
}

long fg_kernel_setting(const char *name, long otherwise)
{
	fg_kernel_file file;

	fg_kernel_file_open(&file, "/proc/sys/kernel/%s", name);

	const char *line = fg_kernel_file_next(&file, '\n');

	fg_kernel_file_close(&file);
	return line ? strtol(line, NULL, 10) : otherwise;
}
