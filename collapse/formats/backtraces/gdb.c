/* gdb's backtraces, also as gstack and pstack print them. */
#include "collapse/formats/backtraces/dump.h"
#include "collapse/formats/table.h"
#include "collapse/symbol_text.h"

enum {
	LOCALS_INDENT = 8, /* Of `bt full`. A wrapped line is indented by 4. */
	LONGEST_PROBED = 4096,
};

typedef struct gdb {
	fg_dump dump;
	fg_buffer frame; /* The latest frame's text, with its wrapped lines joined. */
	fg_buffer plain; /* The line without its colours. */
	size_t frame_indent;
	uint64_t next_number;
	bool seen_frame;
	bool loading_core; /* gdb then shows frame 0 unasked. */
	bool switching;	   /* So it does after the command `thread`. */
	bool paging;	   /* The last line was the pager's question, within a backtrace. */
	bool in_banner;	   /* From gdb's greeting to the first frame. */
} gdb;

/* Commands that come from a pipe are not echoed, so their output follows the prompt. */
static fg_str without_prompts(fg_str line)
{
	fg_str rest = line;

	while (fg_scan_take(&rest, "(gdb)") ||
	       fg_scan_take(&rest,
			    "--Type <RET> for more, q to quit, c to continue without paging--") ||
	       fg_scan_take(&rest, "---Type <return> to continue, or q <return> to quit---"))
		continue;
	return rest.len > 0 && fg_is_one_of(rest.data[0], "#[T") ? rest : line;
}

/* Takes "#NUMBER" off a frame's line. */
static bool take_frame_number(fg_str *text, uint64_t *number)
{
	return text->len > 1 && fg_is_digit(text->data[1]) && fg_scan_take(text, "#") &&
	       fg_scan_take_number(text, number);
}

/* Whether `text`, which follows a "(", holds arguments' values, unlike the types in a C++ name. */
static bool starts_values(fg_str text)
{
	size_t end = 0;

	text = fg_str_trim(text);
	if (fg_scan_take(&text, ")") || fg_scan_take(&text, "...)"))
		return text.len == 0 || fg_scan_take(&text, "at ") || fg_scan_take(&text, "from ");
	while (end < text.len && !fg_is_one_of(text.data[end], "=(), "))
		end++;
	return text.len == 0 || (end < text.len && text.data[end] == '=');
}

/* Splits [ADDRESS in] NAME (VALUES) ... after the name. */
static bool take_function(fg_str *text, fg_str *name)
{
	const bool addressed = fg_str_has_at(*text, 0, "0x");

	if (addressed && !(fg_scan_take_address(text, 1) && fg_scan_take(text, "in ")))
		return false;
	if (fg_str_has_at(*text, 0, "<") && fg_str_ends_with(*text, FG_STR(">"))) {
		*name = *text; /* <signal handler called> */
		text->len = 0;
		return true;
	}
	/* With a frame filter loaded, an unknown function has no name at all. */
	if (addressed && fg_str_has_at(*text, 0, "()")) {
		*name = FG_STR("");
		return true;
	}
	for (size_t at = 1; at + 1 < text->len; at++) {
		if (text->data[at] == ' ' && text->data[at + 1] == '(' &&
		    starts_values(fg_str_from(*text, at + 2))) {
			*name = fg_str_slice(*text, 0, at);
			*text = fg_str_from(*text, at);
			return true;
		}
	}
	return false;
}

static bool probe(fg_head head)
{
	char plain[LONGEST_PROBED];
	uint64_t number;
	fg_str line, name;

	while (fg_listing_probe_line(&head, &line)) {
		line = fg_str_trim(
			without_prompts(fg_scan_without_colour(line, plain, sizeof plain)));
		if (take_frame_number(&line, &number) && take_function(&line, &name))
			return true;
	}
	return false;
}

static void end_frame(gdb *reader)
{
	fg_str text = fg_buffer_str(&reader->frame), name, module = FG_STR(""), source = module;
	fg_dump *dump = &reader->dump;

	if (text.len == 0)
		return;
	reader->frame.len = 0;
	dump->builder->failed |= reader->frame.failed;

	text = fg_module_without_deleted(text);
	const bool named = take_function(&text, &name);
	const bool whole = named && (text.len == 0 || fg_str_ends_with(text, FG_STR(")")) ||
				     fg_scan_cut_last(&text, ") at ", &source) ||
				     fg_scan_cut_last(&text, ") from ", &module));

	if (!named) {
		fg_dump_refuse_line(dump, text);
		return;
	}
	/* A frame filter also says "at" of a library. */
	if (fg_str_contains(source, FG_STR(".so")) && !fg_str_contains(source, FG_STR(":"))) {
		module = source;
		source.len = 0;
	}
	fg_dump_frame(dump,
		      fg_str_equal(name, FG_STR("??")) ? FG_STR("")
						       : fg_symbol_without_arguments(name),
		      module);
	if ((source.len > 0 ? !fg_dump_source(dump, source) : !whole) &&
	    dump->builder->reading->input->unterminated)
		fg_dump_refuse_line(dump, text);
}

static fg_status end_backtrace(gdb *reader, fg_error *error)
{
	reader->next_number = 0;
	return fg_dump_begin(&reader->dump, 0, error);
}

static fg_status start_frame(gdb *reader, fg_str line, fg_error *error)
{
	fg_str text = fg_str_trim(line);
	fg_status status = FG_OK;
	uint64_t number;

	if (!take_frame_number(&text, &number) || text.len == 0) {
		fg_dump_refuse_line(&reader->dump, line);
		return FG_OK;
	}
	if (number == 0) {
		if (reader->loading_core && fg_dump_depth(&reader->dump) == 1)
			fg_dump_drop(&reader->dump);
		reader->loading_core = reader->loading_core && !reader->seen_frame;
		status = end_backtrace(reader, error);
	} else if (reader->next_number == 0 || number < reader->next_number) {
		fg_reading_skip(reader->dump.builder->reading, line,
				"this frame is in no backtrace");
		return FG_OK;
	} else if (number > reader->next_number) {
		fg_dump_frame(&reader->dump, FG_STR(FG_NOT_SHOWN), FG_STR(""));
	}
	reader->next_number = number + 1;
	reader->seen_frame = true;
	reader->frame_indent = fg_scan_indent(line);
	fg_buffer_add(&reader->frame, text);
	return status;
}

static bool is_chatter(fg_str text)
{
	static const char *const starts[] = {"[",
					     "(gdb)",
					     "Using host ",
					     "No locals",
					     "No symbol table",
					     "warning:",
					     "Reading ",
					     "Loaded ",
					     "Program ",
					     "Detaching",
					     "Attaching",
					     "0x",
					     "Download",
					     "--Type <RET>",
					     "---Type <return>",
					     "Continuing",
					     "Quit anyway?",
					     "Starting program",
					     "Temporary breakpoint",
					     "Catchpoint",
					     "Breakpoint",
					     "Missing separate",
					     NULL};
	uint64_t number;
	fg_str name;

	/* Where the program stopped, and that line of its source. */
	return fg_scan_starts_with_any(text, starts) || fg_scan_take_number(&text, &number) ||
	       take_function(&text, &name);
}

/* The commands `frame` and `thread` show frame 0 too. Only they follow it with its source line. */
static void drop_shown_frame(gdb *reader, fg_str next_line)
{
	const size_t length = next_line.len;
	fg_str digits;
	const bool is_source = fg_str_next_field(&next_line, '\t', &digits) &&
			       digits.len < length && fg_scan_is_digits(digits);

	if ((reader->switching || is_source) && !reader->loading_core && reader->next_number == 1) {
		fg_dump_drop(&reader->dump);
		reader->next_number = 0;
	}
	reader->switching = false;
}

static fg_status read_plain_line(gdb *reader, fg_str line, fg_error *error)
{
	fg_str text = fg_str_trim(line);
	const size_t indent = fg_scan_indent(line);
	const bool is_frame = fg_str_has_at(text, 0, "#");

	if (text.len > 0 && indent > reader->frame_indent && !is_frame) {
		if (indent >= reader->frame_indent + LOCALS_INDENT) {
			end_frame(reader);
		} else if (reader->frame.len > 0) {
			fg_buffer_add_char(&reader->frame, ' ');
			fg_buffer_add(&reader->frame, text);
		}
		return FG_OK;
	}
	if (reader->frame.len > 0) {
		end_frame(reader);
		drop_shown_frame(reader, line);
	}
	reader->in_banner = !is_frame && (reader->in_banner || fg_str_has_at(text, 0, "GNU gdb "));
	if (is_frame)
		return start_frame(reader, line, error);
	if (fg_str_has_at(text, 0, "(More stack frames") ||
	    fg_str_has_at(text, 0, "Backtrace stopped") ||
	    (reader->paging && fg_str_equal(text, FG_STR("Quit")))) {
		reader->next_number = 0;
		return fg_dump_end_truncated(&reader->dump, error);
	}
	if (fg_str_has_at(text, 0, "Thread ")) {
		reader->next_number = 0;
	} else if (fg_str_has_at(text, 0, "[Switching to thread ")) {
		if (reader->loading_core && fg_dump_depth(&reader->dump) == 1)
			fg_dump_drop(&reader->dump);
		reader->switching = true;
		reader->loading_core = false;
	} else if (fg_str_has_at(text, 0, "Core was generated by")) {
		reader->loading_core = true;
		reader->seen_frame = false;
		return end_backtrace(reader, error);
	} else if (text.len > 0 && !reader->in_banner && !is_chatter(text)) {
		fg_reading_skip(reader->dump.builder->reading, line,
				"expected a thread or a frame");
	}
	return FG_OK;
}

static fg_status read_line(void *context, fg_str line, fg_error *error)
{
	gdb *reader = context;

	if (fg_str_contains(line, FG_STR("\033"))) {
		if (!fg_buffer_reserve(&reader->plain, line.len))
			return fg_fail_memory(error);
		line = fg_scan_without_colour(line, reader->plain.data, line.len);
	}
	const fg_status status = read_plain_line(reader, without_prompts(line), error);

	reader->paging = reader->next_number > 0 && fg_str_contains(line, FG_STR("--Type <"));
	return status;
}

static fg_status read_gdb(fg_builder *builder, fg_error *error)
{
	gdb reader = {.dump = {.builder = builder}};
	const fg_status status = fg_dump_read(&reader.dump, read_line, &reader, error);

	fg_buffer_free(&reader.frame);
	fg_buffer_free(&reader.plain);
	return status;
}

const fg_reader fg_reader_gdb = {.name = "gdb",
				 .description = "backtraces from gdb, gstack or pstack",
				 .probe = probe,
				 .build = read_gdb};
