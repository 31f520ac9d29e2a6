/* The events that can be sampled, by perf's names. */
#ifndef FG_RECORD_PERF_EVENTS_H
#define FG_RECORD_PERF_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/cli/values.h"

typedef struct fg_event {
	const char *name, *unit;
	uint32_t type;
	uint64_t config;
	bool user_only, kernel_only;
} fg_event;

/* For -e, whose field is an fg_text_list. It offers the names to the shell's completion. */
fg_option_setter fg_add_event_text;

/* Reads NAME, NAME:u or NAME:k. */
fg_status fg_event_parse(const char *text, fg_event *event, fg_error *error);
bool fg_event_is_clock(const fg_event *event);

#endif
