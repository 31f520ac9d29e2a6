/* The pieces of text that the reports share. None is escaped yet. */
#ifndef FG_DIFF_ANALYSIS_PHRASES_H
#define FG_DIFF_ANALYSIS_PHRASES_H

#include "diff/analysis/comparison.h"

/* A name, shortened if it is very long. */
void fg_phrase_name(fg_buffer *out, fg_str name);

/* "+94 ms, +53%" */
void fg_phrase_growth(fg_buffer *out, const fg_estimate *estimate, const fg_unit *unit);

/* "self 176 → 270 ms, +94 ms, +53% (95% interval +71 ms to +117 ms)" */
void fg_phrase_finding(fg_buffer *out, const fg_comparison *comparison, const fg_finding *finding);

/* "Whole program: 1.9 s → 2 s, ..." with its judgement. */
void fg_phrase_program(fg_buffer *out, const fg_comparison *comparison);

/* "5 runs before and 5 after · cpu-clock · absolute weights" */
void fg_phrase_setting(fg_buffer *out, const fg_comparison *comparison);

/* The whole stack, as folded text has it. */
void fg_phrase_stack(fg_buffer *out, const fg_profile *profile, uint32_t node);

/* The telling parts of the stack, with short names: "… → main → parse → lex". */
void fg_phrase_path(fg_buffer *out, const fg_comparison *comparison, uint32_t node);

/* "Over budget: parse=5% is at 7.20% (144 ms)." */
void fg_phrase_budget(fg_buffer *out, const fg_budget *budget, const fg_unit *unit);

const char *fg_judgement_name(fg_judgement judgement);

/* The sides' labels or programs, if they have any, set off from what `out` holds already. */
void fg_phrase_sides(fg_buffer *out, const fg_diff_options *options);

#endif
