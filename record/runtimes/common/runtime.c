#include "record/runtimes/common/runtime.h"

#include <stdlib.h>

#include "lib/base/array.h"

/* A process that has called exec may have anything at the old addresses. */
bool fg_inspection_is_alive(fg_inspection *in)
{
	Elf64_Ehdr header;

	return fg_peek(in->memory, in->image->header_address + in->bias, &header, sizeof header) &&
	       memcmp(&header, &in->image->header, sizeof header) == 0;
}

static void try_opening(fg_inspection *in)
{
	const fg_runtime *runtime = in->image->runtime;

	free(in->state);
	in->state = calloc(1, runtime->state_size);
	if (in->state && fg_inspection_is_alive(in))
		in->opening = runtime->open(in);
	/* A process that ends meanwhile reads as zeros, which are no version. */
	if (in->opening != FG_OPENING_LATER && !fg_inspection_is_alive(in))
		in->opening = FG_OPENING_LATER;
}

bool fg_inspection_capture(fg_inspection *in, bool holds_thread)
{
	const fg_runtime *runtime = in->image->runtime;

	fg_cache_trim(&in->cache);
	if (in->opening == FG_OPENING_LATER)
		try_opening(in);
	if (in->opening != FG_OPENING_DONE)
		return false;
	fg_capture_begin(in->capture, runtime);
	memcpy(in->capture->evaluator, in->evaluator, sizeof in->evaluator);
	in->text.len = 0;
	in->text.failed = false;
	(holds_thread && runtime->pin ? runtime->pin : runtime->capture)(in);
	return true;
}

void fg_inspection_retract(fg_inspection *in)
{
	if (in->image->runtime->retract)
		in->image->runtime->retract(in);
}

void fg_inspection_free(fg_inspection *in)
{
	free(in->state);
	fg_cache_free(&in->cache);
	fg_buffer_free(&in->text);
}

uint64_t fg_inspection_symbol(const fg_inspection *in, const char *name)
{
	const uint64_t address = fg_image_find(in->image, name).address;

	return address ? address + in->bias : 0;
}

bool fg_inspection_is_in_image(const fg_inspection *in, uint64_t pc)
{
	return pc - in->bias - in->image->code_address < in->image->code_size;
}

bool fg_inspection_may_be_called(const fg_inspection *in)
{
	const fg_memory *stack = &in->memory->stack;

	for (size_t at = 0; at + FG_WORD <= stack->size; at += FG_WORD)
		if (fg_inspection_is_in_image(in, fg_word_at(stack->bytes, at)))
			return true;
	/* The copy may end before the runtime's frames do. */
	return stack->size < FG_PAGE || stack->size > 8 * (size_t)FG_PAGE;
}

const char *fg_inspection_take_name(fg_inspection *in, bool is_whole)
{
	const uint32_t number = is_whole && !in->text.failed
					? fg_strings_intern(in->names, fg_buffer_str(&in->text))
					: FG_NONE;

	in->text.len = 0;
	return number == FG_NONE ? NULL : in->names->items[number].data;
}

static int by_value(const void *left, const void *right)
{
	return FG_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* GCC moves a function's unlikely code away, and stripping takes that part's name. Conditional
 * jumps that leave the function lead there. Other bytes can look like one, so it takes the median.
 */
void fg_inspection_find_evaluator(fg_inspection *in, const char *name)
{
	enum {
		JUMP_SIZE = 6
	};
	const uint64_t start = fg_inspection_symbol(in, name),
		       size = fg_image_find(in->image, name).size;
	uint64_t targets[255];
	size_t count = 0;
	fg_buffer code = {0};

	fg_peek_bytes(in->memory, start, size, &code);
	for (size_t at = 0; at + JUMP_SIZE <= code.len && count < FG_COUNT_OF(targets); at++) {
		if (code.data[at] != 0x0f || ((uint8_t)code.data[at + 1] & 0xf0) != 0x80)
			continue;
		const uint64_t target =
			start + at + JUMP_SIZE + (uint64_t)(int32_t)fg_u32_at(code.data, at + 2);

		if (target - start >= size && fg_inspection_is_in_image(in, target))
			targets[count++] = target;
	}
	qsort(targets, count, sizeof *targets, by_value);
	in->evaluator[0] = start;
	in->evaluator[1] = count > 2 ? targets[count / 2] : 0;
	fg_buffer_free(&code);
}
