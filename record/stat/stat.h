/* fg-record --stat: counting a command's events instead of sampling them.
 *
 * plan.c finds out what this machine lets this user count. series.c runs the command as often as
 * asked, with fresh counters each time, and visits.c counts inside its regions. tally.c turns
 * the readings into means and spreads, which results.c writes. No stack is taken, so the
 * recorder's pipeline is not used. */
#ifndef FG_RECORD_STAT_STAT_H
#define FG_RECORD_STAT_STAT_H

#include "record/recording.h"

typedef struct fg_stat_options {
	bool wanted;
	uint64_t repeat;    /* 0 if not given. */
	const char *format; /* NULL if not given. */
} fg_stat_options;

extern const fg_option fg_stat_option_table[];

/* Whether the flags mean counting. If so, fg_stat_run checks them. */
bool fg_stat_is_asked_for(const fg_stat_options *options);

/* `events` has the texts of -e, and `common` the other flags as they were given. Sets `*exit_code`
 * in every case. */
fg_status fg_stat_run(const fg_stat_options *options, const fg_text_list *events,
		      const fg_recording_options *common, const fg_notes *notes, int *exit_code,
		      fg_error *error);

#endif
