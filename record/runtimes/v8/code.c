#include "record/runtimes/v8/code.h"

#include <sys/param.h>

#include "lib/base/array.h"
#include "lib/base/hash.h"
#include "record/runtimes/v8/functions.h"

enum {
	CHUNK_SIZE = 256 << 10, /* The heap's pages are aligned to it. */
	STREAM_CODE = 8,
	STREAM_ALIGNMENT = 16,
	CODE_STREAM = 32,
	CODE_START = 40,
	CODE_HEADER = 64,
	EXIT_SIZE = 4,
	EXIT_FIELDS = 3,
	EXIT_PC = 2,
	MOST_INLINED = 64,
	NO_CODE_LIFETIME = 1000000000,
};

/* When its start was last seen to be unchanged. */
typedef struct checked_code {
	uint64_t fingerprint, checked_at;
} checked_code;

typedef struct inlining_position {
	uint64_t position;
	int32_t function; /* Among the literals, or negative for the outermost function. */
} inlining_position;

/* A page of the heap starts with its flags or its size, and a pointer follows. */
static bool starts_chunk(fg_inspection *in, uint64_t address)
{
	uint64_t words[3];

	return fg_peek(in->memory, address, words, sizeof words) && words[0] != 0 &&
	       words[0] >> 32 == 0 &&
	       (fg_v8_is_object(words[1] + 1) || fg_v8_is_object(words[2] + 1));
}

static bool is_stream(fg_inspection *in, const uint8_t *bytes)
{
	fg_v8_state *v8 = in->state;
	const uint64_t map = fg_word_at(bytes, 0);

	if (!v8->stream_map && fg_v8_is_object(map) &&
	    fg_v8_is_object(fg_word_at(bytes, STREAM_CODE)) &&
	    fg_v8_type_of_map(in, map) == v8->stream_type)
		v8->stream_map = map;
	return map && map == v8->stream_map;
}

/* The InstructionStream that starts last before `pc`, or 0. */
static uint64_t find_stream(fg_inspection *in, uint64_t pc)
{
	const uint64_t chunk = pc / CHUNK_SIZE * CHUNK_SIZE;
	uint8_t piece[FG_PAGE];

	if (!starts_chunk(in, chunk))
		return 0;
	for (uint64_t end = pc / STREAM_ALIGNMENT * STREAM_ALIGNMENT, size; end > chunk;
	     end -= size) {
		size = (end - 1) % FG_PAGE + 1;
		if (!fg_peek(in->memory, end - size, piece, size))
			return 0;
		for (size_t at = size; at > 0; at -= STREAM_ALIGNMENT)
			if (is_stream(in, piece + at - STREAM_ALIGNMENT))
				return end - size + at - STREAM_ALIGNMENT + 1;
	}
	return 0;
}

static uint64_t fingerprint_of(fg_inspection *in, uint64_t stream)
{
	const fg_cache_key key = {FG_V8_CACHED_CODE, stream, 0};
	checked_code *known = fg_cache_find(&in->cache, key);
	uint8_t start[192];

	if (!known && !(known = fg_cache_put(&in->cache, key, sizeof *known)))
		return 0;
	/* The code of a process that has just ended is what it was. */
	if (in->time - known->checked_at >= FG_V8_LIFETIME &&
	    fg_peek(in->memory, stream - 1, start, sizeof start))
		*known = (checked_code){fg_hash_in_process(start, sizeof start), in->time};
	return known->fingerprint;
}

static uint64_t take_number(fg_str *bytes)
{
	uint64_t value = 0;

	for (unsigned shift = 0, more = 1; more && shift < 64; shift += 7) {
		const uint64_t byte = fg_take_byte(bytes);

		value |= (byte & 127) << shift;
		more = byte & 128;
	}
	return value;
}

/* An entry has the distance from the last one in the code, with flags, and then that of its source
 * position, with a sign. The first counts from the byte before the code. */
static uint64_t position_at(fg_str table, unsigned flag_bits, uint64_t offset)
{
	uint64_t position = 0;

	if (offset == UINT64_MAX)
		return 0;
	for (uint64_t at = 0;
	     table.len > 0 && (at += take_number(&table) >> flag_bits) <= offset + 1;) {
		const uint64_t change = take_number(&table);

		position += change & 1 ? ~(change >> 1) : change >> 1;
	}
	return position;
}

static uint64_t element(fg_inspection *in, uint64_t array, uint64_t index)
{
	/* Bit 1 marks a weak reference. */
	return fg_v8_field(in, array, FG_V8_ELEMENTS + index * FG_WORD) & ~UINT64_C(2);
}

/* It stands just before the inlining positions, from V8 12 on inside a wrapper. */
static const fg_v8_function *outermost_function(fg_inspection *in, uint64_t deoptimisation)
{
	const fg_v8_state *v8 = in->state;
	const uint64_t entry = element(in, deoptimisation, v8->inlining_index - 1);
	const fg_v8_function *function = fg_v8_find_function(in, entry);

	return function ? function : fg_v8_find_function(in, fg_v8_field(in, entry, FG_WORD));
}

/* A frame that was deoptimised returns to an exit at the end of its code. The exits' entries
 * follow three numbers in the deoptimisation data, and TurboFan's have the offsets of their calls.
 * Gives the offset to look up, or UINT64_MAX if that is lost. */
static uint64_t undo_deoptimisation(fg_inspection *in, uint64_t data, uint64_t offset)
{
	const fg_v8_state *v8 = in->state;
	uint64_t numbers[3];

	for (size_t i = 0; i < FG_COUNT_OF(numbers); i++)
		numbers[i] = (uint32_t)fg_v8_small_integer(
			element(in, data, v8->inlining_index + 1 + i));

	const uint64_t start = numbers[0], eager_count = numbers[1], lazy_count = numbers[2],
		       exit = (offset + 1 - start) / EXIT_SIZE;

	if (offset + 1 < start || exit < eager_count || exit >= eager_count + lazy_count)
		return offset;
	const uint64_t call = (uint32_t)fg_v8_small_integer(element(
		in, data,
		v8->inlining_index + 1 + FG_COUNT_OF(numbers) + exit * EXIT_FIELDS + EXIT_PC));

	return call > 0 && call < start ? call - 1 : UINT64_MAX;
}

/* A position has a flag, 30 bits for its place in the script, and the number of its inlining. Both
 * numbers are one too high, so that 0 means none. Returns the count, which is 0 on failure. */
static size_t read_frames(fg_inspection *in, const uint8_t *code, uint64_t offset, char tier,
			  fg_runtime_frame *frames)
{
	const fg_v8_state *v8 = in->state;
	const uint64_t data = fg_word_at(code, v8->release.code_deoptimisation);

	size_t count = 0;

	offset = undo_deoptimisation(in, data, offset);
	if (offset == UINT64_MAX && fg_v8_field(in, element(in, data, v8->inlining_index), FG_WORD))
		frames[count++] = (fg_runtime_frame){0};
	if (!fg_v8_read_bytes(in, fg_word_at(code, v8->release.code_positions), &in->text))
		return 0;
	inlining_position at = {
		position_at(fg_buffer_str(&in->text), v8->release.position_flag_bits, offset), -1};

	in->text.len = 0;
	while (count < MOST_INLINED) {
		const uint64_t inlining = at.position >> 31 & 0xffff,
			       place = at.position & 1 ? 0 : at.position >> 1 & 0x3fffffff;

		at.function = -1;
		if (inlining && !fg_peek(in->memory,
					 element(in, data, v8->inlining_index) - 1 +
						 FG_V8_ELEMENTS + (inlining - 1) * sizeof at,
					 &at, sizeof at))
			return 0;
		const fg_v8_function *function =
			at.function < 0
				? outermost_function(in, data)
				: fg_v8_find_function(
					  in, element(in, element(in, data, v8->literals_index),
						      (uint64_t)at.function));

		if (!function)
			return 0;
		if (function->name)
			frames[count++] = (fg_runtime_frame){
				function->name, function->file,
				in->lines && place
					? fg_v8_line_at(in, function, (uint32_t)place - 1)
					: 0,
				tier, inlining != 0};
		if (!inlining)
			return count;
	}
	return 0;
}

static fg_v8_code_kind read_code(fg_inspection *in, uint64_t stream, uint64_t pc,
				 fg_runtime_frame *frames, size_t *count)
{
	const fg_v8_state *v8 = in->state;
	uint64_t address = fg_v8_field(in, stream, STREAM_CODE);
	uint8_t code[CODE_HEADER];

	if (fg_v8_read_object(in, &address, code, sizeof code) != v8->code_type ||
	    fg_word_at(code, CODE_STREAM) != stream)
		return FG_V8_NO_CODE;
	const uint64_t offset = pc - fg_word_at(code, CODE_START);
	const uint32_t kind = code[v8->release.code_flags] & 15;

	if (offset >= fg_u32_at(code, v8->release.code_size))
		return FG_V8_NO_CODE;
	if (kind <= v8->baseline_kind)
		return kind == v8->baseline_kind	 ? FG_V8_BASELINE
		       : kind == v8->release.regexp_kind ? FG_V8_REGEXP
							 : FG_V8_STUB;
	*count = read_frames(in, code, offset, kind == v8->baseline_kind + 1 ? '+' : '*', frames);
	return FG_V8_OPTIMISED;
}

static bool still_holds(fg_inspection *in, const fg_v8_site *site)
{
	if (site->kind == FG_V8_NO_CODE)
		return in->time - site->checked_at <
		       (site->stream ? FG_V8_LIFETIME : NO_CODE_LIFETIME);
	return (site->kind != FG_V8_OPTIMISED || site->count > 0) &&
	       fingerprint_of(in, site->stream) == site->fingerprint;
}

const fg_v8_site *fg_v8_find_site(fg_inspection *in, uint64_t pc)
{
	const fg_cache_key key = {FG_V8_CACHED_SITE, pc, 0};
	fg_v8_site *site = fg_cache_find(&in->cache, key);
	fg_runtime_frame frames[MOST_INLINED];
	size_t count = 0;

	if (site && still_holds(in, site))
		return site;
	const uint64_t stream = find_stream(in, pc);
	const fg_v8_code_kind kind =
		stream ? read_code(in, stream, pc, frames, &count) : FG_V8_NO_CODE;

	site = fg_cache_put(&in->cache, key, sizeof *site + count * sizeof *frames);
	if (!site)
		return NULL;
	*site = (fg_v8_site){kind, stream, stream ? fingerprint_of(in, stream) : 0, in->time,
			     count};
	memcpy(site->frames, frames, count * sizeof *frames);
	return site;
}
