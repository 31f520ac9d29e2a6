/* The tracebacks of Python's faulthandler module, and those of `py-spy dump`. */
#include "collapse/formats/backtraces/dump.h"
#include "collapse/formats/table.h"

typedef struct faulthandler {
	fg_dump dump;
	fg_buffer name;
	bool py_spy;
	size_t frame_indent; /* py-spy indents a frame's variables further. */
} faulthandler;

static bool is_thread(fg_str text)
{
	static const char *const starts[] = {"Thread 0x", "Current thread 0x", "Stack (", NULL};

	return fg_scan_starts_with_any(text, starts) &&
	       fg_str_ends_with(text, FG_STR("(most recent call first):"));
}

/* Process PID: COMMAND */
static bool is_process(fg_str text)
{
	uint64_t id;

	return fg_scan_take(&text, "Process ") && fg_scan_take_number(&text, &id) &&
	       fg_str_has_at(text, 0, ":");
}

static bool probe(fg_head head)
{
	bool in_process = false;
	fg_str line;

	while (fg_listing_probe_line(&head, &line)) {
		line = fg_str_trim(line);
		if (is_thread(line) || (in_process && fg_str_has_at(line, 0, "Python v")))
			return true;
		in_process = in_process || is_process(line);
	}
	return false;
}

static void name_frame(faulthandler *reader, fg_str file, fg_str line, fg_str function)
{
	fg_buffer *name = &reader->name;

	fg_buffer_set(name, file);
	fg_buffer_add_char(name, ':');
	fg_buffer_add(name, line);
	fg_buffer_add_char(name, ':');
	fg_buffer_add(name, function);
	reader->dump.builder->failed |= name->failed;
	fg_dump_frame(&reader->dump, fg_buffer_str(name), FG_STR(""));
}

/* File "FILE", line LINE in FUNCTION */
static bool add_frame(faulthandler *reader, fg_str text)
{
	fg_str function, line;

	if (!fg_scan_take(&text, "File ") || !fg_scan_cut_last(&text, ", line ", &function) ||
	    !fg_str_next_field(&function, ' ', &line) || !fg_scan_take(&function, "in "))
		return false;
	if (fg_scan_take(&text, "\"") && text.len > 0)
		text.len--;
	name_frame(reader, text, line, function);
	return true;
}

/* FUNCTION (FILE:LINE), or FUNCTION (LIBRARY) in native code. */
static bool add_spied_frame(faulthandler *reader, fg_str text)
{
	fg_str source, file, line;

	if (!fg_scan_cut_group(&text, " (", ')', &source))
		return false;
	file = source;
	if (fg_scan_cut_last(&file, ":", &line) && fg_scan_is_digits(line))
		name_frame(reader, file, line, text);
	else
		fg_dump_frame(&reader->dump, text, source);
	return true;
}

static fg_status read_spied_line(faulthandler *reader, fg_str line, fg_error *error)
{
	static const char *const between[] = {"Python v", "Parent Process ", NULL};
	fg_dump *dump = &reader->dump;
	const fg_str text = fg_str_trim(line);
	const size_t indent = fg_scan_indent(line);

	if (fg_str_has_at(text, 0, "Thread "))
		return fg_dump_begin(dump, 1, error);
	if (is_process(text) || fg_scan_starts_with_any(text, between))
		return fg_dump_begin(dump, 0, error);
	if (fg_dump_depth(dump) == 0)
		reader->frame_indent = indent;
	if (text.len > 0 && indent <= reader->frame_indent &&
	    (dump->weight == 0 || !add_spied_frame(reader, text)))
		fg_dump_refuse_line(dump, line);
	return FG_OK;
}

static fg_status read_line(void *context, fg_str line, fg_error *error)
{
	static const char *const between[] = {"Timeout (",
					      "Fatal Python error:",
					      "Windows fatal exception:",
					      "Python runtime state:",
					      "Extension modules:",
					      "Current thread's C stack",
					      "Binary file ",
					      "Traceback (most recent call last)",
					      NULL};
	faulthandler *reader = context;
	fg_dump *dump = &reader->dump;
	const fg_str text = fg_str_trim(line);

	reader->py_spy = is_process(text) || (reader->py_spy && !is_thread(text));
	if (reader->py_spy)
		return read_spied_line(reader, line, error);
	if (is_thread(text))
		return fg_dump_begin(dump, 1, error);
	if (fg_scan_starts_with_any(text, between))
		return fg_dump_begin(dump, 0, error);
	/* Dots without an indent stand for threads past the hundredth, and get a note. */
	if (fg_str_equal(text, FG_STR("...")) && fg_scan_indent(line) > 0)
		return fg_dump_end_truncated(dump, error);
	if (fg_str_equal(text, FG_STR("Garbage-collecting")) ||
	    fg_str_equal(text, FG_STR("<no Python frame>")))
		fg_dump_frame(dump, text, FG_STR(""));
	else if (text.len > 0 && (dump->weight == 0 || !add_frame(reader, text)))
		fg_dump_refuse_line(dump, line);
	if (line.len > 0)
		fg_dump_refuse_open_end(dump);
	return FG_OK;
}

static fg_status read_faulthandler(fg_builder *builder, fg_error *error)
{
	faulthandler reader = {.dump = {.builder = builder}};
	const fg_status status = fg_dump_read(&reader.dump, read_line, &reader, error);

	fg_buffer_free(&reader.name);
	return status;
}

const fg_reader fg_reader_faulthandler = {.name = "faulthandler",
					  .description = "Python's faulthandler tracebacks",
					  .probe = probe,
					  .build = read_faulthandler};
