/* The reports that are built around the table of changes. */
#include "diff/report/reports.h"

#include <math.h>
#include <sys/param.h>

#include "diff/analysis/phrases.h"
#include "lib/base/array.h"
#include "lib/base/utf8.h"
#include "lib/io/escape.h"

enum {
	DEFAULT_ROWS = 10,
	MOST_EXPLAINED = 5,

	/* GitHub refuses a comment over 65,536 characters. */
	MOST_MARKDOWN_BYTES = 60000,
};

typedef struct prose_writer {
	fg_buffer *out, *scratch;
	const fg_comparison *c;
	fg_table_style style;
} prose_writer;

static const fg_table_column readable_columns[] = {
	{NULL, "Verdict", FG_CELL_WORD},
	{NULL, "Weight", FG_CELL_WORD},
	{NULL, "Before", FG_CELL_ESTIMATE},
	{NULL, "After", FG_CELL_ESTIMATE},
	{NULL, "Change", FG_CELL_SIGNED_ESTIMATE},
	{NULL, "%", FG_CELL_GROWTH},
	{NULL, "At least", FG_CELL_SIGNED_ESTIMATE},
	{NULL, "At most", FG_CELL_SIGNED_ESTIMATE},
	{NULL, "Function", FG_CELL_NAME},
};

static const fg_table_column csv_columns[] = {
	{"name", NULL, FG_CELL_NAME},
	{"status", NULL, FG_CELL_WORD},
	{"basis", NULL, FG_CELL_WORD},
	{"before", NULL, FG_CELL_ESTIMATE},
	{"after", NULL, FG_CELL_ESTIMATE},
	{"change", NULL, FG_CELL_SIGNED_ESTIMATE},
	{"change_percent", NULL, FG_CELL_GROWTH},
	{"change_low", NULL, FG_CELL_SIGNED_ESTIMATE},
	{"change_high", NULL, FG_CELL_SIGNED_ESTIMATE},
	{"path", NULL, FG_CELL_NAME},
};

static void fill_row(const fg_table *table, size_t row, fg_cell *cell)
{
	const prose_writer *r = table->context;
	const fg_finding *finding = &r->c->findings[row];
	const fg_estimate *e = &finding->estimate;
	const double numbers[] = {e->before,
				  e->after,
				  e->after - e->before,
				  e->before > 0 ? e->after / e->before - 1 : NAN,
				  e->low,
				  e->high};

	r->scratch->len = 0;
	if (r->style == FG_TABLE_CSV) {
		*cell++ = (fg_cell){.text = finding->name};
		fg_phrase_stack(r->scratch, r->c->profile, finding->path);
	} else {
		fg_phrase_name(r->scratch, finding->name);
	}
	*cell++ = (fg_cell){.text = fg_str_of(fg_judgement_name(fg_finding_judgement(finding)))};
	*cell++ = (fg_cell){.text = finding->basis == FG_SELF ? FG_STR("self") : FG_STR("total")};
	for (size_t i = 0; i < FG_COUNT_OF(numbers); i++)
		*cell++ = (fg_cell){.number = numbers[i]};
	*cell = (fg_cell){.text = fg_buffer_str(r->scratch)};
}

static void write_table(const prose_writer *r, size_t rows)
{
	const bool is_csv = r->style == FG_TABLE_CSV;
	fg_table table = {.column_count =
				  is_csv ? FG_COUNT_OF(csv_columns) : FG_COUNT_OF(readable_columns),
			  .row_count = rows,
			  .unit = r->c->unit,
			  .fill_row = fill_row,
			  .context = r};

	memcpy(table.columns, is_csv ? csv_columns : readable_columns,
	       table.column_count * sizeof *table.columns);
	fg_table_write(r->out, &table, r->style);
}

void fg_report_write_csv(fg_buffer *out, const fg_comparison *c, size_t top)
{
	fg_buffer scratch = {0};

	write_table(&(prose_writer){out, &scratch, c, FG_TABLE_CSV},
		    top && top < c->finding_count ? top : c->finding_count);
	out->failed |= scratch.failed;
	fg_buffer_free(&scratch);
}

typedef enum block {
	HEADING,
	PARAGRAPH,
	WARNING,
	CULPRIT,
	DETAIL,
	PATH,
	GAP
} block;

/* What surrounds each kind of block, by style. */
static const char *const marks[][3][2] = {
	[HEADING] = {{"", "\n"}, {"### ", "\n\n"}, {"<h1>", "</h1>\n"}},
	[PARAGRAPH] = {{"", "\n"}, {"", "\n\n"}, {"<p>", "</p>\n"}},
	[WARNING] = {{"Warning: ", "\n"},
		     {"**Warning:** ", "\n\n"},
		     {"<p class=\"warning\"><b>Warning:</b> ", "</p>\n"}},
	[CULPRIT] = {{"\n", "\n"}, {"- ", ": "}, {"<p><b><code>", "</code></b><br/>"}},
	[DETAIL] = {{"    ", "\n"}, {"", " "}, {"", "<br/>"}},
	[PATH] = {{"    ", "\n"}, {"", "\n\n"}, {"<code>", "</code></p>\n"}},
	[GAP] = {{"", "\n"}, {"", ""}, {"", ""}},
};

/* Writes the scratch text as a block, and empties it. */
static void emit(const prose_writer *r, block kind)
{
	const fg_str text = fg_buffer_str(r->scratch);

	fg_buffer_add_text(r->out, marks[kind][r->style][0]);
	if (r->style == FG_TABLE_HTML)
		fg_escape_xml(r->out, text);
	else if (r->style == FG_TABLE_TEXT)
		fg_utf8_add_printable(r->out, text);
	else if (kind == CULPRIT || kind == PATH)
		fg_escape_markdown_code(r->out, text);
	else
		fg_escape_markdown_prose(r->out, text);
	fg_buffer_add_text(r->out, marks[kind][r->style][1]);
	r->scratch->len = 0;
}

static void emit_sentences(const prose_writer *r, const fg_strings *sentences, block kind,
			   size_t most)
{
	for (size_t i = 0; i < sentences->count && i < most; i++) {
		fg_buffer_add(r->scratch, sentences->items[i]);
		emit(r, kind);
	}
}

static void emit_budgets(const prose_writer *r, size_t most)
{
	const fg_comparison *c = r->c;
	size_t shown = 0;

	for (int exceeded = 1; exceeded >= 0; exceeded--) {
		for (size_t i = 0; i < c->options->budgets.count && shown < most; i++) {
			if (c->budgets[i].exceeded != exceeded)
				continue;
			fg_phrase_budget(r->scratch, &c->budgets[i], &c->unit);
			emit(r, PARAGRAPH);
			shown++;
		}
	}
}

static void explain(const prose_writer *r, const fg_finding *finding)
{
	fg_phrase_name(r->scratch, finding->name);
	emit(r, CULPRIT);
	fg_phrase_finding(r->scratch, r->c, finding);
	fg_buffer_printf(r->scratch, "; %.0f%% of that in", fmin(finding->path_share, 1) * 100);
	emit(r, DETAIL);
	fg_phrase_path(r->scratch, r->c, finding->path);
	emit(r, PATH);
}

/* `most` limits every list, so that a report can be made to fit. */
static void write_prose(const prose_writer *r, size_t rows, size_t most)
{
	const fg_comparison *c = r->c;

	fg_buffer_add(r->scratch, fg_buffer_str(&c->headline));
	emit(r, HEADING);
	emit_budgets(r, most);
	fg_phrase_program(r->scratch, c);
	emit(r, PARAGRAPH);
	fg_phrase_setting(r->scratch, c);
	emit(r, PARAGRAPH);
	emit_sentences(r, &c->warnings, WARNING, most);
	emit_sentences(r, &c->hints, PARAGRAPH, most);
	for (size_t i = 0; i < MIN(c->regression_count, most) && i < MOST_EXPLAINED; i++)
		explain(r, &c->findings[i]);
	rows = MIN(rows, most);
	if (rows == 0)
		return;
	emit(r, GAP);
	write_table(r, rows);
	r->scratch->len = 0;
	if (rows < c->finding_count) {
		fg_buffer_add_text(r->out, r->style == FG_TABLE_HTML ? "" : "\n");
		fg_buffer_printf(r->scratch, "%zu more differ; --format csv lists all.",
				 c->finding_count - rows);
		emit(r, PARAGRAPH);
	}
}

void fg_report_write_prose(fg_buffer *out, const fg_comparison *c, fg_table_style style, size_t top)
{
	const size_t start = out->len;
	const size_t wanted = top ? top : MAX(c->regression_count, DEFAULT_ROWS);
	const size_t rows = MIN(c->finding_count, wanted);
	size_t most = rows + c->options->budgets.count + c->warnings.count + c->hints.count +
		      MOST_EXPLAINED;
	fg_buffer scratch = {0};

	do {
		out->len = start;
		write_prose(&(prose_writer){out, &scratch, c, style}, rows, most);
		most = most * 3 / 4;
	} while (style == FG_TABLE_MARKDOWN && out->len - start > MOST_MARKDOWN_BYTES && most > 0);
	out->failed |= scratch.failed;
	fg_buffer_free(&scratch);
}
