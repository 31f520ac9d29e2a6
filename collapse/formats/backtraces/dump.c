#include "collapse/formats/backtraces/dump.h"

static void push_waiting(fg_dump *dump, fg_str file, uint64_t line)
{
	const fg_location location = {.name = fg_buffer_str(&dump->name),
				      .module = fg_buffer_str(&dump->module),
				      .file = file,
				      .line = line};

	if (!dump->waiting)
		return;
	dump->waiting = false;
	fg_builder_push(dump->builder, dump->name.failed || dump->module.failed
					       ? FG_NONE
					       : fg_builder_frame(dump->builder, &location));
}

void fg_dump_frame(fg_dump *dump, fg_str name, fg_str module)
{
	push_waiting(dump, FG_STR(""), 0);
	fg_buffer_set(&dump->name, name);
	fg_buffer_set(&dump->module, module);
	dump->waiting = true;
	dump->weight += dump->weight == 0;
}

bool fg_dump_source(fg_dump *dump, fg_str source)
{
	uint64_t line;
	fg_str digits;

	if (!fg_scan_cut_last(&source, ":", &digits) || !fg_scan_take_number(&digits, &line) ||
	    digits.len > 0)
		return false;
	push_waiting(dump, source, line);
	return true;
}

fg_status fg_dump_begin(fg_dump *dump, uint64_t weight, fg_error *error)
{
	const uint64_t ended = dump->weight;

	push_waiting(dump, FG_STR(""), 0);
	dump->weight = weight;
	if (ended == 0)
		return FG_OK;
	return fg_builder_add_stack(dump->builder, FG_LEAF_FIRST, ended, error);
}

fg_status fg_dump_end_truncated(fg_dump *dump, fg_error *error)
{
	if (dump->weight > 0)
		fg_dump_frame(dump, FG_STR(FG_TRUNCATED), FG_STR(""));
	return fg_dump_begin(dump, 0, error);
}

void fg_dump_drop(fg_dump *dump)
{
	dump->builder->depth = 0;
	dump->waiting = false;
	dump->weight = 0;
}

void fg_dump_refuse_line(fg_dump *dump, fg_str line)
{
	fg_reading *reading = dump->builder->reading;

	if (reading->input->unterminated && dump->weight > 0) {
		fg_reading_cut(reading, "in the middle of a backtrace");
		fg_dump_drop(dump);
	} else {
		fg_reading_skip(reading, line, "expected a thread or a frame");
	}
}

/* Whether threads start in the latest frame: all threads, or one that was read before. */
static bool is_outermost(const fg_dump *dump)
{
	static const char *const outermost[] = {"_start",    "start_thread", "clone",
						"clone3",    "main",	     "runtime.goexit",
						":<module>", ":_bootstrap",  ":_run_module_as_main",
						NULL};
	const fg_profile *profile = dump->builder->profile;
	const fg_str name = fg_buffer_str(&dump->name);

	if (fg_scan_matches_any(name, fg_str_ends_with, outermost))
		return true;
	for (uint32_t node = FG_ROOT + 1; node < profile->node_count; node++)
		if (profile->nodes[node].parent == FG_ROOT &&
		    fg_str_equal(name,
				 fg_profile_frame_text(profile, profile->nodes[node].frame).name))
			return true;
	return false;
}

void fg_dump_refuse_open_end(fg_dump *dump)
{
	if (dump->builder->reading->input->unterminated && dump->weight > 0 &&
	    !dump->line_is_whole && (fg_dump_depth(dump) == 0 || !is_outermost(dump)))
		fg_dump_refuse_line(dump, FG_STR(""));
}

fg_status fg_dump_read(fg_dump *dump, fg_dump_line_reader *read_line, void *context,
		       fg_error *error)
{
	fg_reading *reading = dump->builder->reading;
	fg_status status = FG_OK;
	fg_str line;

	while (status == FG_OK && fg_input_next_line(reading->input, &line)) {
		if (dump->builder->profile->frame_count == 0 && !dump->waiting)
			fg_reading_excuse_skipped(reading);
		dump->line_is_whole &= fg_str_trim(line).len == 0;
		status = read_line(context, line, error);
	}
	if (status == FG_OK)
		status = read_line(context, FG_STR(""), error);
	if (dump->weight > 0 && fg_dump_depth(dump) == 0 && reading->input->unterminated)
		fg_dump_refuse_line(dump, FG_STR(""));
	if (status == FG_OK)
		status = fg_dump_begin(dump, 0, error);
	if (status == FG_OK)
		fg_builder_measure(dump->builder, FG_STR(""), FG_STR("samples"), false);
	fg_buffer_free(&dump->name);
	fg_buffer_free(&dump->module);
	return status;
}
