#include "record/runtimes/python/python.h"

#include "record/runtimes/python/code.h"
#include "record/runtimes/python/lines.h"
#include "record/runtimes/python/objects.h"

enum {
	/* Where a pthread_t holds its thread's id. The kernel renews that in a forked child. */
	GLIBC_TID = 0x2d0,
	MUSL_TID = 0x30,
	FIRST_ENTRY_OWNER =
		3, /* From 3.12 on, such a frame lies on the C stack, and runs nothing. */
	NAME_LIFETIME = 50000000,
	STATE_LIFETIME = 100000000, /* No thread's id is reused sooner. */
};

/* A thread's state in a process that has one interpreter. */
typedef struct found_state {
	uint64_t interpreter, address, pthread, time;
} found_state;

typedef struct python_thread {
	found_state found;
	const char *name;
	uint64_t named_at;
} python_thread;

/* A place in the list of frames. In 3.11 each evaluator also has a _PyCFrame on the C stack. */
typedef struct frame_cursor {
	uint64_t frame, c_frame;
} frame_cursor;

static frame_cursor first_frame(fg_inspection *in, const uint8_t *state)
{
	const fg_python_layout *layout = in->state;
	const uint64_t field = fg_word_at(state, layout->thread.frame);

	if (layout->minor != 11 && layout->minor != 12)
		return (frame_cursor){field, 0};
	return (frame_cursor){fg_peek_word(in->memory, field + (layout->minor == 11 ? FG_WORD : 0)),
			      field};
}

static bool is_sampled_thread(fg_inspection *in, uint64_t pthread)
{
	return fg_peek_u32(in->memory, pthread + GLIBC_TID) == in->tid ||
	       fg_peek_u32(in->memory, pthread + MUSL_TID) == in->tid;
}

static uint32_t line_of(const fg_python_layout *layout, const uint8_t *frame, uint64_t address,
			const fg_python_code *code)
{
	const uint64_t offset =
		layout->minor >= 11
			? fg_word_at(frame, layout->frame.instruction) - address -
				  layout->code.instructions
			: (uint64_t)(int32_t)fg_u32_at(frame, layout->frame.instruction) *
				  (layout->minor == 10 ? 2 : 1);

	/* It is negative until the first instruction. */
	if (offset > INT32_MAX)
		return code->first_line;
	return fg_python_line_at(layout->minor, (fg_str){code->table, code->table_size},
				 code->first_line, offset);
}

static void name_thread(fg_inspection *in, python_thread *thread, uint64_t frame)
{
	const fg_python_layout *layout = in->state;

	if (!thread->name || in->time - thread->named_at >= NAME_LIFETIME) {
		const uint64_t self =
			fg_python_untag(fg_peek_word(in->memory, frame + layout->frame.locals));

		thread->name = fg_inspection_take_name(
			in, fg_python_read_string(in, fg_python_find_attribute(in, self, "_name")));
		thread->named_at = in->time;
	}
	in->capture->thread_name = thread->name;
}

static bool add_frame(fg_inspection *in, python_thread *thread, uint64_t at, const uint8_t *frame)
{
	const fg_python_layout *layout = in->state;
	const uint64_t address = fg_python_untag(fg_word_at(frame, layout->frame.code));
	const fg_python_code *code =
		fg_python_find_code(in, address, fg_word_at(frame, layout->frame.globals));

	if (!code)
		return false;
	if (code->starts_thread)
		name_thread(in, thread, at);
	if (!code->is_shim)
		fg_capture_add_frame(
			in->capture,
			(fg_runtime_frame){.name = code->name,
					   .file = code->file,
					   .line = in->lines ? line_of(layout, frame, address, code)
							     : 0});
	return true;
}

/* An evaluator that is starting has linked its _PyCFrame before it fills it. So the frame that
 * follows the group must be the one that the next evaluator runs. */
static bool leave_c_frame(fg_inspection *in, frame_cursor *cursor)
{
	cursor->c_frame = fg_peek_word(in->memory, cursor->c_frame + 2 * FG_WORD);
	return fg_peek_word(in->memory, cursor->c_frame + FG_WORD) == cursor->frame;
}

static bool walk(fg_inspection *in, python_thread *thread, frame_cursor cursor)
{
	const fg_python_layout *layout = in->state;
	const size_t size = layout->minor <= 10 ? layout->frame.instruction + sizeof(uint32_t)
						: layout->frame.entry + sizeof(char);
	uint8_t frame[FG_PY_LARGEST_STRUCT];
	bool ends_group = true;

	while (cursor.frame) {
		const uint64_t at = cursor.frame;

		if (!(layout->minor <= 10 ? fg_peek : fg_peek_nearby)(in->memory, at, frame, size))
			return false;
		const bool is_entry =
			layout->minor >= 12 && frame[layout->frame.entry] >= FIRST_ENTRY_OWNER;

		if (!is_entry && !add_frame(in, thread, at, frame))
			return false;
		cursor.frame = fg_word_at(frame, layout->frame.previous);
		ends_group = is_entry || layout->minor <= 10 ||
			     (layout->minor == 11 && frame[layout->frame.entry]);
		if (ends_group)
			fg_capture_end_group(
				in->capture,
				(fg_frame_group){.address = is_entry ? at : cursor.c_frame});
		if (ends_group && layout->minor == 11 && !leave_c_frame(in, &cursor))
			return false;
	}
	return ends_group;
}

/* A thread may have a state in each interpreter, and C code may make a new one for each call. The
 * newest interpreter comes first, as it does on the stack. */
static bool walk_all_states(fg_inspection *in, python_thread *thread, uint64_t interpreter)
{
	const fg_python_layout *layout = in->state;
	fg_process_memory *memory = in->memory;
	const bool is_only = !fg_peek_word(memory, interpreter + layout->thread.next_interpreter);
	uint8_t state[FG_PY_LARGEST_STRUCT];

	for (; interpreter;
	     interpreter = fg_peek_word(memory, interpreter + layout->thread.next_interpreter))
		for (uint64_t at = fg_peek_word(memory, interpreter + layout->thread.threads);
		     fg_peek(memory, at, state, sizeof state);
		     at = fg_word_at(state, layout->thread.next)) {
			const uint64_t pthread = fg_word_at(state, layout->thread.id);

			if (!is_sampled_thread(in, pthread) || !first_frame(in, state).frame)
				continue;
			if (is_only)
				thread->found = (found_state){interpreter, at, pthread, in->time};
			if (!walk(in, thread, first_frame(in, state)))
				return false;
			break;
		}
	return memory->allowance > 0;
}

static bool walk_thread(fg_inspection *in, python_thread *thread)
{
	const fg_python_layout *layout = in->state;
	const uint64_t newest =
		fg_peek_word(in->memory, layout->runtime + layout->thread.interpreters);
	const found_state *found = &thread->found;
	uint8_t state[FG_PY_LARGEST_STRUCT];

	if (found->interpreter == newest && in->time - found->time < STATE_LIFETIME &&
	    fg_peek(in->memory, found->address, state, sizeof state) &&
	    fg_word_at(state, layout->thread.id) == found->pthread && first_frame(in, state).frame)
		return walk(in, thread, first_frame(in, state));
	return !fg_inspection_may_be_called(in) || walk_all_states(in, thread, newest);
}

static void capture(fg_inspection *in)
{
	const fg_cache_key key = {FG_PY_CACHED_THREAD, in->tid, 0};
	python_thread *thread = fg_cache_find(&in->cache, key);

	if (!thread)
		thread = fg_cache_put(&in->cache, key, sizeof *thread);
	in->capture->is_unknown = !thread || !in->is_stopped || !walk_thread(in, thread);
}

const fg_runtime fg_runtime_python = {
	.name = "Python",
	.unknown = "[unknown Python]",
	.supported = "3.8 to 3.14",
	.symbols = FG_LIST("_PyEval_EvalFrameDefault", "_PyRuntime", "Py_Version", "PyCode_Type",
			   "PyUnicode_Type", "Py_NewRef", "PyFrame_GetCode", "Py_BytesMain",
			   "_Py_MergeZeroLocalRefcount", "_Py_ForgetReference"),
	.modules = FG_LIST("python", "libpython"),
	.plumbing = FG_LIST("ectorcall", "ectorCall", "PyObject_Call", "PyObject_FastCall",
			    "TpCall", "cfunction_call", "call_function", "_PyEval_Eval",
			    "_PyEval_Vector", "_TAIL_CALL_", "_StackRef", "@plt"),
	/* Built-in functions and methods are static, and so have no such prefix. */
	.operations = FG_LIST("Py", "dealloc", "long_", "float_", "_subscript", "iter_next",
			      "_iternext", "_richcompare", "_getattro", "_setattro", "type_call",
			      "binary_op", "compactlongs_", "clear_thread_frame",
			      "function_code_fastcall", "initialize_locals", "frame_", "lookdict",
			      "unicodekeys_", "take_gil", "drop_gil"),
	.collector = FG_LIST("gc_collect", "collect_generations", "collect_with_callback"),
	.needs_stop = true,
	.writes_perf_map = true,
	.state_size = sizeof(fg_python_layout),
	.open = fg_python_open,
	.capture = capture,
};
