#include "collapse/formats/perf_script/header.h"

#include "lib/base/array.h"
#include "lib/base/scan.h"

/* Widths are perf's. A word's span is its length with the blanks before it, so one more than the
 * width of its field. */
enum {
	COMM_WIDTH = 16,
	LEAST_ID_WIDTH = 5,
	MISC_WIDTH = 6,
	SECONDS_WIDTH = 5,
	PERIOD_WIDTH = 10,
	ADDRESS_WIDTH = 16,
	MOST_WORDS = 24,
};

typedef struct header_word {
	fg_str text;
	size_t gap; /* Blanks before it. The start of the line counts as one. */
} header_word;

typedef struct words {
	fg_str line;
	header_word items[MOST_WORDS];
	size_t count;
} words;

static size_t span(header_word w)
{
	return w.gap + w.text.len;
}

static size_t end_of(fg_str line, header_word w)
{
	return (size_t)(w.text.data - line.data) + w.text.len;
}

/* The text is empty if there is no further word. */
static header_word word_at(fg_str line, size_t from)
{
	size_t start = from, end;

	while (start < line.len && fg_is_blank(line.data[start]))
		start++;
	for (end = start; end < line.len && !fg_is_blank(line.data[end]);)
		end++;
	return (header_word){fg_str_slice(line, start, end), start - from + (from == 0)};
}

/* A negative period is read as a period, so that it is refused and does not count as 1. */
static bool is_signed_number(fg_str text)
{
	return fg_scan_is_digits(
		fg_str_slice(text, fg_str_starts_with(text, FG_STR("-")), text.len));
}

static bool is_made_of(fg_str text, const char *allowed)
{
	return text.len > 0 && fg_scan_span(text, allowed) == text.len;
}

static bool is_hex(fg_str text)
{
	for (size_t i = 0; i < text.len; i++)
		if (!fg_is_hex_digit(text.data[i]))
			return false;
	return text.len > 0 && text.len <= ADDRESS_WIDTH;
}

static bool ends_in_colon(fg_str text)
{
	return text.len > 1 && text.data[text.len - 1] == ':';
}

static bool is_time(fg_str text)
{
	size_t seconds = fg_scan_digits_at(text, 0);

	return ends_in_colon(text) && seconds > 0 && text.data[seconds] == '.' &&
	       fg_scan_is_digits(fg_str_slice(text, seconds + 1, text.len - 1));
}

static bool is_cpu(fg_str text)
{
	return text.len > 2 && text.data[0] == '[' && text.data[text.len - 1] == ']' &&
	       is_made_of(fg_str_slice(text, 1, text.len - 1), "-0123456789");
}

static bool is_misc(fg_str text)
{
	return text.len < MISC_WIDTH && is_made_of(text, "KUHGgMESp");
}

static bool is_id(fg_str text)
{
	return fg_scan_is_digits(text) || fg_str_equal(text, FG_STR("-1"));
}

/* Leaves both alone unless `text` is TID or PID/TID. */
static bool split_ids(fg_str text, fg_str *pid, fg_str *tid)
{
	const char *slash = memchr(text.data, '/', text.len);
	size_t at = slash ? (size_t)(slash - text.data) : 0;
	fg_str first = fg_str_slice(text, 0, at);
	fg_str second = fg_str_slice(text, slash ? at + 1 : 0, text.len);

	if ((slash && !is_id(first)) || !is_id(second))
		return false;
	*pid = first;
	*tid = second;
	return true;
}

static bool is_id_or_cpu(fg_str text)
{
	fg_str pid, tid;

	return split_ids(text, &pid, &tid) || is_cpu(text);
}

/* A first word of ADDRESS_WIDTH is a right-aligned command name such as dd. */
static bool is_padded_address(fg_str line, header_word w)
{
	return span(w) > ADDRESS_WIDTH && end_of(line, w) > COMM_WIDTH && is_hex(w.text);
}

/* A command name may hold a colon too, as in "tmux: server". */
static bool is_event(const words *w, header_word candidate)
{
	const fg_str text = candidate.text;

	if (!ends_in_colon(text))
		return false;
	header_word next = word_at(w->line, end_of(w->line, candidate));

	return next.text.len == 0 || is_padded_address(w->line, next) ||
	       memchr(text.data, ':', text.len - 1) ||
	       (w->count > 0 && span(w->items[w->count - 1]) > LEAST_ID_WIDTH &&
		is_id_or_cpu(w->items[w->count - 1].text)) ||
	       (w->count > 0 && text.data + text.len - w->items[0].text.data >= COMM_WIDTH);
}

static bool time_follows(fg_str line, header_word from)
{
	for (size_t i = 0; i < MOST_WORDS && from.text.len > 0; i++) {
		from = word_at(line, end_of(line, from));
		if (is_time(from.text))
			return true;
	}
	return false;
}

/* Whether the word ends within the longest name that a thread can have. It counts characters, since
 * fg-record writes three bytes for each one that is not UTF-8. */
static bool fits_in_name(const char *start, header_word candidate)
{
	const char *end = candidate.text.data + candidate.text.len;
	size_t length = 0;

	for (const char *at = start; at < end && length < COMM_WIDTH; at++)
		length += (*at & 0xc0) != 0x80;
	return length < COMM_WIDTH;
}

/* Whether perf may print the word between the thread's name and the time. */
static bool precedes_time(fg_str text)
{
	return is_id_or_cpu(text) || is_misc(text) ||
	       (is_made_of(text, "-:.0123456789") && !ends_in_colon(text));
}

/* Whether a word that looks like the time or the event is part of the thread's name, as in
 * "TLS 1.3: read". Then the rest of the name follows it, and then the real time. In text without
 * times a padded id must do, unless the word follows an id itself or has perf's decimals. */
static bool is_lookalike(const words *w, header_word candidate)
{
	const char *start = (w->count > 0 ? w->items[0] : candidate).text.data;

	if (!fits_in_name(start, candidate))
		return false;
	const fg_str text = candidate.text;
	const bool may_be_real =
		is_time(text) && ((w->count > 0 && is_id_or_cpu(w->items[w->count - 1].text)) ||
				  text.len - fg_scan_digits_at(text, 0) > sizeof ".123");
	bool has_id = false;
	header_word next = candidate;

	for (size_t i = 0; i < MOST_WORDS; i++) {
		next = word_at(w->line, end_of(w->line, next));
		if (next.text.len == 0)
			return has_id && !may_be_real && next.gap > 0;
		if (is_padded_address(w->line, next))
			return has_id && !may_be_real;
		if (precedes_time(next.text))
			has_id |= is_id_or_cpu(next.text) && span(next) > LEAST_ID_WIDTH;
		else if (!fits_in_name(start, next))
			return is_time(next.text) ||
			       (has_id && !may_be_real && ends_in_colon(next.text));
	}
	return false;
}

static bool ends_leading_words(const words *w, header_word next)
{
	if (is_time(next.text) || (is_event(w, next) && !time_follows(w->line, next)))
		return !is_lookalike(w, next);
	return is_padded_address(w->line, next);
}

/* Collects the words before the time, the event or an address, and returns that one. */
static header_word collect_leading_words(words *w)
{
	header_word next = word_at(w->line, 0);

	while (next.text.len > 0 && w->count < MOST_WORDS && !ends_leading_words(w, next)) {
		w->items[w->count++] = next;
		next = word_at(w->line, end_of(w->line, next));
	}
	const fg_str last = w->count > 0 ? w->items[w->count - 1].text : FG_STR("");

	/* MISC is padded on its right, which must not make ADDR look like an IP. */
	if (is_misc(last) && is_padded_address(w->line, next) && next.gap >= MISC_WIDTH - last.len)
		next.gap -= MISC_WIDTH - last.len - 1;
	return next;
}

static const header_word *last_word(const words *w, size_t back)
{
	return w->count > back ? &w->items[w->count - 1 - back] : NULL;
}

/* With no time before it, only its width or its place tells a period from a thread id. */
static bool ends_in_period(const words *w)
{
	const header_word *last = last_word(w, 0), *before = last_word(w, 1);
	fg_str pid = {0}, tid;

	if (!last || !fg_scan_is_digits(last->text) || (!before && span(*last) == COMM_WIDTH + 1))
		return false;
	return span(*last) > PERIOD_WIDTH ||
	       (before &&
		(is_cpu(before->text) || (split_ids(before->text, &pid, &tid) && pid.len)));
}

static void take_fields_after_id(words *w, fg_perf_header *header)
{
	const header_word *last = last_word(w, 0), *before = last_word(w, 1);

	if (before && before->text.len == sizeof "2000-01-01" - 1 && before->text.data[4] == '-' &&
	    is_made_of(before->text, "-0123456789") && is_made_of(last->text, ":.0123456789"))
		w->count -= 2;
	last = last_word(w, 0);
	before = last_word(w, 1);
	if (last && is_misc(last->text) &&
	    (last->text.len + word_at(w->line, end_of(w->line, *last)).gap >= MISC_WIDTH ||
	     (before && is_cpu(before->text))))
		w->count--;
	last = last_word(w, 0);
	if (last && is_cpu(last->text))
		header->cpu = w->items[--w->count].text;
}

/* perf pads an id, so where its padding is intact a short number belongs to the name. */
static bool is_part_of_name(const words *w, bool padding_intact)
{
	const header_word *last = last_word(w, 0);

	if (w->count == 1 && span(*last) == COMM_WIDTH + 1)
		return true;
	return padding_intact && last->gap == 1 && last->text.len < LEAST_ID_WIDTH &&
	       (w->count == 1 || last->text.data[-1] == ' ') &&
	       last->text.data + last->text.len - w->items[0].text.data < COMM_WIDTH;
}

static void read_leading_words(words *w, bool padding_intact, fg_perf_header *header)
{
	take_fields_after_id(w, header);
	/* fg-record pads nothing, which its other numbers do not show once they are long. */
	if (w->count > 1 && header->cpu.len > 0 &&
	    fg_str_contains(last_word(w, 0)->text, FG_STR("/")))
		padding_intact = false;
	if (w->count > 0 && !is_part_of_name(w, padding_intact) &&
	    split_ids(last_word(w, 0)->text, &header->pid, &header->tid))
		w->count--;
	if (w->count > 0)
		header->comm = fg_str_slice(w->line, (size_t)(w->items[0].text.data - w->line.data),
					    end_of(w->line, *last_word(w, 0)));
}

/* Registers, instruction bytes and branches follow the module. */
static fg_str without_trailer(fg_str frame)
{
	static const char *const openings[] = {" => ", " ABI:", " ilen:", " insn:", " 0x"};

	for (size_t i = 0; i < FG_COUNT_OF(openings); i++)
		frame.len = fg_str_find(frame, openings[i]);
	return frame;
}

/* The IP is the last padded address that has a symbol; one more blank sets it off from ADDR. */
static fg_str find_frame(fg_str line, header_word first)
{
	const bool has_module = fg_str_ends_with(fg_str_trim(line), FG_STR(")"));
	const bool starts_padded = is_padded_address(line, first);
	const char *start = NULL;

	if (is_hex(first.text) && (has_module || span(first) > ADDRESS_WIDTH + 1))
		start = first.text.data;
	for (header_word w = first; w.text.len > 0 && span(first) <= ADDRESS_WIDTH + 1;) {
		w = word_at(line, end_of(line, w));
		if (fg_str_equal(w.text, FG_STR("=>")))
			break;
		if (is_padded_address(line, w) && (has_module || starts_padded || w.gap > 1))
			start = w.text.data;
	}
	if (!start)
		return FG_STR("");
	return without_trailer(fg_str_slice(line, (size_t)(start - line.data), line.len));
}

fg_perf_header fg_perf_header_parse(fg_str line)
{
	fg_perf_header header = {0};
	words w;

	w.line = line;
	w.count = 0;
	header_word next = collect_leading_words(&w);
	bool padding_intact = true;

	if (is_time(next.text)) {
		const header_word time = next;

		header.time = fg_str_slice(time.text, 0, time.text.len - 1);
		next = word_at(line, end_of(line, time));
		bool time_padded =
			time.gap + fg_scan_digits_at(time.text, 0) > SECONDS_WIDTH &&
			time.text.len - fg_scan_digits_at(time.text, 0) > sizeof ".12345";
		bool period_padded = true;

		if (is_signed_number(next.text) &&
		    (span(next) <= ADDRESS_WIDTH || next.text.len > ADDRESS_WIDTH ||
		     ends_in_colon(word_at(line, end_of(line, next)).text))) {
			header.period = next.text;
			period_padded = span(next) > PERIOD_WIDTH;
			next = word_at(line, end_of(line, next));
		}
		padding_intact = time_padded && period_padded;
	} else if (ends_in_period(&w)) {
		header.period = w.items[--w.count].text;
	}
	if (ends_in_colon(next.text)) {
		header.event = fg_str_slice(next.text, 0, next.text.len - 1);
		next = word_at(line, end_of(line, next));
	}
	padding_intact &= fg_str_ends_with(line, FG_STR(" ")) || is_padded_address(line, next);
	if (next.text.len > 0)
		header.frame = find_frame(line, next);
	/* A right-aligned name shows it too, and says where the name ends. */
	if (w.count > 0 && w.items[0].gap > 1) {
		padding_intact = false;
		for (size_t i = 0; i < w.count; i++)
			padding_intact |= end_of(line, w.items[i]) == COMM_WIDTH;
	}
	read_leading_words(&w, padding_intact, &header);
	return header;
}
