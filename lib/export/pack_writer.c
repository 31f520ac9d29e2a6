#include "lib/export/pack.h"

#include <stdlib.h>

#include "lib/base/varint.h"
#include "lib/names/spelling.h"

typedef struct frame_numbering {
	uint32_t *used;	  /* By packed number: the profile's. */
	uint32_t *packed; /* By the profile's number: the packed one plus one, or 0. */
	uint32_t count;
} frame_numbering;

static void add_text(fg_buffer *out, fg_str text)
{
	fg_varint_write(out, text.len);
	fg_buffer_add(out, text);
}

static void add_measure(fg_buffer *out, const fg_measure *measure)
{
	fg_buffer comment = {0};

	fg_measure_write(&comment, measure, 1);
	add_text(out, fg_str_trim((fg_str){comment.data, comment.failed ? 0 : comment.len - 1}));
	fg_varint_write(out, measure->stated);
	out->failed |= comment.failed;
	fg_buffer_free(&comment);
}

static void add_rows(fg_buffer *out, const fg_outline *outline, frame_numbering *frames)
{
	const fg_outline_row *rows = outline->rows;

	fg_varint_write(out, outline->count);
	fg_varint_write(out, rows[0].ends_stack);
	for (size_t i = 1; i < outline->count; i++)
		fg_varint_write(out, (uint64_t)(rows[i - 1].depth + 1 - rows[i].depth) * 2 +
					     rows[i].ends_stack);
	for (size_t i = 1; i < outline->count; i++) {
		fg_varint_write(out, frames->packed[rows[i].frame]);
		if (!frames->packed[rows[i].frame]) {
			frames->used[frames->count++] = rows[i].frame;
			frames->packed[rows[i].frame] = frames->count;
		}
	}
	frames->used[frames->count] = FG_NONE;
}

static void add_frames(fg_buffer *out, const fg_profile *profile, const frame_numbering *frames)
{
	for (uint32_t i = 0; i < frames->count; i++)
		add_text(out, fg_profile_frame_text(profile, frames->used[i]).name);
	for (uint32_t i = 0; i < frames->count; i++) {
		fg_frame_text frame = fg_profile_frame_text(profile, frames->used[i]);

		fg_varint_write(out, (uint64_t)frame.kind * 2 + frame.suffixed);
		add_text(out, frame.module);
	}
}

/* Pictures are passed around, and paths tell about their author's machine. So a frame has them only
 * if its source line was asked for. */
static void add_sources(fg_buffer *out, const fg_profile *profile, const frame_numbering *frames)
{
	for (uint32_t i = 0; i < frames->count; i++) {
		const fg_frame_text frame = fg_profile_frame_text(profile, frames->used[i]);
		const bool shows_line = frame.function.len > 0 && fg_frame_parse(&frame).line > 0;

		fg_varint_write(out, shows_line ? frame.function.len : 0);
		if (!shows_line)
			continue;
		add_text(out, frame.file);
		fg_varint_write(out, frame.line);
		add_text(out, frame.module_path);
		add_text(out, frame.build_id);
	}
}

static void add_weights(fg_buffer *out, const fg_outline *outline, const fg_weight *self)
{
	uint64_t divisor = 0;
	bool fractions = false;

	for (size_t i = 0; i < outline->count; i++) {
		divisor = fg_common_divisor(divisor, self[i].whole);
		fractions |= self[i].fraction != 0;
	}
	divisor += divisor == 0;
	fg_varint_write(out, divisor);
	fg_varint_write(out, fractions);
	for (size_t i = 0; i < outline->count; i++) {
		if (!outline->rows[i].ends_stack)
			continue;
		fg_varint_write(out, self[i].whole / divisor);
		if (fractions)
			fg_varint_write(out, self[i].fraction);
	}
}

fg_status fg_pack_write(fg_buffer *out, const fg_outline *outline, uint32_t **frames_used,
			fg_error *error)
{
	const fg_profile *profile = outline->profile;
	frame_numbering frames = {calloc(profile->frame_count + 1, sizeof *frames.used),
				  calloc(profile->frame_count + 1, sizeof *frames.packed), 0};

	out->failed |= !frames.used || !frames.packed;
	if (frames.used && frames.packed) {
		fg_varint_write(out, FG_PACK_VERSION);
		fg_varint_write(out, profile->column_count);
		for (size_t i = 0; i < profile->column_count; i++)
			add_measure(out, &profile->measures[i]);
		add_rows(out, outline, &frames);
		add_frames(out, profile, &frames);
		add_sources(out, profile, &frames);
		for (size_t i = 0; i < profile->column_count; i++)
			add_weights(out, outline, outline->self[i]);
	}
	free(frames.packed);
	if (frames_used)
		*frames_used = frames.used;
	else
		free(frames.used);
	return out->failed ? fg_fail_memory(error) : FG_OK;
}
