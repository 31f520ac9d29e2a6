#include "diff/report_folder.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "diff/reports.h"
#include "diff/verdict.h"

#define CHANGE_PICTURE "change.svg"
#define EARLIER ".earlier"

/* Jenkins blocks inline styles, but allows a style sheet from the same place. */
static const char style_sheet[] =
	":root { color-scheme: light dark; }\n"
	"body { max-width: 1200px; margin: 0 auto; padding: 16px; font: 14px/1.45 system-ui, "
	"sans-serif; overflow-wrap: anywhere; }\n"
	"h1 { padding-left: 12px; border-left: 6px solid #8a939e; font-size: 20px; }\n"
	".regression h1 { border-color: #d1343f; }\n"
	".no-regression h1 { border-color: #2f74c0; }\n"
	"h2 { margin-top: 28px; font-size: 16px; }\n"
	"p { margin: 6px 0; }\n"
	"table { margin: 14px 0; border-collapse: collapse; font-variant-numeric: tabular-nums; }\n"
	"th, td { padding: 3px 10px; border-bottom: 1px solid #8884; white-space: nowrap; }\n"
	"td:last-child { white-space: normal; }\n"
	"img { max-width: 100%; }\n";

/* The index links to those before the style sheet. It is last, so it stands only in a whole report.
 */
enum {
	CHANGE_FILE = 2,
	STYLE_FILE = 8,
	INDEX_FILE,
	FILE_COUNT,
};

static const struct {
	const char *name;
	fg_diff_format format;
} files[FILE_COUNT] = {
	{"diff.html", FG_DIFF_HTML},
	{"diff.svg", FG_DIFF_SVG},
	[CHANGE_FILE] = {CHANGE_PICTURE, FG_DIFF_SVG},
	{"summary.md", FG_DIFF_MARKDOWN},
	{"result.json", FG_DIFF_JSON},
	{"junit.xml", FG_DIFF_JUNIT},
	{"changes.csv", FG_DIFF_CSV},
	{"diff.folded", FG_DIFF_FOLDED},
	[STYLE_FILE] = {"report.css", FG_DIFF_UNSET},
	[INDEX_FILE] = {"index.html", FG_DIFF_UNSET},
};

static void write_index(fg_buffer *out, const fg_publisher *p)
{
	const char *verdict = fg_verdict_name(p->comparison->verdict);

	fg_buffer_printf(
		out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
		"<title>fg-diff: %s</title>\n<link rel=\"stylesheet\" "
		"href=\"report.css\"/>\n</head>\n<body class=\"%s\">\n",
		verdict, verdict);
	fg_report_write_prose(out, p->comparison, FG_TABLE_HTML, p->top);
	fg_buffer_add_text(out, "<h2>Both profiles</h2>\n"
				"<a href=\"diff.html\"><img src=\"diff.svg\" alt=\"A differential "
				"flame graph\"/></a>\n"
				"<h2>Only what changed</h2>\n"
				"<a href=\"" CHANGE_PICTURE "\"><img src=\"" CHANGE_PICTURE
				"\" alt=\"A flame graph of the change\"/></a>\n"
				"<h2>Files</h2>\n<p>");
	for (size_t i = 0; i < STYLE_FILE; i++)
		fg_buffer_printf(out, "%s<a href=\"%s\">%s</a>", i ? " · " : "", files[i].name,
				 files[i].name);
	fg_buffer_add_text(out, "</p>\n</body>\n</html>\n");
}

static fg_status fill_file(const fg_publisher *p, size_t file, fg_output *output, fg_error *error)
{
	switch (file) {
	case CHANGE_FILE:
		return p->draw(p->context, files[file].format, true, output, error);
	case STYLE_FILE:
		fg_buffer_add_text(&output->buffer, style_sheet);
		return FG_OK;
	case INDEX_FILE:
		write_index(&output->buffer, p);
		return FG_OK;
	default:
		return fg_publish(p, files[file].format, output, error);
	}
}

/* False if it is too long to name a file. */
static bool make_path(char path[static PATH_MAX], const char *folder, size_t file,
		      const char *suffix)
{
	return snprintf(path, PATH_MAX, "%s/%s%s", folder, files[file].name, suffix) < PATH_MAX;
}

bool fg_report_folder_set_aside(const char *folder, fg_path_test *is_input, const void *context)
{
	char path[PATH_MAX], aside[PATH_MAX];
	bool moved = false;

	/* Only our own report has our style sheet; in any other folder a name may be the user's. */
	if (!make_path(path, folder, STYLE_FILE, "") || access(path, F_OK) != 0)
		return false;
	for (size_t file = FILE_COUNT; file-- > 0;)
		if (file != STYLE_FILE && make_path(path, folder, file, "") &&
		    make_path(aside, folder, file, EARLIER) && !is_input(context, path))
			moved |= rename(path, aside) == 0;
	return moved;
}

fg_status fg_report_folder_write(const fg_publisher *p, const char *folder, fg_error *error)
{
	fg_output outputs[FILE_COUNT];
	char paths[FILE_COUNT][PATH_MAX];
	fg_status status = FG_OK;

	for (size_t file = 0; file < FILE_COUNT; file++)
		outputs[file] = FG_OUTPUT_IN_MEMORY;
	for (size_t file = 0; file < FILE_COUNT && status == FG_OK; file++) {
		status = make_path(paths[file], folder, file, "")
				 ? fg_output_open(&outputs[file], paths[file], error)
				 : fg_fail(error, FG_IO_FAILED,
					   "the name of the folder is too long: %s", folder);
		if (status == FG_OK)
			status = fill_file(p, file, &outputs[file], error);
	}
	status = fg_output_finish_together(outputs, FILE_COUNT, status, error);
	for (size_t file = 0; file < FILE_COUNT && status == FG_OK; file++)
		if (make_path(paths[file], folder, file, EARLIER))
			unlink(paths[file]);
	return status;
}
