/* The line that opens a sample in `perf script` text. perf prints whichever of these it is asked
 * for, in this order, with nothing but padding to tell some of them apart:
 *
 *	COMM PID/TID [CPU] MISC DATE CLOCK TIME: PERIOD EVENT: PAYLOAD ADDR IP SYMBOL (MODULE)
 */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_HEADER_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_HEADER_H

#include "lib/base/str.h"

/* Views of the line. A field that is not there is empty. */
typedef struct fg_perf_header {
	fg_str comm;
	fg_str pid, tid; /* A lone id is taken for the thread's, as perf prints by default. */
	fg_str cpu;	 /* With its brackets. */
	fg_str time, period, event;
	fg_str frame; /* From the IP on, in a sample without a call chain. */
} fg_perf_header;

/* Any line gives a result, if only a command name: the caller judges it by its fields. */
fg_perf_header fg_perf_header_parse(fg_str line);

#endif
