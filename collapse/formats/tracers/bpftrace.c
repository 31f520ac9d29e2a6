/* bpftrace's maps. An entry is `@name[KEY, KEY]: VALUE`, where a stack key spans lines. */
#include <stdlib.h>

#include "collapse/decode/json.h"
#include "collapse/formats/table.h"
#include "collapse/formats/tracers/reprints.h"
#include "collapse/formats/tracers/tally.h"
#include "collapse/metrics.h"
#include "collapse/symbol_text.h"

typedef struct bpftrace {
	fg_stack_counts tally;
	fg_strings names; /* Of the maps, numbered as `maps`. */
	fg_metric *maps;
	size_t map_capacity;
	uint32_t counted;     /* The map that makes the profile, or FG_NONE so far. */
	fg_reprints reprints; /* Of that map. */
	bool print_ended;     /* Since its last entry. */

	uint32_t map;	    /* Of the open entry, or FG_NONE. */
	bool has_stack;	    /* Be it an empty one. */
	size_t stack_start; /* The depth at which the entry's latest stack began. */
} bpftrace;

/* Takes `@name` off the text. */
static bool take_map_name(fg_str *text, fg_str *name)
{
	size_t end = 1;

	if (!fg_str_has_at(*text, 0, "@"))
		return false;
	while (end < text->len && (fg_is_letter(text->data[end]) || fg_is_digit(text->data[end]) ||
				   text->data[end] == '_'))
		end++;
	*name = fg_str_slice(*text, 0, end);
	*text = fg_str_from(*text, end);
	return fg_str_has_at(*text, 0, "[") || fg_str_has_at(*text, 0, ":");
}

/* With -f json, each line is a document. */
static bool is_json_record(fg_str text)
{
	return fg_scan_take(&text, "{\"type\":") && fg_str_contains(text, FG_STR("\"data\":"));
}

static bool probe(fg_head head)
{
	fg_str line, name;

	while (fg_listing_probe_line(&head, &line)) {
		fg_str text = fg_str_trim(line);

		if (is_json_record(text) && (fg_str_contains(text, FG_STR("\"attached_probes\"")) ||
					     fg_str_contains(text, FG_STR("{\"@"))))
			return true;
		if (take_map_name(&text, &name) && fg_scan_take(&text, "[") &&
		    (text.len == 0 || fg_str_ends_with(text, FG_STR(",")) ||
		     fg_str_contains(text, FG_STR("]: "))))
			return true;
	}
	return false;
}

static fg_status open_entry(bpftrace *reader, fg_str name, fg_error *error)
{
	const char *wanted = reader->tally.builder.reading->options->metric;

	/* --metric may leave out the @. */
	if (wanted && *wanted != '@' && name.len > 1)
		name = fg_str_from(name, 1);
	reader->map = FG_INTERN_WITH(&reader->names, name, reader->maps, reader->map_capacity,
				     (fg_metric){.unit = FG_STR("counts")});
	if (reader->map == FG_NONE)
		return fg_fail_memory(error);
	reader->maps[reader->map].name = reader->names.items[reader->map];
	if (wanted && fg_str_equal(name, fg_str_of(wanted)))
		reader->counted = reader->map;
	reader->has_stack = false;
	reader->stack_start = 0;
	fg_stack_counts_drop(&reader->tally);
	return FG_OK;
}

static void reverse(uint32_t *frames, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		const uint32_t frame = frames[i];

		frames[i] = frames[count - 1 - i];
		frames[count - 1 - i] = frame;
	}
}

/* The kernel is called by the program, whichever of the two keys comes first. */
static void end_stack_key(bpftrace *reader)
{
	fg_builder *builder = &reader->tally.builder;
	const size_t start = reader->stack_start, length = builder->depth - start;

	if (fg_stack_counts_mark_kernel(&reader->tally, start) && start > 0 &&
	    builder->stack[0] != FG_NONE &&
	    builder->profile->frames[builder->stack[0]].kind != FG_KIND_KERNEL) {
		reverse(builder->stack, builder->depth);
		reverse(builder->stack, length);
		reverse(builder->stack + length, start);
	}
	reader->stack_start = builder->depth;
}

/* Takes a key off `*keys`. Brackets hold their commas, as in a tuple or a C++ name. In text, a
 * space follows each comma between keys. */
static fg_str take_key(fg_str *keys, bool spaced)
{
	const fg_str all = *keys;
	size_t depth = 0, end = all.len;

	for (size_t at = 0; at < all.len; at++) {
		depth += fg_is_one_of(all.data[at], "(<");
		depth -= depth > 0 && fg_is_one_of(all.data[at], ")>");
		if (all.data[at] == ',' && depth == 0 &&
		    (!spaced || at == 0 || fg_str_has_at(all, at, ", "))) {
			end = at;
			break;
		}
	}
	/* A final comma comes before a stack, even if a name was cut off within its brackets. */
	if (end == all.len && fg_str_ends_with(all, FG_STR(",")))
		end--;
	*keys = fg_str_from(all, end + (end < all.len));
	return fg_str_trim(fg_str_slice(all, 0, end));
}

/* An empty key is a stack, which is either empty or on other lines. */
static void add_keys(bpftrace *reader, fg_str keys, bool spaced)
{
	keys = fg_str_trim(keys);
	if (keys.len == 0 || fg_str_ends_with(keys, FG_STR(",")))
		reader->has_stack = true;
	while (keys.len > 0) {
		const fg_str key = take_key(&keys, spaced);

		if (key.len > 0)
			fg_stack_counts_add_key(&reader->tally, key);
		else
			reader->has_stack = true;
	}
}

static fg_status close_entry(bpftrace *reader, fg_str value, fg_error *error)
{
	fg_reading *reading = reader->tally.builder.reading;
	const uint32_t map = reader->map;
	fg_weight weight;

	reader->map = FG_NONE;
	/* stats() prints "count 2, average 3, total 6". */
	(void)fg_scan_cut_last(&(fg_str){value.data, value.len}, ", total ", &value);
	if (reader->counted == FG_NONE && reader->has_stack && !reading->options->metric &&
	    value.len > 0)
		reader->counted = map;
	/* The total only informs, so it may stop short of an overflow. */
	if (fg_weight_parse(value, &weight) == FG_WEIGHT_VALID)
		(void)fg_weight_add(&reader->maps[map].total, weight);
	if (value.len == 0 && reading->input->unterminated)
		fg_reading_cut(reading, "before a value");
	if (map != reader->counted) {
		fg_stack_counts_drop(&reader->tally);
		return FG_OK;
	}
	if (reader->print_ended &&
	    !fg_reprints_end_print(&reader->reprints, reader->tally.builder.profile))
		return fg_fail_memory(error);
	reader->print_ended = false;
	return fg_stack_counts_count(&reader->tally, value, error);
}

/* Reads what stands before, between or after an entry's stacks. */
static fg_status read_keys(bpftrace *reader, fg_str text, fg_error *error)
{
	fg_str value;
	const bool closes = fg_scan_cut_last(&text, "]:", &value);

	end_stack_key(reader);
	add_keys(reader, text, true);
	return closes ? close_entry(reader, fg_str_trim(value), error) : FG_OK;
}

/* SYMBOL+OFFSET, or ADDRESS SYMBOL+OFFSET (MODULE) in perf mode, or an address. */
static void push_frame(fg_stack_counts *tally, fg_str line)
{
	fg_str text = fg_str_trim(line), symbol = text;
	fg_location location = {0};

	if (fg_scan_take_address(&symbol, 4) && symbol.len > 0) {
		text = symbol;
		(void)fg_symbol_cut_module(&text, &location.module);
	}
	location.name = fg_stack_counts_name(tally, text);
	fg_stack_counts_push_line(tally, line, &location);
}

/* A JSON key holds the text that would stand between the brackets. */
static void read_json_key(bpftrace *reader, fg_str key)
{
	fg_str line = key;

	(void)fg_str_next_field(&key, '\n', &line);
	add_keys(reader, line, false);
	while (fg_str_next_field(&key, '\n', &line)) {
		if (fg_str_has_at(line, 0, ",")) {
			end_stack_key(reader);
			add_keys(reader, line, false);
		} else if (line.len > 0) {
			push_frame(&reader->tally, line);
		}
	}
	end_stack_key(reader);
}

static void read_json_map(bpftrace *reader, fg_json *json, fg_str name)
{
	fg_error error;
	fg_str key;

	if (!fg_json_if_object(json))
		return;
	while (fg_json_next_key(json, &key)) {
		fg_json_adopt(json, open_entry(reader, name, &error), &error);
		if (!fg_json_ok(json))
			return;
		read_json_key(reader, key);

		const fg_str value =
			fg_json_peek(json) == FG_JSON_NUMBER ? fg_json_string(json) : FG_STR("");

		if (fg_json_ok(json))
			fg_json_adopt(json, close_entry(reader, value, &error), &error);
	}
}

static fg_status read_json_record(bpftrace *reader, fg_str text, fg_error *error)
{
	fg_reading *reading = reader->tally.builder.reading;
	fg_buffer name = {0};
	fg_input input;
	fg_json json;
	fg_str key;

	fg_input_open_memory(&input, text);
	fg_input_limit(&input, &reading->options->limits);
	input.line = reading->input->line - 1;
	fg_json_open(&json, &input);
	for (bool open = fg_json_object(&json); open && fg_json_next_key(&json, &key);) {
		if (!fg_json_if_object(&json))
			continue;
		while (fg_json_next_key(&json, &key)) {
			fg_buffer_set(&name, key);
			reader->tally.builder.failed |= name.failed;
			if (fg_str_equal(key, FG_STR("events")))
				fg_stack_counts_lose(&reader->tally, fg_json_weight(&json).whole);
			else if (fg_str_has_at(key, 0, "@"))
				read_json_map(reader, &json, fg_buffer_str(&name));
		}
	}
	const fg_status status = fg_json_finish(&json, reading, error);

	fg_input_close(&input);
	fg_buffer_free(&name);
	return status;
}

static fg_status read_line(bpftrace *reader, fg_str line, fg_error *error)
{
	static const char *const chatter[] = {"Attaching ", "Attached ", "^C", NULL};
	fg_stack_counts *tally = &reader->tally;
	fg_str text = fg_str_trim(line), rest = text, name;
	uint64_t lost;

	/* The entries of one print stand together, or in one JSON record. */
	reader->print_ended |= reader->map == FG_NONE && !fg_str_has_at(text, 0, "@") &&
			       !fg_str_has_at(text, 0, "Lost ");
	/* Another run starts with empty maps. */
	if (reader->print_ended && !fg_weight_is_zero(tally->builder.profile->columns[0].total) &&
	    (fg_str_has_at(text, 0, "Attach") ||
	     fg_str_contains(text, FG_STR("\"attached_probes\""))))
		reader->reprints.cleared = true;
	if (text.len == 0)
		return FG_OK;
	if (is_json_record(text))
		return read_json_record(reader, text, error);
	if (take_map_name(&rest, &name)) {
		if (!fg_scan_take(&rest, "["))
			return FG_OK; /* A map without keys. */
		if (reader->map != FG_NONE)
			fg_reading_skip(tally->builder.reading, line,
					"the entry above has no value");
		const fg_status status = open_entry(reader, name, error);

		return status == FG_OK ? read_keys(reader, rest, error) : status;
	}
	rest = text;
	if (fg_scan_take(&rest, "Lost ") && fg_scan_take_number(&rest, &lost))
		fg_stack_counts_lose(tally, lost);
	else if (reader->map != FG_NONE && fg_is_one_of(text.data[0], ",]"))
		return read_keys(reader, text, error);
	else if (reader->map != FG_NONE &&
		 (fg_scan_indent(line) > 0 || !fg_str_contains(text, FG_STR(" "))))
		push_frame(tally, line);
	else if (!fg_scan_starts_with_any(text, chatter))
		fg_reading_skip(tally->builder.reading, line, "expected a map with a number");
	return FG_OK;
}

static fg_status choose_map(bpftrace *reader, fg_error *error)
{
	fg_reading *reading = reader->tally.builder.reading;
	size_t chosen;

	if (reader->names.count == 0)
		return FG_OK;
	if (reader->counted == FG_NONE && !reading->options->metric)
		return fg_fail(error, FG_BAD_INPUT,
			       "no bpftrace map has a stack in its key and a number as its value");
	const fg_status status = fg_reading_choose_metric(
		reading, reader->maps, reader->names.count,
		reader->counted == FG_NONE ? 0 : reader->counted, &chosen, error);

	/* Other formats let the case differ, but here the entries have gone by. */
	if (status == FG_OK && chosen != reader->counted)
		return fg_fail(error, FG_BAD_INPUT, "has no map named %s; it has %s",
			       reading->options->metric,
			       fg_excerpt_of(reader->maps[chosen].name).text);
	return status;
}

static fg_status read_bpftrace(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	bpftrace reader = {.counted = FG_NONE, .map = FG_NONE};
	fg_status status = fg_stack_counts_start(&reader.tally, reading, profile, error);
	fg_str line;

	while (status == FG_OK && fg_stack_counts_next_line(&reader.tally, &line))
		status = read_line(&reader, line, error);
	if (reader.map != FG_NONE)
		fg_reading_cut(reading, "in the middle of a stack");
	if (status == FG_OK)
		status = choose_map(&reader, error);
	if (status == FG_OK && reader.reprints.count > 0 &&
	    !fg_reprints_end_print(&reader.reprints, *profile))
		status = fg_fail_memory(error);
	if (status == FG_OK)
		status = fg_reprints_check(&reader.reprints, reading->notes, error);
	fg_stack_counts_finish(&reader.tally);
	free(reader.reprints.nodes);
	fg_strings_free(&reader.names);
	free(reader.maps);
	return status;
}

const fg_reader fg_reader_bpftrace = {
	.name = "bpftrace",
	.traits = FG_SUMMED,
	.description = "a bpftrace map of stacks",
	.probe = probe,
	.read = read_bpftrace,
};
