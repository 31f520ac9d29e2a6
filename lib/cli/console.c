#include "lib/cli/console.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/utf8.h"
#include "lib/io/output.h"

#define ERASE_LINE "\r\033[K"

FG_PRINTF(3, 0)
static void say(fg_console *console, const char *ending, const char *format, va_list arguments)
{
	fg_buffer message = {0}, shown = {0};
	fg_str rest, line;

	fg_console_end_progress(console);
	fg_buffer_vprintf(&message, format, arguments);
	fg_buffer_printf(&shown, "%s: ", console->tool);
	for (rest = fg_buffer_str(&message); fg_str_next_field(&rest, '\n', &line);) {
		fg_utf8_add_printable(&shown, line);
		if (rest.len > 0)
			fg_buffer_add_char(&shown, '\n');
	}
	fg_buffer_add_text(&shown, ending);
	fg_write_all(STDERR_FILENO, message.failed || shown.failed ? FG_STR("out of memory\n")
								   : fg_buffer_str(&shown));
	fg_buffer_free(&message);
	fg_buffer_free(&shown);
}

void fg_console_error(fg_console *console, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(console, "\n", format, arguments);
	va_end(arguments);
}

void fg_console_note(fg_console *console, const char *format, ...)
{
	va_list arguments;

	if (console->quiet)
		return;
	va_start(arguments, format);
	say(console, "\n", format, arguments);
	va_end(arguments);
}

static void emit_note(void *console, const char *message)
{
	fg_console_note(console, "%s", message);
}

fg_notes fg_console_notes(fg_console *console)
{
	return (fg_notes){emit_note, console};
}

void fg_console_progress(fg_console *console, const char *format, ...)
{
	const char *terminal = getenv("TERM");
	va_list arguments;

	if (console->quiet || !isatty(STDERR_FILENO) || !terminal || strcmp(terminal, "dumb") == 0)
		return;
	va_start(arguments, format);
	say(console, "", format, arguments);
	va_end(arguments);
	console->showing_progress = true;
}

void fg_console_end_progress(fg_console *console)
{
	if (console->showing_progress)
		fg_write_all(STDERR_FILENO, FG_STR(ERASE_LINE));
	console->showing_progress = false;
}

int fg_console_finish(fg_console *console, fg_status status, const fg_error *error)
{
	fg_console_end_progress(console);
	if (status == FG_OK)
		return EXIT_SUCCESS;
	fg_console_error(console, "%s", error->message);
	return FG_EXIT_TROUBLE;
}

static void let_pass(int signal_number)
{
	(void)signal_number;
}

void fg_console_survive_first_interrupt(void)
{
	struct sigaction once = {.sa_handler = let_pass, .sa_flags = SA_RESETHAND | SA_RESTART};
	struct sigaction current;

	/* A shell starts background jobs with the signal ignored, and means it. */
	if (sigaction(SIGINT, NULL, &current) == 0 && current.sa_handler == SIG_DFL)
		sigaction(SIGINT, &once, NULL);
}
