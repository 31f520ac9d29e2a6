/* --merge-threads. Folded text does not say which frames are threads, so there they are told by
 * their names, or by standing above the place where a thread starts. */
#include <stdlib.h>

#include "collapse/transforms/steps.h"
#include "lib/base/array.h"
#include "lib/base/scan.h"
#include "lib/profile/transform.h"

static const char *thread_shapes[] = {
	"^[^(]*[-#/](\\d+|\\?)$", /* app-41/42, pool-1-thread-7, GC Thread#0 */
	"(?i)^[^(.]*(thread|worker|pool)[^(.]*[_ :]\\d+$", /* pool_worker_1 */
	"^Thread-\\d|^MainThread$|^tokio-r\\w*-w|^kworker/",
	"^thread \\((0x)?[[:xdigit:]]+\\)|^process \\d+:", /* py-spy */
	"\\btid=\\d+\\]$",				   /* async-profiler */
};

static fg_str name_of(const fg_profile *profile, size_t node)
{
	return profile->strings.items[profile->frames[profile->nodes[node].frame].name];
}

/* No function calls these. */
static bool is_entry(fg_str name)
{
	static const char *const entries[] = {"_start",
					      "clone3",
					      "__clone",
					      "__clone3",
					      "__GI___clone",
					      "__GI___clone3",
					      "ret_from_fork_asm",
					      "runtime.goexit.abi0",
					      NULL};

	return fg_scan_is_any(name, entries);
}

static void mark_above_entries(const fg_profile *from, uint8_t *fates)
{
	for (size_t node = FG_ROOT + 1; node < from->node_count; node++) {
		/* One C library's plain `clone` is told from other functions by what it calls. */
		const bool below_entry = fg_str_equal(name_of(from, node), FG_STR("start_thread"));
		uint32_t above = from->nodes[node].parent;

		if (below_entry && above != FG_ROOT)
			above = from->nodes[above].parent;
		if (above != FG_ROOT && from->nodes[above].parent == FG_ROOT &&
		    (below_entry || is_entry(name_of(from, node))))
			fates[above] = FG_PRUNE_FRAME;
	}
}

static fg_status guess_threads(fg_step_state *state, const fg_profile *from, uint8_t *fates,
			       fg_error *error)
{
	const fg_text_list shapes = {thread_shapes, FG_COUNT_OF(thread_shapes), 0};
	fg_status status = FG_OK;

	if (state->thread_names.count == 0)
		status = fg_patterns_compile(&state->thread_names, "--merge-threads", &shapes,
					     false, error);
	mark_above_entries(from, fates);
	for (size_t node = FG_ROOT + 1; node < from->node_count && status == FG_OK; node++) {
		const uint32_t parent = from->nodes[node].parent;
		bool is_thread = fates[node] != 0;

		/* py-spy puts threads below processes, and those below their parents. */
		if (parent == FG_ROOT || (fates[parent] && fg_str_starts_with(name_of(from, parent),
									      FG_STR("process "))))
			status = fg_patterns_match(&state->thread_names, name_of(from, node),
						   &is_thread, error);
		if (!is_thread)
			continue;
		fates[node] = FG_PRUNE_FRAME;
		if (state->found.guessed_thread.len == 0)
			fg_buffer_add(&state->found.guessed_thread, name_of(from, node));
	}
	return state->found.guessed_thread.failed ? fg_fail_memory(error) : status;
}

fg_status fg_step_merge_threads(fg_step_state *state, const fg_profile *from, fg_profile **made,
				fg_error *error)
{
	if (!state->options->merge_threads)
		return FG_OK;
	uint8_t *fates = calloc(from->node_count, sizeof *fates);
	bool has_kinds = false;

	if (!fates)
		return fg_fail_memory(error);
	for (size_t node = FG_ROOT + 1; node < from->node_count; node++) {
		if (from->frames[from->nodes[node].frame].kind == FG_KIND_THREAD) {
			fates[node] = FG_PRUNE_FRAME;
			state->found.threads = has_kinds = true;
		}
	}
	fg_status status = has_kinds ? FG_OK : guess_threads(state, from, fates, error);

	if (status == FG_OK)
		status = fg_profile_prune(from, fates, made, error);
	free(fates);
	return status;
}
