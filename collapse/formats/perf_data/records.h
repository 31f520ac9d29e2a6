/* The records of a perf.data file: unpacked, and put into the order of time. */
#ifndef FG_COLLAPSE_FORMATS_PERF_DATA_RECORDS_H
#define FG_COLLAPSE_FORMATS_PERF_DATA_RECORDS_H

#include "collapse/formats/perf_data/facts.h"
#include "collapse/reader.h"

/* `event` is an index into the facts' events, and `misc` comes from the record's header. */
typedef fg_status fg_perf_record_sink(void *context, fg_record *record, uint32_t event,
				      uint16_t misc, fg_error *error);

/* Reads the whole input. Fills in `facts`, and passes on the kernel's records. */
fg_status fg_perf_records_read(fg_reading *reading, fg_perf_facts *facts, fg_perf_record_sink *sink,
			       void *context, fg_error *error);

#endif
