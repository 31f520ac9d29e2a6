#include "record/runtimes/ruby/values.h"

#include <stdio.h>
#include <sys/param.h>

#include "lib/base/array.h"
#include "lib/native/arch/x86_instruction.h"

enum {
	TYPE_MASK = 0x1f,
	STRING_TYPE = 5,
	ARRAY_TYPE = 7,
	STRING_ON_HEAP = 1 << 13,
	ARRAY_EMBEDDED = 1 << 13,
	SYMBOLS_PER_ARRAY = 512,
	FIRST_NON_OPERATOR = 256, /* The ids from here on have four bits of flags. */
	CODE_WINDOW = 256,
	CALL_OPCODE = 0xe8,
	JUMP_OPCODE = 0xe9,
};

static const fg_ruby_layout layouts[] = {
	{3, 1, 144, 40, 64, 120, 0}, {3, 2, 152, 48, 64, 112, 0}, {3, 3, 152, 48, 56, 112, 0},
	{3, 4, 144, 48, 56, 112, 0}, {4, 0, 176, 48, 56, 112, 0},
};

uint64_t fg_ruby_element(fg_inspection *in, uint64_t array, uint64_t index)
{
	uint64_t words[5];

	if (array % FG_WORD != 0 || !fg_peek(in->memory, array, words, sizeof words) ||
	    (words[0] & TYPE_MASK) != ARRAY_TYPE)
		return 0;
	const bool is_embedded = words[0] & ARRAY_EMBEDDED;

	return index < (is_embedded ? words[0] >> 15 & 127 : words[2])
		       ? fg_peek_word(in->memory, (is_embedded ? array + 2 * FG_WORD : words[4]) +
							  index * FG_WORD)
		       : 0;
}

bool fg_ruby_read_string(fg_inspection *in, uint64_t string)
{
	const fg_ruby_layout *layout = in->state;
	uint64_t words[4];

	if (string % FG_WORD != 0 || !fg_peek(in->memory, string, words, sizeof words) ||
	    (words[0] & TYPE_MASK) != STRING_TYPE)
		return false;
	if (words[0] & STRING_ON_HEAP)
		return fg_peek_bytes(in->memory, words[3], MIN(words[2], FG_LONGEST_NAME),
				     &in->text);
	/* In 3.1 a short string has its length among its flags. */
	if (layout->major == 3 && layout->minor == 1)
		return fg_peek_bytes(in->memory, string + 2 * FG_WORD, words[0] >> 14 & 31,
				     &in->text);
	return fg_peek_bytes(in->memory, string + 3 * FG_WORD, MIN(words[2], FG_LONGEST_NAME),
			     &in->text);
}

bool fg_ruby_read_symbol(fg_inspection *in, uint64_t id)
{
	const fg_ruby_layout *layout = in->state;
	const uint64_t serial = id < FIRST_NON_OPERATOR ? id : id >> 4;
	const uint64_t array = fg_ruby_element(in, fg_peek_word(in->memory, layout->symbols),
					       serial / SYMBOLS_PER_ARRAY);

	return fg_ruby_read_string(in, fg_ruby_element(in, array, serial % SYMBOLS_PER_ARRAY * 2));
}

/* Where the instruction leads or points, if its displacement is the four bytes at `at`. */
static uint64_t relative_target(const uint8_t *code, uint64_t start, size_t at)
{
	return start + at + sizeof(int32_t) + (uint64_t)(int32_t)fg_u32_at(code, at);
}

static bool try_symbol_table(fg_inspection *in, uint64_t address)
{
	((fg_ruby_layout *)in->state)->symbols = address;

	const bool is_right = address % FG_WORD == 0 && fg_ruby_read_symbol(in, '+') &&
			      fg_str_equal(fg_buffer_str(&in->text), FG_STR("+"));

	in->text.len = 0;
	return is_right;
}

/* The table is not exported, but rb_id2str or a function that it calls refers to it. A place is
 * taken only if it gives the right name for the id of "+". */
static void find_symbol_table(fg_inspection *in)
{
	uint64_t functions[16] = {fg_inspection_symbol(in, "rb_id2str")};
	uint8_t code[CODE_WINDOW];

	for (size_t next = 0, count = 1; next < count; next++) {
		fg_peek(in->memory, functions[next], code, sizeof code);
		for (size_t at = 1; at + sizeof(int32_t) <= sizeof code; at++) {
			const uint64_t target = relative_target(code, functions[next], at);

			/* This form of operand counts from the next instruction. */
			if ((code[at - 1] & 0xc7) == 5 &&
			    (try_symbol_table(in, target) ||
			     try_symbol_table(in, target + 2 * FG_WORD)))
				return;
			if ((code[at - 1] == CALL_OPCODE || code[at - 1] == JUMP_OPCODE) &&
			    fg_inspection_is_in_image(in, target) && count < FG_COUNT_OF(functions))
				functions[count++] = target;
		}
	}
	((fg_ruby_layout *)in->state)->symbols = 0;
}

/* From 3.3 on rb_vm_exec is not exported, but rb_iseq_eval ends with a jump to it. */
static uint64_t find_evaluator(fg_inspection *in)
{
	const uint64_t start = fg_inspection_symbol(in, "rb_iseq_eval"),
		       size = MIN(fg_image_find(in->image, "rb_iseq_eval").size, 2 * CODE_WINDOW);
	uint8_t code[2 * CODE_WINDOW];
	fg_x86_instruction next;

	if (fg_inspection_symbol(in, "rb_vm_exec"))
		return fg_inspection_symbol(in, "rb_vm_exec");
	fg_peek(in->memory, start, code, size);
	for (size_t at = 0; at < size && fg_x86_decode(code + at, size - at, &next);
	     at += next.length)
		if (code[at] == JUMP_OPCODE && relative_target(code, start, at + 1) - start >= size)
			return relative_target(code, start, at + 1);
	return 0;
}

fg_opening fg_ruby_open(fg_inspection *in)
{
	const fg_ruby_layout *layout = layouts, *const end = layouts + FG_COUNT_OF(layouts);
	uint32_t version[2];

	/* The first classes are made after the table of symbols. */
	if (!fg_peek(in->memory, fg_inspection_symbol(in, "ruby_api_version"), version,
		     sizeof version) ||
	    !fg_peek_word(in->memory, fg_inspection_symbol(in, "rb_cString")))
		return FG_OPENING_LATER;
	while (layout < end && (layout->major != version[0] || layout->minor != version[1]))
		layout++;
	in->evaluator[0] = find_evaluator(in);
	snprintf(in->version, sizeof in->version, "%u.%u%s", version[0], version[1],
		 layout == end || in->evaluator[0] ? "" : " in an unusual build");
	if (layout == end || !in->evaluator[0])
		return FG_OPENING_UNSUPPORTED;
	*(fg_ruby_layout *)in->state = *layout;
	find_symbol_table(in);
	return FG_OPENING_DONE;
}
