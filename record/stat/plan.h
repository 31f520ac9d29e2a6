/* Makes the plan: what is to be counted, and how this machine lets this user count it. */
#ifndef FG_RECORD_STAT_PLAN_H
#define FG_RECORD_STAT_PLAN_H

#include "record/stat/counters.h"

/* Starts a plan from the comma-separated lists of -e, or from the defaults if there are none. */
fg_status fg_count_plan_parse(fg_count_plan *plan, const fg_text_list *lists, fg_error *error);

/* Tries the events on this thread to find their sources. Set `pmus` and `open` first. Fails if
 * the kernel lets this user count nothing at all. */
fg_status fg_count_plan_probe(fg_count_plan *plan, fg_error *error);

#endif
