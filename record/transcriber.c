#include "record/transcriber.h"

#include "lib/base/array.h"
#include "record/stream.h"

/* Boyer and Moore's majority vote. */
static void blame(fg_blame *fault, const char *place, uint64_t weight)
{
	fault->weight += weight;
	if (fault->place == place) {
		fault->lead += weight;
	} else if (fault->lead >= weight) {
		fault->lead -= weight;
	} else {
		fault->place = place;
		fault->lead = weight - fault->lead;
	}
}

static const char *place_of(const fg_native_frame *frame)
{
	if (frame->module)
		return fg_module_path(frame->module);
	return frame->mapped ? FG_PLACE_GENERATED : FG_PLACE_UNKNOWN;
}

static void load_kernel_symbols(fg_transcriber *transcriber)
{
	FILE *text = fopen("/proc/kallsyms", "re");

	transcriber->kernel_loaded = true;
	if (text) {
		fg_kernel_symbols_load(&transcriber->kernel, text);
		fclose(text);
	}
}

static bool discards_user_stack(const char *function)
{
	static const char *const known[] = {"do_exit", "begin_new_exec", "load_elf_binary",
					    "bprm_execve", "__x64_sys_execve"};

	for (size_t i = 0; i < FG_COUNT_OF(known); i++)
		if (strcmp(function, known[i]) == 0)
			return true;
	return false;
}

/* True if the thread is inside exec or exit. */
static bool write_kernel_frames(fg_transcriber *transcriber, const fg_perf_sample *sample,
				fg_buffer *out)
{
	bool in_transition = false;

	for (size_t i = 0; i < sample->kernel_chain.count; i++) {
		uint64_t address = sample->kernel_chain.items[i];
		const char *module;

		if (!transcriber->kernel_loaded)
			load_kernel_symbols(transcriber);
		const char *name =
			fg_kernel_symbols_find(&transcriber->kernel, address - (i > 0), &module);

		if (!name && i == 0)
			blame(&transcriber->score.unnamed, FG_PLACE_KERNEL, sample->period);
		in_transition = in_transition || (name && discards_user_stack(name));
		fg_stream_frame(out, address, name ? name : "[unknown]", module);
	}
	return in_transition;
}

static void write_user_frame(const fg_native_frame *frame, fg_buffer *out)
{
	const fg_site *site = frame->site;

	if (!site) {
		fg_stream_frame(out, frame->pc, "[unknown]", place_of(frame));
		return;
	}
	for (const fg_inlined_call *call = site->inlined; call; call = call->caller)
		fg_stream_frame(out, site->address, call->name, "inlined");
	fg_stream_frame(out, site->address, site->name, place_of(frame));
}

static bool is_named(const fg_native_frame *frame)
{
	return frame->site && (frame->site->inlined || frame->site->name[0] != '[');
}

static void write_sample(fg_transcriber *transcriber, const fg_record *record, fg_buffer *out)
{
	const fg_perf_sample *sample = &record->sample;
	const fg_tasks *tasks = &transcriber->tasks;
	fg_user_stack *stack = &transcriber->stack;
	fg_score *score = &transcriber->score;

	if (!fg_unwind(fg_arch_of_host(), fg_tasks_space(tasks, record->pid), sample, stack)) {
		out->failed = true;
		return;
	}
	fg_stream_begin_sample(out, fg_tasks_name(tasks, record->pid, record->tid), record,
			       transcriber->event);
	/* The registers then belong to a program that is no longer there, so nothing is cut. */
	if (write_kernel_frames(transcriber, sample, out) && stack->end != FG_STACK_WHOLE &&
	    (sample->stack_size == 0 || stack->count <= 1)) {
		stack->count = 0;
		stack->end = FG_STACK_WHOLE;
	}
	if (sample->kernel_chain_cut) {
		stack->count = 0;
		stack->end = FG_STACK_TOO_DEEP;
	}
	for (size_t i = 0; i < stack->count; i++)
		write_user_frame(&stack->frames[i], out);
	fg_stream_end_sample(out, stack->end != FG_STACK_WHOLE);

	score->samples++;
	score->weight += sample->period;
	blame(&score->ends[stack->end],
	      stack->count ? place_of(&stack->frames[stack->count - 1]) : FG_PLACE_UNKNOWN,
	      sample->period);
	if (sample->kernel_chain.count == 0 && stack->count > 0 && !is_named(&stack->frames[0]))
		blame(&score->unnamed, place_of(&stack->frames[0]), sample->period);
}

void fg_transcriber_add(fg_transcriber *transcriber, const fg_record *record, fg_buffer *out)
{
	if (record->kind == FG_RECORD_SAMPLE)
		write_sample(transcriber, record, out);
	else if (!fg_tasks_apply(&transcriber->tasks, record))
		out->failed = true;
}

void fg_transcriber_free(fg_transcriber *transcriber)
{
	fg_tasks_free(&transcriber->tasks);
	fg_user_stack_free(&transcriber->stack);
	fg_kernel_symbols_free(&transcriber->kernel);
}
