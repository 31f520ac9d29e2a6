#include "lib/io/input_log.h"

#include <stdlib.h>

#include "lib/base/pattern.h"
#include "lib/base/scan.h"

enum {
	CHUNK_SIZE = 64 * 1024,
	LONGEST_PREFIX = 512,
	SURVEYED_LINES = 200,
};

/* Of the pattern. Group 1 is syslog's month, and group 2 a time without a date. */
enum {
	GROUP_WRITER = 3
};

#define CLOCK                                                                                      \
	"\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?(?:Z|\\ ?[-+]\\d\\d:?\\d\\d|\\ (?:UTC|GMT|[AP]M)\\b)?"
#define COLOUR "(?:\\e\\[[\\d;]*m)*"
#define PROCESS "[^\\s;]+\\ [^\\s;\\[]+\\[\\d+\\]:(?:\\ |$)"

static const char prefix_pattern[] =
	"(?x)^"
	/* The source comes first in `kubectl logs --prefix`, Compose and `gh run view --log`. */
	"(?: (?: \\[[^]\\s;\"]+\\]\\  | [\\w.-]+\\ +\\|\\  | [^\\t;]+\\t[^\\t;]+\\t\\x{feff}? )"
	"    (?=\\d{4}-\\d\\d-\\d\\dT) )?"
	/* TeamCity adds a level, a colon and the step. */
	"(?> \\[" CLOCK "\\] [\\ iWEF]?: (?:\\t+\\ ?\\[[^];]+\\])?"
	/* Seconds: since the start of a step in BuildKit, since boot, or since 1970. */
	"  | \\#\\d+\\ \\d+\\.\\d{1,3} | \\[\\ *\\d+\\.\\d{6}\\] | 1[5-9]\\d{8}(?:\\.\\d+)?"
	"  | \\x{feff}?" COLOUR "\\[? (?:"
	"        (?: \\d{4}[-/]\\d\\d[-/]\\d\\d | \\d\\d[-/.]\\d\\d[-/.]\\d{4} ) [T\\ ]" CLOCK
	"      | [A-Z][a-z]{2}\\ [A-Z][a-z]{2}\\ [\\ \\d]?\\d\\ " CLOCK
	"(?:\\ [A-Z]{3,5})?\\ \\d{4}"
	"      | ([A-Z][a-z]{2})\\ [\\ \\d]?\\d\\ " CLOCK
	"      | [A-Z][a-z]{2},\\ \\d\\d?\\ [A-Z][a-z]{2}\\ \\d{4}\\ " CLOCK
	"      | [A-Z][a-z]{2}\\ \\d{4}-\\d\\d-\\d\\d\\ " CLOCK "(?:\\ [-+\\w]+(?=\\ " PROCESS "))?"
	"      | (" CLOCK ")"
	"    ) \\]?" COLOUR "(?:(?<![.\\d]):)? )"
	"(?:[\\ \\t]|$)"
	/* The stream in a container's log file or in GitLab's, the process in the journal or in
	 * syslog, or Jenkins's second blank. */
	"( std(?:out|err)\\ [FP](?:\\ |$) | [\\da-f]{2}[OE](?:[\\ +]|$) | " PROCESS
	"  | (?(1)[^\\s;]+\\ [\\w.-]+:(?:\\ |$)|(?!)) | (?(2)\\ |(?!)) )?";

typedef struct prefix {
	size_t time_length; /* With the blank after it. 0 if the line has no prefix. */
	size_t length;	    /* With the writer too. */
} prefix;

struct fg_log {
	fg_pattern *pattern;	    /* Compiled for the first line that may match. */
	bool names_writers;	    /* Else what looks like a writer is part of the text. */
	char known[LONGEST_PREFIX]; /* The last prefix. Most others differ only in digits. */
	size_t known_length;

	fg_byte_source *source; /* NULL once it has ended. */
	void *context;
	fg_status status; /* The source's failure, which waits until the text before it is out. */
	fg_error failure;
	fg_buffer raw, clean;
	size_t delivered;  /* Of `clean`. */
	bool within_line;  /* The prefix of the line that `raw` starts with is gone. */
	bool owes_newline; /* Held back, since the next line may say that it continues this one. */
	bool is_partial;   /* This line says that the next continues it. */
};

fg_log *fg_log_new(void)
{
	return calloc(1, sizeof(fg_log));
}

void fg_log_free(fg_log *log)
{
	if (!log)
		return;
	fg_pattern_free(log->pattern);
	fg_buffer_free(&log->raw);
	fg_buffer_free(&log->clean);
	free(log);
}

/* Spares clean text the cost of the pattern. */
static bool may_hold_time(fg_str text)
{
	if (text.len > 1 && fg_is_one_of(text.data[0], "#[1") &&
	    (fg_is_digit(text.data[1]) || fg_str_has_at(text, 0, "[ ")))
		return true;
	for (size_t at = 1; at + 1 < text.len; at++)
		if (text.data[at] == ':' &&
		    (text.data[at - 1] == ']' ||
		     (fg_is_digit(text.data[at + 1]) && fg_str_has_at(text, at + 3, ":"))))
			return true;
	return false;
}

static fg_status match_prefix(fg_log *log, fg_str line, prefix *found, fg_error *error)
{
	fg_status status = FG_OK;
	bool matches = false;

	*found = (prefix){0};
	line.len = line.len < LONGEST_PREFIX ? line.len : LONGEST_PREFIX;
	line.len -= fg_str_ends_with(line, FG_STR("\r"));
	if (!may_hold_time(line))
		return FG_OK;
	if (!log->pattern)
		status = fg_pattern_compile(fg_str_of(prefix_pattern), &log->pattern, error);
	if (status == FG_OK)
		status = fg_pattern_search(log->pattern, line, &matches, error);
	if (matches) {
		found->length = fg_pattern_group_length(log->pattern, 0);
		found->time_length =
			found->length - fg_pattern_group_length(log->pattern, GROUP_WRITER);
	}
	return status;
}

/* A time is data if only numbers follow it, as in a folded line, or if it starts a range. */
static bool is_data(fg_str rest)
{
	if (fg_scan_take(&rest, "- ") || fg_scan_take(&rest, "to "))
		return fg_str_has_at(rest, 2, ":") || fg_str_has_at(rest, 4, "-");
	return fg_scan_span(rest, "0123456789. ") == rest.len;
}

fg_status fg_log_find_prefix(fg_log *log, fg_str line, size_t *length, fg_error *error)
{
	prefix found;
	const fg_status status = match_prefix(log, line, &found, error);

	const fg_str time = fg_str_slice(line, 0, found.time_length);
	const bool precise =
		fg_str_contains(time, FG_STR("T")) && fg_str_contains(time, FG_STR("."));

	*length = precise && !is_data(fg_str_from(line, found.length)) ? found.length : 0;
	return status;
}

fg_status fg_log_recognise(fg_log *log, fg_str start, bool *found, fg_error *error)
{
	size_t plain = 0, stamped = 0, with_writer = 0, with_name = 0;
	fg_status status = FG_OK;
	fg_str line;
	prefix p;

	start.len = start.len < FG_LOG_SNIFF_SIZE ? start.len : FG_LOG_SNIFF_SIZE;
	*found = false;
	/* A log would have put its prefix before a comment of fg's too. */
	if (fg_str_starts_with(start, FG_STR("# fg:")))
		return FG_OK;
	for (size_t i = 0;
	     i < SURVEYED_LINES && status == FG_OK && fg_str_next_field(&start, '\n', &line); i++) {
		line.len -= fg_str_ends_with(line, FG_STR("\r"));
		status = match_prefix(log, line, &p, error);
		if (p.length == 0) {
			plain += fg_str_trim(line).len > 0;
		} else if (!is_data(fg_str_from(line, p.time_length))) {
			stamped++;
			with_writer += p.length > p.time_length;
			with_name += p.length > p.time_length + 1;
		}
	}
	/* The log's own lines, such as Jenkins's `[Pipeline] sh`, may have no time. */
	*found = stamped > 0 && stamped * 4 >= plain;
	/* A second blank is indentation unless every line has it. */
	log->names_writers = with_writer == stamped || with_name * 2 > stamped;
	return status;
}

void fg_log_start(fg_log *log, fg_str start, fg_byte_source *source, void *context)
{
	log->source = source;
	log->context = context;
	fg_buffer_add(&log->raw, start);
}

static bool has_known_prefix(const fg_log *log, fg_str line)
{
	if (line.len < log->known_length)
		return false;
	for (size_t at = 0; at < log->known_length; at++)
		if (line.data[at] != log->known[at] &&
		    !(fg_is_digit(line.data[at]) && fg_is_digit(log->known[at])))
			return false;
	return log->known_length > 0;
}

/* `line` is all of a line, or enough of it to hold any prefix. */
static fg_status begin_line(fg_log *log, fg_str *line, fg_error *error)
{
	fg_str taken = {line->data, log->known_length};
	fg_status status = FG_OK;
	prefix p;

	if (!has_known_prefix(log, *line)) {
		status = match_prefix(log, *line, &p, error);
		taken.len = log->names_writers ? p.length : p.time_length;
		if (taken.len > 0 && taken.len + 1 < line->len &&
		    log->names_writers == (taken.len > p.time_length)) {
			memcpy(log->known, taken.data, taken.len);
			log->known_length = taken.len;
		}
	}
	/* GitLab and container runtimes break a long line, and mark the pieces. */
	if (log->owes_newline && !fg_str_ends_with(taken, FG_STR("+")))
		fg_buffer_add_char(&log->clean, '\n');
	log->is_partial = fg_str_ends_with(taken, FG_STR(" P "));
	*line = fg_str_from(*line, taken.len);
	log->owes_newline = false;
	return status;
}

/* Leaves in `raw` the start of a line whose prefix may be incomplete. */
static fg_status strip_prefixes(fg_log *log, fg_error *error)
{
	fg_str rest = fg_buffer_str(&log->raw);
	fg_status status = FG_OK;

	while (rest.len > 0 && status == FG_OK) {
		const char *newline = memchr(rest.data, '\n', rest.len);
		fg_str line = {rest.data, newline ? (size_t)(newline - rest.data) : rest.len};

		if (!newline && !log->within_line && log->source && line.len < LONGEST_PREFIX)
			break;
		rest = fg_str_from(rest, line.len + (newline != NULL));
		if (!log->within_line)
			status = begin_line(log, &line, error);
		fg_buffer_add(&log->clean, line);
		log->within_line = !newline;
		log->owes_newline = newline && !log->is_partial;
	}
	if (rest.len > 0)
		memmove(log->raw.data, rest.data, rest.len);
	log->raw.len = rest.len;
	if (!log->source && log->owes_newline) {
		fg_buffer_add_char(&log->clean, '\n');
		log->owes_newline = false;
	}
	return log->raw.failed || log->clean.failed ? fg_fail_memory(error) : status;
}

static fg_status clean_more(fg_log *log, fg_error *error)
{
	size_t got = 0;

	log->clean.len = log->delivered = 0;
	if (log->source && fg_buffer_reserve(&log->raw, CHUNK_SIZE)) {
		log->status = log->source(log->context, log->raw.data + log->raw.len, CHUNK_SIZE,
					  &got, &log->failure);
		if (log->status == FG_OK && got > 0)
			log->raw.len += got;
		else
			log->source = NULL;
	}
	return strip_prefixes(log, error);
}

fg_status fg_log_read(void *context, char *into, size_t room, size_t *got, fg_error *error)
{
	fg_log *log = context;

	*got = 0;
	while (log->delivered == log->clean.len) {
		const fg_status status = clean_more(log, error);

		if (status != FG_OK)
			return status;
		if (log->clean.len == 0 && !log->source) {
			if (log->status != FG_OK)
				*error = log->failure;
			return log->status;
		}
	}
	*got = log->clean.len - log->delivered < room ? log->clean.len - log->delivered : room;
	memcpy(into, log->clean.data + log->delivered, *got);
	log->delivered += *got;
	return FG_OK;
}
