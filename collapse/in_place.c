#include "collapse/in_place.h"

#include <unistd.h>

#include "collapse/formats/folded/line.h"
#include "collapse/formats/table.h"
#include "collapse/read.h"
#include "lib/io/overwrite.h"

static fg_status refuse(const char *output, const char *loss, fg_error *error)
{
	return fg_fail(error, FG_BAD_ARGUMENT,
		       "writing %s would overwrite an input, and lose %s; write to another file",
		       output, loss);
}

static void see_format(void *is_folded, const char *format, const fg_metric *metrics, size_t count,
		       size_t chosen)
{
	(void)metrics, (void)count, (void)chosen;
	*(bool *)is_folded = strcmp(format, fg_reader_folded.name) == 0;
}

static fg_status read_total(const char *path, fg_read_options options, bool *is_folded,
			    fg_profile **total, fg_error *error)
{
	fg_input input;
	fg_status status = fg_input_open(&input, path, error);

	options.on_metrics = see_format;
	options.context = is_folded;
	options.accepts_empty = true;
	if (status == FG_OK) {
		status = fg_read_profile(&input, &options, &(fg_notes){0}, total, error);
		fg_input_close(&input);
	}
	if (status != FG_OK)
		fg_error_prefix(error, "%s", path);
	return status;
}

/* Folded text may be in any order, so it is judged line by line. */
static const char *loss_of_lines(fg_input *file, fg_header_choice header)
{
	fg_weight count;

	for (fg_str line; fg_input_next_line(file, &line);) {
		if (fg_measure_is_comment(line)) {
			if (header == FG_HEADER_NEVER)
				return "its `# fg:` comment";
		} else if (fg_folded_is_remark(line)
				   ? fg_str_trim(line).len > 0
				   : fg_folded_take_count(&line, &count) != FG_WEIGHT_VALID) {
			return "its lines that are no stacks";
		}
	}
	return NULL;
}

/* Any other file must be the very one that writing its profile gives. */
static fg_status is_written_alike(fg_input *file, const fg_profile *total,
				  const fg_write_options *writing, bool *alike, fg_error *error)
{
	fg_output copy = FG_OUTPUT_IN_MEMORY;
	fg_input written;
	fg_status status = fg_write_profile(total, writing, &(fg_notes){0}, &copy, error);
	fg_str ours, theirs;

	fg_input_open_memory(&written, fg_buffer_str(&copy.buffer));
	do {
		ours = fg_input_peek(&written, 1);
		theirs = fg_input_peek(file, ours.len + 1);
		*alike = fg_str_starts_with(theirs, ours) && (ours.len > 0 || theirs.len == 0);
		if (*alike) {
			fg_input_take(&written, ours.len, 0);
			fg_input_take(file, ours.len, 0);
		}
	} while (*alike && ours.len > 0);
	if (status == FG_OK)
		status = copy.buffer.failed ? fg_fail_memory(error)
					    : fg_input_status(&written, error);
	fg_input_close(&written);
	fg_output_discard(&copy);
	return status;
}

static fg_status check_content(const char *path, const fg_read_options *reading,
			       const fg_write_options *writing, fg_profile **total, fg_error *error)
{
	const char *loss = NULL;
	bool is_folded = false, alike = true;
	fg_input file;
	fg_status status = read_total(path, *reading, &is_folded, total, error);

	if (status == FG_OK)
		status = fg_input_open(&file, path, error);
	if (status != FG_OK)
		return status;
	fg_input_limit(&file, &reading->limits);
	if (is_folded && writing->format == FG_WRITE_FOLDED)
		loss = loss_of_lines(&file, writing->header);
	else
		status = is_written_alike(&file, *total, writing, &alike, error);
	if (is_folded) {
		fg_profile_free(*total);
		*total = NULL;
	}
	if (file.status == FG_NO_MEMORY)
		status = fg_fail_memory(error);
	else if (file.status != FG_OK)
		loss = "its end, which cannot be read";
	else if (!alike)
		loss = "what it holds beside the summed stacks";
	fg_input_close(&file);
	return status == FG_OK && loss ? refuse(path, loss, error) : status;
}

fg_status fg_in_place_check(const char *output, const char *const *inputs, size_t count,
			    const fg_read_options *reading, const fg_write_options *writing,
			    fg_profile **total, fg_error *error)
{
	const fg_status status = fg_overwrite_check(output, inputs, count, error);
	bool read_whole = false;

	*total = NULL;
	for (size_t i = 0; i < count; i++)
		read_whole |=
			fg_overwrites(output, inputs[i]) &&
			(strcmp(inputs[i], "-") != 0 || lseek(STDIN_FILENO, 0, SEEK_CUR) == 0);
	/* Through a descriptor, the sum would be added to the file and not replace it. */
	if (!read_whole || !fg_output_is_named(output))
		return status;
	if (reading->by_file || fg_transform_options_are_given(&reading->transforms))
		return refuse(output, "the stacks that the flags change", error);
	return check_content(output, reading, writing, total, error);
}

fg_status fg_in_place_check_sum(const char *output, const fg_profile *total, fg_profile *sum,
				fg_error *error)
{
	const size_t known = sum->frame_count;

	for (uint32_t frame = 0; total && frame < total->frame_count; frame++) {
		const fg_frame_text text = fg_profile_frame_text(total, frame);

		if (fg_profile_frame(sum, &text) == FG_NONE)
			return fg_fail_memory(error);
		if (sum->frame_count > known)
			return refuse(output, "its modules, which another input lacks", error);
	}
	return FG_OK;
}
