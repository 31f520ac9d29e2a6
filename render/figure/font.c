#include "render/figure/font.h"

#include <stdio.h>

#include "lib/base/array.h"
#include "lib/base/utf8.h"

#define MONOSPACE "DejaVu Sans Mono,Menlo,Consolas,Liberation Mono,monospace"
#define SANS_SERIF "system-ui,Segoe UI,Helvetica,Arial,DejaVu Sans,sans-serif"

/* DejaVu Sans Mono and Menlo, the widest of the common fixed fonts. */
#define MONOSPACE_WIDTH 0.603

const fg_width_range fg_width_ranges[] = {
	{0x017f, true, 0},			      /* Latin */
	{0x036f, false, 1.3},			      /* Digraphs, phonetic signs, accents */
	{0x045f, true, 0},			      /* Greek, Cyrillic */
	{0x2025, false, 1.3},	{0x2026, true, 0},    /* The cut mark */
	{0x2e7f, false, 1.3},	{0xa4cf, true, 1.03}, /* Han, kana */
	{0xabff, false, 1.3},	{0xd7a3, true, 1.03}, /* Hangul */
	{0xfeff, false, 1.3},	{0xffef, true, 1.03}, /* Full-width forms */
	{0x10ffff, false, 1.3},
};

/* The larger of Verdana and DejaVu Sans, which are wider than the other usual sans fonts. */
static void set_proportional_widths(fg_font *font)
{
	static const struct {
		const char *characters;
		double width;
	} classes[] = {
		{"ijl'", 0.35},
		{" ,.f", 0.37},
		{"!\"()-/:;IJ[\\]|rt", 0.46},
		{"&ABCDEFGHKLNOPQRSTUVXYZ", 0.79},
		{"#+<=>M^w~", 0.87},
		{"%@Wm", 1.08},
	};

	for (size_t c = 0; c < FG_ASCII_COUNT; c++)
		font->ascii[c] = 0.64;
	for (size_t i = 0; i < FG_COUNT_OF(classes); i++)
		for (const char *c = classes[i].characters; *c; c++)
			font->ascii[(unsigned char)*c] = classes[i].width;
	font->letter = 1.1;
}

static bool is_fixed_width(const char *family)
{
	static const char *const hints[] = {"mono",  "courier", "consol",
					    "menlo", "monaco",	" code"};

	for (size_t i = 0; i < FG_COUNT_OF(hints); i++)
		if (strcasestr(family, hints[i]))
			return true;
	return false;
}

/* CSS drops the whole list if one unquoted word starts with a digit, as in Source Sans 3. A generic
 * family, which is one word, must not be quoted. */
static void list_families(fg_font *font, fg_str families, const char *fallback)
{
	const size_t room = sizeof font->family - strlen(fallback) - sizeof "'',";
	char *out = font->family;
	fg_str family;

	while (fg_str_next_field(&families, ',', &family)) {
		family = fg_str_trim(family);
		if (family.len == 0 || (size_t)(out - font->family) + family.len > room)
			continue;
		const bool quote = fg_is_digit(family.data[0]) ||
				   fg_str_contains(family, FG_STR(" ")) ||
				   fg_str_contains(family, FG_STR("."));

		if (quote)
			*out++ = '\'';
		for (size_t i = 0; i < family.len; i++)
			if (!fg_is_one_of(family.data[i], "'\"\\"))
				*out++ = family.data[i];
		if (quote)
			*out++ = '\'';
		*out++ = ',';
	}
	memcpy(out, fallback, strlen(fallback) + 1);
}

void fg_font_for_labels(fg_font *font, const fg_render_options *options)
{
	const char *family = options->font;
	const bool fixed = !family || is_fixed_width(family);

	font->size = options->font_size;
	if (family)
		list_families(font, fg_str_of(family), fixed ? "monospace" : "sans-serif");
	else
		snprintf(font->family, sizeof font->family, MONOSPACE);
	if (!fixed && options->font_width == 0) {
		set_proportional_widths(font);
		return;
	}
	font->letter = options->font_width > 0 ? options->font_width : MONOSPACE_WIDTH;
	for (size_t c = 0; c < FG_ASCII_COUNT; c++)
		font->ascii[c] = font->letter;
}

void fg_font_for_captions(fg_font *font, double size)
{
	snprintf(font->family, sizeof font->family, SANS_SERIF);
	font->size = size;
	set_proportional_widths(font);
}

static const fg_width_range *range_of(uint32_t character)
{
	const fg_width_range *range = fg_width_ranges;

	while (character > range->last)
		range++;
	return range;
}

static double width_of(const fg_font *font, uint32_t character)
{
	if (character < FG_ASCII_COUNT)
		return font->ascii[character] * font->size;
	double width = range_of(character)->width;

	return (width > 0 ? width : font->letter) * font->size;
}

double fg_font_measure(const fg_font *font, fg_str text)
{
	double width = 0;

	while (text.len > 0)
		width += width_of(font, fg_utf8_next(&text));
	return width;
}

bool fg_font_is_certain(fg_str text)
{
	while (text.len > 0)
		if (!range_of(fg_utf8_next(&text))->certain)
			return false;
	return true;
}

fg_str fg_font_fit_start(const fg_font *font, fg_str text, double room)
{
	size_t end = 0;

	for (fg_str rest = text; rest.len > 0; end = text.len - rest.len) {
		room -= width_of(font, fg_utf8_next(&rest));
		if (room < 0)
			break;
	}
	return fg_str_slice(text, 0, end);
}

fg_str fg_font_fit_end(const fg_font *font, fg_str text, double room)
{
	size_t start = text.len;

	while (start > 0) {
		size_t previous = start - 1;

		while (previous > 0 && (text.data[previous] & 0xc0) == 0x80)
			previous--;
		room -= fg_font_measure(font, fg_str_slice(text, previous, start));
		if (room < 0)
			break;
		start = previous;
	}
	return fg_str_slice(text, start, text.len);
}
