/* Turns a sample's locations into frames. */
#ifndef FG_COLLAPSE_FORMATS_PPROF_LOCATIONS_H
#define FG_COLLAPSE_FORMATS_PPROF_LOCATIONS_H

#include "collapse/formats/expansion.h"
#include "collapse/formats/pprof/tables.h"
#include "lib/base/pattern.h"

typedef struct fg_pprof_locations {
	const fg_pprof_tables *tables;
	fg_builder *builder;
	fg_expansion *expansion;
	fg_pattern *drop, *keep;
	struct fg_pprof_span *spans; /* As the table of locations. */
	uint32_t *frames;
	size_t frame_count, frame_capacity;
} fg_pprof_locations;

/* Free `locations` even after a failure. */
fg_status fg_pprof_locations_start(fg_pprof_locations *locations, const fg_pprof_tables *tables,
				   fg_builder *builder, fg_expansion *expansion, fg_error *error);
void fg_pprof_locations_free(fg_pprof_locations *locations);

/* Pushes a stack onto the builder, root first, less what drop_frames names. `ids` are leaf first.
 */
fg_status fg_pprof_locations_push(fg_pprof_locations *locations, const uint64_t *ids, size_t count,
				  fg_error *error);

#endif
