/* Filling in an fg_error, and passing on remarks that are not failures.
 *
 * Code below a tool's top level never prints or exits. It returns a status and describes the
 * failure in an fg_error, and it gives remarks to the fg_notes that it was handed. That is how
 * the same code can serve the tools and libfg. The rest of this folder is containers and text,
 * which know nothing of profiles. */
#ifndef FG_BASE_FAIL_H
#define FG_BASE_FAIL_H

#include <fg/error.h>

#define FG_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

void fg_error_set(fg_error *error, const char *format, ...) FG_PRINTF(2, 3);

/* Puts "CONTEXT: " in front of the message. */
void fg_error_prefix(fg_error *error, const char *format, ...) FG_PRINTF(2, 3);

/* Sets the message and evaluates to `status`. A macro, so that static analysis sees the result. */
#define fg_fail(error, status, ...) (fg_error_set((error), __VA_ARGS__), (status))
#define fg_fail_memory(error) fg_fail((error), FG_NO_MEMORY, "out of memory")

/* Receives what the user should know although the work goes on: skipped lines, other events. */
typedef struct fg_notes {
	void (*emit)(void *context, const char *message); /* NULL discards. */
	void *context;
} fg_notes;

void fg_note(const fg_notes *notes, const char *format, ...) FG_PRINTF(2, 3);

#endif
