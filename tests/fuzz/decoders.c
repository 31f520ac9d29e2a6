/* The decoders that readers share. */
#include "collapse/decode/csv.h"
#include "collapse/decode/json.h"
#include "collapse/decode/protobuf.h"
#include "collapse/formats/table.h"
#include "lib/base/array.h"
#include "tests/fuzz/bytes.h"

enum {
	DEEPEST_ENTERED = 16 /* What lies deeper is skipped. */
};

static fg_reading start_reading(fg_input *input, fg_str bytes, const fg_reader *reader)
{
	static const fg_read_options options;
	static const fg_notes notes;

	fg_input_open_memory(input, bytes);
	fg_input_limit(input, &FUZZ_LIMITS);
	return (fg_reading){.input = input, .options = &options, .notes = &notes, .reader = reader};
}

static void take_json_number(fg_json *json, size_t way)
{
	if (way % 4 == 0)
		fg_json_number(json);
	else if (way % 4 == 1)
		fg_json_integer(json);
	else if (way % 4 == 2)
		fg_json_weight(json);
	else
		REQUIRE(fg_json_string(json).len > 0 || !fg_json_ok(json));
}

/* NOLINTNEXTLINE(misc-no-recursion): `levels` bounds it. */
static void take_json_value(fg_json *json, size_t levels, size_t *way)
{
	const fg_json_type type = fg_json_peek(json);
	fg_str key;

	if (levels > 0 && type == FG_JSON_OBJECT && fg_json_object(json))
		while (fg_json_next_key(json, &key))
			take_json_value(json, levels - 1, way);
	else if (levels > 0 && type == FG_JSON_ARRAY && fg_json_array(json))
		while (fg_json_next_item(json))
			take_json_value(json, levels - 1, way);
	else if (type == FG_JSON_NUMBER)
		take_json_number(json, (*way)++);
	else if (type == FG_JSON_STRING)
		fg_json_string(json);
	else
		fg_json_skip(json);
}

static bool is_whole_json(fg_str bytes, size_t levels)
{
	fg_input input;
	fg_reading reading = start_reading(&input, bytes, &fg_reader_speedscope);
	fg_error error = {0};
	size_t way = bytes.len;
	fg_json json;

	fg_json_open(&json, &input);
	take_json_value(&json, levels, &way);

	const fg_status status = fg_json_finish(&json, &reading, &error);

	REQUIRE(status == FG_OK || *error.message);
	fg_input_close(&input);
	return status == FG_OK && !reading.cut;
}

void fuzz_json(fg_str bytes)
{
	const bool can_be_skipped = is_whole_json(bytes, 0);

	REQUIRE(!is_whole_json(bytes, DEEPEST_ENTERED) || can_be_skipped);
	fg_json_head_has((fg_head){bytes, true}, "profile.nodes");
	fg_json_head_has((fg_head){bytes, false}, "[].ph");
}

/* NOLINTNEXTLINE(misc-no-recursion): `levels` bounds it. */
static void walk_message(fg_str message, size_t levels)
{
	fg_protobuf cursor = {.rest = message};
	fg_protobuf_field field;
	uint64_t values[4], value;

	for (size_t left = message.len; fg_protobuf_next(&cursor, &field); left = cursor.rest.len) {
		fg_protobuf list = {.rest = field.bytes};

		REQUIRE(cursor.rest.len < left);
		REQUIRE(lies_within(field.bytes.data, field.bytes.len, message));
		if (field.type == FG_PROTOBUF_VARINT)
			REQUIRE(fg_protobuf_next_varint(&list, &value) && value == field.value);
		while (fg_protobuf_next_varint(&list, &value))
			REQUIRE(field.type != FG_PROTOBUF_VARINT);
		if (field.type == FG_PROTOBUF_BYTES && levels > 0)
			walk_message(field.bytes, levels - 1);
	}
	const bool is_sound = cursor.fault == FG_PROTOBUF_SOUND;

	REQUIRE(is_sound == (cursor.rest.len == 0));
	REQUIRE(is_sound == fg_protobuf_numbers(message, values, FG_COUNT_OF(values)));
}

void fuzz_protobuf(fg_str bytes)
{
	walk_message(bytes, DEEPEST_ENTERED);
}

static bool is_header(fg_str line)
{
	return fg_csv_has_heading(line, "Function Name") ||
	       fg_csv_has_heading(line, "Function Stack");
}

static void check_column(const fg_csv *table, size_t column, bool counts)
{
	fg_csv_number number;
	fg_error error;
	char mark;

	REQUIRE(fg_csv_cell(table, 0, FG_NO_COLUMN).len == 0);
	fg_csv_column(table, fg_csv_cell(table, 0, column));
	if (fg_csv_decimal_mark(table, column, counts, &mark, &error) != FG_OK)
		return;
	for (size_t row = 1; row < table->row_count; row++) {
		const fg_str cell = fg_csv_cell(table, row, column);

		REQUIRE(lies_within(cell.data, cell.len, fg_buffer_str(&table->text)));
		if (fg_csv_parse_number(cell, mark, (int)(row % 4 * 3), &number))
			REQUIRE(lies_within(number.rest.data, number.rest.len, cell));
	}
}

void fuzz_csv(fg_str bytes)
{
	const size_t most_columns = 8;
	fg_input input;
	fg_reading reading = start_reading(&input, bytes, &fg_reader_vtune);
	fg_csv table = {0};
	fg_error error = {0};

	fg_csv_probe((fg_head){bytes, true}, is_header);
	if (fg_csv_read(&reading, is_header, &table, &error) == FG_OK)
		for (size_t column = 0; column < table.width && column < most_columns; column++)
			check_column(&table, column, bytes.len & 1);
	else
		REQUIRE(*error.message);
	fg_csv_free(&table);
	fg_input_close(&input);
}
