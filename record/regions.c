/* Not written yet. */
#include "record/regions.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

const fg_option fg_region_option_table[] = {{0}};

fg_status fg_regions_open(fg_regions *regions, const fg_region_options *options, bool attached,
			  fg_error *error)
{
	return FG_OK;
}

void fg_regions_start(fg_regions *regions)
{
}

void fg_regions_collect(fg_regions *regions, fg_record_sink *sink, void *context)
{
}

bool fg_regions_admit(fg_regions *regions, const fg_record *record, fg_region_path *path)
{
	*path = (fg_region_path){0};
	return true;
}

void fg_regions_tell(const fg_regions *regions, const fg_notes *notes)
{
}

void fg_regions_close(fg_regions *regions)
{
}
