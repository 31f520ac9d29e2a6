#include "lib/native/unwind/unwind.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/native/unwind/without_cfi.h"

/* Only a loop through signal frames gives more frames than the stack has room for. */
#define MOST_FRAMES(memory) ((memory).size / (memory).word_size + 16)

static bool push(fg_user_stack *stack, fg_native_frame frame)
{
	return FG_APPEND(stack->frames, stack->count, stack->capacity, frame);
}

static fg_site_role role_of(const fg_native_frame *frame)
{
	return frame->site ? frame->site->role : FG_SITE_ORDINARY;
}

static bool follow_chain(const fg_address_space *space, fg_addresses chain, size_t from,
			 fg_user_stack *stack)
{
	for (size_t i = from; i < chain.count; i++) {
		fg_native_frame frame = fg_frame_at(space, chain.items[i], i == 0);

		if (i > 0 && !frame.mapped)
			break;
		if (!push(stack, frame))
			return false;
		if (role_of(&frame) == FG_SITE_OUTERMOST) {
			stack->end = FG_STACK_WHOLE;
			break;
		}
	}
	return true;
}

/* The other stack was not copied, but the kernel has followed its frame pointers. */
static bool cross_stack_switch(const fg_address_space *space, const fg_perf_sample *sample,
			       uint64_t pc, fg_user_stack *stack)
{
	stack->end = FG_STACK_MISSING_PAGE;
	for (size_t i = 0; i < sample->user_chain.count; i++)
		if (sample->user_chain.items[i] == pc)
			return follow_chain(space, sample->user_chain, i + 1, stack);
	return true;
}

static const fg_generated_rule *find_generated_rule(const fg_perf_sample *sample,
						    const fg_native_frame *frame)
{
	const uint64_t pc = frame->pc - !frame->running;
	size_t at;

	FG_BISECT(at, sample->rule_count, sample->rules[at].pc < pc);
	return at < sample->rule_count && sample->rules[at].pc == pc ? &sample->rules[at] : NULL;
}

static bool step_by_generated_rule(const fg_arch *arch, const fg_generated_rule *rule,
				   fg_registers *registers, fg_memory *memory)
{
	const uint64_t word = memory->word_size;
	const bool has_record = rule->kind != FG_RULE_BY_SIZE;
	uint64_t fp = 0, pc, sp;
	const bool knows_fp = fg_registers_get(registers, arch->fp, &fp);
	const uint64_t end = has_record ? fp + 2 * word : registers->values[arch->sp] + rule->size;

	sp = end;
	if (rule->kind == FG_RULE_NONE || (has_record && (!knows_fp || fp < memory->start)) ||
	    !fg_memory_read(memory, end - word, &pc) ||
	    (rule->kind == FG_RULE_BY_SENDER && !fg_memory_read(memory, fp - word, &sp)) ||
	    ((has_record || rule->saves_fp) && !fg_memory_read(memory, end - 2 * word, &fp)))
		return false;
	registers->known = 0;
	if (knows_fp || rule->saves_fp)
		fg_registers_set(registers, arch->fp, fp);
	fg_registers_set(registers, arch->sp, sp);
	fg_registers_set(registers, arch->pc, pc);
	return true;
}

static bool step_by_rule(const fg_arch *arch, const fg_address_space *space,
			 const fg_native_frame *frame, fg_registers *registers, fg_memory *memory)
{
	const fg_cfi_rule *rule = frame->site ? frame->site->rule : NULL;

	if (rule && !(registers->known >> arch->sp & 1))
		fg_without_cfi_find_stack_pointer(arch, frame, registers, memory);
	return rule ? fg_cfi_rule_apply(rule, arch, registers, memory)
		    : fg_without_cfi_step(arch, space, frame, registers, memory);
}

static bool step_by_any_rule(const fg_arch *arch, const fg_address_space *space,
			     const fg_generated_rule *generated, const fg_native_frame *frame,
			     fg_registers *registers, fg_memory *memory)
{
	if (generated && !generated->is_last_resort)
		return step_by_generated_rule(arch, generated, registers, memory);
	return step_by_rule(arch, space, frame, registers, memory) ||
	       (fg_without_cfi_derive_frame_pointer(arch, space, frame, registers, memory) &&
		step_by_rule(arch, space, frame, registers, memory)) ||
	       (generated && !(frame->site && frame->site->rule) &&
		step_by_generated_rule(arch, generated, registers, memory));
}

static bool step(const fg_arch *arch, const fg_address_space *space, const fg_perf_sample *sample,
		 fg_native_frame *frame, fg_registers *registers, fg_memory *memory)
{
	const fg_generated_rule *generated = find_generated_rule(sample, frame);
	const fg_cfi_rule *rule = frame->site ? frame->site->rule : NULL;
	const bool preempted = role_of(frame) == FG_SITE_PREEMPTION;
	const bool interrupted = preempted || (rule && rule->signal_frame);
	uint64_t sp = registers->values[arch->sp];

	memory->overrun = false;
	/* With a link register, Go has also moved the stack pointer, and no table says so. */
	if (preempted && arch->link)
		return false;
	if (!step_by_any_rule(arch, space, generated, frame, registers, memory))
		return false;
	/* Callers lie further up. Only a running function may have nothing on the stack. */
	if (!interrupted && registers->values[arch->sp] < sp + !frame->running)
		return false;
	*frame = fg_frame_at(space, registers->values[arch->pc], interrupted);
	return frame->mapped;
}

static bool is_outermost(const fg_arch *arch, const fg_native_frame *frame,
			 const fg_registers *registers)
{
	return role_of(frame) == FG_SITE_OUTERMOST ||
	       (frame->site && !frame->site->rule &&
		fg_without_cfi_is_outermost(arch, frame, registers));
}

/* The address space's width varies between kernels, but no code lies above the last mapping. */
static uint64_t signature_bits(const fg_arch *arch, const fg_address_space *space, uint64_t sp)
{
	if (!arch->signs_return_addresses || space->count == 0)
		return 0;
	return ~(UINT64_MAX >>
		 __builtin_clzll((space->mappings[space->count - 1].end - 1) | sp | 1));
}

static bool walk(const fg_arch *arch, const fg_address_space *space, const fg_perf_sample *sample,
		 fg_user_stack *stack)
{
	fg_registers registers = {0};

	if (sample->registers) {
		fg_arch_load_registers(arch, sample->registers, &registers);
	} else {
		fg_registers_set(&registers, arch->sp, sample->blocked_sp);
		fg_registers_set(&registers, arch->pc, sample->blocked_pc);
	}
	fg_memory memory = {registers.values[arch->sp], sample->stack, sample->stack_size,
			    .word_size = arch->word_size,
			    .signature = signature_bits(arch, space, registers.values[arch->sp])};
	fg_native_frame frame = fg_frame_at(space, registers.values[arch->pc], true);

	frame.shape = sample->leaf_shape;
	do {
		frame.sp = registers.values[arch->sp];
		fg_registers_get(&registers, arch->fp, &frame.fp);
		if (!push(stack, frame))
			return false;
		if (is_outermost(arch, &frame, &registers)) {
			stack->end = FG_STACK_WHOLE;
			return true;
		}
		if (role_of(&frame) == FG_SITE_STACK_SWITCH)
			return cross_stack_switch(space, sample, frame.pc, stack);
	} while (stack->count < MOST_FRAMES(memory) &&
		 step(arch, space, sample, &frame, &registers, &memory));
	if (memory.overrun)
		stack->end = sample->stack_is_full ? FG_STACK_TOO_DEEP : FG_STACK_MISSING_PAGE;
	else if (!sample->registers && !(registers.known >> arch->fp & 1))
		stack->end = FG_STACK_NO_REGISTER;
	return true;
}

bool fg_unwind(const fg_arch *arch, const fg_address_space *space, const fg_perf_sample *sample,
	       fg_user_stack *stack)
{
	stack->count = 0;
	stack->end = FG_STACK_NO_RULE;
	if (arch && sample->is_32_bit)
		arch = arch->compat;
	if (arch && (sample->registers || sample->blocked_pc))
		return walk(arch, space, sample, stack);
	if (sample->user_chain.count == 0 && sample->kernel_chain.count > 0)
		stack->end = FG_STACK_WHOLE;
	return follow_chain(space, sample->user_chain, 0, stack);
}

void fg_user_stack_free(fg_user_stack *stack)
{
	free(stack->frames);
	*stack = (fg_user_stack){0};
}
