#include "collapse/load.h"
#include "diff/align.h"
#include "lib/profile/folded_writer.h"
#include "render/render.h"

enum {
	FORMAT_FOLDED = FG_FORMAT_HTML + 1,
	FORMAT_UNSET
};

typedef struct settings {
	fg_read_options read;
	fg_align_options align;
	fg_render_options render;
	fg_header_choice header;
	int format;
} settings;

static fg_status set_format(void *field, const char *text, fg_error *error)
{
	return fg_value_choose(text, (const char *[]){"svg", "png", "html", "folded", NULL}, field,
			       error);
}

static const fg_option diff_table[] = {
	{"normalize", 'n', NULL, fg_set_true, offsetof(settings, align.normalize),
	 "compare shares: scale BEFORE to the total of AFTER"},
	{"strip-hex", 's', NULL, fg_set_true, offsetof(settings, align.strip_addresses),
	 "turn addresses in names into 0x..."},
	{"format", 0, "FORMAT", set_format, offsetof(settings, format),
	 "folded, svg, png or html; by default the output's extension decides, and then folded"},
	{0},
};

static fg_status load_side(const settings *s, const char *path, fg_console *console,
			   fg_profile **profile, fg_error *error)
{
	fg_status status = fg_load_files(&path, 1, &s->read, console, profile, error);

	if (status == FG_OK && (*profile)->column_count > 1)
		return fg_fail(error, FG_BAD_INPUT,
			       "%s: it has two counts a line, so it is a comparison already; draw "
			       "it with fg-render",
			       path);
	return status;
}

static fg_status load_pair(const settings *s, char **paths, fg_console *console, fg_profile **pair,
			   fg_error *error)
{
	fg_profile *before = NULL, *after = NULL;
	fg_status status = load_side(s, paths[0], console, &before, error);

	if (status == FG_OK)
		status = load_side(s, paths[1], console, &after, error);
	if (status == FG_OK) {
		status = fg_align(before, after, &s->align, pair, error);
		if (status != FG_OK)
			fg_error_prefix(error, "%s and %s", paths[0], paths[1]);
	}
	fg_profile_free(before);
	fg_profile_free(after);
	return status;
}

static fg_status run(const settings *s, const fg_arguments *arguments, fg_console *console,
		     fg_error *error)
{
	const int format = s->format != FORMAT_UNSET
				   ? s->format
				   : (int)fg_format_of_destination(arguments->output);
	const fg_notes notes = fg_console_notes(console);
	fg_output output = FG_OUTPUT_IN_MEMORY;
	fg_profile *pair = NULL;

	if (arguments->operand_count != 2)
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "expected two files, BEFORE and AFTER, but got %d",
			       arguments->operand_count);

	fg_status status = fg_format_check_destination((fg_format)format, arguments->output, error);

	if (status == FG_OK)
		status = fg_output_open(&output, arguments->output, error);
	if (status == FG_OK)
		status = load_pair(s, arguments->operands, console, &pair, error);
	if (status == FG_OK)
		status = format >= FORMAT_FOLDED ? fg_folded_write(pair, s->header, &output, error)
						 : fg_render(pair, &s->render, (fg_format)format,
							     &output, &notes, error);
	fg_profile_free(pair);
	return fg_output_finish(&output, status, error);
}

int main(int argc, char **argv)
{
	settings s = {.render = fg_render_options_default(), .format = FORMAT_UNSET};
	const fg_option_group groups[] = {
		{"Comparison", diff_table, &s},
		{"Folded text", fg_header_option_table, &s.header},
		FG_RENDER_OPTION_GROUPS(&s.render),
		{"Input", fg_read_option_table, &s.read},
		{0},
	};
	const fg_command command = {
		.usage = "[OPTION...] BEFORE AFTER",
		.summary = "Compares two profiles, in any form that fg-collapse takes.\n",
		.examples = "  fg-diff before.folded after.folded | fg-render > diff.svg\n"
			    "  fg-diff -n before.folded after.folded -o diff.html\n",
		.groups = groups,
	};
	fg_console console = {.tool = "fg-diff"};
	fg_arguments arguments;
	fg_error error;
	fg_status status = fg_options_parse(&command, argc, argv, &console, &arguments, &error);

	if (status == FG_OK && !arguments.answered)
		status = run(&s, &arguments, &console, &error);
	fg_read_options_free(&s.read);
	fg_render_options_free(&s.render);
	return fg_console_finish(&console, status, &error);
}
