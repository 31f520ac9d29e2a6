/* Turns records into the stream's text, and keeps the score of how well that went. */
#ifndef FG_RECORD_TRANSCRIBER_H
#define FG_RECORD_TRANSCRIBER_H

#include "lib/native/kernel_symbols.h"
#include "lib/native/tasks.h"
#include "lib/native/unwind.h"
#include "record/events.h"

/* The weight of some fault, and where most of it lies if one place holds the majority. */
typedef struct fg_blame {
	uint64_t weight, lead;
	const char *place;
} fg_blame;

#define FG_PLACE_GENERATED "[anon]"
#define FG_PLACE_UNKNOWN "[unknown]"
#define FG_PLACE_KERNEL "[kernel.kallsyms]"

typedef struct fg_score {
	uint64_t samples, weight;
	fg_blame ends[FG_STACK_END_COUNT];
	fg_blame unnamed;
} fg_score;

/* Set `event`, and the rest to zero. */
typedef struct fg_transcriber {
	const fg_event *event;
	fg_score score;
	fg_tasks tasks;
	fg_user_stack stack;
	fg_kernel_symbols kernel;
	bool kernel_loaded;
} fg_transcriber;

/* Sets `out->failed` if memory ran out. */
void fg_transcriber_add(fg_transcriber *transcriber, const fg_record *record, fg_buffer *out);
void fg_transcriber_free(fg_transcriber *transcriber);

#endif
