#include "collapse/log_stamps.h"

#include "lib/base/scan.h"

enum {
	LINES_SURVEYED = 64,
	LONGEST_SOURCE = 256,
};

#define STAMPS "lines start with a log's timestamps, such as %s"

typedef struct stamp {
	size_t length; /* With the blank after it. 0 if there is none. */
	bool precise;  /* It has the date and a second's fraction. */
} stamp;

/* Takes `shape` off `*text`. In it 9 is any digit, A any letter, and # any run of digits. */
static bool take_shape(fg_str *text, const char *shape)
{
	size_t at = 0;

	for (; *shape; shape++, at++) {
		if (at == text->len)
			return false;
		const char c = text->data[at];

		if (!(*shape == 'A'		       ? fg_is_letter(c)
		      : *shape == '9' || *shape == '#' ? fg_is_digit(c)
						       : c == *shape))
			return false;
		while (*shape == '#' && at + 1 < text->len && fg_is_digit(text->data[at + 1]))
			at++;
	}
	*text = fg_str_from(*text, at);
	return true;
}

/* `shapes` ends in NULL. */
static bool take_any(fg_str *text, const char *const *shapes)
{
	for (; *shapes; shapes++)
		if (take_shape(text, *shapes))
			return true;
	return false;
}

#define TAKE_ANY(text, ...) take_any((text), (const char *const[]){__VA_ARGS__, NULL})

static bool take_time(fg_str *text, bool *precise)
{
	const bool bracketed = take_shape(text, "[");
	const bool dated = TAKE_ANY(text, "9999-99-99T", "9999-99-99 ", "9999/99/99 ", "AAA # ",
				    "AAA  9 ", "AAA, # AAA 9999 ");

	if (!take_shape(text, "99:99:99"))
		return false;
	*precise = TAKE_ANY(text, ".#", ",#") && dated;
	TAKE_ANY(text, "Z", "+99:99", "-99:99", "+9999", "-9999", " +9999", " -9999", " UTC",
		 " GMT", " AM", " PM");
	return !bracketed || take_shape(text, "]");
}

/* What names the writer after the time: in a container's log file, GitLab's log or the journal. */
static void take_writer(fg_str *text)
{
	fg_str rest = *text, host, program, pid;

	if (TAKE_ANY(text, "stdout F ", "stderr F ", "99O ", "99E "))
		return;
	if (fg_str_next_field(&rest, ' ', &host) && fg_str_next_field(&rest, ' ', &program) &&
	    !memchr(text->data, ';', text->len - rest.len) &&
	    fg_scan_cut_last(&program, "[", &pid) && take_shape(&pid, "#]:"))
		*text = rest;
}

/* A time may also be a whole stack, start a range that names one, or be perf's time of day, which
 * stands before its seconds. */
static bool belongs_to_profile(fg_str rest)
{
	rest = fg_str_trim(rest);

	fg_weight count;
	fg_str word = fg_scan_take_word(&rest);
	bool precise;

	if (take_shape(&word, "#.#:"))
		return word.len == 0;
	if (fg_str_equal(word, FG_STR("-")) || fg_str_equal(word, FG_STR("to")))
		return take_time(&rest, &precise);
	return fg_weight_parse(word, &count) == FG_WEIGHT_VALID &&
	       (rest.len == 0 || fg_weight_parse(rest, &count) == FG_WEIGHT_VALID);
}

static stamp stamp_at(fg_str line, size_t start)
{
	fg_str rest = fg_str_from(line, start);
	bool precise;

	if (!take_time(&rest, &precise) || (rest.len > 0 && !TAKE_ANY(&rest, " ", "\t")) ||
	    belongs_to_profile(rest))
		return (stamp){0};
	take_writer(&rest);
	return (stamp){line.len - rest.len, precise};
}

/* Where the time would be after `[source] ` or `source | `, or else 0. Such marks count only at the
 * start: further on they are perf's `[cpu]` before its time of day, or part of a title. */
static size_t after_marked_source(fg_str start)
{
	fg_str rest = start, source;

	if (take_shape(&rest, "["))
		return fg_str_next_field(&rest, ']', &source) && take_shape(&rest, " ")
			       ? start.len - rest.len
			       : 0;
	source = fg_scan_take_word(&rest);
	return !memchr(source.data, '"', source.len) && take_shape(&rest, "| ")
		       ? (size_t)(rest.data - start.data)
		       : 0;
}

/* `gh run view --log`, `kubectl logs --prefix` and `docker compose logs` name the source first. */
static stamp stamp_of(fg_str line)
{
	fg_str start = {line.data, 0};

	while (start.len < line.len && start.len < LONGEST_SOURCE && line.data[start.len] != ';')
		start.len++;

	stamp found = stamp_at(line, 0);

	if (!found.length)
		found = stamp_at(line, after_marked_source(start));
	for (size_t at = 1; !found.length && at < start.len; at++)
		if (line.data[at] == '\t')
			found = stamp_at(line, at + 1);
	return found;
}

/* `cut` counts fields between tabs first, since the source's name may hold any number of spaces. */
static void remember(fg_reading *reading, fg_str text)
{
	fg_log_stamp *kept = &reading->stamp;

	*kept = (fg_log_stamp){.found = true};
	for (size_t at = 0; at < text.len; at++) {
		kept->tabs += text.data[at] == '\t';
		kept->spaces = text.data[at] == '\t' ? 0 : kept->spaces + (text.data[at] == ' ');
	}
	kept->example = fg_excerpt_of(text);
}

void fg_log_stamps_find_in_head(fg_reading *reading)
{
	fg_head head = {reading->head.bytes, true};
	size_t lines = 0, stamped = 0, least_indent = SIZE_MAX;
	fg_str line, example = {0};

	while (lines < LINES_SURVEYED && fg_head_next_line(&head, &line)) {
		/* A log would have stamped this line too. */
		if (fg_measure_is_comment(line))
			return;
		const size_t length = stamp_of(line).length;
		const size_t indent = fg_scan_indent(fg_str_from(line, length));

		lines += line.len > 0;
		stamped += length > 0;
		if (length > 0 && length + indent < line.len && indent < least_indent) {
			least_indent = indent;
			/* Jenkins shows two spaces after the time. */
			example = fg_str_slice(line, 0, length + (indent == 1));
		}
	}
	if (example.len > 0 && stamped * 2 >= lines)
		remember(reading, example);
}

void fg_log_stamps_find_in_roots(fg_reading *reading, const fg_profile *profile)
{
	/* A root with callees is no sentence, and its first callee nearly always follows it. */
	for (size_t node = FG_ROOT + 1; node + 1 < profile->node_count; node++) {
		if (profile->nodes[node].parent != FG_ROOT ||
		    profile->nodes[node + 1].parent != node)
			continue;
		const fg_str name = fg_profile_frame_text(profile, profile->nodes[node].frame).name;
		const stamp found = stamp_of(name);

		if (found.precise && found.length < name.len) {
			remember(reading, fg_str_slice(name, 0, found.length));
			return;
		}
	}
}

static fg_error remedy_for(const fg_log_stamp *found)
{
	fg_error tabs = {0}, remedy;

	if (found->tabs > 0)
		fg_error_set(&tabs, "cut -f%zu- | ", found->tabs + 1);
	fg_error_set(&remedy, "take them off by piping the text through `%scut -d' ' -f%zu-`",
		     tabs.message, found->spaces + 1);
	return remedy;
}

fg_status fg_log_stamps_blame(const fg_reading *reading, fg_status status, fg_error *error)
{
	if (status != FG_BAD_INPUT || !reading->stamp.found)
		return status;
	const char *example = reading->stamp.example.text;
	const fg_error cause = *error, remedy = remedy_for(&reading->stamp);

	if (!reading->reader)
		return fg_fail(error, status, "found unrecognised text whose " STAMPS "; %s",
			       example, remedy.message);
	return fg_fail(error, status, STAMPS "; %s. With them: %s", example, remedy.message,
		       cause.message);
}

fg_status fg_log_stamps_report(const fg_reading *reading, fg_error *error)
{
	const fg_read_options *options = reading->options;
	fg_error doubt;

	if (!reading->stamp.found)
		return FG_OK;
	fg_error_set(&doubt, STAMPS ", which become part of the stacks; %s",
		     reading->stamp.example.text, remedy_for(&reading->stamp).message);
	if (options->strict && !options->from)
		return fg_fail(error, FG_BAD_INPUT,
			       "%s, or give --from %s if they belong there (--strict)",
			       doubt.message, reading->reader->name);
	fg_note(reading->notes, "warning: %s", doubt.message);
	return FG_OK;
}
