/* The text of `go tool pprof -raw`. It lists the fields of profile.proto, so it is encoded again
 * and read as that. */
#include "collapse/formats/pprof/decode.h"
#include "collapse/formats/pprof/traces.h"
#include "collapse/formats/table.h"
#include "lib/base/scan.h"
#include "lib/base/varint.h"
#include "lib/export/pprof_fields.h"
#include "lib/export/protobuf_writer.h"

typedef enum raw_section {
	HEADER,
	TYPES,
	SAMPLES,
	LOCATIONS,
	MAPPINGS,
} raw_section;

typedef struct encoder {
	fg_reading *reading;
	raw_section section;
	fg_strings strings;
	fg_buffer out, part;
	fg_buffer open; /* A sample or a location, which further lines may add to. */
	size_t type_count;
	uint64_t function_count;
} encoder;

static bool is_raw(fg_head head)
{
	bool commented = false;

	for (fg_str line; fg_head_next_line(&head, &line);) {
		line = fg_str_trim(line);
		if (fg_str_has_at(line, 0, "Period: "))
			return fg_str_contains(head.bytes, FG_STR("Samples:"));
		commented |= fg_str_has_at(line, 0, "Comment: ") || fg_str_has_at(line, 0, "Doc: ");
		if (!commented && line.len > 0 && !fg_str_has_at(line, 0, "PeriodType:"))
			return false;
	}
	return false;
}

static void put_string(encoder *e, fg_buffer *out, unsigned field, fg_str text)
{
	const uint32_t number = fg_strings_intern(&e->strings, text);

	e->out.failed |= number == FG_NONE;
	fg_protobuf_put_number(out, field, number);
}

/* A negative number comes in two's complement. */
static bool parse_integer(fg_str text, uint64_t *value)
{
	const bool negative = fg_str_has_at(text, 0, "-");
	const fg_str digits = fg_str_from(text, negative);
	uint64_t size;

	if (!fg_scan_is_digits(digits) || !fg_scan_number(digits, &size))
		return false;
	*value = negative ? 0 - size : size;
	return true;
}

/* Takes the "12:" that starts a location or a mapping. */
static bool take_id(fg_str *line, uint64_t *id)
{
	fg_str rest = *line;
	const fg_str word = fg_scan_take_word(&rest);

	if (!fg_str_ends_with(word, FG_STR(":")) ||
	    !parse_integer(fg_str_slice(word, 0, word.len - 1), id) ||
	    !fg_str_has_at(rest, 0, "0x"))
		return false;
	fg_scan_take_word(&rest);
	*line = rest;
	return true;
}

static void close_open(encoder *e)
{
	if (e->open.len > 0)
		fg_protobuf_put_nested(&e->out,
				       e->section == SAMPLES ? FG_PPROF_SAMPLE : FG_PPROF_LOCATION,
				       &e->open);
}

/* samples/count cpu/nanoseconds[dflt] */
static bool read_types(encoder *e, fg_str line)
{
	const fg_str mark = FG_STR("[dflt]");

	if (!fg_str_contains(line, FG_STR("/")))
		return false;
	/* As stackcollapse-go.pl, count the samples of a CPU profile. A marked type overrides. */
	if (fg_str_has_at(line, 0, "samples/count"))
		put_string(e, &e->out, FG_PPROF_DEFAULT_TYPE, FG_STR("samples"));
	for (fg_str name; fg_str_next_field(&line, '/', &name); e->type_count++) {
		fg_str unit = line.len > 0 && fg_is_blank(line.data[0]) ? FG_STR("")
									: fg_scan_take_word(&line);

		name = fg_str_trim(name);
		if (fg_str_ends_with(unit, mark)) {
			unit.len -= mark.len;
			put_string(e, &e->out, FG_PPROF_DEFAULT_TYPE, name);
		}
		put_string(e, &e->part, FG_PPROF_TYPE_NAME, name);
		put_string(e, &e->part, FG_PPROF_TYPE_UNIT, unit);
		fg_protobuf_put_nested(&e->out, FG_PPROF_SAMPLE_TYPE, &e->part);
	}
	e->section = SAMPLES;
	return true;
}

/* Returns how many numbers there were, or SIZE_MAX if there was anything else. */
static size_t put_numbers(encoder *e, unsigned field, fg_str text)
{
	size_t count = 0;

	text = fg_str_trim(text);
	for (fg_str word; (word = fg_scan_take_word(&text)).len > 0; count++) {
		uint64_t value;

		if (!parse_integer(word, &value)) {
			e->part.len = 0;
			return SIZE_MAX;
		}
		fg_varint_write(&e->part, value);
	}
	fg_protobuf_put_nested(&e->open, field, &e->part);
	return count;
}

/* worker:[a] bytes:[4096] */
static bool read_labels(encoder *e, fg_str line)
{
	while (line.len > 0) {
		const char *start = memmem(line.data, line.len, ":[", 2);

		if (!start || e->open.len == 0 || !fg_str_ends_with(line, FG_STR("]")))
			return false;

		const fg_str rest = fg_str_from(line, (size_t)(start - line.data) + 2);
		const char *end = memmem(rest.data, rest.len, "] ", 2);

		if (!end ||
		    !fg_str_contains(fg_str_from(rest, (size_t)(end - rest.data)), FG_STR(":[")))
			end = rest.data + rest.len - 1;
		put_string(e, &e->part, FG_PPROF_LABEL_KEY,
			   fg_str_slice(line, 0, (size_t)(start - line.data)));
		put_string(e, &e->part, FG_PPROF_LABEL_TEXT,
			   fg_str_slice(rest, 0, (size_t)(end - rest.data)));
		fg_protobuf_put_nested(&e->open, FG_PPROF_SAMPLE_LABEL, &e->part);
		line = fg_str_trim(fg_str_from(rest, (size_t)(end - rest.data) + 1));
	}
	return true;
}

/* 1 10000000: 4 5 6 */
static bool read_sample(encoder *e, fg_str line)
{
	fg_str values;

	if (fg_str_contains(line, FG_STR(":[")))
		return read_labels(e, line);
	if (!fg_str_contains(line, FG_STR(":")) || !fg_str_next_field(&line, ':', &values))
		return false;
	close_open(e);
	if (put_numbers(e, FG_PPROF_SAMPLE_VALUES, values) == e->type_count &&
	    put_numbers(e, FG_PPROF_SAMPLE_LOCATIONS, line) != SIZE_MAX)
		return true;
	e->open.len = 0;
	return false;
}

/* Takes a final ":12" off `*text`. */
static bool take_last_number(fg_str *text, uint64_t *number)
{
	const char *colon = memrchr(text->data, ':', text->len);

	if (!colon || !parse_integer(fg_str_from(*text, (size_t)(colon - text->data) + 1), number))
		return false;
	text->len = (size_t)(colon - text->data);
	return true;
}

/* Both may hold spaces. An absolute path shows where the file starts; else it is the last word. */
static size_t end_of_name(fg_str text)
{
	for (size_t i = 0; i + 2 < text.len; i++)
		if (text.data[i] == ' ' &&
		    ((text.data[i + 1] == '/' && text.data[i + 2] != ' ') ||
		     fg_str_has_at(text, i + 2, ":/") || fg_str_has_at(text, i + 2, ":\\")))
			return i;

	const char *blank = memrchr(text.data, ' ', text.len);

	return blank ? (size_t)(blank - text.data) : 0;
}

/* NAME FILE:LINE[:COLUMN] s=START[(SYSTEM NAME)] */
static bool read_function(encoder *e, fg_str text)
{
	size_t end = 1;
	uint64_t line = 0;

	while (end < text.len &&
	       !(fg_is_digit(text.data[end - 1]) && fg_str_has_at(text, end, " s=")))
		end++;
	if (end >= text.len || e->open.len == 0)
		return false;
	text.len = end;
	if (take_last_number(&text, &line))
		take_last_number(&text, &line);
	end = end_of_name(text);

	fg_protobuf_put_number(&e->part, FG_PPROF_ID, ++e->function_count);
	put_string(e, &e->part, FG_PPROF_FUNCTION_NAME, fg_str_slice(text, 0, end));
	put_string(e, &e->part, FG_PPROF_FUNCTION_FILE, fg_str_trim(fg_str_from(text, end)));
	fg_protobuf_put_nested(&e->out, FG_PPROF_FUNCTION, &e->part);
	fg_protobuf_put_number(&e->part, FG_PPROF_LINE_FUNCTION, e->function_count);
	fg_protobuf_put_number(&e->part, FG_PPROF_LINE_NUMBER, line);
	fg_protobuf_put_nested(&e->open, FG_PPROF_LOCATION_LINE, &e->part);
	return true;
}

/* 5: 0x4e2da6 M=1 FUNCTION, and a line for each function that it is inlined in. */
static bool read_location(encoder *e, fg_str line)
{
	uint64_t id;

	if (take_id(&line, &id)) {
		close_open(e);
		fg_protobuf_put_number(&e->open, FG_PPROF_ID, id);
		if (fg_str_has_at(line, 0, "M=") &&
		    parse_integer(fg_str_from(fg_scan_take_word(&line), 2), &id))
			fg_protobuf_put_number(&e->open, FG_PPROF_LOCATION_MAPPING, id);
		if (fg_str_has_at(line, 0, "[F]"))
			fg_scan_take_word(&line);
	}
	if (fg_str_equal(line, FG_STR("??")) && e->open.len > 0) {
		fg_protobuf_put_bytes(&e->open, FG_PPROF_LOCATION_LINE, FG_STR(""));
		return true;
	}
	return line.len == 0 || read_function(e, line);
}

/* 1: 0x400000/0x4e4000/0x0 FILE BUILD_ID [FN], where each of the last three may be empty. */
static bool read_mapping(encoder *e, fg_str line)
{
	uint64_t id;

	if (!take_id(&line, &id))
		return false;

	size_t end = line.len;

	while (end >= 4 && line.data[end - 4] == '[' && line.data[end - 1] == ']')
		end -= 4;
	line = fg_str_trim(fg_str_slice(line, 0, end));
	for (end = line.len; end > 0 && fg_is_hex_digit(line.data[end - 1]);)
		end--;
	if (end == 0 || fg_is_blank(line.data[end - 1]))
		line = fg_str_trim(fg_str_slice(line, 0, end));
	fg_protobuf_put_number(&e->part, FG_PPROF_ID, id);
	put_string(e, &e->part, FG_PPROF_MAPPING_FILE, line);
	fg_protobuf_put_nested(&e->out, FG_PPROF_MAPPING, &e->part);
	return true;
}

static bool read_line(encoder *e, fg_str line)
{
	if ((e->section == SAMPLES && fg_str_equal(line, FG_STR("Locations"))) ||
	    (e->section == LOCATIONS && fg_str_equal(line, FG_STR("Mappings")))) {
		close_open(e);
		e->section++;
		return true;
	}
	switch (e->section) {
	case HEADER:
		if (fg_str_equal(line, FG_STR("Samples:")))
			e->section = TYPES;
		return true;
	case TYPES:
		return read_types(e, line);
	case SAMPLES:
		return read_sample(e, line);
	case LOCATIONS:
		return read_location(e, line);
	default:
		return read_mapping(e, line);
	}
}

static fg_status encode(encoder *e, fg_error *error)
{
	fg_input *input = e->reading->input;

	e->out.failed = fg_strings_intern(&e->strings, FG_STR("")) == FG_NONE;
	for (fg_str line; fg_input_next_line(input, &line);) {
		line = fg_str_trim(line);
		if (e->section > HEADER && fg_str_equal(line, FG_STR("Samples:")))
			return fg_input_fail(input, error,
					     "a second profile starts; give each as a file");
		if (line.len > 0 && !read_line(e, line) &&
		    (!input->unterminated || e->section == MAPPINGS))
			fg_reading_skip(e->reading, line, "expected a sample, location or mapping");
	}
	if (e->section < LOCATIONS)
		return fg_input_fail(
			input, error,
			"the text is cut short before its Locations, which hold the names");
	close_open(e);
	for (size_t i = 0; i < e->strings.count; i++)
		fg_protobuf_put_bytes(&e->out, FG_PPROF_STRING, e->strings.items[i]);
	if (e->section == LOCATIONS) {
		fg_reading_cut(e->reading, "in its Locations");
		/* The encoding is cut too, so that missing locations become [unknown]. */
		fg_varint_write(&e->out, FG_PPROF_LOCATION << 3);
	}
	return e->out.failed ? fg_fail_memory(error) : FG_OK;
}

static fg_status read_raw(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	encoder e = {.reading = reading};
	fg_status status = encode(&e, error);

	if (status == FG_OK)
		status = fg_pprof_decode(reading, fg_buffer_str(&e.out), profile, error);
	/* Counts of samples are what stackcollapse-go.pl writes, so they keep its bytes. */
	for (size_t i = 0; status == FG_OK && i < (*profile)->column_count; i++)
		(*profile)->measures[i].stated =
			strcmp((*profile)->measures[i].unit, "samples") != 0;
	fg_strings_free(&e.strings);
	fg_buffer_free(&e.out);
	fg_buffer_free(&e.part);
	fg_buffer_free(&e.open);
	return status;
}

static bool probe(fg_head head)
{
	return is_raw(head) || fg_pprof_is_traces(head);
}

static fg_status read_text(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	return fg_pprof_is_traces(reading->head) ? fg_pprof_read_traces(reading, profile, error)
						 : read_raw(reading, profile, error);
}

const fg_reader fg_reader_pprof_raw = {
	.name = "pprof-raw",
	.traits = FG_SUMMED | FG_TAKES_LABELS,
	.description = "`go tool pprof -raw` or `-traces` text",
	.probe = probe,
	.read = read_text,
};
