/* The tables of the reports: one of functions, and one of a suite's benchmarks. */
#ifndef FG_DIFF_REPORT_TABLES_H
#define FG_DIFF_REPORT_TABLES_H

#include "diff/benchmarks/suite.h"
#include "lib/report/table.h"

/* For people. Each writes the first `rows` of its ranking. */
void fg_findings_write_table(fg_buffer *out, const fg_comparison *comparison, fg_table_style style,
			     size_t rows);
void fg_suite_write_table(fg_buffer *out, const fg_suite *suite, fg_table_style style, size_t rows);

/* Whether the page of --report has a section, with a picture, for the benchmark of that rank. */
bool fg_suite_has_section(const fg_suite *suite, size_t rank);

enum {
	FG_MOST_SECTIONS = 100
};

#endif
