/* The call graph of macOS's sample(1), which Activity Monitor also shows. */
#include "collapse/formats/call_trees/call_tree.h"
#include "collapse/formats/table.h"
#include "lib/base/scan.h"

#define TREE_MARKS " \t+!:|"

static bool probe_sample(fg_head head)
{
	fg_str line;

	if (!fg_head_next_text(&head, &line))
		return false;
	return fg_str_has_at(line, 0, "Analysis of sampling ") ||
	       (fg_str_equal(line, FG_STR("Call graph:")) && fg_head_next_text(&head, &line) &&
		fg_str_contains(line, FG_STR(" Thread_")));
}

/* Only calls that do nothing but wait. Reads, writes and contended locks are a program's cost. */
static bool is_waiting(const fg_location *location)
{
	static const char *const calls[] = {
		"__psynch_cvwait",
		"__semwait_signal",
		"__ulock_wait",
		"__ulock_wait2",
		"__workq_kernreturn",
		"__select",
		"__pselect",
		"select",
		"poll",
		"kevent",
		"kevent64",
		"kevent_id",
		"kevent_qos",
		"mach_msg_trap",
		"mach_msg2_trap",
		"mach_wait_until",
		"semaphore_wait_trap",
		"semaphore_timedwait_trap",
		"semaphore_wait_signal_trap",
		"semaphore_timedwait_signal_trap",
		"sem_wait",
		"__wait4",
		"__sigsuspend",
		"__sigwait",
		"__accept",
		NULL,
	};
	fg_str name = location->name;

	if (!fg_str_has_at(location->module, 0, "libsystem_kernel") &&
	    !fg_str_has_at(location->module, 0, "libSystem"))
		return false;
	(void)fg_str_next_field(&(fg_str){name.data, name.len}, '$', &name);
	fg_scan_cut(&name, "_nocancel");
	return fg_scan_is_any(name, calls);
}

/* Drops the last parentheses, such as arguments or `(serial)`, and a suffix like `(.cold.1)`. */
static fg_str without_arguments(fg_str name)
{
	size_t depth = 0;

	name = fg_str_trim(fg_str_slice(name, 0, fg_str_find(name, " (.")));
	size_t end = name.len - (fg_str_ends_with(name, FG_STR(") const")) ? strlen(" const") : 0);

	if (end == 0 || name.data[end - 1] != ')')
		return name;
	while (end-- > 1) {
		depth += name.data[end] == ')';
		if (name.data[end] == '(' && --depth == 0)
			return fg_str_trim(fg_str_slice(name, 0, end));
	}
	return name;
}

/* `main  (in app) + 41  [0x10384b549]  main.c:12` */
static fg_location place_of(fg_str text)
{
	const size_t in = fg_str_find(text, " (in ");
	fg_location location = {0};
	fg_weight line;

	if (in == text.len) {
		text.len = fg_str_find(text, " [0x");
		return (fg_location){.name = without_arguments(text)};
	}
	fg_str rest = fg_str_from(text, in + 5);
	size_t end = 0;

	for (size_t depth = 1; end < rest.len; end++) {
		depth += rest.data[end] == '(';
		if (rest.data[end] == ')' && --depth == 0)
			break;
	}
	location.name = without_arguments(fg_str_slice(text, 0, in));
	location.module = fg_str_slice(rest, 0, end);
	rest = fg_str_from(rest, end);
	if (fg_str_next_field(&rest, ']', &text) && fg_str_next_field(&rest, ':', &text) &&
	    fg_weight_parse(rest, &line) == FG_WEIGHT_VALID) {
		location.file = fg_str_trim(text);
		location.line = line.whole;
	}
	return location;
}

static fg_status add_line(fg_call_tree *tree, fg_str line, fg_error *error)
{
	fg_reading *reading = tree->builder->reading;
	fg_tree_row row = {.indent = fg_scan_span(line, TREE_MARKS)};
	fg_str rest = fg_str_trim(fg_str_from(line, row.indent)), count;

	if (!fg_str_next_field(&rest, ' ', &count))
		return FG_OK;
	if (rest.len == 0 || fg_weight_parse(count, &row.total) != FG_WEIGHT_VALID) {
		fg_reading_skip(reading, line, "expected a count and a function");
		return FG_OK;
	}
	row.indent = fg_scan_width(fg_str_slice(line, 0, row.indent));
	row.location = place_of(rest);
	if (row.location.module.len == 0 && fg_str_has_at(rest, 0, "Thread_"))
		row.location.kind = FG_KIND_THREAD;
	row.idle = !reading->options->idle && is_waiting(&row.location);
	return fg_input_locate(reading->input, fg_call_tree_add(tree, &row, error), error);
}

static fg_status read_sample(fg_builder *builder, fg_error *error)
{
	fg_reading *reading = builder->reading;
	fg_call_tree tree = {builder, .qualify = true};
	fg_status status = FG_OK;
	bool in_graph = false;
	fg_str line;

	while (status == FG_OK && fg_input_next_line(reading->input, &line)) {
		const fg_str text = fg_str_trim(line);

		if (fg_str_equal(text, FG_STR("Call graph:")))
			in_graph = true;
		else if (fg_scan_starts_with_any(text,
						 FG_LIST("Total number in stack",
							 "Sort by top of stack", "Binary Images:")))
			in_graph = false;
		else if (in_graph &&
			 (!reading->input->unterminated || fg_str_ends_with(text, FG_STR("]"))))
			status = add_line(&tree, line, error);
	}
	if (in_graph)
		fg_reading_cut(reading, "in the middle of the call graph");
	fg_builder_measure(builder, FG_STR(""), FG_STR("samples"), false);
	return fg_call_tree_finish(&tree, status, error);
}

const fg_reader fg_reader_sample = {
	.name = "sample",
	.traits = FG_SUMMED,
	.description = "a report from macOS's sample",
	.probe = probe_sample,
	.build = read_sample,
};
