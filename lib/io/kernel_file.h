/* Reads the text files of /proc and /sys. It allocates nothing, so a lack of memory cannot pass for
 * a file that is missing or short. */
#ifndef FG_IO_KERNEL_FILE_H
#define FG_IO_KERNEL_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/base/fail.h"

typedef struct fg_kernel_file {
	int fd;
	size_t start, end;
	char text[2 * PATH_MAX];
} fg_kernel_file;

/* The path is a format. False, with errno set, leaves a file that is empty and needs no closing. */
bool fg_kernel_file_open(fg_kernel_file *file, const char *format, ...) FG_PRINTF(2, 3);
void fg_kernel_file_close(fg_kernel_file *file);

/* The text up to the next `separator`, which lasts until the next call; or NULL at the end. One
 * that is longer than the buffer comes in pieces. */
char *fg_kernel_file_next(fg_kernel_file *file, char separator);

/* What follows `key` in the next line that starts with it, or NULL. */
char *fg_kernel_file_find(fg_kernel_file *file, const char *key);

#define FG_LAST_COLUMN INT_MAX

/* The number in a column, counted from 0, of the line of /proc/TID/status that starts with `key`.
 * It is the last one if the line has fewer columns, and -1 if there is no such line. */
int64_t fg_kernel_status_number(pid_t tid, const char *key, int column);

/* The number in /proc/sys/kernel/NAME, or `otherwise`. */
long fg_kernel_setting(const char *name, long otherwise);

#endif
