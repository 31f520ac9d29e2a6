/* vtune -R top-down -format csv */
#include "collapse/formats/call_trees/tree_table.h"
#include "collapse/formats/table.h"
#include "lib/base/scan.h"

static bool is_header(fg_str line)
{
	return (fg_csv_has_heading(line, "Function Stack") ||
		fg_csv_has_heading(line, "Source Function Stack")) &&
	       (fg_str_contains(line, FG_STR(":Self")) || fg_str_contains(line, FG_STR(":Total")));
}

/* Only self columns serve: the totals are shares or amounts, and the heading does not say which. */
static void offer(const fg_csv *table, size_t column, fg_tree_layout *layout)
{
	fg_str name = fg_str_trim(fg_csv_cell(table, 0, column));

	if (!fg_scan_cut(&name, ":Self"))
		return;
	const bool time = fg_str_contains(name, FG_STR("Time"));

	/* Ratios do not add up. */
	if (fg_str_contains(name, FG_STR("Rate")) || fg_str_contains(name, FG_STR("%")))
		return;
	fg_tree_layout_offer(layout,
			     (fg_tree_metric){
				     .name = name,
				     .unit = time ? FG_STR("milliseconds") : FG_STR("events"),
				     .self = column,
				     .total = FG_NO_COLUMN,
				     .power = time ? 3 : 0,
				     .counts = !time,
				     .same_samples = fg_str_has_at(name, 0, "CPU Time:"),
			     });
}

static void lay_out(const fg_csv *table, fg_tree_layout *layout)
{
	layout->name = fg_csv_column(table, FG_STR("Function Stack"));
	if (layout->name == FG_NO_COLUMN)
		layout->name = fg_csv_column(table, FG_STR("Source Function Stack"));
	layout->module = fg_csv_column(table, FG_STR("Module"));
	layout->file = fg_csv_column(table, FG_STR("Source File"));
	offer(table, fg_csv_column(table, FG_STR("CPU Time:Self")), layout);
	for (size_t i = 0; i < table->width; i++)
		offer(table, i, layout);
}

static const fg_tree_format format = {.is_header = is_header, .lay_out = lay_out, .qualify = true};

static bool probe_vtune(fg_head head)
{
	return fg_csv_probe(head, is_header);
}

static fg_status read_vtune(fg_builder *builder, fg_error *error)
{
	return fg_tree_table_read(builder, &format, error);
}

const fg_reader fg_reader_vtune = {
	.name = "vtune",
	.traits = FG_SUMMED,
	.description = "a top-down CSV report from VTune",
	.probe = probe_vtune,
	.build = read_vtune,
};
