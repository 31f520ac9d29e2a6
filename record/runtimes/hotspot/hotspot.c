#include "record/runtimes/hotspot/hotspot.h"

#include "record/runtimes/hotspot/methods.h"
#include "record/runtimes/hotspot/sites.h"

enum {
	/* Below an interpreted frame's frame pointer. */
	SENDER_SLOT = 1 * FG_WORD,
	METHOD_SLOT = 3 * FG_WORD,
	BYTECODE_SLOT = 8 * FG_WORD,
	FIXED_SLOTS = 9 * FG_WORD,
	MOST_LOCALS = 65536 * FG_WORD,
};

static uint64_t stack_word(fg_inspection *in, uint64_t address)
{
	uint64_t word = 0;

	fg_memory_read(&in->memory->stack, address, &word);
	return word;
}

static bool returns_to_code(fg_inspection *in, uint64_t slot)
{
	return fg_jvm_is_code(in->state, stack_word(in, slot));
}

static bool is_interpreted_frame(fg_inspection *in, uint64_t fp)
{
	const uint64_t method = stack_word(in, fp - METHOD_SLOT);

	return returns_to_code(in, fp + FG_WORD) &&
	       stack_word(in, fp - SENDER_SLOT) - fp - 1 < MOST_LOCALS && method != 0 &&
	       method % FG_WORD == 0;
}

static void add_interpreted(fg_inspection *in, uint64_t fp, bool is_running)
{
	const uint64_t method = stack_word(in, fp - METHOD_SLOT);
	fg_runtime_frame frame = {0};

	/* The running frame has the address of its bytecode in a register, most of the time. */
	if (is_running && in->lines)
		frame = fg_jvm_frame_of(in, method, UINT32_MAX, in->registers.values[FG_R13]);
	if (frame.line == 0)
		frame = fg_jvm_frame_of(in, method, UINT32_MAX, stack_word(in, fp - BYTECODE_SLOT));
	fg_capture_add_frame(in->capture, frame);
	fg_capture_end_group(in->capture, (fg_frame_group){FG_ANY_CODE, .address = fp});
}

static bool has_return_address(fg_inspection *in, uint64_t from, uint64_t to)
{
	const fg_memory *stack = &in->memory->stack;

	for (uint64_t at = from; at < to && at - stack->start < stack->size; at += FG_WORD)
		if (returns_to_code(in, at))
			return true;
	return false;
}

/* Running code that is no compiled method may be between two frames, and the frame pointer then
 * belongs to a caller further up. A return address below it gives that away. */
static fg_generated_rule check_running(fg_inspection *in, const fg_jvm_site *site)
{
	const uint64_t sp = in->registers.values[FG_RSP], fp = in->registers.values[FG_RBP];
	fg_generated_rule rule = site->rule;

	if (site->kind == FG_JVM_INTERPRETER) {
		const fg_jvm_site *top = returns_to_code(in, sp)
						 ? fg_jvm_find_site(in, stack_word(in, sp), false)
						 : NULL;
		const bool is_own = top && top->kind == FG_JVM_INTERPRETER;

		if (!is_interpreted_frame(in, fp) ||
		    has_return_address(in, sp + (is_own ? FG_WORD : 0), fp - FIXED_SLOTS))
			rule.kind = FG_RULE_NONE;
	} else if (site->kind == FG_JVM_STUB) {
		const uint64_t slot =
			rule.kind == FG_RULE_BY_SIZE ? sp + rule.size - FG_WORD : fp + FG_WORD;

		if (slot != sp && returns_to_code(in, sp) && !returns_to_code(in, slot))
			return (fg_generated_rule){rule.pc, FG_RULE_BY_SIZE, .size = FG_WORD};
		if (rule.kind == FG_RULE_BY_RECORD && has_return_address(in, sp, fp))
			rule.kind = FG_RULE_NONE;
	}
	return rule;
}

static void add_methods(fg_inspection *in, const fg_jvm_site *site)
{
	for (size_t i = 0; i < site->count; i++)
		fg_capture_add_frame(in->capture, site->frames[i]);
}

/* The frame at `sp` has kept the return address that says which methods were inlined. */
static void add_deoptimised(fg_inspection *in, const fg_jvm_site *site, uint64_t sp)
{
	const fg_jvm_blob *blob = fg_jvm_blob_at(in, site->blob);
	const uint64_t pc = blob ? stack_word(in, sp + blob->original_pc_slot) : 0;
	const fg_jvm_site *original = blob && pc > blob->code && pc < blob->stubs
					      ? fg_jvm_find_site(in, pc, false)
					      : NULL;

	if (!original)
		fg_capture_add_frame(in->capture, (fg_runtime_frame){0});
	add_methods(in, original ? original : site);
	fg_capture_end_group(in->capture, (fg_frame_group){site->rule.pc, .address = sp});
}

/* `sp` is that of the code's frame, or 0 if it is running. */
static void add_code(fg_inspection *in, uint64_t pc, uint64_t sp)
{
	const fg_jvm_site *site = fg_jvm_find_site(in, pc, sp == 0);
	const uint64_t key = pc - (sp != 0);

	if (!site) {
		fg_capture_add_rule(in->capture, (fg_generated_rule){.pc = key});
		fg_capture_add_frame(in->capture, (fg_runtime_frame){0});
		fg_capture_end_group(in->capture, (fg_frame_group){.pc = key});
		return;
	}
	fg_capture_add_rule(in->capture, sp == 0 ? check_running(in, site) : site->rule);
	if (site->is_deoptimised)
		add_deoptimised(in, site, sp);
	add_methods(in, site);
	fg_capture_end_group(in->capture,
			     (fg_frame_group){key, .is_stub = site->kind != FG_JVM_METHOD});
}

/* Native frames lie between the Java ones, and only unwinding can cross them. So this describes
 * every word that may be a return address or an interpreted frame, and unwinding picks the true. */
static void capture(fg_inspection *in)
{
	const fg_memory stack = in->memory->stack;
	const uint64_t pc = in->registers.values[FG_RIP];
	const bool is_in_java = fg_jvm_is_code(in->state, pc);

	if (is_in_java)
		add_code(in, pc, 0);
	for (size_t at = 0; at + FG_WORD <= stack.size; at += FG_WORD) {
		const uint64_t word = fg_word_at(stack.bytes, at), fp = stack.start + at - FG_WORD;

		if (!fg_jvm_is_code(in->state, word))
			continue;
		const bool is_interpreted = is_interpreted_frame(in, fp);

		add_code(in, word,
			 is_interpreted ? stack_word(in, fp - SENDER_SLOT) : fp + 2 * FG_WORD);
		if (is_interpreted)
			add_interpreted(in, fp, is_in_java && fp == in->registers.values[FG_RBP]);
	}
}

const fg_runtime fg_runtime_hotspot = {
	.name = "Java",
	.unknown = "[unknown Java]",
	.supported = "11, 17 and 20 to 25",
	.symbols = FG_LIST("gHotSpotVMStructs", "gHotSpotVMStructEntry", "gHotSpotVMType"),
	.modules = FG_LIST("libjvm.so", "libjli.so", "libjava.so"),
	.plumbing =
		FG_LIST("vtable chunks", "InlineCacheBuffer", " adapters", "Interpreter", "@plt"),
	.operations = FG_LIST("_barrier_slow", "write_ref_", "PtrQueue"),
	.collector = FG_LIST("VM_GC_Operation"),
	.writes_perf_map = true,
	.state_size = sizeof(fg_jvm_layout),
	.open = fg_jvm_open,
	.capture = capture,
};
