/* Stands in for lib/native/elf/debuginfod.c, whose library a static program cannot load. */
#include <stdlib.h>

#include "lib/native/elf/debuginfod.h"

int fg_debuginfod_fetch(fg_debuginfod *servers, fg_str build_id)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	if (servers && build_id.len > 0 && urls && fg_str_trim(fg_str_of(urls)).len > 0)
		servers->lacks_library = true;
	return -1;
}

void fg_debuginfod_tell(const fg_debuginfod *servers, const fg_notes *notes)
{
	if (servers->lacks_library)
		fg_note(notes, "DEBUGINFOD_URLS is set, but this static build leaves out "
			       "debuginfod, so names may be missing");
}

void fg_debuginfod_free(fg_debuginfod *servers)
{
	*servers = (fg_debuginfod){0};
}
