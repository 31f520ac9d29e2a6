#include "collapse/formats/perf_report/columns.h"

#include "lib/base/array.h"

enum {
	MOST_DIGITS = 19,
	SHORTEST_HEADING = 3,
};

static const struct {
	const char *heading;
	fg_report_role role;
} known[] = {
	{"Overhead", FG_REPORT_SELF},	       {"Self", FG_REPORT_SELF},
	{"Children", FG_REPORT_CHILDREN},      {"Samples", FG_REPORT_SAMPLES},
	{"Period", FG_REPORT_PERIOD},	       {"Latency", FG_REPORT_OTHER_NUMBER},
	{"sys", FG_REPORT_OTHER_NUMBER},       {"usr", FG_REPORT_OTHER_NUMBER},
	{"guest sys", FG_REPORT_OTHER_NUMBER}, {"guest usr", FG_REPORT_OTHER_NUMBER},
	{"Command", FG_REPORT_COMMAND},	       {"Pid:Command", FG_REPORT_COMMAND},
	{"Tgid:Command", FG_REPORT_COMMAND},   {"Shared Object", FG_REPORT_OBJECT},
	{"Symbol", FG_REPORT_SYMBOL},
};

bool fg_report_take_number(fg_str *text, long double *number, bool *is_percent)
{
	long double digits = 0, divisor = 1;
	size_t at = 0;

	for (; at < text->len && at < MOST_DIGITS && fg_is_digit(text->data[at]); at++)
		digits = digits * 10 + (text->data[at] - '0');
	if (at == 0)
		return false;
	if (at + 2 < text->len && fg_is_one_of(text->data[at], ".,") &&
	    fg_is_digit(text->data[at + 1]) && fg_is_digit(text->data[at + 2])) {
		digits =
			digits * 100 + (text->data[at + 1] - '0') * 10 + (text->data[at + 2] - '0');
		divisor = 100;
		at += 3;
	}
	*is_percent = fg_str_has_at(*text, at, "%");
	*number = digits / divisor;
	*text = fg_str_from(*text, at + *is_percent);
	return true;
}

/* Where the next separator is, or else the next tab or pair of spaces. */
static size_t find_gap(fg_str text, fg_str separator)
{
	size_t at = 0;

	if (separator.len > 0) {
		const char *found = memmem(text.data, text.len, separator.data, separator.len);

		return found ? (size_t)(found - text.data) : text.len;
	}
	while (at < text.len && text.data[at] != '\t' && !fg_str_has_at(text, at, "  "))
		at++;
	return at;
}

static fg_str take_cell(fg_str *rest, fg_str separator)
{
	const fg_str text = separator.len ? *rest : fg_str_trim(*rest);
	const size_t end = find_gap(text, separator);

	*rest = fg_str_from(text, end < text.len ? end + separator.len : end);
	return fg_str_trim(fg_str_slice(text, 0, end));
}

static bool add_column(fg_report_columns *columns, fg_str heading)
{
	fg_report_role role = FG_REPORT_KEY;

	if (columns->count == FG_REPORT_MOST_COLUMNS)
		return false;
	/* --column-widths cuts headings short. */
	for (size_t i = 0; i < FG_COUNT_OF(known) && heading.len >= SHORTEST_HEADING; i++)
		if (fg_str_starts_with(fg_str_of(known[i].heading), heading))
			role = known[i].role;
	/* Weight1 to Weight3 are a row's means, and a plain Weight is a sort key. */
	if (fg_str_starts_with(heading, FG_STR("Weight")) && heading.len == sizeof "Weight")
		role = FG_REPORT_OTHER_NUMBER;
	columns->items[columns->count++] = (fg_report_column){.heading = heading, .role = role};
	columns->key_count += role >= FG_REPORT_KEY;
	columns->roles |= 1U << role;
	return true;
}

/* The punctuation after the first heading, as -t puts it there. */
static fg_str find_separator(fg_str text)
{
	size_t start = 0, end;

	while (start < text.len && (fg_is_letter(text.data[start]) || text.data[start] == ' '))
		start++;
	if (fg_str_contains(fg_str_trim(fg_str_slice(text, 0, start)), FG_STR("  ")))
		return FG_STR("");
	for (end = start; end < text.len; end++)
		if (fg_is_letter(text.data[end]) || fg_is_blank(text.data[end]))
			break;
	return fg_str_slice(text, start, end);
}

bool fg_report_read_headings(fg_report_columns *columns, fg_str text, size_t members)
{
	text = fg_str_trim(text);
	*columns = (fg_report_columns){.members = members, .separator = find_separator(text)};
	while (text.len > 0) {
		fg_str heading = take_cell(&text, columns->separator);

		columns->hierarchy |= fg_str_contains(heading, FG_STR(" / "));
		while (heading.len > 0)
			if (!add_column(columns, take_cell(&heading, FG_STR(" / "))))
				return false;
	}
	return columns->key_count > 0 && (columns->roles & ((1U << FG_REPORT_KEY) - 1));
}

bool fg_report_read_rule(fg_report_columns *columns, fg_str line)
{
	size_t count = 0;

	if (!fg_str_contains(line, FG_STR("# ..")))
		return false;
	for (size_t at = 1; at < line.len && !columns->hierarchy; at++) {
		if (line.data[at] != '.')
			continue;
		if (line.data[at - 1] != '.') {
			if (count == columns->count)
				break;
			columns->items[count++].start = at;
		}
		if (count > 0)
			columns->items[count - 1].end = at + 1;
	}
	return true;
}

fg_str fg_report_symbol_name(fg_str cell, char *level)
{
	/* --verbose puts an address and the symbol's origin first. */
	const size_t last = fg_str_starts_with(cell, FG_STR("0x")) ? cell.len : 0;

	*level = 0;
	for (size_t at = 0; at <= last && at + 4 <= cell.len; at++) {
		if (cell.data[at] == '[' && fg_is_one_of(cell.data[at + 1], ".kguH") &&
		    fg_str_has_at(cell, at + 2, "] ")) {
			*level = cell.data[at + 1];
			return fg_str_trim(fg_str_from(cell, at + 4));
		}
	}
	return cell;
}

bool fg_report_guess_columns(fg_report_columns *columns, fg_str row)
{
	size_t shares = 0, counts = 0, keys = 0;
	char level = 0;

	while (!level && fg_str_trim(row).len > 0) {
		const fg_str cell = take_cell(&row, FG_STR(""));
		fg_str rest = cell;
		long double number;
		bool is_percent;

		if (keys == 0 && fg_report_take_number(&rest, &number, &is_percent) && !rest.len) {
			shares += is_percent;
			counts += !is_percent;
		} else {
			/* `perf diff` has the same rows, with a change in the second column. */
			if (fg_is_one_of(cell.data[0], "+-") && fg_str_ends_with(cell, FG_STR("%")))
				return false;
			fg_report_symbol_name(cell, &level);
			keys++;
		}
	}
	if (!level || shares < 1 || shares > 2 || counts > 1 || keys > 3)
		return false;
	*columns = (fg_report_columns){.members = 1};
	if (shares == 2)
		add_column(columns, FG_STR("Children"));
	add_column(columns, FG_STR("Self"));
	if (counts)
		add_column(columns, FG_STR("Samples"));
	if (keys > 1)
		add_column(columns, keys == 3 ? FG_STR("Command") : FG_STR("Key"));
	if (keys == 3)
		add_column(columns, FG_STR("Shared Object"));
	return add_column(columns, FG_STR("Symbol"));
}

static bool take_numbers(fg_str *rest, fg_report_role role, size_t members, fg_report_cells *cells)
{
	for (size_t i = 0; i < members; i++) {
		long double *number = &cells->numbers[i].of[role];
		bool is_percent;

		*rest = fg_str_trim(*rest);
		if (fg_str_starts_with(*rest, FG_STR("N/A")))
			*rest = fg_str_from(*rest, 3);
		else if (!fg_report_take_number(rest, number, &is_percent) ||
			 (role <= FG_REPORT_CHILDREN && (!is_percent || *number > 1000)))
			return false;
		/* A mean has one decimal. */
		if (role == FG_REPORT_OTHER_NUMBER && rest->len >= 2 &&
		    fg_is_one_of(rest->data[0], ".,") && fg_is_digit(rest->data[1]))
			*rest = fg_str_from(*rest, 2);
		if (rest->len > 0 && !fg_is_blank(rest->data[0]))
			return false;
	}
	return true;
}

/* The rule tells where a cell ends even if it is empty or holds two spaces, but only while no
 * cell has outgrown its column. */
static fg_str take_key(const fg_report_column *column, fg_str line, fg_str *rest)
{
	const size_t at = (size_t)(rest->data - line.data);

	if (at + 2 != column->start || column->end > line.len ||
	    !fg_str_has_at(line, column->end, "  "))
		return take_cell(rest, FG_STR(""));
	*rest = fg_str_from(line, column->end);
	return fg_str_trim(fg_str_slice(line, at, column->end));
}

bool fg_report_read_row(const fg_report_columns *columns, fg_str line, fg_report_cells *cells)
{
	const bool separated = columns->separator.len > 0;
	fg_str rest = line;

	memset(cells->numbers, 0, columns->members * sizeof *cells->numbers);
	cells->key_count = 0;
	for (size_t i = 0; i < columns->count; i++) {
		const fg_report_column *column = &columns->items[i];

		if (column->role < FG_REPORT_KEY) {
			fg_str cell = separated ? take_cell(&rest, columns->separator) : rest;

			if (!take_numbers(&cell, column->role, columns->members, cells))
				return false;
			rest = separated ? rest : cell;
		} else if (fg_str_trim(rest).len == 0 && column->role != FG_REPORT_KEY) {
			return false;
		} else if (columns->hierarchy || i + 1 == columns->count) {
			cells->keys[cells->key_count++] = fg_str_trim(rest);
			break;
		} else {
			cells->keys[cells->key_count++] =
				separated ? take_cell(&rest, columns->separator)
					  : take_key(column, line, &rest);
		}
	}
	return true;
}
