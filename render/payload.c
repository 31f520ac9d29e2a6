#include "render/payload.h"

#include <stdlib.h>

#include "lib/io/armour.h"
#include "lib/profile/pack.h"
#include "render/view_settings.h"

static void add_metadata(fg_buffer *out, const char *name, fg_buffer *bytes)
{
	fg_buffer_printf(out, "<metadata class=\"%s\">", name);
	fg_armour_write(out, fg_buffer_str(bytes));
	fg_buffer_add_text(out, "</metadata>\n");
	out->failed |= bytes->failed;
	fg_buffer_free(bytes);
}

static fg_status add_packed(fg_buffer *out, const char *name, const fg_outline *outline,
			    fg_viewed *viewed, fg_error *error)
{
	fg_buffer packed = {0};

	free(viewed->frames);
	fg_status status = fg_pack_write(&packed, outline, &viewed->frames, error);

	add_metadata(out, name, &packed);
	return status;
}

static bool tree_is_source_by_name(const fg_figure *figure)
{
	return figure->shown == figure->source && !figure->options->flamechart &&
	       figure->options->sort == FG_SORT_NAME;
}

static fg_status add_profile(fg_buffer *out, const fg_figure *figure, fg_viewed *viewed,
			     fg_error *error)
{
	fg_outline outline;

	if (tree_is_source_by_name(figure))
		return add_packed(out, "fg-profile", &figure->tree.outline, viewed, error);

	fg_status status = fg_outline_make(&outline, figure->source, NULL, error);

	if (status == FG_OK)
		status = add_packed(out, "fg-profile", &outline, viewed, error);
	fg_outline_free(&outline);
	return status;
}

/* Under --no-data the viewer gets only the frames that the still picture shows. */
static fg_status add_drawn_rows(fg_buffer *out, const fg_scene *scene, fg_viewed *viewed,
				fg_error *error)
{
	const fg_outline *whole = &scene->figure->tree.outline;
	fg_outline drawn = {.profile = whole->profile};
	fg_status status = FG_OK;

	viewed->boxes = scene->boxes;
	viewed->row_count = scene->box_count;
	for (size_t i = 0; i < scene->box_count && status == FG_OK; i++) {
		if (!fg_outline_add(&drawn, whole->rows[scene->boxes[i].row]))
			status = fg_fail_memory(error);
		for (size_t column = 0; status == FG_OK && column < whole->profile->column_count;
		     column++)
			drawn.self[column][i] = whole->self[column][scene->boxes[i].row];
	}
	if (status == FG_OK)
		status = add_packed(out, "fg-tree", &drawn, viewed, error);
	fg_outline_free(&drawn);
	return status;
}

fg_status fg_payload_write(fg_buffer *out, const fg_scene *scene, fg_error *error)
{
	const fg_figure *figure = scene->figure;
	const fg_render_options *options = figure->options;
	/* The viewer can sort and reverse the profile itself, unless colours are tied to rows. */
	const bool derivable = tree_is_source_by_name(figure) ||
			       (!options->flamechart && options->bases.count == 0 &&
				!figure->row_colours && !fg_figure_is_comparison(figure));
	const bool upright =
		!options->flamechart && !options->reverse && options->sort == FG_SORT_NAME;
	fg_viewed viewed = {.row_count = figure->tree.outline.count,
			    .is_source = (derivable || upright) && !options->no_data};
	fg_status status = options->no_data ? FG_OK : add_profile(out, figure, &viewed, error);

	if (status == FG_OK && !options->is_static) {
		fg_buffer settings = {0};

		if (options->no_data)
			status = add_drawn_rows(out, scene, &viewed, error);
		else if (!derivable)
			status = add_packed(out, "fg-tree", &figure->tree.outline, &viewed, error);
		if (status == FG_OK) {
			fg_view_settings_write(&settings, scene, &viewed);
			add_metadata(out, "fg-view", &settings);
		}
	}
	free(viewed.frames);
	return status;
}
