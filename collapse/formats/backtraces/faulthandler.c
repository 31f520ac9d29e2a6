/* The tracebacks of Python's faulthandler module. */
#include "collapse/formats/backtraces/dump.h"
#include "collapse/formats/table.h"

typedef struct faulthandler {
	fg_dump dump;
	fg_buffer name;
} faulthandler;

static bool is_thread(fg_str text)
{
	static const char *const starts[] = {"Thread 0x", "Current thread 0x", "Stack (", NULL};

	return fg_scan_starts_with_any(text, starts) &&
	       fg_str_ends_with(text, FG_STR("(most recent call first):"));
}

static bool probe(fg_head head)
{
	fg_str line;

	while (fg_listing_probe_line(&head, &line))
		if (is_thread(fg_str_trim(line)))
			return true;
	return false;
}

/* File "FILE", line LINE in FUNCTION */
static bool add_frame(faulthandler *reader, fg_str text)
{
	fg_buffer *name = &reader->name;
	fg_str function, line;

	if (!fg_scan_take(&text, "File ") || !fg_scan_cut_last(&text, ", line ", &function) ||
	    !fg_str_next_field(&function, ' ', &line) || !fg_scan_take(&function, "in "))
		return false;
	if (fg_scan_take(&text, "\"") && text.len > 0)
		text.len--;
	name->len = 0;
	fg_buffer_add(name, text);
	fg_buffer_add_char(name, ':');
	fg_buffer_add(name, line);
	fg_buffer_add_char(name, ':');
	fg_buffer_add(name, function);
	reader->dump.builder.failed |= name->failed;
	fg_dump_frame(&reader->dump, fg_buffer_str(name), FG_STR(""));
	return true;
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

	if (is_thread(text))
		return fg_dump_begin(dump, 1, error);
	if (fg_scan_starts_with_any(text, between))
		return fg_dump_begin(dump, 0, error);
	/* Not indented, the dots stand for threads past the hundredth, which the user should hear.
	 */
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

static fg_status read_faulthandler(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	faulthandler reader = {0};
	const fg_status status =
		fg_dump_read(&reader.dump, reading, profile, read_line, &reader, error);

	reading->has_lines = true; /* They are always in the names. */
	fg_buffer_free(&reader.name);
	return status;
}

const fg_reader fg_reader_faulthandler = {.name = "faulthandler",
					  .description = "Python's faulthandler tracebacks",
					  .probe = probe,
					  .read = read_faulthandler};
