#include "render/figure/scene.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/utf8.h"
#include "render/figure/heading.h"
#include "render/figure/label.h"

#define TITLE_SIZE 17.0
#define REMARK_SIZE 12.0
#define LINE_SPACING 1.45
#define BOLD_WIDENING 1.15
#define SWATCH_WIDTH 18.0
#define SWATCH_HEIGHT 11.0
#define TICK_SPACING 90.0

static fg_str keep(fg_scene *scene, fg_str text)
{
	uint32_t number = text.len > 0 ? fg_strings_intern(&scene->texts, text) : FG_NONE;

	scene->failed |= text.len > 0 && number == FG_NONE;
	return number == FG_NONE ? FG_STR("") : scene->texts.items[number];
}

static void add_caption(fg_scene *scene, fg_caption caption)
{
	caption.text = keep(scene, caption.text);
	scene->failed |=
		!FG_APPEND(scene->captions, scene->caption_count, scene->caption_capacity, caption);
}

static void add_mark(fg_scene *scene, fg_rect rect, fg_colour colour)
{
	scene->failed |= !FG_APPEND(scene->marks, scene->mark_count, scene->mark_capacity,
				    (fg_mark){rect, colour});
}

static double inner_width(const fg_scene *scene)
{
	return scene->width - 2 * FG_MARGIN;
}

/* Adds the text at the scene's lower end, wrapped at spaces. */
static void add_paragraph(fg_scene *scene, fg_str text, double size, fg_role role, bool bold)
{
	fg_font font;

	fg_font_for_captions(&font, bold ? size * BOLD_WIDENING : size);
	while (text.len > 0) {
		fg_str line = fg_font_fit_start(&font, text, inner_width(scene));
		const char *space = line.len < text.len ? memrchr(line.data, ' ', line.len) : NULL;

		if (space && space > line.data)
			line.len = (size_t)(space - line.data);
		add_caption(scene,
			    (fg_caption){line, FG_MARGIN, scene->height + size, size, role, bold});
		scene->height += round(size * LINE_SPACING);
		text = fg_str_trim(fg_str_slice(text, line.len, text.len));
	}
}

/* `*x` is where the previous entry ended, on the line at the scene's lower end. */
static void add_legend_entry(fg_scene *scene, const fg_legend_entry *entry, double *x)
{
	const double stripe = SWATCH_WIDTH / FG_LEGEND_SHADES, indent = SWATCH_WIDTH + 5;
	fg_buffer text = {0};
	fg_font font;

	fg_font_for_captions(&font, REMARK_SIZE);
	fg_label_fit(&text, entry->meaning, &font, inner_width(scene) - indent, FG_CUT_RIGHT);

	const double width = indent + fg_font_measure(&font, fg_buffer_str(&text));

	if (*x > FG_MARGIN && *x + width > scene->width - FG_MARGIN) {
		*x = FG_MARGIN;
		scene->height += round(REMARK_SIZE * LINE_SPACING);
	}
	/* The stripes overlap, so that no seam shows when the picture is scaled. */
	for (int i = 0; i < FG_LEGEND_SHADES; i++)
		if (i == 0 || entry->shades[i] != entry->shades[i - 1])
			add_mark(scene,
				 (fg_rect){*x + i * stripe, scene->height + 2,
					   SWATCH_WIDTH - i * stripe, SWATCH_HEIGHT},
				 entry->shades[i]);
	add_caption(scene,
		    (fg_caption){fg_buffer_str(&text), *x + indent, scene->height + REMARK_SIZE,
				 REMARK_SIZE, FG_ROLE_QUIET, false});
	*x += round(width) + 10;
	scene->failed |= text.failed;
	fg_buffer_free(&text);
}

static void add_plain_legend_entry(fg_scene *scene, fg_str meaning, fg_colour colour, double *x)
{
	fg_buffer printable = {0};

	fg_utf8_add_printable(&printable, meaning);
	add_legend_entry(
		scene, &(fg_legend_entry){fg_buffer_str(&printable), {colour, colour, colour}}, x);
	scene->failed |= printable.failed;
	fg_buffer_free(&printable);
}

const char *fg_scene_trace_meaning(const fg_scene *scene)
{
	return scene->figure->options->max_depth ? "frames too narrow or too deep to draw"
						 : "frames too narrow to draw";
}

static void add_heading(fg_scene *scene)
{
	const fg_figure *figure = scene->figure;
	fg_buffer matches = {0};
	double x = FG_MARGIN;

	add_paragraph(scene, figure->title, TITLE_SIZE, FG_ROLE_INK, true);
	for (size_t i = 0; i < figure->remark_count; i++)
		add_paragraph(scene, figure->remarks[i].text, REMARK_SIZE, figure->remarks[i].role,
			      false);
	scene->height += 3;
	if (figure->matches) {
		fg_heading_write_matches(&matches, figure);
		add_plain_legend_entry(scene, fg_buffer_str(&matches),
				       figure->options->match_colour, &x);
	}
	for (size_t i = 0; i < figure->legend_count; i++)
		add_legend_entry(scene, &figure->legend[i], &x);
	if (scene->layout.has_traces)
		add_plain_legend_entry(scene, fg_str_of(fg_scene_trace_meaning(scene)),
				       FG_NO_COLOUR, &x);
	scene->height += 26;
	scene->failed |= matches.failed;
	fg_buffer_free(&matches);
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least)
{
	const double power = pow(10, floor(log10(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void add_time_axis(fg_scene *scene)
{
	const double scale = inner_width(scene) / scene->figure->whole;
	const double step = round_step(TICK_SPACING / scale);
	fg_buffer text = {0};

	for (int tick = 0; tick * step * scale < inner_width(scene) - TICK_SPACING / 2; tick++) {
		const double x = FG_MARGIN + tick * step * scale;

		text.len = 0;
		fg_amount_write_estimate(&text, tick * step, &FG_UNIT_NANOSECONDS);
		add_mark(scene, (fg_rect){x, scene->height + 2, 1, 14}, FG_NO_COLOUR);
		add_caption(scene, (fg_caption){fg_buffer_str(&text), x + 4, scene->height + 13, 11,
						FG_ROLE_QUIET, false});
	}
	scene->height += 18;
	scene->failed |= text.failed;
	fg_buffer_free(&text);
}

static fg_str choose_label(fg_scene *scene, const fg_extent *place, fg_buffer *forms,
			   fg_buffer *label)
{
	const fg_figure *figure = scene->figure;
	const fg_frame_text frame = fg_figure_frame(figure, place->row);
	const double room = place->width - 2 * FG_LABEL_INSET;

	forms->len = label->len = 0;
	if (room > 0) {
		fg_label_forms(forms, &frame, figure->options->truncate);
		fg_label_fit(label, fg_buffer_str(forms), &figure->font, room,
			     figure->options->truncate);
	}
	return keep(scene, fg_buffer_str(label));
}

static void add_frames(fg_scene *scene)
{
	const fg_figure *figure = scene->figure;
	const fg_layout *layout = &scene->layout;
	fg_buffer forms = {0}, label = {0};

	for (const fg_extent *place = layout->places; place < layout->places + layout->count;
	     place++) {
		size_t from_top = figure->options->inverted
					  ? place->level
					  : layout->level_count - 1 - place->level;
		fg_rect rect = {FG_MARGIN + place->x,
				scene->height + (double)from_top * figure->row_height, place->width,
				figure->row_height};

		if (place->is_trace)
			add_mark(scene, rect,
				 fg_figure_has_match(figure, place->row, place->end)
					 ? fg_colour_mix(figure->options->match_colour,
							 figure->theme.colours[FG_ROLE_PAPER], 0.5)
					 : FG_NO_COLOUR);
		else
			scene->boxes[scene->box_count++] =
				(fg_box){rect, place->row, fg_figure_colour(figure, place->row),
					 choose_label(scene, place, &forms, &label)};
	}
	scene->height += (double)layout->level_count * figure->row_height;
	scene->failed |= forms.failed || label.failed;
	fg_buffer_free(&forms);
	fg_buffer_free(&label);
}

fg_status fg_scene_make(fg_scene *scene, const fg_figure *figure, fg_error *error)
{
	const fg_render_options *options = figure->options;

	*scene = (fg_scene){
		.figure = figure,
		.width = fg_layout_picture_width(options),
		.height = FG_MARGIN,
		.baseline = round((figure->row_height / 2 + figure->font.size * 0.34) * 2) / 2,
	};
	fg_status status = fg_layout_make(&scene->layout, figure, error);

	if (status != FG_OK)
		return status;
	scene->boxes = calloc(scene->layout.count + 1, sizeof *scene->boxes);
	if (!scene->boxes)
		return fg_fail_memory(error);
	add_heading(scene);
	if (figure->tree.timed && options->inverted)
		add_time_axis(scene);
	add_frames(scene);
	if (figure->tree.timed && !options->inverted)
		add_time_axis(scene);
	scene->height += FG_MARGIN;
	return scene->failed ? fg_fail_memory(error) : FG_OK;
}

void fg_scene_free(fg_scene *scene)
{
	fg_layout_free(&scene->layout);
	fg_strings_free(&scene->texts);
	free(scene->captions);
	free(scene->marks);
	free(scene->boxes);
}
