/* One event of a trace. Its keys come in any order, so it can be understood only at its end. */
#ifndef FG_COLLAPSE_FORMATS_V8_TRACE_EVENT_H
#define FG_COLLAPSE_FORMATS_V8_TRACE_EVENT_H

#include "collapse/formats/v8/samples.h"

typedef enum fg_v8_text {
	FG_V8_NAME,
	FG_V8_PHASE,
	FG_V8_CATEGORY,
	FG_V8_PID,
	FG_V8_TID,
	FG_V8_ID,
	FG_V8_GIVEN_NAME,
	FG_V8_FILE_NAME,
	FG_V8_TEXT_COUNT
} fg_v8_text;

/* Start from {0}, and reuse it. */
typedef struct fg_v8_event {
	fg_buffer texts[FG_V8_TEXT_COUNT];
	int64_t time, duration, frame_id;
	uint64_t line;
	bool has_duration, has_thread_duration, has_frame_id, has_average, has_data;
} fg_v8_event;

/* Reads the object that was entered. A CPU profile in it goes to `samples`, to be committed. */
void fg_v8_event_read(fg_v8_event *event, fg_v8_samples *samples);
void fg_v8_event_free(fg_v8_event *event);

#endif
