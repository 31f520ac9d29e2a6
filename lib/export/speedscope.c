#include "lib/export/export.h"
#include "lib/export/stacks.h"
#include "lib/io/json.h"
#include "lib/names/spelling.h"
#include "lib/profile/amount.h"

/* Each list has one item a line. The comma goes before the line break, since the JSON writer
 * cannot see what has been drained. */
static void start_item(fg_output *output, bool *first)
{
	fg_output_drain(output);
	fg_buffer_add_text(&output->buffer, *first ? "\n" : ",\n");
	*first = false;
}

/* speedscope shows "file" and "line", and passes over the other keys, which fg reads back. */
static void write_place(fg_buffer *out, const fg_frame_text *frame)
{
	const fg_frame_text source = fg_frame_with_source(frame);

	if (source.file.len > 0 || frame->module.len > 0) {
		fg_json_put_text(out, "file", source.file.len > 0 ? source.file : frame->module);
		fg_json_put_text(out, "module", frame->module);
	}
	if (source.line > 0)
		fg_json_put_number(out, "line", source.line);
	if (frame->kind != FG_KIND_PLAIN && !frame->suffixed)
		fg_json_put_number(out, "kind", frame->kind);
	if (fg_frame_parse(frame).is_source)
		fg_json_put_number(out, "functionLength", frame->function.len);
}

static void write_frames(const fg_stacks *stacks, fg_output *output)
{
	fg_buffer *out = &output->buffer, name = {0};
	bool first = true;

	fg_json_put_open(out, "shared", '{');
	fg_json_put_open(out, "frames", '[');
	for (size_t i = 0; i < stacks->frame_count; i++) {
		const fg_frame_text frame = fg_stacks_frame(stacks, i, &name);

		start_item(output, &first);
		fg_json_put_open(out, NULL, '{');
		fg_json_put_text(out, "name", fg_buffer_str(&name));
		write_place(out, &frame);
		fg_buffer_add_char(out, '}');
	}
	fg_buffer_add_text(out, "]}");
	out->failed |= name.failed;
	fg_buffer_free(&name);
}

static void write_samples(fg_stacks *stacks, fg_output *output)
{
	fg_buffer *out = &output->buffer;

	fg_json_put_open(out, "samples", '[');
	for (bool first = true; fg_stacks_next(stacks);) {
		start_item(output, &first);
		for (size_t i = 0; i < stacks->depth; i++) {
			fg_buffer_add_char(out, i == 0 ? '[' : ',');
			fg_buffer_add_number(out, stacks->path[i]);
		}
		fg_buffer_add_char(out, ']');
	}
	fg_buffer_add_char(out, ']');
}

static void write_column(fg_stacks *stacks, size_t column, fg_output *output)
{
	const fg_profile *profile = stacks->outline.profile;
	const fg_unit unit = fg_unit_of(profile);
	const char *event = profile->measures[column].event;
	const char *side = column == 0 ? "before" : "after";
	fg_buffer *out = &output->buffer;

	fg_json_put_open(out, NULL, '{');
	fg_json_put_text(out, "type", FG_STR("sampled"));
	fg_json_put_text(out, "name",
			 fg_str_of(profile->column_count > 1 ? side
				   : *event		     ? event
							     : "profile"));
	fg_json_put_text(out, "unit",
			 fg_str_of(unit.dimension == FG_DIMENSION_COUNT ? "none" : unit.name));
	fg_json_put_number(out, "startValue", 0);
	fg_json_put_key(out, "endValue");
	fg_weight_write(out, profile->columns[column].total);
	write_samples(stacks, output);
	fg_json_put_open(out, "weights", '[');
	for (bool first = true; fg_stacks_next(stacks);) {
		start_item(output, &first);
		fg_weight_write(out, fg_stacks_weight(stacks, column));
	}
	fg_buffer_add_text(out, "]}");
}

/* speedscope passes over a key that it does not know. */
static void write_measures(const fg_profile *profile, fg_buffer *out)
{
	fg_buffer comment = {0};

	if (!fg_measure_is_telling(&profile->measures[0]) &&
	    !fg_measure_is_telling(&profile->measures[profile->column_count - 1]))
		return;
	fg_measure_write(&comment, profile->measures, profile->column_count);
	fg_json_put_text(out, "fg", (fg_str){comment.data, comment.failed ? 0 : comment.len - 1});
	out->failed |= comment.failed;
	fg_buffer_free(&comment);
}

fg_status fg_speedscope_write(const fg_profile *profile, fg_output *output, fg_error *error)
{
	fg_buffer *out = &output->buffer;
	fg_stacks stacks;
	const fg_status status = fg_stacks_start(&stacks, profile, error);

	if (status == FG_OK) {
		fg_json_put_open(out, NULL, '{');
		fg_json_put_text(out, "$schema",
				 FG_STR("https://www.speedscope.app/file-format-schema.json"));
		fg_json_put_text(out, "exporter", FG_STR("fg"));
		write_measures(profile, out);
		write_frames(&stacks, output);
		fg_json_put_open(out, "profiles", '[');
		for (size_t column = 0; column < profile->column_count; column++)
			write_column(&stacks, column, output);
		fg_buffer_add_text(out, "]}\n");
	}
	fg_stacks_free(&stacks);
	return status;
}
