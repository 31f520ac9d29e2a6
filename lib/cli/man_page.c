#include "lib/cli/help.h"

#include <stdlib.h>
#include <time.h>

#include <fg/version.h>

#include "lib/base/array.h"
#include "lib/cli/console.h"

enum {
	SOURCE_WIDTH = 72
};

/* Flags and quotes must come out as ASCII, so that they can be searched for and pasted. */
static void write_escaped(fg_buffer *out, fg_str text)
{
	static const char *const escapes[128] = {
		['-'] = "\\-",	 ['\\'] = "\\e",  ['\''] = "\\(aq", ['`'] = "\\(ga",
		['^'] = "\\(ha", ['~'] = "\\(ti", ['"'] = "\\(dq",
	};

	if (fg_str_starts_with(text, FG_STR(".")))
		fg_buffer_add_text(out, "\\&");
	for (size_t i = 0; i < text.len; i++) {
		const unsigned char c = (unsigned char)text.data[i];

		if (c < FG_COUNT_OF(escapes) && escapes[c])
			fg_buffer_add_text(out, escapes[c]);
		else
			fg_buffer_add_char(out, (char)c);
	}
}

static void write_prose(fg_buffer *out, const char *text)
{
	fg_str lines = fg_str_of(text), line, word;

	while (fg_str_next_field(&lines, '\n', &line)) {
		size_t start = out->len;

		while (fg_str_next_field(&line, ' ', &word)) {
			if (out->len > start && out->len - start + word.len > SOURCE_WIDTH) {
				fg_buffer_add_char(out, '\n');
				start = out->len;
			} else if (out->len > start) {
				fg_buffer_add_char(out, ' ');
			}
			write_escaped(out, word);
		}
		if (out->len > start)
			fg_buffer_add_char(out, '\n');
	}
}

static void write_lines(fg_buffer *out, const char *text)
{
	fg_str lines = fg_str_of(text), line;

	while (fg_str_next_field(&lines, '\n', &line)) {
		if (line.len == 0)
			continue;
		write_escaped(out, fg_str_trim(line));
		fg_buffer_add_char(out, '\n');
	}
}

static void write_title(fg_buffer *out, const char *tool)
{
	const char *fixed = getenv("SOURCE_DATE_EPOCH");
	const time_t when = fixed ? (time_t)strtoll(fixed, NULL, 10) : time(NULL);
	struct tm day = {0};

	gmtime_r(&when, &day);
	fg_buffer_add_text(out, ".TH ");
	for (const char *c = tool; *c; c++)
		fg_buffer_add_char(out, (char)(*c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c));
	fg_buffer_printf(out, " 1 %d-%02d-%02d \"fg %s\" \"User Commands\"\n", day.tm_year + 1900,
			 day.tm_mon + 1, day.tm_mday, FG_VERSION);
	/* A flag that is split at the end of a line cannot be searched for. */
	fg_buffer_add_text(out, ".nh\n.ad l\n");
}

static void write_option(fg_buffer *out, const fg_option *option)
{
	fg_buffer_add_text(out, ".TP\n");
	if (option->letter)
		fg_buffer_printf(out, "\\fB\\-%c\\fR%s", option->letter, option->name ? ", " : "");
	if (option->name) {
		fg_buffer_add_text(out, "\\fB\\-\\-");
		write_escaped(out, fg_str_of(option->name));
		fg_buffer_add_text(out, "\\fR");
	}
	if (option->value) {
		fg_buffer_add_text(out, " \\fI");
		write_escaped(out, fg_str_of(option->value));
		fg_buffer_add_text(out, "\\fR");
	}
	fg_buffer_add_char(out, '\n');
	write_prose(out, option->help);
}

static void write_exit_codes(fg_buffer *out, const fg_exit_code *codes)
{
	static const fg_exit_code usual[] = {
		{0, "Success."},
		{FG_EXIT_TROUBLE, "Bad usage, bad input, or a failure to read or write."},
		{0},
	};

	fg_buffer_add_text(out, ".SH EXIT STATUS\n");
	for (const fg_exit_code *code = codes ? codes : usual; code->meaning; code++) {
		fg_buffer_printf(out, ".TP\n.B %d\n", code->code);
		write_prose(out, code->meaning);
	}
}

static void write_references(fg_buffer *out, const char *tool)
{
	static const char *const tools[] = {"fg-collapse", "fg-diff", "fg-record", "fg-render"};

	fg_buffer_add_text(out, ".SH SEE ALSO\n");
	for (size_t i = 0; i < FG_COUNT_OF(tools); i++)
		if (strcmp(tools[i], tool) != 0)
			fg_buffer_printf(out, ".BR %s (1),\n", tools[i]);
	fg_buffer_add_text(out, ".BR perf (1)\n");
}

void fg_man_page_write(fg_buffer *out, const char *tool, const fg_command *command,
		       const fg_option_group *groups)
{
	write_title(out, tool);
	fg_buffer_printf(out, ".SH NAME\n%s \\- ", tool);
	write_lines(out, command->purpose);
	fg_buffer_add_text(out, ".SH SYNOPSIS\n.nf\n");
	write_escaped(out, fg_str_of(tool));
	fg_buffer_add_char(out, ' ');
	write_lines(out, command->usage);
	fg_buffer_add_text(out, ".fi\n.SH DESCRIPTION\n");
	write_prose(out, command->summary);
	fg_buffer_add_text(out, ".SH OPTIONS\n");
	for (const fg_option_group *group = groups; group->options; group++) {
		if (group->title) {
			fg_buffer_add_text(out, ".SS ");
			write_lines(out, group->title);
		}
		for (const fg_option *option = group->options; option->set; option++)
			if (fg_option_is_offered(groups, option))
				write_option(out, option);
	}
	write_exit_codes(out, command->exit_codes);
	fg_buffer_add_text(out, ".SH EXAMPLES\n.nf\n");
	write_lines(out, command->examples);
	fg_buffer_add_text(out, ".fi\n");
	write_references(out, tool);
}
