#include "collapse/formats/perf_events/deferred.h"

#include <stdlib.h>

#include "lib/base/array.h"

typedef struct fg_perf_deferring_thread {
	fg_buffer samples; /* Those that wait, each after its length and padded to whole words. */
	fg_buffer chain;   /* The last that came. */
	uint64_t samples_cookie, chain_cookie;
	bool has_chain;
} thread;

static size_t padding_of(uint64_t length)
{
	return (size_t)(-length % sizeof(uint64_t));
}

/* NULL if memory ran out. */
static thread *find_thread(fg_perf_deferred *deferred, uint32_t tid)
{
	const uint32_t number = FG_INTERN_WITH(&deferred->tids, FG_BYTES_OF(tid), deferred->threads,
					       deferred->capacity, (thread){0});

	return number == FG_NONE ? NULL : &deferred->threads[number];
}

static fg_status release(fg_perf_deferred *deferred, thread *t, const fg_str *chain,
			 fg_error *error)
{
	fg_status status = FG_OK;
	uint64_t length;

	for (size_t at = 0; status == FG_OK && at < t->samples.len;
	     at += sizeof length + length + padding_of(length)) {
		memcpy(&length, t->samples.data + at, sizeof length);
		status = deferred->sink(deferred->context,
					(fg_str){t->samples.data + at + sizeof length, length},
					chain, error);
	}
	deferred->bytes_held -= t->samples.len;
	fg_buffer_free(&t->samples);
	return status;
}

static fg_status hold(fg_perf_deferred *deferred, fg_buffer *into, fg_str bytes, fg_error *error)
{
	deferred->bytes_held += bytes.len;
	if (deferred->bytes_held > fg_limits_most(deferred->limits, FG_LIMIT_HELD))
		return fg_limits_refuse(deferred->limits, FG_LIMIT_HELD,
					"what waits for deferred call chains", error);
	fg_buffer_add(into, bytes);
	return into->failed ? fg_fail_memory(error) : FG_OK;
}

fg_status fg_perf_deferred_add_sample(fg_perf_deferred *deferred, uint32_t tid, uint64_t cookie,
				      fg_str sample, fg_error *error)
{
	const uint64_t length = sample.len, zeros = 0;
	const fg_str parts[] = {
		FG_BYTES_OF(length), sample, {(const char *)&zeros, padding_of(length)}};
	thread *t = find_thread(deferred, tid);

	if (!t)
		return fg_fail_memory(error);
	const fg_str chain = fg_buffer_str(&t->chain);

	if (t->has_chain && t->chain_cookie == cookie)
		return deferred->sink(deferred->context, sample, &chain, error);
	fg_status status = t->samples_cookie == cookie ? FG_OK : release(deferred, t, NULL, error);

	t->samples_cookie = cookie;
	for (size_t i = 0; status == FG_OK && i < FG_COUNT_OF(parts); i++)
		status = hold(deferred, &t->samples, parts[i], error);
	return status;
}

fg_status fg_perf_deferred_add_chain(fg_perf_deferred *deferred, uint32_t tid, uint64_t cookie,
				     fg_str chain, fg_error *error)
{
	thread *t = find_thread(deferred, tid);

	if (!t)
		return fg_fail_memory(error);
	deferred->bytes_held -= t->chain.len;
	t->chain.len = 0;
	t->chain_cookie = cookie;
	t->has_chain = true;
	const fg_status status = hold(deferred, &t->chain, chain, error);

	return status == FG_OK && t->samples_cookie == cookie ? release(deferred, t, &chain, error)
							      : status;
}

fg_status fg_perf_deferred_flush_thread(fg_perf_deferred *deferred, uint32_t tid, fg_error *error)
{
	const uint32_t number = fg_strings_find(&deferred->tids, FG_BYTES_OF(tid));

	return number == FG_NONE ? FG_OK
				 : release(deferred, &deferred->threads[number], NULL, error);
}

fg_status fg_perf_deferred_flush(fg_perf_deferred *deferred, fg_error *error)
{
	fg_status status = FG_OK;

	for (size_t i = 0; status == FG_OK && i < deferred->tids.count; i++)
		status = release(deferred, &deferred->threads[i], NULL, error);
	return status;
}

void fg_perf_deferred_free(fg_perf_deferred *deferred)
{
	for (size_t i = 0; i < deferred->tids.count; i++) {
		fg_buffer_free(&deferred->threads[i].samples);
		fg_buffer_free(&deferred->threads[i].chain);
	}
	free(deferred->threads);
	fg_strings_free(&deferred->tids);
}
