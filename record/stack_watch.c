#include "record/stack_watch.h"

#include <stdlib.h>
#include <string.h>

enum {
	WORD = sizeof(uint64_t),
	PROMPT = 150000,  /* Nanoseconds from a sample to the end of the next read. */
	NARROW = 2500000, /* Nanoseconds that the thread ran between the reads around a sample. */
	/* How often in a row a word must be found unchanged if both hold, one, or neither. */
	SHORT_RUN = 2,
	FAIR_RUN = 8,
	LONG_RUN = 16,
	RUN_TO_GAP = 3, /* A run spans so many times the samples of the gap that it vouches for. */
	OVERLAP_WORDS = 64,
};

static const fg_stack_read *read_at(const fg_stack_watch *watch, uint32_t number)
{
	return &watch->history[number % FG_WATCH_HISTORY];
}

static uint32_t oldest_read(const fg_stack_watch *watch)
{
	return watch->reads > FG_WATCH_HISTORY ? watch->reads - FG_WATCH_HISTORY : 0;
}

void fg_stack_watch_count(fg_stack_watch *watch, uint64_t time)
{
	uint32_t next = watch->reads;

	while (next > oldest_read(watch) && read_at(watch, next - 1)->ended > time)
		next--;
	if (next == watch->reads)
		watch->samples++;
	else
		watch->history[next % FG_WATCH_HISTORY].samples++;
}

static bool make_room(fg_stack_watch *watch, size_t count)
{
	if (count <= watch->capacity)
		return true;
	uint64_t *words = realloc(watch->words, count * sizeof *words);

	if (!words)
		return false;
	watch->words = words;
	uint32_t *since = realloc(watch->since, count * sizeof *since);

	if (!since)
		return false;
	watch->since = since;
	watch->capacity = count;
	return true;
}

bool fg_stack_watch_add(fg_stack_watch *watch, const uint64_t *words, size_t count, uint64_t began,
			uint64_t ended)
{
	if (!make_room(watch, count))
		return false;
	for (size_t i = 0, known = watch->count; i < count; i++) {
		if (i >= known || watch->words[i] != words[count - 1 - i]) {
			watch->words[i] = words[count - 1 - i];
			watch->since[i] = watch->reads;
		}
	}
	watch->count = count;
	watch->history[watch->reads++ % FG_WATCH_HISTORY] =
		(fg_stack_read){began, ended, watch->samples};
	watch->samples = 0;
	return true;
}

fg_verdict fg_stack_watch_judge(const fg_stack_watch *watch, uint64_t time, uint64_t period,
				uint32_t *from)
{
	const uint32_t oldest = oldest_read(watch), last = watch->reads - 1;
	uint32_t before = last;

	if (watch->reads == 0 || read_at(watch, oldest)->ended > time)
		return FG_VERDICT_NEVER;
	if (read_at(watch, last)->began < time)
		return FG_VERDICT_NOT_YET;
	while (read_at(watch, before)->ended > time)
		before--;

	uint32_t after = before;
	uint64_t gap = 0, spanned = 0;

	while (read_at(watch, after)->began < time)
		gap += read_at(watch, ++after)->samples;

	const uint64_t ended = read_at(watch, after)->ended;
	const bool prompt = ended - time <= PROMPT;
	const bool narrow = ended - read_at(watch, before)->began <= NARROW ||
			    (period && gap + 1 <= NARROW / period);
	const uint32_t run = prompt || narrow ? FAIR_RUN : LONG_RUN;

	if (prompt && narrow) {
		if (last - oldest < SHORT_RUN)
			return FG_VERDICT_NOT_YET;
		*from = before < last - SHORT_RUN ? before : last - SHORT_RUN;
		return *from < before ? FG_VERDICT_SO_FAR : FG_VERDICT_READY;
	}
	for (*from = last; *from > before || last - *from < run || spanned < RUN_TO_GAP * gap;) {
		if (*from == oldest)
			return FG_VERDICT_NOT_YET;
		spanned += read_at(watch, (*from)--)->samples;
	}
	return FG_VERDICT_READY;
}

/* Inner frames come and go, and zeros are mostly unused room: neither shows anything. */
bool fg_stack_watch_continues(const fg_stack_watch *watch, uint32_t from, uint64_t sp,
			      const uint8_t *copy, size_t size)
{
	if (sp + size >= watch->top)
		return false;
	size_t i = (watch->top - sp - size + WORD - 1) / WORD;

	if (i > watch->count)
		return false;
	for (size_t compared = 0; i < watch->count && compared < OVERLAP_WORDS; i++) {
		const uint64_t address = watch->top - (i + 1) * WORD;
		uint64_t sampled;

		if (address < sp + size / 2)
			break;
		if (watch->since[i] > from)
			continue;
		memcpy(&sampled, copy + (address - sp), WORD);
		if (sampled != watch->words[i])
			return false;
		compared += sampled != 0;
	}
	return true;
}

void fg_stack_watch_lend(const fg_stack_watch *watch, uint32_t from, uint64_t start, uint8_t *out)
{
	size_t left = watch->top - start, i = 0;

	for (; left >= WORD; left -= WORD, i++)
		if (watch->since[i] <= from)
			memcpy(out + left - WORD, &watch->words[i], WORD);
	/* The stack of a 32-bit process may start within a word. */
	if (left > 0 && watch->since[i] <= from)
		memcpy(out, (const uint8_t *)&watch->words[i] + WORD - left, left);
}

void fg_stack_watch_free(fg_stack_watch *watch)
{
	free(watch->words);
	free(watch->since);
}
