#include "lib/native/jit/log.h"

#include <stdlib.h>

#include "lib/base/array.h"

#define LONGEST_LINE ((size_t)1 << 20)

void fg_jit_log_complain(fg_jit_log *log, const char *problem)
{
	if (!log->problem) {
		log->problem = problem;
		log->problem_at = log->position;
	}
}

void fg_jit_log_add(fg_jit_log *log, fg_jit_event event, fg_str name)
{
	if (event.code.size == 0)
		return;
	if (event.code.size - 1 > UINT64_MAX - event.code.start) {
		fg_jit_log_complain(log, "code reaches beyond the last address");
		return;
	}
	event.code.name = fg_strings_intern(&log->texts, name.len ? name : FG_STR("[unnamed]"));
	if (event.code.name != FG_NONE && FG_RESERVE(log->events, log->capacity, log->count + 1))
		log->events[log->count++] = event;
	else
		log->failed = true;
}

/* Takes a number and the blanks after it off `*rest`. */
static bool take_hex(fg_str *rest, uint64_t *number)
{
	const size_t first = fg_str_has_at(*rest, 0, "0x") || fg_str_has_at(*rest, 0, "0X") ? 2 : 0;
	size_t at = first;

	for (*number = 0; at < rest->len && fg_is_hex_digit(rest->data[at]); at++) {
		if (*number >> 60)
			return false;
		*number = *number << 4 | fg_hex_digit_value(rest->data[at]);
	}
	if (at == first || (at < rest->len && !fg_is_blank(rest->data[at])))
		return false;
	*rest = fg_str_trim(fg_str_from(*rest, at));
	return true;
}

static void read_line(fg_jit_log *log, fg_str line)
{
	fg_jit_event event = {.code = {.order = log->position + 1}};

	line.len -= fg_str_ends_with(line, FG_STR("\r"));
	line = fg_str_trim(line);
	if (line.len == 0)
		return;
	if (take_hex(&line, &event.code.start) && take_hex(&line, &event.code.size))
		fg_jit_log_add(log, event, line);
	else
		fg_jit_log_complain(log, "expected an address, a size and a name");
}

size_t fg_jit_log_read_map(fg_jit_log *log, fg_str bytes)
{
	fg_str rest = bytes;

	for (const char *end; rest.len > 0 && (end = memchr(rest.data, '\n', rest.len));) {
		const size_t length = (size_t)(end - rest.data);

		read_line(log, fg_str_slice(rest, 0, length));
		log->position += length + 1;
		rest = fg_str_from(rest, length + 1);
	}
	if (rest.len > LONGEST_LINE) {
		fg_jit_log_complain(log, "a line has no end");
		log->given_up = true;
	}
	return bytes.len - rest.len;
}

static void play(fg_jit_log *log, fg_jit_event event)
{
	if (event.moved_from) {
		const fg_jit_code *old = fg_jit_table_find(&log->table, event.moved_from);

		if (old && old->start == event.moved_from) {
			event.code.name = old->name;
			event.code.first_row = old->first_row;
			event.code.row_count = old->row_count;
			fg_jit_table_drop(&log->table, event.moved_from);
		}
	}
	log->failed |= !fg_jit_table_put(&log->table, event.code);
}

void fg_jit_log_play(fg_jit_log *log, uint64_t order)
{
	while (log->played < log->count && log->events[log->played].code.order <= order)
		play(log, log->events[log->played++]);
	if (log->played > log->count / 2) {
		log->count -= log->played;
		memmove(log->events, log->events + log->played, log->count * sizeof *log->events);
		log->played = 0;
	}
}

const fg_jit_code *fg_jit_log_foresee(const fg_jit_log *log, uint64_t address, uint64_t order,
				      size_t most)
{
	for (size_t i = log->played; i < log->count && i - log->played < most; i++) {
		const fg_jit_event *event = &log->events[i];

		if (event->code.order <= order && address - event->code.start < event->code.size)
			return event->moved_from ? NULL : &event->code;
	}
	return NULL;
}

const fg_jit_row *fg_jit_log_row(const fg_jit_log *log, const fg_jit_code *code, uint64_t address)
{
	size_t low;

	FG_BISECT(low, code->row_count,
		  log->rows[code->first_row + low].offset <= address - code->start);
	return low ? &log->rows[code->first_row + low - 1] : NULL;
}

void fg_jit_log_free(fg_jit_log *log)
{
	fg_strings_free(&log->texts);
	fg_jit_table_free(&log->table);
	free(log->events);
	free(log->rows);
	*log = (fg_jit_log){0};
}
