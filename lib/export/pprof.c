#define ZLIB_CONST
#include <zlib.h>

#include "lib/base/utf8.h"
#include "lib/base/varint.h"
#include "lib/export/export.h"
#include "lib/export/pprof_fields.h"
#include "lib/export/protobuf_writer.h"
#include "lib/export/stacks.h"
#include "lib/profile/amount.h"

enum {
	CHUNK_SIZE = 64 * 1024,
	GZIP_WINDOW_BITS = 15 + 16,
	GZIP_MEMORY_LEVEL = 8,
};

typedef struct writer {
	const fg_profile *profile;
	fg_output *output;
	fg_stacks stacks;
	fg_strings strings, modules;
	z_stream gzip;
	fg_buffer plain, message, part; /* `plain` is what awaits compression. */
	uint64_t scale;			/* Written units for each of the profile's. */
	size_t rounded;			/* How many weights were. */
} writer;

static void compress_plain(writer *w, int flush)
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

static void end_message(writer *w, unsigned field)
{
	fg_protobuf_put_nested(&w->plain, field, &w->message);
	if (w->plain.len >= CHUNK_SIZE)
		compress_plain(w, Z_NO_FLUSH);
}

static uint32_t intern(writer *w, fg_strings *strings, fg_str text)
{
	const uint32_t number = fg_strings_intern(strings, text);

	w->plain.failed |= number == FG_NONE;
	return number;
}

static void put_string(writer *w, fg_buffer *out, unsigned field, fg_str text)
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

static void write_measure(writer *w)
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

static void write_comment(writer *w)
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
static uint64_t round_weight(writer *w, fg_weight weight, uint64_t *carried)
{
	const uint64_t step = FG_WEIGHT_ONE / w->scale;
	const uint64_t remainder = weight.fraction % step * w->scale;
	const uint64_t carry = (*carried + remainder) / FG_WEIGHT_ONE;

	*carried = (*carried + remainder) % FG_WEIGHT_ONE;
	w->rounded += remainder != 0;
	return weight.whole * w->scale + weight.fraction / step + carry;
}

static void write_samples(writer *w, size_t column)
{
	const bool is_base = column + 1 < w->profile->column_count;
	uint64_t carried = FG_WEIGHT_ONE / 2;

	while (fg_stacks_next(&w->stacks)) {
		const uint64_t value =
			round_weight(w, fg_stacks_weight(&w->stacks, column), &carried);

		for (size_t i = w->stacks.depth; i-- > 0;)
			fg_varint_write(&w->part, (uint64_t)w->stacks.path[i] + 1);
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

/* A frame is one function and one location. With no system name, pprof leaves the name alone. */
static void write_frame(writer *w, size_t number)
{
	const fg_frame_text frame = fg_stacks_frame(&w->stacks, number, &w->part);

	fg_protobuf_put_number(&w->message, FG_PPROF_ID, number + 1);
	put_string(w, &w->message, FG_PPROF_FUNCTION_NAME, fg_buffer_str(&w->part));
	end_message(w, FG_PPROF_FUNCTION);
	w->part.len = 0;

	fg_protobuf_put_number(&w->message, FG_PPROF_ID, number + 1);
	fg_protobuf_put_number(&w->message, FG_PPROF_LOCATION_MAPPING,
			       (uint64_t)intern(w, &w->modules, frame.module) + 1);
	fg_protobuf_put_number(&w->part, FG_PPROF_LINE_FUNCTION, number + 1);
	fg_protobuf_put_nested(&w->message, FG_PPROF_LOCATION_LINE, &w->part);
	fg_protobuf_put_number(&w->message, FG_PPROF_LOCATION_KIND, frame.kind);
	end_message(w, FG_PPROF_LOCATION);
}

static void write_profile(writer *w)
{
	intern(w, &w->strings, FG_STR(""));
	write_measure(w);
	write_comment(w);
	for (size_t column = 0; column < w->profile->column_count; column++)
		write_samples(w, column);
	for (size_t i = 0; i < w->stacks.frame_count; i++)
		write_frame(w, i);
	for (size_t i = 0; i < w->modules.count; i++) {
		fg_protobuf_put_number(&w->message, FG_PPROF_ID, i + 1);
		put_string(w, &w->message, FG_PPROF_MAPPING_FILE, w->modules.items[i]);
		fg_protobuf_put_number(&w->message, FG_PPROF_MAPPING_HAS_FUNCTIONS, true);
		end_message(w, FG_PPROF_MAPPING);
	}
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
	writer w = {.profile = profile, .output = output, .scale = choose_scale(profile)};

	for (size_t column = 0; column < profile->column_count; column++)
		if (fg_weight_compare(profile->columns[column].total, fg_weight_of(INT64_MAX)) > 0)
			return fg_fail(error, FG_BAD_INPUT,
				       "the total is above 2^63 - 1, the most that pprof holds; "
				       "--format folded and speedscope hold more");
	if (deflateInit2(&w.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return fg_fail_memory(error);

	fg_status status = fg_stacks_start(&w.stacks, profile, error);

	if (status == FG_OK)
		write_profile(&w);
	if (w.plain.failed)
		status = fg_fail_memory(error);
	if (status == FG_OK && w.rounded > 0)
		fg_note(notes,
			"pprof holds whole numbers: rounded %zu weight%s up or down, keeping the "
			"total within 0.5; --format speedscope keeps fractions",
			w.rounded, w.rounded == 1 ? "" : "s");
	deflateEnd(&w.gzip);
	fg_stacks_free(&w.stacks);
	fg_strings_free(&w.strings);
	fg_strings_free(&w.modules);
	fg_buffer_free(&w.plain);
	fg_buffer_free(&w.message);
	fg_buffer_free(&w.part);
	return status;
}
