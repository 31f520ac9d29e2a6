/* Not written yet. */
#include "record/stat.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

const fg_option fg_stat_option_table[] = {{0}};

bool fg_stat_is_asked_for(const fg_stat_options *options)
{
	return false;
}

fg_status fg_stat_run(const fg_stat_options *options, const fg_text_list *events,
		      const fg_recording_options *common, const fg_notes *notes, int *exit_code,
		      fg_error *error)
{
	return FG_BAD_ARGUMENT;
}
