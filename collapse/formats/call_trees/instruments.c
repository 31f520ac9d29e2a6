/* What Edit > Deep Copy puts on the clipboard in Instruments. */
#include "collapse/formats/call_trees/tree_table.h"
#include "collapse/formats/table.h"

static bool is_header(fg_str line)
{
	return (fg_csv_has_heading(line, "Symbol Name") ||
		fg_csv_has_heading(line, "Symbol Names")) &&
	       (fg_str_contains(line, FG_STR("\t")) || fg_str_contains(line, FG_STR("Self")) ||
		fg_csv_has_heading(line, "Bytes Used"));
}

static void lay_out(const fg_csv *table, fg_tree_layout *layout)
{
	fg_tree_metric weight = {.self = FG_NO_COLUMN, .total = FG_NO_COLUMN};

	layout->name = fg_csv_column(table, FG_STR("Symbol Name"));
	if (layout->name == FG_NO_COLUMN)
		layout->name = fg_csv_column(table, FG_STR("Symbol Names"));
	/* The headings vary with the version and the instrument; the units in the cells do not. */
	for (size_t i = 0; i < table->width && table->row_count > 1; i++) {
		const fg_str heading = fg_str_trim(fg_csv_cell(table, 0, i));
		const fg_str unit = fg_tree_table_unit(fg_csv_cell(table, 1, i));

		if (fg_str_has_at(heading, 0, "Self") && weight.self == FG_NO_COLUMN &&
		    !fg_str_contains(heading, FG_STR("%")) &&
		    !fg_str_contains(heading, FG_STR("Count"))) {
			weight.self = i;
		} else if (unit.len > 0 && weight.total == FG_NO_COLUMN && i != layout->name) {
			weight.total = i;
			weight.unit = unit;
			weight.name =
				fg_str_equal(unit, FG_STR("milliseconds")) ? FG_STR("time") : unit;
		}
	}
	if (weight.total != FG_NO_COLUMN)
		fg_tree_layout_offer(layout, weight);
	fg_tree_layout_offer(layout,
			     (fg_tree_metric){.name = FG_STR("count"),
					      .unit = FG_STR("objects"),
					      .self = FG_NO_COLUMN,
					      .total = fg_csv_column(table, FG_STR("Count")),
					      .counts = true});
}

static const fg_tree_format format = {.is_header = is_header, .lay_out = lay_out};

static bool probe_instruments(fg_head head)
{
	return fg_csv_probe(head, is_header);
}

static fg_status read_instruments(fg_builder *builder, fg_error *error)
{
	return fg_tree_table_read(builder, &format, error);
}

const fg_reader fg_reader_instruments = {
	.name = "instruments",
	.traits = FG_SUMMED,
	.description = "a deep copy from Instruments",
	.probe = probe_instruments,
	.build = read_instruments,
};
