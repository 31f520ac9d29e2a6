/* A source that gives captured records again, so that the recorder is tested without sampling. */
#ifndef FG_TESTS_REPLAY_H
#define FG_TESTS_REPLAY_H

#include "record/source.h"

enum {
	FG_REPLAY_REGISTERS = 64 /* A captured sample has room for so many. */
};

typedef struct fg_replay {
	fg_source source;
	fg_record *records;
	size_t count, capacity, played;
	void **copies; /* What the records point to. */
	size_t copy_count, copy_capacity;
} fg_replay;

/* Close it through its source. */
fg_replay *fg_replay_new(void);

/* Captures a record with all that it points to. Its context is the replay. */
fg_record_sink fg_replay_capture;

/* What is captured from now on comes with the next drain. */
void fg_replay_end_round(fg_replay *replay);

#endif
