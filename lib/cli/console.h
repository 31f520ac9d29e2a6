/* What a tool says on standard error. Only a tool's top level uses this; the rest returns an
 * fg_error or emits fg_notes. */
#ifndef FG_CLI_CONSOLE_H
#define FG_CLI_CONSOLE_H

#include <stdbool.h>

#include "lib/base/fail.h"

enum {
	FG_EXIT_TROUBLE = 2, /* Bad usage, bad input or failed I/O. */
};

typedef struct fg_console {
	const char *tool;
	bool quiet;
	bool showing_progress;
} fg_console;

/* A tool's first call. It keeps files from taking the number of a closed standard descriptor, where
 * they would get the messages, and makes passing `ulimit -f` a failed write instead of a crash. */
void fg_console_start(void);

/* Each prints "TOOL: MESSAGE" and a newline. Line breaks in the message are kept; no other
 * control character reaches the terminal. Notes are silent under -q. */
void fg_console_error(fg_console *console, const char *format, ...) FG_PRINTF(2, 3);
void fg_console_note(fg_console *console, const char *format, ...) FG_PRINTF(2, 3);

/* Notes that go to `console`, which must outlive them. */
fg_notes fg_console_notes(fg_console *console);

/* One line that the next call or message replaces. Shown only on a terminal. */
void fg_console_progress(fg_console *console, const char *format, ...) FG_PRINTF(2, 3);
void fg_console_end_progress(fg_console *console);

/* Reports the error, if any, and returns the exit code for `status`. */
int fg_console_finish(fg_console *console, fg_status status, const fg_error *error);

#endif
