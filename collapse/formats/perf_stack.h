/* Turns the frame lines of one sample after another into nodes. This is where the time goes, so a
 * line is parsed once and then known by its text, the line that followed it last time is tried
 * before any other, and callers shared with the previous sample are not looked up again. */
#ifndef FG_COLLAPSE_FORMATS_PERF_STACK_H
#define FG_COLLAPSE_FORMATS_PERF_STACK_H

#include "collapse/reader.h"

typedef struct fg_perf_stack fg_perf_stack;

/* Both arguments must outlive it. NULL if memory ran out. */
fg_perf_stack *fg_perf_stack_new(fg_profile *profile, const fg_read_options *options);
void fg_perf_stack_free(fg_perf_stack *stack); /* Accepts NULL. */

/* From now on kernel, JIT and inlined frames all get their suffix, as fg-record's stream asks. */
void fg_perf_stack_suffix_all(fg_perf_stack *stack);

/* Starts a sample, with no frames. */
void fg_perf_stack_clear(fg_perf_stack *stack);
size_t fg_perf_stack_depth(const fg_perf_stack *stack);

/* Adds the caller of the frames so far. FG_BAD_INPUT if `line` is not a frame, or FG_NO_MEMORY. */
fg_status fg_perf_stack_push(fg_perf_stack *stack, fg_str line);

/* Takes and pushes lines for as long as each is the one that followed its predecessor before. */
void fg_perf_stack_push_expected(fg_perf_stack *stack, fg_input *input);

/* Gives the last frame the line that `-F +srcline` prints below it. False if memory ran out. */
bool fg_perf_stack_set_source(fg_perf_stack *stack, fg_str line);

/* The node of the sample, below the frame `root` unless that is FG_NONE, and below [truncated] if
 * `cut`. FG_NONE if memory ran out. */
uint32_t fg_perf_stack_node(fg_perf_stack *stack, uint32_t root, bool cut);

#endif
