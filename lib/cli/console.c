#include "lib/cli/console.h"

#include <fcntl.h>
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
	if (message.failed || shown.failed) {
		fg_write_all(STDERR_FILENO, fg_str_of(console->tool));
		fg_write_all(STDERR_FILENO, FG_STR(": out of memory for a message\n"));
	} else {
		fg_write_all(STDERR_FILENO, fg_buffer_str(&shown));
	}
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

void fg_console_start(void)
{
	const struct sigaction catching = {.sa_handler = let_pass, .sa_flags = SA_RESTART};
	struct sigaction current;

	/* Each is opened the wrong way round, so that using it still fails. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			(void)open("/dev/null",
				   (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
	/* Unlike an ignored signal, a caught one is not passed on to the programs that we start. */
	if (sigaction(SIGXFSZ, NULL, &current) == 0 && current.sa_handler == SIG_DFL)
		sigaction(SIGXFSZ, &catching, NULL);
}
