#include "render/render.h"

#include "lib/base/any_case.h"
#include "lib/base/array.h"
#include "render/backends.h"
#include "render/listing_writer.h"

fg_format fg_format_of_destination(const char *output_path)
{
	static const struct {
		const char *extension;
		fg_format format;
	} extensions[] = {
		{".svg", FG_FORMAT_SVG},   {".png", FG_FORMAT_PNG},	{".html", FG_FORMAT_HTML},
		{".htm", FG_FORMAT_HTML},  {".txt", FG_FORMAT_TEXT},	{".csv", FG_FORMAT_CSV},
		{".json", FG_FORMAT_JSON}, {".md", FG_FORMAT_MARKDOWN},
	};
	fg_buffer storage = {0};
	const char *name = fg_output_file_name(output_path, &storage),
		   *extension = strrchr(name, '.');
	fg_format format = FG_FORMAT_NONE;

	for (size_t i = 0; extension && i < FG_COUNT_OF(extensions); i++)
		if (fg_any_case_equal(fg_str_of(extension), fg_str_of(extensions[i].extension)))
			format = extensions[i].format;
	/* Scripts redirect all kinds of data into .txt and the like, and mean nothing by it. */
	if (name != output_path && !fg_format_is_picture(format))
		format = FG_FORMAT_NONE;
	fg_buffer_free(&storage);
	return format;
}

fg_status fg_format_check_destination(fg_format format, const char *output_path, fg_error *error)
{
	static const char *const foreign[] = {".pdf", ".jpg", ".jpeg", ".gif", ".webp", ".eps"};
	const char *extension = output_path ? strrchr(output_path, '.') : NULL;

	for (size_t i = 0; extension && i < FG_COUNT_OF(foreign); i++)
		if (fg_any_case_equal(fg_str_of(extension), fg_str_of(foreign[i])))
			return fg_fail(error, FG_BAD_ARGUMENT,
				       "cannot write %s: a picture is .svg, .png or .html",
				       output_path);
	if (format == FG_FORMAT_PNG && fg_output_is_terminal(output_path))
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "a PNG is not for a terminal: add -o out.png");
	return FG_OK;
}

static fg_status draw(const fg_figure *figure, fg_format format, fg_output *output,
		      const fg_notes *notes, fg_error *error)
{
	fg_scene scene;
	fg_status status = fg_scene_make(&scene, figure, error);

	if (status == FG_OK)
		status = format == FG_FORMAT_PNG    ? fg_png_write(&scene, output, notes, error)
			 : format == FG_FORMAT_HTML ? fg_html_write(&scene, output, error)
						    : fg_svg_write(&scene, output, error);
	fg_scene_free(&scene);
	return status;
}

fg_status fg_render(const fg_profile *profile, const fg_render_options *options, fg_format format,
		    fg_output *output, const fg_notes *notes, fg_error *error)
{
	static const fg_table_style styles[FG_FORMAT_NONE] = {
		[FG_FORMAT_TEXT] = FG_TABLE_TEXT,
		[FG_FORMAT_CSV] = FG_TABLE_CSV,
		[FG_FORMAT_JSON] = FG_TABLE_JSON,
		[FG_FORMAT_MARKDOWN] = FG_TABLE_MARKDOWN,
	};
	fg_figure figure;

	if (!fg_format_is_picture(format))
		return fg_listing_write(&output->buffer, profile, options, styles[format], notes,
					error);

	fg_status status = fg_figure_make(&figure, profile, options, notes, error);

	if (status == FG_OK)
		status = draw(&figure, format, output, notes, error);
	fg_figure_free(&figure);
	return status;
}
