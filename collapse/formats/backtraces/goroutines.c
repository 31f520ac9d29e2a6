/* Go's goroutine dumps: grouped (debug=1), or one by one (debug=2, panics and SIGQUIT). */
#include <inttypes.h>

#include "collapse/formats/backtraces/dump.h"
#include "collapse/formats/table.h"

typedef struct goroutines {
	fg_dump dump;
	uint64_t promised; /* What the header of a grouped dump counts and is yet to come. */
	bool in_creator;   /* These frames started the goroutine, and are not its callers. */
	bool begun;	   /* A crash's message or a stack has come. */
} goroutines;

/* goroutine 7 [chan receive, 2 minutes]: */
static bool is_goroutine(fg_str text)
{
	uint64_t id;

	return fg_scan_take(&text, "goroutine ") && fg_scan_take_number(&text, &id) &&
	       fg_str_contains(text, FG_STR("[")) && fg_str_ends_with(text, FG_STR(":"));
}

static bool parse_total(fg_str text, uint64_t *total)
{
	return fg_scan_take(&text, "goroutine profile: total ") &&
	       fg_scan_take_number(&text, total);
}

/* COUNT @ ADDRESS... */
static bool parse_group(fg_str text, uint64_t *count)
{
	return fg_scan_take_number(&text, count) && fg_scan_take(&text, "@");
}

static bool probe(fg_head head)
{
	uint64_t total;
	fg_str line;

	while (fg_listing_probe_line(&head, &line))
		if (is_goroutine(fg_str_trim(line)) || parse_total(fg_str_trim(line), &total))
			return true;
	return false;
}

/* # ADDRESS NAME+OFFSET FILE:LINE, or only the address if the function is unknown. */
static bool add_grouped_frame(fg_dump *dump, fg_str text)
{
	fg_str source;

	if (!fg_scan_take(&text, "#") || !fg_scan_take_address(&text, 8))
		return false;
	if (text.len == 0 && !dump->builder->reading->input->unterminated) {
		fg_dump_frame(dump, text, text);
		return true;
	}
	if (!fg_scan_cut_last(&text, "+0x", &source) || !fg_scan_take_address(&source, 1))
		return false;
	fg_dump_frame(dump, text, FG_STR(""));
	/* A group may start in any function, and the header's total shows if groups are missing. */
	dump->line_is_whole = fg_dump_source(dump, source);
	return dump->line_is_whole;
}

/* NAME(WORDS), where the words are numbers and hold no parenthesis. */
static bool add_call(fg_dump *dump, fg_str text)
{
	static const char *const values[] = {"0x", "{", "...", "_", NULL};
	fg_str words;

	if (!fg_scan_cut_group(&text, "(", ')', &words) || text.len == 0 ||
	    fg_str_contains(text, FG_STR(": ")) ||
	    (words.len > 0 && !fg_scan_starts_with_any(words, values)))
		return false;
	fg_dump_frame(dump, text, FG_STR(""));
	return true;
}

/* FILE:LINE [+OFFSET] [fp=... sp=... pc=...] */
static bool add_source(fg_dump *dump, fg_str text)
{
	fg_str tail;

	(void)fg_scan_cut_last(&text, " fp=", &tail);
	(void)fg_scan_cut_last(&text, " +0x", &tail);
	(void)fg_scan_cut_last(&text, " pc=", &tail);
	return fg_dump_source(dump, text);
}

static void check_total(goroutines *reader)
{
	if (reader->promised > 0)
		fg_reading_cut(reader->dump.builder->reading,
			       "with %" PRIu64 " goroutine%s to come", reader->promised,
			       fg_plural(reader->promised));
}

static fg_status read_in_stack(goroutines *reader, fg_str line, fg_error *error)
{
	static const char *const chatter[] = {"# labels:", "goroutine running on other thread",
					      NULL};
	fg_dump *dump = &reader->dump;
	const fg_str text = fg_str_trim(line);

	if (fg_str_has_at(text, 0, "created by ") || fg_str_has_at(text, 0, "[originating from")) {
		reader->in_creator = true;
		return fg_dump_begin(dump, 0, error);
	}
	if (fg_str_has_at(text, 0, "exit status "))
		return fg_dump_begin(dump, 0, error);
	if (fg_str_has_at(text, 0, "...additional frames elided"))
		return fg_dump_end_truncated(dump, error);
	if (fg_str_ends_with(text, FG_STR(" frames elided...")))
		fg_dump_frame(dump, FG_STR(FG_NOT_SHOWN), FG_STR(""));
	else if (fg_str_equal(text, FG_STR("non-Go function")))
		fg_dump_frame(dump, text, FG_STR(""));
	else if (!fg_scan_starts_with_any(text, chatter) &&
		 !(fg_str_has_at(text, 0, "#") ? add_grouped_frame(dump, text)
					       : add_call(dump, text) || add_source(dump, text)))
		fg_dump_refuse_line(dump, line);
	return FG_OK;
}

/* Whether a last line outside a stack is the start of a longer one. */
static bool is_stump(const goroutines *reader, fg_str text)
{
	if (fg_str_has_at(text, 0, "created by ") || fg_str_has_at(text, 0, "goroutine ") ||
	    fg_str_starts_with(FG_STR("goroutine "), text))
		return true;
	return reader->in_creator && !fg_str_has_at(text, 0, "exit status ") &&
	       !fg_str_contains(text, FG_STR(" +0x"));
}

static fg_status read_line(void *context, fg_str line, fg_error *error)
{
	static const char *const starts[] = {
		"panic:", "fatal error:", "SIG", "runtime:", "unexpected ", "goroutine ", NULL};
	goroutines *reader = context;
	fg_dump *dump = &reader->dump;
	const fg_str text = fg_str_trim(line);
	uint64_t count;

	reader->begun = reader->begun || fg_scan_starts_with_any(text, starts);
	if (dump->builder->reading->input->unterminated && text.len > 0 && is_stump(reader, text))
		fg_reading_cut(dump->builder->reading, "in the middle of a line");
	if (text.len == 0) {
		reader->in_creator = false;
		if (dump->weight > 0 && dump->builder->reading->input->unterminated &&
		    dump->waiting)
			fg_dump_refuse_line(dump, line);
		fg_dump_refuse_open_end(dump);
		return fg_dump_begin(dump, 0, error);
	}
	if (is_goroutine(text) || fg_str_equal(text, FG_STR("runtime stack:")))
		return fg_dump_begin(dump, 1, error);
	if (parse_total(text, &count)) {
		check_total(reader);
		reader->promised = count;
		return fg_dump_begin(dump, 0, error);
	}
	if (parse_group(text, &count)) {
		reader->promised -= count < reader->promised ? count : reader->promised;
		return fg_dump_begin(dump, count, error);
	}
	if (dump->weight > 0)
		return read_in_stack(reader, line, error);
	/* A crash's message and registers stand between the stacks, but frames should not. */
	if (!reader->in_creator && fg_str_contains(text, FG_STR(".go:")))
		fg_reading_skip(dump->builder->reading, line, "this frame is in no goroutine");
	else if (!reader->begun)
		fg_reading_skip(dump->builder->reading, line, "text above the dump");
	else if (!reader->in_creator)
		dump->builder->reading->foreign_lines++;
	return FG_OK;
}

static fg_status read_goroutines(fg_builder *builder, fg_error *error)
{
	goroutines reader = {.dump = {.builder = builder}};
	const fg_status status = fg_dump_read(&reader.dump, read_line, &reader, error);

	/* As in the binary goroutine profile, so that the two can be summed. */
	fg_builder_measure(builder, FG_STR(""), FG_STR("goroutines"), false);
	check_total(&reader);
	return status;
}

const fg_reader fg_reader_goroutines = {.name = "goroutines",
					.description = "a Go goroutine dump or panic",
					.probe = probe,
					.build = read_goroutines};
