#include "lib/native/resolver.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/native/kernel_names.h"

#define NO_NAME "[unknown]"

static bool push(fg_resolver *resolver, fg_named_frame frame)
{
	if (!FG_RESERVE(resolver->frames, resolver->capacity, resolver->count + 1))
		return false;
	resolver->frames[resolver->count++] = frame;
	return true;
}

static void load_kernel_symbols(fg_resolver *resolver)
{
	FILE *text = resolver->kallsyms ? fopen(resolver->kallsyms, "re") : NULL;

	resolver->kernel_loaded = true;
	if (text) {
		fg_kernel_symbols_load(&resolver->kernel, text);
		fclose(text);
	}
}

static bool push_kernel_frames(fg_resolver *resolver, fg_addresses chain)
{
	if (chain.count > 0 && !resolver->kernel_loaded)
		load_kernel_symbols(resolver);
	for (size_t i = 0; i < chain.count; i++) {
		fg_named_frame frame = {.address = chain.items[i], .kind = FG_KIND_KERNEL};
		const char *name = fg_kernel_symbols_find(&resolver->kernel,
							  frame.address - (i > 0), &frame.place);

		frame.name = name ? name : NO_NAME;
		frame.named = name != NULL;
		if (!push(resolver, frame))
			return false;
	}
	return true;
}

static bool is_in_transition(const fg_resolver *resolver)
{
	for (size_t frame = 0; frame < resolver->count; frame++)
		if (fg_kernel_is_in_transition(resolver->frames[frame].name))
			return true;
	return false;
}

static fg_named_frame name_without_site(const fg_resolver *resolver, const fg_record *record,
					const fg_native_frame *frame)
{
	fg_named_frame named = {.address = frame->pc, .name = NO_NAME, .kind = FG_KIND_NATIVE};
	fg_jit_symbol symbol;

	named.place = frame->module   ? fg_module_path(frame->module)
		      : frame->mapped ? FG_PLACE_GENERATED
				      : FG_PLACE_UNKNOWN;
	if (frame->module || !resolver->jit ||
	    !fg_jit_find(resolver->jit, record->pid, frame->pc - !frame->running, record->time,
			 &symbol))
		return named;
	return (fg_named_frame){frame->pc,     symbol.name,
				symbol.origin, resolver->lines ? symbol.file : NULL,
				symbol.line,   frame->pc - symbol.start,
				FG_KIND_JIT,   true,
				true};
}

static bool push_user_frame(fg_resolver *resolver, const fg_record *record,
			    const fg_native_frame *frame)
{
	const fg_site *site = frame->site;

	if (!site)
		return push(resolver, name_without_site(resolver, record, frame));

	fg_named_frame named = {.address = site->address,
				.place = fg_module_path(frame->module),
				.kind = FG_KIND_INLINED,
				.file = site->source.file,
				.line = site->source.line,
				.named = true,
				.has_offset = site->function != 0};

	/* A signal trampoline's site is the byte before its start. */
	if (site->address > site->function)
		named.offset = site->address - site->function;
	for (const fg_inlined_call *call = site->inlined; call; call = call->caller) {
		named.name = call->name;
		if (!push(resolver, named))
			return false;
		named.file = call->called_at.file;
		named.line = call->called_at.line;
	}
	named.name = site->name;
	named.kind = FG_KIND_NATIVE;
	named.named = site->name[0] != '[';
	return push(resolver, named);
}

static bool resolve(fg_resolver *resolver, const fg_record *record)
{
	const fg_perf_sample *sample = &record->sample;
	fg_user_stack *stack = &resolver->stack;

	resolver->count = 0;
	if (!fg_unwind(resolver->arch, fg_tasks_space(&resolver->tasks, record->pid), sample,
		       stack) ||
	    !push_kernel_frames(resolver, sample->kernel_chain))
		return false;
	/* The registers then belong to a program that is no longer there, so nothing is cut. */
	if (stack->end != FG_STACK_WHOLE && (sample->stack_size == 0 || stack->count <= 1) &&
	    is_in_transition(resolver)) {
		stack->count = 0;
		stack->end = FG_STACK_WHOLE;
	}
	if (sample->kernel_chain_cut) {
		stack->count = 0;
		stack->end = FG_STACK_TOO_DEEP;
	}
	for (size_t i = 0; i < stack->count; i++)
		if (!push_user_frame(resolver, record, &stack->frames[i]))
			return false;
	return true;
}

bool fg_resolver_add(fg_resolver *resolver, const fg_record *record)
{
	if (fg_record_has_stack(record))
		return resolve(resolver, record);
	return fg_tasks_apply(&resolver->tasks, record) &&
	       (!resolver->jit || fg_jit_apply(resolver->jit, record));
}

void fg_resolver_free(fg_resolver *resolver)
{
	free(resolver->frames);
	fg_tasks_free(&resolver->tasks);
	fg_user_stack_free(&resolver->stack);
	fg_kernel_symbols_free(&resolver->kernel);
}
