#include "record/perf/events.h"

#include <linux/perf_event.h>

#include "lib/base/array.h"
#include "lib/base/buffer.h"

#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event

static const struct known_event {
	const char *name, *alias;
	uint32_t type;
	uint64_t config;
} known[] = {
	{"cpu-clock", "", SOFTWARE(CPU_CLOCK)},
	{"task-clock", "", SOFTWARE(TASK_CLOCK)},
	{"page-faults", "faults", SOFTWARE(PAGE_FAULTS)},
	{"minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN)},
	{"major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ)},
	{"alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS)},
	{"emulation-faults", "", SOFTWARE(EMULATION_FAULTS)},
	{"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES)},
	{"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS)},
	{"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES)},
	{"instructions", "", HARDWARE(INSTRUCTIONS)},
	{"cache-references", "", HARDWARE(CACHE_REFERENCES)},
	{"cache-misses", "", HARDWARE(CACHE_MISSES)},
	{"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
	{"branch-misses", "", HARDWARE(BRANCH_MISSES)},
	{"bus-cycles", "", HARDWARE(BUS_CYCLES)},
	{"ref-cycles", "", HARDWARE(REF_CPU_CYCLES)},
	{"stalled-cycles-frontend", "", HARDWARE(STALLED_CYCLES_FRONTEND)},
	{"stalled-cycles-backend", "", HARDWARE(STALLED_CYCLES_BACKEND)},
};

bool fg_event_is_clock(const fg_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CPU_CLOCK ||
						     event->config == PERF_COUNT_SW_TASK_CLOCK);
}

static fg_status refuse(fg_error *error)
{
	fg_buffer names = {0};

	for (size_t i = 0; i < FG_COUNT_OF(known); i++)
		fg_buffer_printf(&names, "%s%s", i ? ", " : "", known[i].name);
	fg_error_set(error, "expected one of %s, with :u or :k if wanted", fg_buffer_text(&names));
	fg_buffer_free(&names);
	return FG_BAD_ARGUMENT;
}

/* Whether the text may be a list is known only after all the flags, so just an empty one is judged.
 */
fg_status fg_add_event_text(void *field, const char *text, fg_error *error)
{
	const char *names[FG_COUNT_OF(known) + 1] = {0};
	int chosen;

	if (*text)
		return fg_add_text(field, text, error);
	for (size_t i = 0; i < FG_COUNT_OF(known); i++)
		names[i] = known[i].name;
	return fg_value_choose(text, names, &chosen, error);
}

fg_status fg_event_parse(const char *text, fg_event *event, fg_error *error)
{
	fg_str name = {text, strcspn(text, ":")};
	bool user = strcmp(text + name.len, ":u") == 0, kernel = strcmp(text + name.len, ":k") == 0;

	if (name.len == 0 || (text[name.len] && !user && !kernel))
		return refuse(error);
	for (const struct known_event *at = known; at < known + FG_COUNT_OF(known); at++) {
		if (!fg_str_equal(name, fg_str_of(at->name)) &&
		    !fg_str_equal(name, fg_str_of(at->alias)))
			continue;
		*event = (fg_event){at->name, at->name, at->type, at->config, user, kernel};
		if (fg_event_is_clock(event))
			event->unit = "nanoseconds";
		return FG_OK;
	}
	return refuse(error);
}
