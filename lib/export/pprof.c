#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "lib/base/utf8.h"
#include "lib/base/varint.h"
#include "lib/export/export.h"
#include "lib/export/pprof_fields.h"
#include "lib/export/protobuf_writer.h"
#include "lib/export/stacks.h"
#include "lib/names/names.h"
#include "lib/names/spelling.h"
#include "lib/profile/amount.h"

enum {
	CHUNK_SIZE = 64 * 1024,
	GZIP_WINDOW_BITS = 15 + 16,
	GZIP_MEMORY_LEVEL = 8,
};

/* A function or a mapping: its name and its file, or its file and its build id. */
typedef struct string_pair {
	uint32_t first, second;
} string_pair;

/* How a frame is written. Ids count from 1. */
typedef struct frame_ids {
	uint32_t function, mapping;
	uint32_t spelling; /* The string of its name, if that shows a file or a line. */
	uint32_t function_length, line;
	uint8_t kind;
	bool is_location; /* Somewhere it has no inlined callee, and so it is a location alone. */
} frame_ids;

typedef struct pprof_writer {
	const fg_profile *profile;
	fg_output *output;
	fg_stacks stacks;
	frame_ids *frames; /* As in `stacks`. */
	fg_strings strings;
	fg_strings functions, mappings; /* Each item is a string_pair. */
	fg_strings inline_groups;	/* Each item is an array of frames, outermost first. */
	z_stream gzip;
	fg_buffer plain, message, part; /* `plain` is what awaits compression. */
	uint64_t scale;			/* Written units for each of the profile's. */
	size_t rounded;			/* How many weights were. */
} pprof_writer;

static void compress_plain(pprof_writer *w, int flush)
{
	fg_str rest = fg_buffer_str(&w->plain);
	char chunk[CHUNK_SIZE];

	do {
		const size_t taken = rest.len < CHUNK_SIZE ? rest.len : CHUNK_SIZE;

		w->gzip.next_in = (const Bytef *)rest.data;
		w->gzip.avail_in = (uInt)taken;
		rest = fg_str_from(rest, taken);
		do {
			w->gzip.next_out = (Bytef *)chunk;
			w->gzip.avail_out = sizeof chunk;
			deflate(&w->gzip, rest.len > 0 ? Z_NO_FLUSH : flush);
			fg_buffer_add(&w->output->buffer,
				      (fg_str){chunk, sizeof chunk - w->gzip.avail_out});
			fg_output_drain(w->output);
		} while (w->gzip.avail_out == 0);
	} while (rest.len > 0);
	w->plain.len = 0;
}

static void end_message(pprof_writer *w, unsigned field)
{
	fg_protobuf_put_nested(&w->plain, field, &w->message);
	if (w->plain.len >= CHUNK_SIZE)
		compress_plain(w, Z_NO_FLUSH);
}

static uint32_t intern(pprof_writer *w, fg_strings *strings, fg_str text)
{
	const uint32_t number = fg_strings_intern(strings, text);

	w->plain.failed |= number == FG_NONE;
	return number;
}

static void put_string(pprof_writer *w, fg_buffer *out, unsigned field, fg_str text)
{
	fg_protobuf_put_number(out, field, intern(w, &w->strings, text));
}

/* Fractions of a time are kept by counting nanoseconds, if those fit. */
static uint64_t choose_scale(const fg_profile *profile)
{
	const fg_unit unit = fg_unit_of(profile);
	const uint64_t scale = unit.dimension == FG_DIMENSION_TIME ? (uint64_t)unit.factor : 1;
	bool fractional = false;

	for (size_t column = 0; column < profile->column_count; column++) {
		if (profile->columns[column].total.whole >= INT64_MAX / scale)
			return 1;
		for (size_t node = 0; node < profile->node_count; node++)
			fractional |= profile->columns[column].self[node].fraction != 0;
	}
	return fractional ? scale : 1;
}

static void write_measure(pprof_writer *w)
{
	const size_t columns = w->profile->column_count;
	fg_measure measures[FG_MOST_COLUMNS];
	const fg_measure *last = &measures[columns - 1];

	memcpy(measures, w->profile->measures, sizeof measures);
	for (size_t column = 0; column < columns && w->scale > 1; column++) {
		fg_measure_set_name(measures[column].unit, FG_STR("nanoseconds"));
		if (!fg_weight_scale(&measures[column].scaled_from, w->scale))
			measures[column].scaled_from = fg_weight_of(0);
		if (!fg_weight_scale(&measures[column].left_out, w->scale))
			measures[column].left_out = fg_weight_of(0);
	}

	const bool counts = !*last->unit || strcmp(last->unit, "samples") == 0;
	const char *unnamed = counts ? "samples" : last->unit;

	put_string(w, &w->message, FG_PPROF_TYPE_NAME,
		   fg_str_of(*last->event ? last->event : unnamed));
	put_string(w, &w->message, FG_PPROF_TYPE_UNIT, fg_str_of(counts ? "count" : last->unit));
	end_message(w, FG_PPROF_SAMPLE_TYPE);
	if (fg_measure_is_telling(&measures[0]) || fg_measure_is_telling(last))
		fg_measure_write(&w->message, measures, columns);
	end_message(w, FG_PPROF_MEASURE);
}

static void write_comment(pprof_writer *w)
{
	const size_t columns = w->profile->column_count;
	const fg_measure *measures = w->profile->measures;
	fg_buffer text = {0};

	if (!fg_measure_is_incomplete(&measures[0]) &&
	    !fg_measure_is_incomplete(&measures[columns - 1]))
		return;
	fg_buffer_add_text(&text, FG_PPROF_INCOMPLETE);
	fg_measure_write_missing(&text, measures, columns);
	put_string(w, &w->plain, FG_PPROF_COMMENT, fg_buffer_str(&text));
	w->plain.failed |= text.failed;
	fg_buffer_free(&text);
}

/* Hands what was rounded off to the next stack, so that errors do not pile up: the total, and that
 * of any subtree, is off by less than 1. */
static uint64_t round_weight(pprof_writer *w, fg_weight weight, uint64_t *carried)
{
	const uint64_t step = FG_WEIGHT_ONE / w->scale;
	const uint64_t remainder = weight.fraction % step * w->scale;
	const uint64_t carry = (*carried + remainder) / FG_WEIGHT_ONE;

	*carried = (*carried + remainder) % FG_WEIGHT_ONE;
	w->rounded += remainder != 0;
	return weight.whole * w->scale + weight.fraction / step + carry;
}

/* Readers take every line of a location but the last for an inlined call, except in the kernel. */
static bool is_inlined_in(const frame_ids *callee, const frame_ids *caller)
{
	return callee->kind == FG_KIND_INLINED && callee->mapping == caller->mapping &&
	       caller->kind != FG_KIND_KERNEL && caller->kind != FG_KIND_THREAD;
}

/* A location is a frame with the calls that are inlined in it. Those of one frame have its id, and
 * the others follow. */
static void add_locations(pprof_writer *w)
{
	const uint32_t *path = w->stacks.path;

	for (size_t end = w->stacks.depth, start; end > 0; end = start) {
		for (start = end - 1; start > 0 && is_inlined_in(&w->frames[path[start]],
								 &w->frames[path[start - 1]]);)
			start--;

		const fg_str group = {(const char *)&path[start], (end - start) * sizeof *path};
		const bool is_alone = end - start == 1;

		w->frames[path[start]].is_location |= is_alone;
		fg_varint_write(&w->part,
				1 + (is_alone ? path[start]
					      : w->stacks.frame_count +
							intern(w, &w->inline_groups, group)));
	}
}

static void write_samples(pprof_writer *w, size_t column)
{
	const bool is_base = column + 1 < w->profile->column_count;
	uint64_t carried = FG_WEIGHT_ONE / 2;

	while (fg_stacks_next(&w->stacks)) {
		const uint64_t value =
			round_weight(w, fg_stacks_weight(&w->stacks, column), &carried);

		add_locations(w);
		fg_protobuf_put_nested(&w->message, FG_PPROF_SAMPLE_LOCATIONS, &w->part);
		fg_varint_write(&w->part, is_base ? 0 - value : value);
		fg_protobuf_put_nested(&w->message, FG_PPROF_SAMPLE_VALUES, &w->part);
		if (is_base) {
			put_string(w, &w->part, FG_PPROF_LABEL_KEY, FG_STR(FG_PPROF_BASE_LABEL));
			put_string(w, &w->part, FG_PPROF_LABEL_TEXT, FG_STR("true"));
			fg_protobuf_put_nested(&w->message, FG_PPROF_SAMPLE_LABEL, &w->part);
		}
		end_message(w, FG_PPROF_SAMPLE);
	}
}

static uint32_t id_of_pair(pprof_writer *w, fg_strings *pairs, fg_str first, fg_str second)
{
	const uint32_t first_string = intern(w, &w->strings, first);
	const string_pair pair = {first_string, intern(w, &w->strings, second)};

	return intern(w, pairs, (fg_str){(const char *)&pair, sizeof pair}) + 1;
}

static string_pair pair_of_id(const fg_strings *pairs, size_t id)
{
	string_pair pair;

	memcpy(&pair, pairs->items[id - 1].data, sizeof pair);
	return pair;
}

/* Where a name gives the line that defines the function, it stays whole. pprof would otherwise show
 * all anonymous functions as one. */
static frame_ids number_frame(pprof_writer *w, size_t number)
{
	const fg_frame_text frame = fg_stacks_frame(&w->stacks, number, &w->part);
	const fg_frame_text source = fg_frame_with_source(&frame);
	const fg_name_parts parts = fg_frame_parse(&frame);
	frame_ids ids = {.function_length = (uint32_t)frame.function.len,
			 .line = source.line,
			 .kind = (uint8_t)frame.kind};

	if (parts.is_source)
		ids.spelling = intern(w, &w->strings, fg_buffer_str(&w->part));
	if (parts.is_source &&
	    (parts.spelling == FG_SPELLING_LINES || parts.spelling == FG_SPELLING_SCRIPT)) {
		w->part.len = 0;
		fg_buffer_add(&w->part, parts.function);
	}
	ids.function = id_of_pair(w, &w->functions, fg_buffer_str(&w->part), source.file);
	ids.mapping = id_of_pair(w, &w->mappings,
				 frame.module_path.len > 0 ? frame.module_path : frame.module,
				 frame.build_id);
	w->part.len = 0;
	return ids;
}

/* `frames` is an array of their numbers, outermost first. */
static void write_location(pprof_writer *w, size_t id, fg_str frames)
{
	uint32_t number;

	memcpy(&number, frames.data, sizeof number);
	const frame_ids *outermost = &w->frames[number];

	fg_protobuf_put_number(&w->message, FG_PPROF_ID, id);
	fg_protobuf_put_number(&w->message, FG_PPROF_LOCATION_MAPPING, outermost->mapping);
	for (size_t at = frames.len; at > 0; at -= sizeof number) {
		memcpy(&number, frames.data + at - sizeof number, sizeof number);
		const frame_ids *frame = &w->frames[number];

		fg_protobuf_put_number(&w->part, FG_PPROF_LINE_FUNCTION, frame->function);
		fg_protobuf_put_number(&w->part, FG_PPROF_LINE_NUMBER, frame->line);
		fg_protobuf_put_number(&w->part, FG_PPROF_LINE_FUNCTION_LENGTH,
				       frame->function_length);
		fg_protobuf_put_number(&w->part, FG_PPROF_LINE_SPELLING, frame->spelling);
		fg_protobuf_put_nested(&w->message, FG_PPROF_LOCATION_LINE, &w->part);
	}
	fg_protobuf_put_number(&w->message, FG_PPROF_LOCATION_KIND, outermost->kind);
	end_message(w, FG_PPROF_LOCATION);
}

/* With no system name, pprof leaves the name alone. */
static void write_function(pprof_writer *w, size_t id)
{
	const string_pair function = pair_of_id(&w->functions, id);

	fg_protobuf_put_number(&w->message, FG_PPROF_ID, id);
	fg_protobuf_put_number(&w->message, FG_PPROF_FUNCTION_NAME, function.first);
	fg_protobuf_put_number(&w->message, FG_PPROF_FUNCTION_FILE, function.second);
	end_message(w, FG_PPROF_FUNCTION);
}

static void write_mapping(pprof_writer *w, size_t id, bool has_lines)
{
	const string_pair mapping = pair_of_id(&w->mappings, id);

	fg_protobuf_put_number(&w->message, FG_PPROF_ID, id);
	fg_protobuf_put_number(&w->message, FG_PPROF_MAPPING_FILE, mapping.first);
	fg_protobuf_put_number(&w->message, FG_PPROF_MAPPING_BUILD_ID, mapping.second);
	fg_protobuf_put_number(&w->message, FG_PPROF_MAPPING_HAS_FUNCTIONS, true);
	fg_protobuf_put_number(&w->message, FG_PPROF_MAPPING_HAS_FILES, has_lines);
	fg_protobuf_put_number(&w->message, FG_PPROF_MAPPING_HAS_LINES, has_lines);
	end_message(w, FG_PPROF_MAPPING);
}

static bool is_executable(const pprof_writer *w, size_t mapping)
{
	const fg_str path = w->strings.items[pair_of_id(&w->mappings, mapping).first];

	return path.len > 0 && path.data[0] != '[' && !fg_module_is_library(path);
}

/* pprof takes the first mapping for the program, so executables go first. */
static void write_mappings(pprof_writer *w)
{
	bool *has_lines = calloc(w->mappings.count + 1, sizeof *has_lines);

	w->plain.failed |= !has_lines;
	for (size_t i = 0; has_lines && i < w->stacks.frame_count; i++)
		has_lines[w->frames[i].mapping] |= w->frames[i].line > 0;
	for (int pass = 0; has_lines && pass < 2; pass++)
		for (size_t id = 1; id <= w->mappings.count; id++)
			if (is_executable(w, id) == (pass == 0))
				write_mapping(w, id, has_lines[id]);
	free(has_lines);
}

static void write_profile(pprof_writer *w)
{
	const size_t frame_count = w->stacks.frame_count;

	intern(w, &w->strings, FG_STR(""));
	write_measure(w);
	write_comment(w);
	for (size_t i = 0; i < frame_count; i++)
		w->frames[i] = number_frame(w, i);
	if (w->plain.failed)
		return;
	for (size_t column = 0; column < w->profile->column_count; column++)
		write_samples(w, column);
	for (uint32_t i = 0; i < frame_count; i++) {
		if (i < w->functions.count)
			write_function(w, i + 1);
		if (w->frames[i].is_location)
			write_location(w, i + 1, (fg_str){(const char *)&i, sizeof i});
	}
	for (size_t i = 0; i < w->inline_groups.count; i++)
		write_location(w, frame_count + i + 1, w->inline_groups.items[i]);
	write_mappings(w);
	/* Strict decoders refuse a string that is not UTF-8. */
	for (size_t i = 0; i < w->strings.count; i++) {
		fg_utf8_add_printable(&w->message, w->strings.items[i]);
		end_message(w, FG_PPROF_STRING);
	}
	compress_plain(w, Z_FINISH);
}

fg_status fg_pprof_write(const fg_profile *profile, const fg_notes *notes, fg_output *output,
			 fg_error *error)
{
	pprof_writer w = {.profile = profile, .output = output, .scale = choose_scale(profile)};

	for (size_t column = 0; column < profile->column_count; column++)
		if (fg_weight_compare(profile->columns[column].total, fg_weight_of(INT64_MAX)) > 0)
			return fg_fail(error, FG_BAD_INPUT,
				       "the total is above 2^63 - 1, the most that pprof holds; "
				       "--format folded and speedscope hold more");
	if (deflateInit2(&w.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return fg_fail_memory(error);

	fg_status status = fg_stacks_start(&w.stacks, profile, error);

	w.frames = calloc(w.stacks.frame_count + 1, sizeof *w.frames);
	if (status == FG_OK && w.frames)
		write_profile(&w);
	if (!w.frames || w.plain.failed || w.part.failed)
		status = fg_fail_memory(error);
	if (status == FG_OK && w.rounded > 0)
		fg_note(notes,
			"pprof holds whole numbers: rounded %zu weight%s up or down, keeping the "
			"total within 0.5; --format speedscope keeps fractions",
			w.rounded, w.rounded == 1 ? "" : "s");
	deflateEnd(&w.gzip);
	fg_stacks_free(&w.stacks);
	fg_strings_free(&w.strings);
	fg_strings_free(&w.functions);
	fg_strings_free(&w.mappings);
	fg_strings_free(&w.inline_groups);
	free(w.frames);
	fg_buffer_free(&w.plain);
	fg_buffer_free(&w.message);
	fg_buffer_free(&w.part);
	return status;
}
