/* Turns the frame lines of one sample after another into nodes. This is where the time goes, so
 * each step tries a guess first: that the callers have all been seen together, that a line is the
 * one that followed its callee last time, that a path starts as the previous one did. */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_STACK_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_STACK_H

#include "collapse/reader.h"

typedef struct fg_perf_stack fg_perf_stack;

/* Both arguments must outlive it. NULL if memory ran out. */
fg_perf_stack *fg_perf_stack_new(fg_profile *profile, const fg_read_options *options);
void fg_perf_stack_free(fg_perf_stack *stack); /* Accepts NULL. */

/* From the next sample on, kernel, JIT and inlined frames all get their suffix. */
void fg_perf_stack_suffix_all(fg_perf_stack *stack);

/* From the next sample on, names have these even if the options do not ask for them. */
void fg_perf_stack_show(fg_perf_stack *stack, bool sources, bool offsets);

/* Starts a sample below the frame `root`, or at the top if that is FG_NONE. */
void fg_perf_stack_start(fg_perf_stack *stack, uint32_t root);
bool fg_perf_stack_is_empty(const fg_perf_stack *stack);

/* Adds the caller of the frames so far. FG_BAD_INPUT if `line` is not a frame, or FG_NO_MEMORY. */
fg_status fg_perf_stack_push(fg_perf_stack *stack, fg_str line);

/* After a push, takes from `input` as many further frames as can be guessed. */
void fg_perf_stack_push_expected(fg_perf_stack *stack, fg_input *input);

/* Gives the last frame the line that `-F +srcline` prints below it. False if memory ran out. */
bool fg_perf_stack_set_source(fg_perf_stack *stack, fg_str line);

/* Whether the outermost frame stands for a deferred chain. If so, takes it off. */
bool fg_perf_stack_pop_cookie(fg_perf_stack *stack, uint64_t *cookie);

/* For frames that must wait: the first appends them to `out`, and the second pushes them again. It
 * gives false if memory ran out. */
void fg_perf_stack_save(const fg_perf_stack *stack, fg_buffer *out);
bool fg_perf_stack_restore(fg_perf_stack *stack, fg_str saved);

/* Whether the outermost frame so far has had callers in earlier samples, and always has. Without a
 * frame, whether the earlier samples of this root have all had one. */
bool fg_perf_stack_lacks_callers(fg_perf_stack *stack);

/* The node of the sample, with [truncated] for its outer callers if `cut`. FG_NONE if memory ran
 * out. */
uint32_t fg_perf_stack_node(fg_perf_stack *stack, bool cut);

#endif
