/* The parts of an event's name as perf prints it. perf spells one event in several ways, by its
 * version and the machine: cycles:P, cpu/cycles/P, cpu_atom/cycles:P/, armv8_cortex_a76/cycles/P.
 */
#ifndef FG_PROFILE_EVENT_NAME_H
#define FG_PROFILE_EVENT_NAME_H

#include "lib/base/str.h"

/* Views of the printed name. A part that is not there is empty. */
typedef struct fg_event_name {
	fg_str cluster; /* The PMU of one kind of core, such as cpu_atom. */
	fg_str name;	/* "cycles" or "sched:sched_switch"; else the PMU that the terms are for. */
	fg_str terms;	/* "period=1000", "event=0x3c,umask=0", or an uncore PMU's event. */
	fg_str modifiers;
	bool names_pmu; /* A PMU that says nothing about what is counted was taken off. */
} fg_event_name;

fg_event_name fg_event_name_parse(fg_str printed);

/* Whether the two count the same thing, on whichever cores and at whichever privilege levels. */
static inline bool fg_event_name_same(fg_event_name a, fg_event_name b)
{
	return fg_str_equal(a.name, b.name) && fg_str_equal(a.terms, b.terms);
}

#endif
