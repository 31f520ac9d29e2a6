/* A busy machine slows a whole run at once. Dividing that out leaves far less noise. */
#ifndef FG_DIFF_ANALYSIS_DRIFT_H
#define FG_DIFF_ANALYSIS_DRIFT_H

#include "diff/analysis/tally.h"

/* Fills in the tally's drifts and its two noise models, from its weights. */
fg_status fg_drift_measure(fg_tally *tally, bool on_one_cpu, fg_error *error);

#endif
