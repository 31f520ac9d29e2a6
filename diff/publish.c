#include "diff/publish.h"

#include <unistd.h>

#include "diff/reports.h"
#include "diff/verdict.h"
#include "lib/base/array.h"

#define CHANGE_PICTURE "change.svg"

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

static const struct file {
	const char *name;
	fg_diff_format format;
} files[] = {
	{"diff.html", FG_DIFF_HTML},   {"diff.svg", FG_DIFF_SVG},
	{CHANGE_PICTURE, FG_DIFF_SVG}, {"summary.md", FG_DIFF_MARKDOWN},
	{"result.json", FG_DIFF_JSON}, {"junit.xml", FG_DIFF_JUNIT},
	{"changes.csv", FG_DIFF_CSV},  {"diff.folded", FG_DIFF_FOLDED},
};

fg_status fg_publish(const fg_publisher *p, fg_diff_format format, fg_output *output,
		     fg_error *error)
{
	fg_buffer *out = &output->buffer;

	switch (format) {
	case FG_DIFF_FOLDED:
		return fg_folded_write(p->pair, p->header, output, error);
	case FG_DIFF_TEXT:
	case FG_DIFF_MARKDOWN:
		fg_report_write_prose(out, p->comparison,
				      format == FG_DIFF_TEXT ? FG_TABLE_TEXT : FG_TABLE_MARKDOWN,
				      p->top);
		return FG_OK;
	case FG_DIFF_CSV:
		fg_report_write_csv(out, p->comparison, p->top);
		return FG_OK;
	case FG_DIFF_JSON:
		fg_report_write_json(out, p->comparison, p->top);
		return FG_OK;
	case FG_DIFF_JUNIT:
		fg_report_write_junit(out, p->comparison);
		return FG_OK;
	default:
		return p->draw(p->context, format, false, output, error);
	}
}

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
	for (size_t i = 0; i < FG_COUNT_OF(files); i++)
		fg_buffer_printf(out, "%s<a href=\"%s\">%s</a>", i ? " · " : "", files[i].name,
				 files[i].name);
	fg_buffer_add_text(out, "</p>\n</body>\n</html>\n");
}

static fg_status fill_file(const fg_publisher *p, const struct file *file, fg_output *output,
			   fg_error *error)
{
	if (strcmp(file->name, CHANGE_PICTURE) == 0)
		return p->draw(p->context, file->format, true, output, error);
	if (file->format != FG_DIFF_UNSET)
		return fg_publish(p, file->format, output, error);
	if (strcmp(file->name, "index.html") == 0)
		write_index(&output->buffer, p);
	else
		fg_buffer_add_text(&output->buffer, style_sheet);
	return FG_OK;
}

static fg_status write_file(const fg_publisher *p, const char *folder, const struct file *file,
			    fg_error *error)
{
	fg_buffer path = {0};
	fg_output output = FG_OUTPUT_IN_MEMORY;

	fg_buffer_printf(&path, "%s/%s", folder, file->name);

	fg_status status = path.failed ? fg_fail_memory(error)
				       : fg_output_open(&output, fg_buffer_text(&path), error);

	if (status == FG_OK)
		status = fill_file(p, file, &output, error);
	status = fg_output_finish(&output, status, error);
	fg_buffer_free(&path);
	return status;
}

fg_status fg_publish_prepare_folder(const char *folder, fg_error *error)
{
	fg_buffer path = {0};

	/* Only our own report has our style sheet; in any other folder a name may be the user's
	 * input. */
	fg_buffer_printf(&path, "%s/report.css", folder);

	const bool holds_report = !path.failed && access(fg_buffer_text(&path), F_OK) == 0;

	for (size_t i = 0; holds_report && i <= FG_COUNT_OF(files); i++) {
		path.len = 0;
		fg_buffer_printf(&path, "%s/%s", folder,
				 i < FG_COUNT_OF(files) ? files[i].name : "index.html");
		if (!path.failed)
			unlink(fg_buffer_text(&path));
	}
	fg_buffer_free(&path);
	return fg_make_folder(folder, error);
}

fg_status fg_publish_folder(const fg_publisher *p, const char *folder, fg_error *error)
{
	fg_status status =
		write_file(p, folder, &(struct file){"report.css", FG_DIFF_UNSET}, error);

	for (size_t i = 0; i < FG_COUNT_OF(files) && status == FG_OK; i++)
		status = write_file(p, folder, &files[i], error);
	return status == FG_OK
		       ? write_file(p, folder, &(struct file){"index.html", FG_DIFF_UNSET}, error)
		       : status;
}
