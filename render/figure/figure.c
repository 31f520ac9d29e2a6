#include "render/figure/figure.h"

#include "lib/base/utf8.h"

fg_frame_text fg_figure_frame(const fg_figure *figure, size_t row)
{
	if (row == 0)
		return (fg_frame_text){.name = FG_STR(FG_ROOT_NAME), .module = FG_STR("")};
	return fg_profile_frame_text(figure->shown, figure->tree.outline.rows[row].frame);
}

fg_colour fg_figure_colour(const fg_figure *figure, size_t row)
{
	const uint32_t frame = figure->tree.outline.rows[row].frame;

	if (fg_figure_has_match(figure, row, row + 1))
		return figure->options->match_colour;
	if (figure->row_colours)
		return figure->row_colours[row];
	return row == 0 ? FG_ROOT_COLOUR : figure->frame_colours[frame];
}

double fg_figure_full_weight(const fg_figure *figure)
{
	const fg_profile *profile = figure->shown;

	if (figure->tree.timed || fg_figure_is_comparison(figure))
		return fg_weight_value(profile->columns[profile->column_count - 1].total);
	return figure->whole;
}

fg_str fg_figure_keep(fg_figure *figure, fg_str text)
{
	fg_buffer printable = {0};

	fg_utf8_add_printable(&printable, text);

	uint32_t number = printable.failed
				  ? FG_NONE
				  : fg_strings_intern(&figure->words, fg_buffer_str(&printable));

	fg_buffer_free(&printable);
	figure->words_failed |= number == FG_NONE;
	return number == FG_NONE ? FG_STR("") : figure->words.items[number];
}
