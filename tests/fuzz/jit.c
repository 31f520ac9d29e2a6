/* The files in which runtimes name their generated code. */
#include "lib/native/jit/log.h"
#include "tests/fuzz/bytes.h"

typedef size_t log_reader(fg_jit_log *log, fg_str bytes);

static void check_address(const fg_jit_log *log, uint64_t address)
{
	const fg_jit_code *code = fg_jit_table_find(&log->table, address);

	if (!code)
		return;
	REQUIRE(address - code->start < code->size && code->name < log->texts.count);

	const fg_jit_row *row = fg_jit_log_row(log, code, address);

	REQUIRE(!row || (row->offset <= address - code->start && row->file < log->texts.count));
}

static void play_all(fg_jit_log *log)
{
	while (log->played < log->count) {
		const fg_jit_code next = log->events[log->played].code;

		fg_jit_log_foresee(log, next.start, UINT64_MAX, 4);
		fg_jit_log_play(log, next.order);
		check_address(log, next.start - 1);
		check_address(log, next.start);
		check_address(log, next.start + next.size - 1);
		check_address(log, next.start + next.size);
	}
	REQUIRE(!log->failed);
}

/* A runtime is still writing, so the bytes may come in any pieces. */
static void read_whole_and_in_halves(log_reader *read, fg_str bytes)
{
	fg_jit_log whole = {0}, halves = {0};
	const size_t taken = read(&whole, bytes);
	const size_t first = read(&halves, fg_str_slice(bytes, 0, bytes.len / 2));

	REQUIRE(taken <= bytes.len && taken == whole.position);
	REQUIRE(first + read(&halves, fg_str_from(bytes, first)) == taken);
	REQUIRE(halves.count == whole.count && halves.problem_at == whole.problem_at);
	play_all(&whole);
	fg_jit_log_free(&whole);
	fg_jit_log_free(&halves);
}

void fuzz_perf_map(fg_str bytes)
{
	read_whole_and_in_halves(fg_jit_log_read_map, bytes);
}

void fuzz_jitdump(fg_str bytes)
{
	read_whole_and_in_halves(fg_jit_log_read_dump, bytes);
}
