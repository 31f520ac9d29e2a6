#include "collapse/formats/table.h"

static bool probe(fg_head head)
{
	(void)head;
	return false;
}

/* Not written yet. */
const fg_reader fg_reader_pprof = {.name = "pprof", .description = "pprof", .probe = probe};
