#include "record/runtimes/python/lines.h"

#include "record/runtimes/common/memory.h"

/* Up to 3.9, a pair says after how many bytes the line changes, and by how much. */
static uint32_t line_by_steps(fg_str table, uint32_t line, uint64_t offset)
{
	for (uint64_t at = 0; table.len >= 2 && (at += fg_take_byte(&table)) <= offset;)
		line += (uint32_t)(int8_t)fg_take_byte(&table);
	return line;
}

/* In 3.10, a pair gives a range's length and how its line differs from the one before. */
static uint32_t line_by_ranges(fg_str table, uint32_t line, uint64_t offset)
{
	for (uint64_t end = 0; table.len >= 2;) {
		end += fg_take_byte(&table);

		const int8_t change = (int8_t)fg_take_byte(&table);

		line += change == INT8_MIN ? 0 : (uint32_t)change;
		if (end > offset)
			return change == INT8_MIN ? 0 : line;
	}
	return 0;
}

static uint32_t take_change(fg_str *table)
{
	uint32_t value = 0;

	for (unsigned shift = 0, more = 1; more && shift < 32; shift += 6) {
		const uint32_t byte = fg_take_byte(table);

		value |= (byte & 63) << shift;
		more = byte & 64;
	}
	return value & 1 ? 0 - (value >> 1) : value >> 1;
}

/* From 3.11 on, an entry starts at a byte with its top bit set, which gives its form and length. */
static uint32_t line_by_locations(fg_str table, uint32_t line, uint64_t offset)
{
	enum {
		ONE_LINE = 10, /* And the next two, which add one and two lines. */
		NO_COLUMNS = 13,
		LONG = 14,
		NO_LOCATION = 15,
	};

	for (uint64_t end = 0; table.len > 0;) {
		const uint32_t first = fg_take_byte(&table), form = first >> 3 & 15;

		if (!(first & 128))
			continue;
		if (form == NO_COLUMNS || form == LONG)
			line += take_change(&table);
		else if (form >= ONE_LINE && form < NO_COLUMNS)
			line += form - ONE_LINE;
		end += 2 * ((first & 7) + 1);
		if (end > offset)
			return form == NO_LOCATION ? 0 : line;
	}
	return 0;
}

uint32_t fg_python_line_at(unsigned minor_version, fg_str table, uint32_t first_line,
			   uint64_t offset)
{
	if (minor_version <= 9)
		return line_by_steps(table, first_line, offset);
	return minor_version == 10 ? line_by_ranges(table, first_line, offset)
				   : line_by_locations(table, first_line, offset);
}
