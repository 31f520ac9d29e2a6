#include "record/runtimes/ruby/ruby.h"

#include "record/runtimes/ruby/code.h"

enum {
	CONTEXT_STACK = 0,
	CONTEXT_STACK_WORDS = 8,
	CONTEXT_FRAME = 16,
	CONTEXT_THREAD = 48,
	MACHINE_STACK_SIZE = 16, /* From the layout's `machine_stack`, which is where that ends. */
	FRAME_PC = 0,
	FRAME_CODE = 16,
	FRAME_ENVIRONMENT = 32,
	KIND_MASK = 0x7fff0001,
	C_METHOD_KIND = 0x55550001,
	DUMMY_KIND = 0x79990001,
	ENDS_EVALUATOR = 0x20,
	IS_C_FRAME = 0x80,
	MOST_CANDIDATES = 256,
};

typedef struct control_frames {
	uint64_t first, end;
	uint64_t values; /* Their variables lie from here up to `first`, unless a block has kept
			    them. */
} control_frames;

/* They are empty unless `address` is the context that runs on the sampled stack. */
static control_frames read_context(fg_inspection *in, uint64_t address)
{
	const fg_ruby_layout *layout = in->state;
	uint8_t context[208];

	if (!fg_peek(in->memory, address, context, sizeof context))
		return (control_frames){0};
	const uint64_t stack = fg_word_at(context, CONTEXT_STACK),
		       frame = fg_word_at(context, CONTEXT_FRAME),
		       words = fg_word_at(context, CONTEXT_STACK_WORDS);

	if (words > UINT32_MAX || frame - stack >= words * FG_WORD ||
	    fg_word_at(context, layout->machine_stack) - in->registers.values[FG_RSP] >=
		    fg_word_at(context, layout->machine_stack + MACHINE_STACK_SIZE) ||
	    fg_peek_word(in->memory,
			 fg_word_at(context, CONTEXT_THREAD) + layout->thread_context) != address)
		return (control_frames){0};
	return (control_frames){frame, stack + words * FG_WORD, stack};
}

/* Nothing that is exported leads to the context. But nearly every function of the interpreter
 * takes it as an argument, so it is in a register or on the stack. */
static control_frames search_context(fg_inspection *in, uint64_t *found)
{
	const fg_memory *stack = &in->memory->stack;
	control_frames frames = {0};

	for (size_t i = 0, tries = 0;
	     i < FG_RIP + stack->size / FG_WORD && tries < MOST_CANDIDATES && !frames.first; i++) {
		*found = i < FG_RIP ? in->registers.values[i]
				    : fg_word_at(stack->bytes, (i - FG_RIP) * FG_WORD);
		if (*found % FG_WORD != 0 || *found < FG_PAGE || *found >> 47 ||
		    *found - stack->start < stack->size)
			continue;
		frames = read_context(in, *found);
		tries++;
	}
	return frames;
}

static control_frames find_frames(fg_inspection *in)
{
	const fg_cache_key key = {FG_RUBY_CACHED_CONTEXT, in->tid, 0};
	uint64_t *known = fg_cache_find(&in->cache, key);
	const control_frames frames = read_context(in, known ? *known : 0);

	if (frames.first || !fg_inspection_may_be_called(in) ||
	    (!known && !(known = fg_cache_put(&in->cache, key, sizeof *known))))
		return frames;
	return search_context(in, known);
}

static bool add_frame(fg_inspection *in, control_frames frames, const uint8_t *frame)
{
	const fg_ruby_layout *layout = in->state;
	uint64_t environment[3]; /* The method, a link, and the flags. */
	const uint64_t at = fg_word_at(frame, FRAME_ENVIRONMENT) - 2 * FG_WORD;

	if (!(at >= frames.values && at < frames.first ? fg_peek_nearby : fg_peek)(
		    in->memory, at, environment, sizeof environment))
		return false;
	const uint64_t flags = environment[2];
	const bool runs_code = !(flags & IS_C_FRAME) && fg_word_at(frame, FRAME_CODE) &&
			       (flags & KIND_MASK) != DUMMY_KIND;

	if (runs_code || ((flags & KIND_MASK) == C_METHOD_KIND && layout->symbols))
		fg_capture_add_frame(
			in->capture,
			runs_code ? fg_ruby_frame_of_code(in, fg_word_at(frame, FRAME_CODE),
							  fg_word_at(frame, FRAME_PC))
				  : fg_ruby_frame_of_c_method(in, environment[0]));
	if (runs_code && flags & ENDS_EVALUATOR)
		fg_capture_end_group(in->capture, (fg_frame_group){0});
	return true;
}

static bool walk(fg_inspection *in, control_frames frames)
{
	const fg_ruby_layout *layout = in->state;
	fg_buffer all = {0};
	bool is_whole = frames.first == 0 ||
			fg_peek_bytes(in->memory, frames.first, frames.end - frames.first, &all);

	/* The outermost frame is a dummy, which the main script's takes the place of. */
	for (size_t at = 0; is_whole && all.data && at + 2 * (size_t)layout->frame_size <= all.len;
	     at += layout->frame_size)
		is_whole = add_frame(in, frames, (const uint8_t *)all.data + at);
	fg_buffer_free(&all);
	return is_whole;
}

static void capture(fg_inspection *in)
{
	in->capture->is_unknown = !in->is_stopped || !walk(in, find_frames(in));
}

const fg_runtime fg_runtime_ruby = {
	.name = "Ruby",
	.unknown = "[unknown Ruby]",
	.supported = "3.1 to 4.0",
	.symbols = FG_LIST("ruby_api_version", "rb_vm_exec", "rb_iseq_eval", "rb_id2str",
			   "rb_cString"),
	.modules = FG_LIST("ruby", "libruby"),
	/* Methods that are written in C have frames of their own. */
	.plumbing = FG_LIST("@plt"),
	.operations = FG_LIST(""),
	.collector = FG_LIST("gc_start", "gc_marks", "gc_sweep"),
	.has_jit = true,
	.needs_stop = true,
	.state_size = sizeof(fg_ruby_layout),
	.open = fg_ruby_open,
	.capture = capture,
};
