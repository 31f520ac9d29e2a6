#include "diff/publish.h"

#include "diff/reports.h"
#include "lib/io/overwrite.h"

const char *const fg_diff_signatures[FG_DIFF_UNSET] = {
	[FG_DIFF_SVG] = FG_SVG_SIGNATURE,
	[FG_DIFF_PNG] = FG_PNG_SIGNATURE,
	[FG_DIFF_HTML] = FG_HTML_SIGNATURE,
	[FG_DIFF_TEXT] = "* before and * after · *",
	[FG_DIFF_CSV] = "name,status,basis,*",
	[FG_DIFF_JSON] = "{\"version\":*,\"verdict\":*,\"normalized\":*",
	[FG_DIFF_MARKDOWN] = "### * before and * after · *",
	[FG_DIFF_FOLDED] = "*[0-9] [0-9]*",
	[FG_DIFF_JUNIT] = "<?xml *<testsuites>\n<testsuite name=\"fg-diff\"*",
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
