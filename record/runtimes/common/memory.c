#include "record/runtimes/common/memory.h"

#include <sys/param.h>

#include "lib/base/utf8.h"

/* Enough for 60,000 small reads, or for the source of a large script. */
#define ALLOWANCE ((uint64_t)256 << 20)
#define LARGEST_READ ((uint64_t)64 << 20)

void fg_peek_begin(fg_process_memory *memory, fg_memory stack)
{
	memory->stack = stack;
	memory->allowance = ALLOWANCE;
	memory->page_size = 0;
}

static bool spend(fg_process_memory *memory, uint64_t cost)
{
	const bool can_pay = cost <= memory->allowance;

	memory->allowance = can_pay ? memory->allowance - cost : 0;
	return can_pay;
}

static bool lies_within(uint64_t address, size_t size, uint64_t start, size_t length)
{
	return size <= length && address - start <= length - size;
}

size_t fg_peek_some(fg_process_memory *memory, uint64_t address, void *out, size_t size)
{
	const fg_memory *stack = &memory->stack;

	if (size == 0 || address < FG_PAGE || address > INT64_MAX || !spend(memory, size + FG_PAGE))
		return 0;
	if (!lies_within(address, size, stack->start, stack->size))
		return memory->read(memory->context, address, out, size);
	memcpy(out, stack->bytes + (address - stack->start), size);
	return size;
}

bool fg_peek(fg_process_memory *memory, uint64_t address, void *out, size_t size)
{
	if (fg_peek_some(memory, address, out, size) == size)
		return true;
	memset(out, 0, size);
	return false;
}

bool fg_peek_nearby(fg_process_memory *memory, uint64_t address, void *out, size_t size)
{
	const uint64_t start = address / FG_PAGE * FG_PAGE;

	if (!lies_within(address, size, start, FG_PAGE) ||
	    lies_within(address, size, memory->stack.start, memory->stack.size))
		return fg_peek(memory, address, out, size);
	if (memory->page_size == 0 || memory->page_start != start) {
		memory->page_start = start;
		memory->page_size = fg_peek_some(memory, start, memory->page, FG_PAGE);
	}
	if (!lies_within(address, size, start, memory->page_size) || !spend(memory, FG_PAGE))
		return fg_peek(memory, address, out, size);
	memcpy(out, memory->page + (address - start), size);
	return true;
}

uint64_t fg_peek_word(fg_process_memory *memory, uint64_t address)
{
	uint64_t value;

	fg_peek(memory, address, &value, sizeof value);
	return value;
}

uint32_t fg_peek_u32(fg_process_memory *memory, uint64_t address)
{
	uint32_t value;

	fg_peek(memory, address, &value, sizeof value);
	return value;
}

uint16_t fg_peek_u16(fg_process_memory *memory, uint64_t address)
{
	uint16_t value;

	fg_peek(memory, address, &value, sizeof value);
	return value;
}

bool fg_peek_bytes(fg_process_memory *memory, uint64_t address, uint64_t size, fg_buffer *out)
{
	if (size > MIN(LARGEST_READ, memory->allowance) || !fg_buffer_reserve(out, size) ||
	    fg_peek_some(memory, address, out->data + out->len, size) != size)
		return false;
	out->len += size;
	return true;
}

bool fg_peek_characters(fg_process_memory *memory, uint64_t address, uint64_t count, size_t width,
			fg_buffer *out)
{
	uint8_t bytes[FG_LONGEST_NAME * sizeof(uint32_t)] = {0};

	count = MIN(count, FG_LONGEST_NAME);
	if (!fg_peek(memory, address, bytes, count * width))
		return false;
	for (size_t i = 0; i < count;) {
		if (width == 2) {
			i += fg_utf8_add_utf16(out, fg_u16_at(bytes, 2 * i),
					       i + 1 < count ? fg_u16_at(bytes, 2 * i + 2) : 0);
			continue;
		}
		const uint32_t character = width == 1 ? bytes[i] : fg_u32_at(bytes, 4 * i);

		fg_utf8_add(out, character > 0x10ffff ? FG_REPLACEMENT_CHARACTER : character);
		i++;
	}
	return true;
}

fg_str fg_peek_string(fg_process_memory *memory, uint64_t address, char *out, size_t size)
{
	out[fg_peek_some(memory, address, out, size - 1)] = '\0';
	return fg_str_of(out);
}
