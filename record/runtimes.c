/* Not written yet. */
#include "record/runtimes.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

const fg_option fg_runtime_option_table[] = {{0}};

fg_status fg_runtimes_open(fg_runtimes *runtimes, const fg_runtime_options *options, bool lines,
			   char ***command, fg_error *error)
{
	return FG_OK;
}

void fg_runtimes_notice(fg_runtimes *runtimes, fg_record *record)
{
}

void fg_runtimes_stop(fg_runtimes *runtimes)
{
}

void fg_runtimes_tell(const fg_runtimes *runtimes, const fg_notes *notes)
{
}

void fg_runtimes_close(fg_runtimes *runtimes)
{
}
