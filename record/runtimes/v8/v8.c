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
	LAST_FRAME_MARK = 126,
	CLOSURE_TYPES = 17,
	FRAMELESS_WORDS = 3, /* How far up the stack code without a frame may have its caller. */
	CLOSURE_LIFETIME = 100000000,
};

/* What the stack shows of a JavaScript frame. */
typedef struct js_frame {
	uint64_t fp, pc, closure;
	uint64_t bytecode; /* In an optimised frame this is any value. */
} js_frame;

static bool stack_word(fg_inspection *in, uint64_t address, uint64_t *word)
{
	return fg_memory_read(&in->memory->stack, address, word);
}

static bool read_frame(fg_inspection *in, uint64_t fp, uint64_t pc, js_frame *frame)
{
	uint64_t context;

	*frame = (js_frame){.fp = fp, .pc = pc};
	if (fp % FG_WORD != 0 || !stack_word(in, fp - CLOSURE_SLOT, &frame->closure) ||
	    !fg_v8_is_object(frame->closure) || !stack_word(in, fp - CONTEXT_SLOT, &context) ||
	    !fg_v8_is_object(context))
		return false;
	stack_word(in, fp - BYTECODE_SLOT, &frame->bytecode);
	return true;
}

static bool read_present_frame(fg_inspection *in, js_frame *frame)
{
	uint64_t fp;

	return fg_registers_get(&in->registers, FG_RBP, &fp) &&
	       read_frame(in, fp, in->registers.values[FG_RIP], frame);
}

/* Native code may use the frame pointer for other things, so this follows no chain. It takes every
 * word that points to such a frame for a saved frame pointer, and unwinding picks the true ones. */
static bool read_next_frame(fg_inspection *in, size_t *at, js_frame *frame)
{
	const fg_memory *stack = &in->memory->stack;

	while (*at + 2 * FG_WORD <= stack->size) {
		const uint64_t fp = fg_word_at(stack->bytes, *at);

		*at += FG_WORD;
		if (fp - stack->start - *at < stack->size &&
		    read_frame(in, fp, fg_word_at(stack->bytes, *at), frame))
			return true;
	}
	return false;
}

/* The SharedFunctionInfo of what is at the closure's address now, or 0. */
static uint64_t read_closure(fg_inspection *in, uint64_t closure)
{
	const fg_v8_state *v8 = in->state;
	uint8_t header[72];
	const uint32_t type = fg_v8_read_object(in, &closure, header, v8->closure_shared + FG_WORD);

	return type - v8->closure_type < CLOSURE_TYPES ? fg_word_at(header, v8->closure_shared) : 0;
}

/* A closure's address alone is soon reused, but hardly together with that of its code. */
static void pin_frame(fg_inspection *in, const js_frame *frame)
{
	fg_v8_state *v8 = in->state;
	const uint64_t code = frame->pc ^ frame->bytecode;
	fg_v8_closure *known =
		&v8->closures[(frame->closure ^ code) / FG_WORD % FG_COUNT_OF(v8->closures)];

	if (known->address != frame->closure || known->code != code ||
	    in->time - known->read_at >= CLOSURE_LIFETIME)
		*known = (fg_v8_closure){frame->closure, code, read_closure(in, frame->closure),
					 in->time};
	fg_capture_end_group(in->capture,
			     (fg_frame_group){FG_ANY_CODE, frame->fp, .object = known->shared});
}

static void pin(fg_inspection *in)
{
	js_frame frame;

	if (read_present_frame(in, &frame))
		pin_frame(in, &frame);
	for (size_t at = 0; read_next_frame(in, &at, &frame);)
		pin_frame(in, &frame);
}

static void retract(fg_inspection *in)
{
	fg_v8_state *v8 = in->state;

	for (size_t i = 0; i < FG_COUNT_OF(v8->closures); i++)
		if (v8->closures[i].read_at == in->time)
			v8->closures[i].address = 0;
}

/* A function points to its bytecode, or to baseline code that does. */
static bool has_bytecode(fg_inspection *in, uint64_t shared, uint64_t bytecode)
{
	const fg_v8_state *v8 = in->state;
	const uint64_t data = fg_v8_field(in, shared, FG_WORD);

	return fg_v8_is_object(data) &&
	       (data == bytecode ||
		fg_v8_field(in, data, v8->release.code_deoptimisation) == bytecode);
}

/* Where the thread has run on, a function counts only if it has the frame's bytecode. */
static uint64_t find_by_bytecode(fg_inspection *in, const js_frame *frame,
				 const uint64_t *last_owner)
{
	if (last_owner &&
	    (has_bytecode(in, *last_owner, frame->bytecode) || !fg_inspection_is_alive(in)))
		return *last_owner;
	const uint64_t shared = read_closure(in, frame->closure);

	return has_bytecode(in, shared, frame->bytecode) ? shared : 0;
}

static const fg_v8_function *find_function(fg_inspection *in, const js_frame *frame,
					   bool may_have_bytecode)
{
	const fg_frame_group *pinned =
		in->pinned ? fg_capture_find(in->pinned, FG_ANY_CODE, frame->fp) : NULL;
	const fg_cache_key key = {FG_V8_CACHED_BYTECODE, frame->bytecode, 0};
	uint64_t *owner = may_have_bytecode ? fg_cache_find(&in->cache, key) : NULL;
	uint64_t shared = pinned	   ? pinned->object
			  : in->is_stopped ? read_closure(in, frame->closure)
					   : 0;

	if (!fg_v8_find_function(in, shared))
		shared = find_by_bytecode(in, frame, owner);

	const fg_v8_function *function = fg_v8_find_function(in, shared);

	if (!function || !function->name || !may_have_bytecode)
		return function;
	owner = owner ? owner : fg_cache_put(&in->cache, key, sizeof *owner);
	if (owner)
		*owner = shared;
	return function;
}

static bool may_be_bytecode(fg_inspection *in, uint64_t object)
{
	const fg_v8_state *v8 = in->state;
	uint64_t map;
	const bool is_object = fg_v8_is_object(object);
	const uint32_t type = fg_v8_read_object(in, &object, &map, sizeof map);

	return is_object && (type == v8->bytecode_type || type == FG_NONE);
}

static void add_function(fg_inspection *in, const js_frame *frame, const fg_v8_site *site)
{
	const bool is_optimised = site->kind == FG_V8_OPTIMISED;
	const fg_v8_function *function = find_function(in, frame, !is_optimised);

	/* V8's own functions have frames too, but no script and no bytecode. */
	if (function ? !function->name
		     : site->kind == FG_V8_NO_CODE && !may_be_bytecode(in, frame->bytecode))
		return;
	fg_capture_add_frame(in->capture,
			     (fg_runtime_frame){.name = function ? function->name : NULL,
						.tier = is_optimised		       ? '*'
							: site->kind == FG_V8_BASELINE ? '^'
										       : '~'});
	fg_capture_end_group(in->capture, (fg_frame_group){FG_ANY_CODE, .address = frame->fp});
}

static const fg_v8_site *add_code(fg_inspection *in, uint64_t pc)
{
	static const fg_v8_site none;
	const fg_mapping *mapping = in->code ? fg_address_space_find(in->code, pc) : NULL;
	const bool is_generated =
		in->code ? mapping && !mapping->module : !fg_inspection_is_in_image(in, pc);
	const fg_v8_site *site = is_generated ? fg_v8_find_site(in, pc) : NULL;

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

static bool has_v8_frame(fg_inspection *in)
{
	js_frame frame;
	uint64_t mark;

	return read_present_frame(in, &frame) ||
	       (stack_word(in, in->registers.values[FG_RBP] - CONTEXT_SLOT, &mark) &&
		mark - 1 < LAST_FRAME_MARK);
}

/* V8's own code never uses the frame pointer for anything else. */
static const fg_v8_site *add_code_with_rule(fg_inspection *in, uint64_t pc)
{
	const fg_v8_site *site = add_code(in, pc);
	const fg_mapping *mapping = in->code ? fg_address_space_find(in->code, pc) : NULL;

	/* V8 maps its built-in code a second time, next to what it generates. */
	if (site->kind != FG_V8_NO_CODE || (mapping && mapping->module))
		fg_capture_add_rule(in->capture, (fg_generated_rule){pc, FG_RULE_BY_RECORD,
								     .is_last_resort = true});
	return site;
}

/* The running code may have no frame, and the present one is then its caller's. Either way the
 * frame pointer leads on, since that frame is named by what it holds. */
static void add_running(fg_inspection *in)
{
	const uint64_t pc = in->registers.values[FG_RIP], sp = in->registers.values[FG_RSP];
	js_frame frame;
	uint64_t word;

	if (!has_v8_frame(in)) {
		add_code(in, pc);
		return;
	}
	const fg_v8_site *site = add_code_with_rule(in, pc);

	for (size_t i = 0; i < FRAMELESS_WORDS && stack_word(in, sp + i * FG_WORD, &word); i++) {
		const fg_v8_site *caller = add_code_with_rule(in, word - 1);

		if (site->kind != FG_V8_NO_CODE)
			break;
		site = caller;
	}
	if (read_present_frame(in, &frame))
		add_function(in, &frame, site);
}

static void capture(fg_inspection *in)
{
	js_frame frame;

	add_running(in);
	for (size_t at = 0; read_next_frame(in, &at, &frame);) {
		const fg_v8_site *site = add_code(in, frame.pc - 1);

		if (site->count == 0)
			add_function(in, &frame, site);
	}
}

const fg_runtime fg_runtime_v8 = {
	.name = "Node",
	.unknown = "[unknown JavaScript]",
	.supported = "20, 22 and 24 to 26",
	.symbols = FG_LIST("v8dbg_SmiTag", "v8dbg_", "_ZN2v88internal7Version6m"),
	.modules = FG_LIST("node", "libnode", "libuv"),
	.plumbing = FG_LIST("V8 stub", "Handler", "HandleApiCall", "CallbackArguments",
			    "Builtins_Interpreter", "Builtins_Baseline", "Builtins_Call",
			    "Builtins_CEntry", "Builtins_Construct", "Builtins_JSConstruct",
			    "Builtins_JSBuiltinsConstruct", "Builtins_Adaptor", "@plt"),
	.operations =
		FG_LIST("IC", "_Baseline", "_WithFeedback", "RecordWrite", "Builtins_Fast",
			"Builtins_Create", "Builtins_Get", "Builtins_Has", "Builtins_To",
			"Builtins_Allocate", "Builtins_Find", "Builtins_Add", "Builtins_StringAdd",
			"Equal", "Iterator", "Generator", "Interrupt", "Runtime_Allocate",
			"Runtime_Create", "Runtime_New", "Runtime_Stack", "Property"),
	.libraries = FG_LIST("node::", "uv_", "void node::"),
	.collector = FG_LIST("Heap::CollectGarbage"),
	.needs_stop = true,
	.writes_perf_map = true,
	.state_size = sizeof(fg_v8_state),
	.open = fg_v8_open,
	.capture = capture,
	.pin = pin,
	.retract = retract,
};
