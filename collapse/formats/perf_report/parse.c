/* From the lines of a report to its tables, rows and links. */
#include <stdlib.h>

#include "collapse/formats/perf_report/reader.h"
#include "lib/base/array.h"
#include "lib/base/scan.h"

enum {
	GRAPH_MARGIN = 11,
	LONGEST_PROBED = 512,
};

typedef struct report_parser {
	fg_report *report;
	fg_reading *reading;
	fg_report_table next; /* What the comments have said of the table to come. */
	size_t members;
	uint64_t text_bytes, most_held;
	bool in_table, in_chain, failed;
	uint32_t link; /* The last one, or FG_NONE. */
	double flat_value;
	fg_strings flat_links; /* The row's links by parent and name, in their order. */
	size_t depth, outer_rows[FG_REPORT_MOST_COLUMNS], outer_indents[FG_REPORT_MOST_COLUMNS];
} report_parser;

bool fg_report_probe(fg_head head)
{
	char plain[LONGEST_PROBED];
	fg_report_columns columns;
	fg_str line;

	while (fg_head_next_line(&head, &line)) {
		line = fg_str_trim(fg_scan_without_colour(line, plain, sizeof plain));
		if (line.len == 0)
			continue;
		if (line.data[0] != '#')
			return fg_report_guess_columns(&columns, line);
		if (fg_str_starts_with(line, FG_STR("# Baseline ")))
			return false;
		if (fg_str_starts_with(line, FG_STR("# Event count (approx.):")) ||
		    fg_str_starts_with(line, FG_STR("# Total Lost Samples:")) ||
		    (fg_report_read_headings(&columns, fg_str_from(line, 1), 1) &&
		     fg_report_has(&columns, FG_REPORT_SELF)))
			return true;
	}
	return false;
}

static bool holds_too_much(const report_parser *p)
{
	const fg_report *report = p->report;

	return p->text_bytes + report->table_count * sizeof *report->tables +
		       report->row_count * sizeof *report->rows +
		       report->number_count * sizeof *report->numbers +
		       report->link_count * sizeof *report->links +
		       report->key_count * sizeof *report->keys >
	       p->most_held;
}

static uint32_t intern(report_parser *p, fg_str text)
{
	const size_t known = p->report->texts.count;
	const uint32_t number = fg_strings_intern(&p->report->texts, text);

	p->text_bytes += number == known ? text.len + sizeof text + sizeof(fg_report_name) : 0;
	p->failed |= number == FG_NONE;
	return number;
}

static fg_str keep(report_parser *p, fg_str text)
{
	const uint32_t number = intern(p, text);

	return p->failed ? FG_STR("") : p->report->texts.items[number];
}

static fg_report_table *last_table(const report_parser *p)
{
	return &p->report->tables[p->report->table_count - 1];
}

static void start_table(report_parser *p, const fg_report_columns *columns)
{
	fg_report *report = p->report;

	p->next.columns = *columns;
	p->next.first_row = p->next.end_row = report->row_count;
	if (columns->members > 1)
		p->next.samples = p->next.period = 0;
	/* Headings without rows say nothing, and are not worth a table's room. */
	if (report->table_count > 0 && last_table(p)->first_row == report->row_count)
		report->table_count--;
	p->in_table =
		FG_APPEND(report->tables, report->table_count, report->table_capacity, p->next);
	p->failed |= !p->in_table;
	p->next = (fg_report_table){.events = {FG_STR("")}};
	p->members = 1;
	p->depth = 0;
}

/* 'cycles', or a group: 'anon group { cycles, branches }' or 'cycles, branches'. */
static void read_event_names(report_parser *p, fg_str text)
{
	fg_str before, names;

	if (!fg_str_next_field(&text, '\'', &before) || !fg_str_next_field(&text, '\'', &names))
		return;
	if (fg_str_ends_with(names, FG_STR(" }")) && fg_str_contains(names, FG_STR("{ "))) {
		names.len--;
		fg_str_next_field(&names, '{', &before);
	}
	for (p->members = 0; p->members < FG_REPORT_MOST_MEMBERS;) {
		const size_t end = fg_str_find(names, ", ");

		p->next.events[p->members++] = keep(p, fg_str_trim(fg_str_slice(names, 0, end)));
		if (end == names.len)
			break;
		names = fg_str_from(names, end + 2);
	}
}

static bool take_field(fg_str *text, const char *label, long double *number)
{
	bool is_percent;

	return fg_scan_take(text, label) && fg_report_take_number(text, number, &is_percent);
}

static void read_comment(report_parser *p, fg_str line)
{
	fg_str text = fg_str_trim(fg_str_from(fg_str_trim(line), 1));
	fg_report_columns columns;
	long double number;

	if (take_field(&text, "Samples:", &number)) {
		p->next.samples = text.len > 0 && fg_is_letter(text.data[0]) ? 0 : number;
		read_event_names(p, text);
		p->in_table = false;
	} else if (take_field(&text, "Event count (approx.):", &number)) {
		p->next.period = number;
	} else if (take_field(&text, "Total Lost Samples:", &number)) {
		/* Reports that follow one another in a file are summed. */
		if (__builtin_add_overflow(p->report->lost, (uint64_t)number, &p->report->lost))
			p->report->lost = UINT64_MAX;
	} else if (p->in_table && fg_report_read_rule(&last_table(p)->columns, line)) {
		return;
	} else if (fg_report_read_headings(&columns, keep(p, text), p->members)) {
		start_table(p, &columns);
	}
}

/* Puts a row of a hierarchy below the last one that is indented less, and takes its numbers out of
 * that one's. Numbers are aligned at their ends. */
static const fg_report_row *nest(report_parser *p, fg_str line, const fg_report_cells *cells)
{
	const fg_report_columns *columns = &last_table(p)->columns;
	const size_t start = (size_t)(fg_str_trim(line).data - line.data);
	const size_t indent =
		fg_scan_width(fg_str_slice(line, 0, start + fg_scan_digits_at(line, start)));

	while (p->depth > 0 &&
	       (p->depth == columns->key_count || p->outer_indents[p->depth - 1] + 1 >= indent))
		p->depth--;
	p->outer_indents[p->depth] = indent;
	p->outer_rows[p->depth++] = p->report->row_count;
	if (p->depth == 1)
		return NULL;
	fg_report_row *outer = &p->report->rows[p->outer_rows[p->depth - 2]];

	outer->rows_below++;
	for (size_t i = 0; i < columns->members; i++)
		for (size_t role = 0; role < FG_REPORT_OTHER_NUMBER; role++)
			p->report->numbers[outer->numbers + i].of[role] -=
				cells->numbers[i].of[role];
	return outer;
}

static void add_row(report_parser *p, fg_str line, const fg_report_cells *cells)
{
	fg_report *report = p->report;
	const fg_report_columns *columns = &last_table(p)->columns;
	fg_report_row row = {.keys = report->key_count, .numbers = report->number_count};

	if (!FG_RESERVE(report->rows, report->row_capacity, report->row_count + 1) ||
	    !FG_RESERVE(report->keys, report->key_capacity, row.keys + columns->key_count) ||
	    !FG_RESERVE(report->numbers, report->number_capacity, row.numbers + columns->members)) {
		p->failed = true;
		return;
	}
	const fg_report_row *outer = columns->hierarchy ? nest(p, line, cells) : NULL;

	for (size_t i = 0; outer && i < outer->key_count; i++) {
		const uint32_t key = report->keys[outer->keys + i];

		report->keys[report->key_count++] = key;
		/* It is named again for each row, so it counts as if the row had printed it. */
		p->text_bytes += report->texts.items[key].len;
	}
	for (size_t i = 0; i < cells->key_count; i++)
		report->keys[report->key_count++] = intern(p, cells->keys[i]);
	for (size_t i = 0; i < columns->members; i++)
		report->numbers[report->number_count++] = cells->numbers[i];
	row.key_count = report->key_count - row.keys;
	row.first_link = row.end_link = (uint32_t)report->link_count;
	report->rows[report->row_count++] = row;
	last_table(p)->end_row = report->row_count;
	p->link = FG_NONE;
	p->in_chain = false;
	fg_strings_free(&p->flat_links);
}

/* Adds a link below the last one. A negative value is none. */
static void add_link(report_parser *p, fg_str name, size_t indent, long double value)
{
	fg_report *report = p->report;

	if (report->link_count == FG_NONE ||
	    !FG_RESERVE(report->links, report->link_capacity, report->link_count + 1)) {
		p->failed = true;
		return;
	}
	report->links[report->link_count] =
		(fg_report_link){p->link, intern(p, fg_str_trim(name)), (uint32_t)indent,
				 value >= 0, value >= 0 ? (double)value : 0};
	p->link = (uint32_t)report->link_count++;
	report->rows[report->row_count - 1].end_link = p->link + 1;
}

/* A flat chain's value includes the chains that extend it, so the chains are joined into a tree. */
static void add_flat_link(report_parser *p, fg_str name)
{
	const uint32_t key[] = {p->link, intern(p, name)};
	const size_t known = p->flat_links.count;
	const uint32_t number = fg_strings_intern(&p->flat_links, FG_BYTES_OF(key));

	if (number == FG_NONE)
		p->failed = true;
	else if (number == known)
		add_link(p, name, 0, -1);
	else
		p->link = p->report->rows[p->report->row_count - 1].first_link + number;
}

static void end_chain(report_parser *p)
{
	if (p->in_chain && p->link != FG_NONE && last_table(p)->style == FG_REPORT_FLAT) {
		p->report->links[p->link].value = p->flat_value;
		p->report->links[p->link].has_value = true;
	}
	p->in_chain = false;
}

static void start_chain(report_parser *p, fg_report_style style, bool is_percent)
{
	last_table(p)->style = style;
	last_table(p)->whole_values |= !is_percent;
	p->in_chain = style != FG_REPORT_FOLDED;
}

/* "12.50% main;parse", which a row's two spaces tell from a row. */
static bool read_folded(report_parser *p, fg_str line)
{
	const fg_str separator = last_table(p)->columns.separator;
	fg_str text = fg_str_trim(line), name;
	long double value;
	bool is_percent;

	if ((text.data != line.data && (separator.len > 0 || last_table(p)->columns.members > 1)) ||
	    !fg_report_take_number(&text, &value, &is_percent) || text.len < 2 ||
	    text.data[0] != ' ' || fg_is_blank(text.data[1]))
		return false;
	start_chain(p, FG_REPORT_FOLDED, is_percent);
	p->link = FG_NONE;
	while (!holds_too_much(p) &&
	       fg_str_next_field(&text, separator.len ? separator.data[0] : ';', &name))
		add_link(p, name, 0, p->link == FG_NONE ? value : -1);
	return true;
}

/* "|--12.50%--parse", or "---main" for a top that has all of the row. */
static bool read_branch(report_parser *p, fg_str text, size_t indent)
{
	const bool single = fg_str_has_at(text, 0, "---");
	long double value = -1;
	bool is_percent = true;

	text = fg_str_from(text, single ? 1 : 2);
	if ((!single && !fg_report_take_number(&text, &value, &is_percent)) ||
	    !fg_str_has_at(text, 0, "--"))
		return false;
	start_chain(p, FG_REPORT_TREE, is_percent);
	while (p->link != FG_NONE && p->report->links[p->link].indent >= indent)
		p->link = p->report->links[p->link].parent;
	p->report->rows[p->report->row_count - 1].single_top |= single;
	add_link(p, fg_str_from(text, 2), indent, value);
	return true;
}

static bool read_graph_line(report_parser *p, fg_str line)
{
	const size_t at = fg_scan_span(line, " \t|");
	long double value;
	bool is_percent;
	fg_str text = fg_str_trim(fg_str_from(line, at));
	const size_t indent = fg_scan_width(fg_str_slice(line, 0, at));
	const bool flat = last_table(p)->style == FG_REPORT_FLAT;

	if (text.len == 0 || fg_str_has_at(text, 0, "no entry >= "))
		return true;
	if (fg_str_has_at(text, 0, "--"))
		return !flat && read_branch(p, text, indent);
	if (indent < GRAPH_MARGIN)
		return false;
	if (p->in_chain && flat) {
		add_flat_link(p, text);
	} else if (p->in_chain && p->link != FG_NONE) {
		add_link(p, text, p->report->links[p->link].indent, -1);
	} else if ((flat || last_table(p)->style == FG_REPORT_NO_GRAPH) &&
		   fg_report_take_number(&text, &value, &is_percent) && text.len == 0) {
		start_chain(p, FG_REPORT_FLAT, is_percent);
		p->flat_value = (double)value;
		p->link = FG_NONE;
	} else {
		return false;
	}
	return true;
}

static void read_line(report_parser *p, fg_str line)
{
	const fg_str text = fg_str_trim(line);
	fg_report_columns guessed;
	fg_report_cells cells;

	if (text.len == 0 || text.data[0] == '#') {
		end_chain(p);
		if (text.len > 0)
			read_comment(p, line);
		return;
	}
	if (p->report->table_count == 0 && fg_report_guess_columns(&guessed, line))
		start_table(p, &guessed);

	const bool has_row = p->in_table && last_table(p)->end_row > last_table(p)->first_row;
	const bool may_fold = has_row && (last_table(p)->style == FG_REPORT_NO_GRAPH ||
					  last_table(p)->style == FG_REPORT_FOLDED);

	if (may_fold && read_folded(p, line))
		return;
	if (p->in_table && fg_report_read_row(&last_table(p)->columns, line, &cells) &&
	    cells.keys[0].len + cells.key_count > 1) {
		end_chain(p);
		add_row(p, line, &cells);
	} else if (!has_row || !read_graph_line(p, line)) {
		fg_reading_skip(p->reading, line, "expected a row of the report or a call graph");
	}
}

fg_status fg_report_parse(fg_report *report, fg_reading *reading, fg_error *error)
{
	const fg_limits *limits = &reading->options->limits;
	report_parser p = {
		report, reading, {.events = {FG_STR("")}}, .members = 1, .link = FG_NONE};
	fg_buffer plain = {0};
	fg_str line;

	p.most_held = fg_limits_most(limits, FG_LIMIT_HELD);
	while (!p.failed && !holds_too_much(&p) && fg_input_next_line(reading->input, &line)) {
		const fg_str text = fg_str_trim(line);

		if (reading->input->unterminated && line.len > 0 && !fg_str_has_at(text, 0, "#"))
			fg_reading_cut(reading, "in the middle of a line");
		else if (!fg_str_contains(line, FG_STR("\033")))
			read_line(&p, line);
		else if (fg_buffer_reserve(&plain, line.len))
			read_line(&p, fg_scan_without_colour(line, plain.data, line.len));
		else
			p.failed = true;
	}
	end_chain(&p);
	fg_buffer_free(&plain);
	fg_strings_free(&p.flat_links);
	if (holds_too_much(&p))
		return fg_input_locate(reading->input,
				       fg_limits_refuse(limits, FG_LIMIT_HELD, "the report", error),
				       error);
	return p.failed ? fg_fail_memory(error) : FG_OK;
}

void fg_report_free(fg_report *report)
{
	fg_strings_free(&report->texts);
	free(report->tables);
	free(report->rows);
	free(report->numbers);
	free(report->links);
	free(report->keys);
}
