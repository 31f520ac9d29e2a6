#ifndef FG_RECORD_PERF_SHORT_SLICE_H
#define FG_RECORD_PERF_SHORT_SLICE_H

/* From Linux 6.12 on, this lets the calling thread and those that it starts run sooner when they
 * wake. Earlier kernels ignore it. */
void fg_ask_for_short_slices(void);

#endif
