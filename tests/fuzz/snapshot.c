#include "tests/fuzz/snapshot.h"

#include <sys/param.h>

#include "record/runtimes/table.h"
#include "tests/fuzz/target.h"

typedef struct held_memory {
	uint64_t address;
	fg_str bytes;
} held_memory;

typedef struct replay {
	snapshot_sample sample;
	fg_image image;
	fg_memory stack;
	held_memory *pieces;
	size_t count, capacity, next;
} replay;

/* Reads mostly come in the order in which they were taken. */
static size_t read_held(void *context, uint64_t address, uint8_t *out, size_t size)
{
	replay *r = context;
	size_t best = 0;

	for (size_t i = 0; i < r->count && best < size; i++) {
		const held_memory *piece = &r->pieces[r->next];
		const uint64_t at = address - piece->address;

		r->next = r->next + 1 < r->count ? r->next + 1 : 0;
		if (at < piece->bytes.len && piece->bytes.len - at > best) {
			best = MIN(size, piece->bytes.len - at);
			memcpy(out, piece->bytes.data + at, best);
		}
	}
	return best;
}

static void take_piece(replay *r, snapshot_piece piece, fg_str bytes)
{
	if (piece.kind == SNAPSHOT_SAMPLE)
		memcpy(&r->sample, bytes.data, MIN(bytes.len, sizeof r->sample));
	else if (piece.kind == SNAPSHOT_SYMBOL && bytes.len > FG_WORD)
		REQUIRE(fg_image_add(&r->image, fg_str_from(bytes, FG_WORD),
				     (fg_export){piece.address, fg_word_at(bytes.data, 0)}));
	else if (piece.kind == SNAPSHOT_STACK)
		r->stack = (fg_memory){piece.address, (const uint8_t *)bytes.data, bytes.len,
				       .word_size = FG_WORD};
	else
		REQUIRE(FG_APPEND(r->pieces, r->count, r->capacity,
				  (held_memory){piece.address, bytes}));
}

static void parse(replay *r, fg_str bytes)
{
	snapshot_piece piece;
	size_t runtimes = 0;

	while (bytes.len >= sizeof piece) {
		memcpy(&piece, bytes.data, sizeof piece);
		bytes = fg_str_from(bytes, sizeof piece);
		piece.size = (uint32_t)MIN(piece.size, bytes.len);
		take_piece(r, piece, fg_str_slice(bytes, 0, piece.size));
		bytes = fg_str_from(bytes, piece.size);
	}
	while (fg_runtimes[runtimes])
		runtimes++;
	r->image.runtime = fg_runtimes[r->sample.runtime < runtimes ? r->sample.runtime : 0];
	r->image.header = r->sample.header;
	r->image.header_address = r->sample.header_address;
	r->image.code_address = r->sample.code_address;
	r->image.code_size = r->sample.code_size;
}

static fg_capture *capture_once(replay *r, fg_inspection *in, bool is_at_stop)
{
	size_t size;

	fg_peek_begin(in->memory, r->stack);
	return fg_inspection_capture(in, is_at_stop) ? fg_capture_copy(in->capture, &size) : NULL;
}

static void list_frames(const fg_capture *capture, fg_buffer *frames)
{
	frames->len = 0;
	for (const fg_frame_group *group = capture->groups;
	     group < capture->groups + capture->group_count; group++) {
		REQUIRE(group->first <= capture->frame_count &&
			group->count <= capture->frame_count - group->first);
		for (uint32_t i = group->first; i < group->first + group->count; i++) {
			REQUIRE(!group->is_stub || capture->frames[i].name);
			if (capture->frames[i].name && !group->is_stub && !capture->is_unknown)
				fg_buffer_printf(frames, "%s\n", capture->frames[i].name);
		}
	}
}

void snapshot_replay(fg_str bytes, fg_buffer *frames)
{
	replay r = {0};
	fg_strings names = {0};
	fg_capture scratch = {0};
	fg_process_memory memory = {read_held, .context = &r};

	parse(&r, bytes);

	fg_inspection in = {&r.image,
			    r.sample.bias,
			    true,
			    &names,
			    &memory,
			    .capture = &scratch,
			    .tid = r.sample.tid,
			    .is_first_thread = true,
			    .is_stopped = true};

	for (unsigned i = 0; i <= FG_RIP; i++)
		fg_registers_set(&in.registers, i, r.sample.registers[i]);
	/* The second time it reads from its caches, and the third time they are due for a check. */
	for (uint64_t turn = 0; turn < 3; turn++) {
		in.time = 5000000000 + (turn == 2 ? 5000000000 : turn);
		in.pinned = NULL;

		fg_capture *pinned = r.image.runtime->pin ? capture_once(&r, &in, true) : NULL;

		in.pinned = pinned;

		fg_capture *capture = capture_once(&r, &in, false);

		if (capture)
			list_frames(capture, frames);
		free(capture);
		free(pinned);
	}
	fg_inspection_free(&in);
	fg_capture_free(&scratch);
	fg_strings_free(&names);
	fg_image_free(&r.image);
	free(r.pieces);
}

void fuzz_runtime(fg_str bytes)
{
	fg_buffer frames = {0};

	snapshot_replay(bytes, &frames);
	fg_buffer_free(&frames);
}
