#include "diff/report/folder.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "diff/analysis/verdict.h"
#include "diff/report/reports.h"
#include "lib/io/overwrite.h"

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
	fg_report_write_prose(out, p->comparison, FG_TABLE_HTML, (size_t)p->render.top);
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
	fg_publisher change = *p;

	switch (file) {
	case CHANGE_FILE:
		change.render.view = FG_VIEW_CHANGE;
		change.render.no_data = true;
		change.notes = NULL;
		return fg_publish(&change, files[file].format, output, error);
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

static const char *signature_of(size_t file)
{
	if (file == STYLE_FILE)
		return ":root { color-scheme: light dark; }\n*\n.no-regression h1 {*";
	return file == INDEX_FILE ? "<!DOCTYPE html>\n*\n<title>fg-diff: *"
				  : fg_diff_signatures[files[file].format];
}

/* What has each file's name, and that name with the suffix. */
typedef struct folder_contents {
	fg_file_kind current[FILE_COUNT], earlier[FILE_COUNT];
} folder_contents;

static fg_status identify(const char *folder, size_t file, const char *suffix,
			  const fg_text_list *inputs, fg_file_kind *kind, fg_error *error)
{
	char path[PATH_MAX];

	if (!make_path(path, folder, file, suffix))
		return fg_fail(error, FG_IO_FAILED, "the name of the folder is too long: %s",
			       folder);

	const fg_status status = fg_overwrite_check(path, inputs->items, inputs->count, error);

	/* The counts of a very deep stack lie beyond the start of the file. */
	const char *deep_stack = files[file].format == FG_DIFF_FOLDED ? "*;*;*;*;*" : NULL;

	return status == FG_OK ? fg_file_identify(path, FG_LIST(signature_of(file), deep_stack),
						  kind, error)
			       : status;
}

/* A file is from a report if it starts as ours does, and stands beside our index or style sheet.
 * Without those it is one that the user has saved, as with `-o summary.md`. */
static fg_status check_folder(const char *folder, const fg_text_list *inputs, folder_contents *s,
			      fg_error *error)
{
	fg_status status = FG_OK;

	for (size_t file = 0; file < FILE_COUNT && status == FG_OK; file++) {
		status = identify(folder, file, "", inputs, &s->current[file], error);
		if (status == FG_OK)
			status = identify(folder, file, EARLIER, inputs, &s->earlier[file], error);
	}
	if (status != FG_OK)
		return status;

	const bool has_report = s->current[STYLE_FILE] == FG_FILE_MATCHING ||
				s->current[INDEX_FILE] == FG_FILE_MATCHING ||
				s->earlier[INDEX_FILE] == FG_FILE_MATCHING;

	for (size_t file = FILE_COUNT; file-- > 0;) {
		for (int aside = 0; aside < 2; aside++) {
			const fg_file_kind kind = (aside ? s->earlier : s->current)[file];

			if (kind == FG_FILE_FOREIGN || (kind == FG_FILE_MATCHING && !has_report))
				return fg_fail(
					error, FG_BAD_ARGUMENT,
					"--report would overwrite %s/%s%s, which is not from an "
					"earlier report; remove it, or choose another folder",
					folder, files[file].name, aside ? EARLIER : "");
		}
	}
	return FG_OK;
}

fg_status fg_report_folder_set_aside(const char *folder, const fg_text_list *inputs, bool *moved,
				     fg_error *error)
{
	char path[PATH_MAX], aside[PATH_MAX];
	folder_contents s;
	const fg_status status = check_folder(folder, inputs, &s, error);

	for (size_t file = FILE_COUNT; status == FG_OK && file-- > 0;)
		if (file != STYLE_FILE && s.current[file] == FG_FILE_MATCHING &&
		    make_path(path, folder, file, "") && make_path(aside, folder, file, EARLIER))
			*moved |= rename(path, aside) == 0;
	return status;
}

fg_status fg_report_folder_write(const fg_publisher *p, const char *folder, fg_error *error)
{
	fg_output outputs[FILE_COUNT];
	char paths[FILE_COUNT][PATH_MAX];
	folder_contents s;
	fg_status status = check_folder(folder, &(fg_text_list){0}, &s, error);

	for (size_t file = 0; file < FILE_COUNT; file++)
		outputs[file] = FG_OUTPUT_IN_MEMORY;
	for (size_t file = 0; file < FILE_COUNT && status == FG_OK; file++) {
		make_path(paths[file], folder, file, "");
		status = fg_output_open(&outputs[file], paths[file], error);
		if (status == FG_OK)
			status = fill_file(p, file, &outputs[file], error);
	}
	status = fg_output_finish_together(outputs, FILE_COUNT, status, error);
	for (size_t file = 0; file < FILE_COUNT && status == FG_OK; file++)
		if (s.earlier[file] == FG_FILE_MATCHING &&
		    make_path(paths[file], folder, file, EARLIER))
			unlink(paths[file]);
	return status;
}
