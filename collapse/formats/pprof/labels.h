/* --label and --label-root. */
#ifndef FG_COLLAPSE_FORMATS_PPROF_LABELS_H
#define FG_COLLAPSE_FORMATS_PPROF_LABELS_H

#include "collapse/formats/expansion.h"
#include "collapse/formats/pprof/samples.h"

typedef struct fg_pprof_labels {
	fg_builder *builder;
	fg_expansion *expansion;
	struct fg_pprof_rule *rules; /* The filters, then the roots. */
	size_t filter_count, count;
	fg_strings keys; /* Those seen so far. */
	fg_buffer text;
} fg_pprof_labels;

/* Free `labels` even after a failure. */
fg_status fg_pprof_labels_start(fg_pprof_labels *labels, fg_builder *builder,
				fg_expansion *expansion, fg_error *error);
void fg_pprof_labels_free(fg_pprof_labels *labels);

/* Says whether the sample passes every filter, and if so pushes its roots onto the builder. */
fg_status fg_pprof_labels_apply(fg_pprof_labels *labels, const fg_pprof_sample *sample, bool *kept,
				fg_error *error);

/* Notes each key that was asked for and that no sample had. */
void fg_pprof_labels_report(const fg_pprof_labels *labels);

#endif
