#include "record/runtimes/v8/v8.h"

#include "lib/base/array.h"
#include "record/runtimes/v8/code.h"
#include "record/runtimes/v8/functions.h"

enum {
	/* Below the frame pointer. V8's other frames have a small number in place of the context.
	 */
	CONTEXT_SLOT = 8,
	CLOSURE_SLOT = 16,
	BYTECODE_SLOT = 32,
	CLOSURE_TYPES = 17,
	FRAMELESS_WORDS = 3, /* How far up the stack code without a frame may have its caller. */
	CLOSURE_LIFETIME = 1000000000,
};

/* A closure's address alone is soon reused, but hardly together with that of its bytecode. */
typedef struct known_closure {
	fg_runtime_frame frame;
	uint64_t read_at;
} known_closure;

static bool stack_word(fg_inspection *in, uint64_t address, uint64_t *word)
{
	return fg_memory_read(&in->memory->stack, address, word);
}

static bool holds_closure(fg_inspection *in, uint64_t fp, uint64_t *closure)
{
	uint64_t context;

	return fp % FG_WORD == 0 && stack_word(in, fp - CLOSURE_SLOT, closure) &&
	       fg_v8_is_object(*closure) && stack_word(in, fp - CONTEXT_SLOT, &context) &&
	       fg_v8_is_object(context);
}

static const fg_v8_function *read_closure(fg_inspection *in, uint64_t closure)
{
	const fg_v8_state *v8 = in->state;
	uint8_t header[72];

	return fg_v8_read_object(in, &closure, header, v8->closure_shared + FG_WORD) -
				       v8->closure_type <
			       CLOSURE_TYPES
		       ? fg_v8_find_function(in, fg_word_at(header, v8->closure_shared))
		       : NULL;
}

static void remember(fg_inspection *in, fg_cache_key key, fg_runtime_frame frame)
{
	fg_v8_state *v8 = in->state;
	known_closure *known;

	if (v8->learnt_count < FG_COUNT_OF(v8->learnt) &&
	    fg_v8_type_of_map(in, fg_v8_field(in, key.second, 0)) == v8->bytecode_type &&
	    (known = fg_cache_put(&in->cache, key, sizeof *known))) {
		*known = (known_closure){frame, in->time};
		v8->learnt[v8->learnt_count++] = &known->read_at;
	}
}

static void add_closure(fg_inspection *in, uint64_t fp, uint64_t closure, char tier)
{
	fg_cache_key key = {FG_V8_CACHED_CLOSURE, closure, 0};
	fg_runtime_frame frame = {0};

	stack_word(in, fp - BYTECODE_SLOT, &key.second);

	const known_closure *known = fg_cache_find(&in->cache, key);

	if (known && in->time - known->read_at < CLOSURE_LIFETIME) {
		frame = known->frame;
	} else if (in->is_stopped) {
		const fg_v8_function *function = read_closure(in, closure);

		if (function && !function->name)
			return;
		if (function) {
			frame = (fg_runtime_frame){.name = function->name};
			remember(in, key, frame);
		}
	}
	frame.tier = tier;
	fg_capture_add_frame(in->capture, frame);
	fg_capture_end_group(in->capture, (fg_frame_group){FG_ANY_CODE, .address = fp});
}

static const fg_v8_site *add_code(fg_inspection *in, uint64_t pc)
{
	static const fg_v8_site none;
	const fg_v8_site *site = pc >> 47 || pc < FG_PAGE ? NULL : fg_v8_find_site(in, pc);

	if (!site || site->kind == FG_V8_NO_CODE)
		return &none;
	for (size_t i = 0; i < site->count; i++)
		fg_capture_add_frame(in->capture, site->frames[i]);
	if (site->count == 0)
		fg_capture_add_frame(in->capture,
				     (fg_runtime_frame){.name = site->kind == FG_V8_REGEXP
									? "RegExp"
									: "V8 stub"});
	fg_capture_end_group(in->capture, (fg_frame_group){pc, .is_stub = site->count == 0});
	return site;
}

static char tier_of(const fg_v8_site *site)
{
	return site->kind == FG_V8_OPTIMISED ? '*' : site->kind == FG_V8_BASELINE ? '^' : '~';
}

/* Native code may use the frame pointer for other things, so this follows no chain. It takes every
 * word that points to such a frame for a saved frame pointer, and unwinding picks the true ones. */
static void capture(fg_inspection *in)
{
	const fg_memory stack = in->memory->stack;
	const fg_v8_site *running = add_code(in, in->registers.values[FG_RIP]);
	uint64_t fp, pc, closure;

	((fg_v8_state *)in->state)->learnt_count = 0;
	/* The running code may have no frame, and the present one is then its caller's. */
	if (fg_registers_get(&in->registers, FG_RBP, &fp) && holds_closure(in, fp, &closure)) {
		for (size_t i = 0;
		     i < FRAMELESS_WORDS && stack_word(in, stack.start + i * FG_WORD, &pc); i++) {
			const fg_v8_site *caller = add_code(in, pc - 1);

			if (running->kind != FG_V8_NO_CODE)
				break;
			running = caller;
		}
		add_closure(in, fp, closure, tier_of(running));
	}
	for (uint64_t at = stack.start; stack_word(in, at + FG_WORD, &pc); at += FG_WORD) {
		fp = fg_word_at(stack.bytes, at - stack.start);
		if (fp <= at || !holds_closure(in, fp, &closure))
			continue;
		const fg_v8_site *site = add_code(in, pc - 1);

		if (site->count == 0)
			add_closure(in, fp, closure, tier_of(site));
	}
}

static void retract(fg_inspection *in)
{
	fg_v8_state *v8 = in->state;

	while (v8->learnt_count > 0)
		*v8->learnt[--v8->learnt_count] = 0;
}

const fg_runtime fg_runtime_v8 = {
	.name = "Node",
	.unknown = "[unknown JavaScript]",
	.supported = "20, 22 and 24 to 26",
	.symbols = FG_LIST("v8dbg_SmiTag", "v8dbg_", "_ZN2v88internal7Version6m"),
	.modules = FG_LIST("node", "libnode", "libuv"),
	.plumbing = FG_LIST("V8 stub", "Handler", "Builtins_Interpreter", "Builtins_Baseline",
			    "Builtins_Call", "Builtins_CEntry", "Builtins_Construct",
			    "Builtins_JSConstruct", "Builtins_JSBuiltinsConstruct",
			    "Builtins_Adaptor", "@plt"),
	.needs_stop = true,
	.writes_perf_map = true,
	.state_size = sizeof(fg_v8_state),
	.open = fg_v8_open,
	.capture = capture,
	.retract = retract,
};
