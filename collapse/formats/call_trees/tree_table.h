/* Reads a call tree that is exported as a table, with a column for each metric. */
#ifndef FG_COLLAPSE_FORMATS_CALL_TREES_TREE_TABLE_H
#define FG_COLLAPSE_FORMATS_CALL_TREES_TREE_TABLE_H

#include "collapse/decode/csv.h"
#include "collapse/formats/call_trees/call_tree.h"

/* How one metric is read. Either column may be FG_NO_COLUMN. */
typedef struct fg_tree_metric {
	fg_str name, unit;
	size_t self, total;
	int power;	   /* Of ten, by which a number without a unit is multiplied. */
	bool counts;	   /* Its numbers are whole. */
	bool same_samples; /* As in fg_metric. */
} fg_tree_metric;

enum {
	FG_MOST_TREE_METRICS = 128
};

/* Where things are. The first metric is the default. */
typedef struct fg_tree_layout {
	size_t name, level, module, file, line;
	fg_tree_metric metrics[FG_MOST_TREE_METRICS];
	size_t metric_count;
} fg_tree_layout;

typedef struct fg_tree_format {
	fg_csv_header_test *is_header;
	void (*lay_out)(const fg_csv *table, fg_tree_layout *layout);
	bool qualify;	 /* Names become module`function. */
	bool draws_tree; /* Names are indented as `|| + name`, not by spaces alone. */
} fg_tree_format;

/* Adds the metric unless it has no column, or one of its name is there. */
void fg_tree_layout_offer(fg_tree_layout *layout, fg_tree_metric metric);

/* The unit that a cell such as `4.93 s` or `12 KB` is converted to, or empty. */
fg_str fg_tree_table_unit(fg_str cell);

fg_status fg_tree_table_read(fg_builder *builder, const fg_tree_format *format, fg_error *error);

#endif
