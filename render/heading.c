#include "render/heading.h"

#include "render/summary.h"

#define SEPARATOR " · "

static void add_remark(fg_figure *figure, fg_str text, fg_role role)
{
	if (figure->remark_count < FG_MOST_REMARKS)
		figure->remarks[figure->remark_count++] =
			(fg_remark){fg_figure_keep(figure, text), role};
}

static void add_warning(void *figure, const char *text)
{
	add_remark(figure, fg_str_of(text), FG_ROLE_WARNING);
}

static const char *default_title(const fg_figure *figure)
{
	if (figure->options->flamechart)
		return "Flame Chart";
	if (fg_figure_is_comparison(figure))
		return "Differential Flame Graph";
	return figure->options->inverted ? "Icicle Graph" : "Flame Graph";
}

static void write_reading_guide(fg_buffer *out, const fg_figure *figure)
{
	const fg_render_options *options = figure->options;
	const fg_profile *source = figure->source;

	if (options->bases.count > 0) {
		size_t last = source->column_count - 1;

		fg_buffer_printf(out, SEPARATOR "only stacks under %s%s, out of ",
				 options->bases.items[0],
				 options->bases.count > 1 ? " and others" : "");
		fg_amount_write(out, source->columns[last].total, &figure->unit);
	}
	if (!figure->tree.timed && figure->whole > figure->tree.spans[0].width) {
		fg_buffer_add_text(out, SEPARATOR "the full width is ");
		fg_amount_write_estimate(out, figure->whole, &figure->unit);
	}
	if (fg_figure_is_comparison(figure))
		fg_buffer_add_text(out, SEPARATOR "each stack is as wide as its larger side");
	if (options->reverse)
		fg_buffer_add_text(out, SEPARATOR
				   "reversed: callers are stacked on the functions they call");
	if (options->flamechart && !figure->tree.lost_order)
		fg_buffer_add_text(out, SEPARATOR "time runs left to right");
}

void fg_heading_write_matches(fg_buffer *out, const fg_figure *figure)
{
	fg_amount_write_percent(out, figure->matched_share, 2);
	fg_buffer_printf(out, " matches /%s/", figure->options->highlight);
}

fg_status fg_heading_compose(fg_figure *figure, const fg_notes *notes, fg_error *error)
{
	const fg_render_options *options = figure->options;
	fg_buffer line = {0};

	figure->title = fg_figure_keep(
		figure, fg_str_of(options->title ? options->title : default_title(figure)));
	if (options->subtitle && *options->subtitle)
		add_remark(figure, fg_str_of(options->subtitle), FG_ROLE_INK);
	fg_summary_write_total(&line, figure->shown, &figure->unit, options->bases.count == 0);
	write_reading_guide(&line, figure);
	add_remark(figure, fg_buffer_str(&line), FG_ROLE_QUIET);
	if (figure->tree.lost_order)
		add_warning(figure, "The input was sorted by name, so left to right is not time.");
	if (figure->matches) {
		line.len = 0;
		fg_heading_write_matches(&line, figure);
		fg_note(notes, "%s", fg_buffer_text(&line));
	}
	figure->words_failed |= line.failed;
	fg_buffer_free(&line);
	return fg_summary_warn(figure->source, &(fg_notes){add_warning, figure}, error);
}
