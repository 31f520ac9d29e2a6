/* The output of elfutils' eu-stack, with any of its flags. */
#include "collapse/formats/backtraces/dump.h"
#include "collapse/formats/table.h"
#include "collapse/symbol_text.h"

static bool is_thread(fg_str text)
{
	uint64_t id;

	return fg_scan_take(&text, "TID ") && fg_scan_take_number(&text, &id) &&
	       fg_str_equal(text, FG_STR(":"));
}

/* Takes "#NUMBER ADDRESS" off a frame's line. */
static bool take_frame_start(fg_str *text, uint64_t *number, fg_str *address)
{
	if (!fg_scan_take(text, "#") || !fg_scan_take_number(text, number) ||
	    !fg_str_has_at(*text, 0, "0x"))
		return false;
	(void)fg_str_next_field(&(fg_str){text->data, text->len}, ' ', address);
	return fg_scan_take_address(text, 1);
}

static bool probe(fg_head head)
{
	bool in_thread = false;
	uint64_t number;
	fg_str line, address;

	while (fg_listing_probe_line(&head, &line)) {
		line = fg_str_trim(line);
		in_thread = in_thread || is_thread(line);
		if (in_thread && take_frame_start(&line, &number, &address))
			return true;
	}
	return false;
}

/* [- 1] [NAME[@VERSION]] [- MODULE] */
static void add_frame(fg_dump *dump, fg_str address, fg_str text)
{
	fg_str module = FG_STR(""), name = module;

	if (fg_str_equal(text, FG_STR("- 1")) || fg_str_has_at(text, 0, "- 1 "))
		text = fg_str_trim(fg_str_from(text, 3));
	if (fg_scan_take(&text, "- ")) {
		module = text;
	} else {
		(void)fg_scan_cut_last(&text, " - ", &module);
		(void)fg_str_next_field(&text, '@', &name);
	}
	if (name.len == 0 && module.len == 0)
		name = address;
	fg_dump_frame(dump, fg_symbol_without_arguments(fg_str_trim(name)), module);
}

/* FILE:LINE or FILE:LINE:COLUMN */
static bool add_source(fg_dump *dump, fg_str text)
{
	fg_str front = text, column;

	return (fg_scan_cut_last(&front, ":", &column) && fg_dump_source(dump, front)) ||
	       fg_dump_source(dump, text);
}

static fg_status read_line(void *context, fg_str line, fg_error *error)
{
	static const char *const chatter[] = {"PID ", "[", "0x", "/", NULL};
	fg_dump *dump = context;
	fg_str text = fg_str_trim(line), rest = text, address;
	uint64_t number;

	if (is_thread(text))
		return fg_dump_begin(dump, 1, error);
	if (take_frame_start(&rest, &number, &address)) {
		const fg_status status = number == 0 && fg_dump_depth(dump) > 0
						 ? fg_dump_begin(dump, 1, error)
						 : FG_OK;

		add_frame(dump, address, rest);
		/* A stripped program starts in a bare address, which is padded to its full width.
		 */
		dump->line_is_whole |= rest.len == 0 && address.len == strlen("0x") + 16;
		fg_dump_refuse_open_end(dump);
		return status;
	}
	if (fg_str_contains(text, FG_STR("shown max number of frames")) ||
	    fg_str_contains(text, FG_STR("dwfl_thread_getframes")))
		return fg_dump_end_truncated(dump, error);
	if (fg_str_has_at(text, 0, "PID "))
		return fg_dump_begin(dump, 0, error);
	if (text.len > 0 && !(fg_scan_indent(line) > 0 && add_source(dump, text)) &&
	    !fg_scan_starts_with_any(text, chatter) && !fg_str_equal(text, FG_STR("-")))
		fg_dump_refuse_line(dump, line);
	return FG_OK;
}

static fg_status read_eu_stack(fg_builder *builder, fg_error *error)
{
	fg_dump dump = {.builder = builder};

	return fg_dump_read(&dump, read_line, &dump, error);
}

const fg_reader fg_reader_eu_stack = {.name = "eu-stack",
				      .description = "backtraces from eu-stack",
				      .probe = probe,
				      .build = read_eu_stack};
