#include "render/figure/details.h"

static void write_weights(fg_buffer *out, const fg_figure *figure, fg_weight *const *columns,
			  size_t row)
{
	const fg_weight first = columns[0][row];
	const fg_weight last = columns[figure->shown->column_count - 1][row];

	if (fg_weight_is_zero(first) && fg_weight_is_zero(last)) {
		fg_buffer_add_char(out, '0');
	} else if (fg_figure_is_comparison(figure)) {
		fg_amount_write_change(out, first, last, &figure->unit);
	} else {
		fg_amount_write(out, first, &figure->unit);
		fg_buffer_add_text(out, ", ");
		fg_amount_write_percent(out, fg_weight_value(first) / fg_figure_full_weight(figure),
					2);
	}
}

void fg_details_write(fg_buffer *out, const fg_figure *figure, size_t row)
{
	const fg_tree *tree = &figure->tree;

	fg_buffer_add(out, fg_figure_frame(figure, row).name);
	fg_buffer_add_text(out, " (");
	write_weights(out, figure, tree->total, row);
	/* In a reversed graph a function's own weight is its box on the root. What ends at a box
	 * there is the outermost caller, and is nobody's self weight. */
	if (!figure->options->reverse) {
		fg_buffer_add_text(out, "; self ");
		write_weights(out, figure, tree->outline.self, row);
	} else if (tree->outline.rows[row].depth == 1) {
		fg_buffer_add_text(out, "; self ");
		write_weights(out, figure, tree->total, row);
	}
	fg_buffer_add_char(out, ')');
}
