/* The call tree that Visual Studio exports or copies: instrumentation, sampling or CPU Usage. */
#include "collapse/formats/call_trees/tree_table.h"
#include "collapse/formats/table.h"
#include "lib/base/array.h"

/* Best first. A share is used only if the amount is not there. */
static const struct {
	const char *heading, *name, *unit;
	int power;
	bool counts;
} columns[] = {
	{"Elapsed Exclusive Time", "time", "milliseconds", 0, false},
	{"Elapsed Exclusive Time %", "time", "basis-points", 2, false},
	{"Exclusive Samples", "samples", "samples", 0, true},
	{"Exclusive Samples %", "samples", "basis-points", 2, false},
	{"Self CPU (ms)", "cpu", "milliseconds", 0, false},
	{"Self CPU [ms, %]", "cpu", "milliseconds", 0, true},
	{"Self CPU [unit, %]", "cpu", "samples", 0, true},
	{"Self CPU [unit]", "cpu", "samples", 0, true},
	{"Self CPU (%)", "cpu", "basis-points", 2, false},
	{"Application Exclusive Time", "application-time", "milliseconds", 0, false},
	{"Application Exclusive Time %", "application-time", "basis-points", 2, false},
	{"Exclusive Bytes", "bytes", "bytes", 0, true},
	{"Exclusive Allocations", "allocations", "objects", 0, true},
	{"Number of Calls", "calls", "calls", 0, true},
};

static bool is_header(fg_str line)
{
	return fg_csv_has_heading(line, "Function Name") &&
	       (fg_csv_has_heading(line, "Level") || fg_str_contains(line, FG_STR("Self CPU")));
}

static void lay_out(const fg_csv *table, fg_tree_layout *layout)
{
	layout->name = fg_csv_column(table, FG_STR("Function Name"));
	layout->level = fg_csv_column(table, FG_STR("Level"));
	layout->module = fg_csv_column(table, FG_STR("Module Name"));
	if (layout->module == FG_NO_COLUMN)
		layout->module = fg_csv_column(table, FG_STR("Module"));
	layout->file = fg_csv_column(table, FG_STR("Source File"));
	layout->line = fg_csv_column(table, FG_STR("Function Line Number"));
	for (size_t i = 0; i < FG_COUNT_OF(columns); i++)
		fg_tree_layout_offer(
			layout, (fg_tree_metric){
					.name = fg_str_of(columns[i].name),
					.unit = fg_str_of(columns[i].unit),
					.self = fg_csv_column(table, fg_str_of(columns[i].heading)),
					.total = FG_NO_COLUMN,
					.power = columns[i].power,
					.counts = columns[i].counts,
				});
}

static const fg_tree_format format = {
	.is_header = is_header, .lay_out = lay_out, .draws_tree = true};

static bool probe_vsprof(fg_head head)
{
	return fg_csv_probe(head, is_header);
}

static fg_status read_vsprof(fg_builder *builder, fg_error *error)
{
	return fg_tree_table_read(builder, &format, error);
}

const fg_reader fg_reader_vsprof = {
	.name = "vsprof",
	.traits = FG_SUMMED,
	.description = "a call tree exported by Visual Studio",
	.probe = probe_vsprof,
	.build = read_vsprof,
};
