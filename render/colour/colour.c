#include "render/colour/colour.h"

#include <math.h>

#include "lib/profile/weight.h"

static bool parse_hex(fg_str digits, fg_colour *colour)
{
	*colour = 0;
	if (digits.len != 3 && digits.len != 6)
		return false;
	for (size_t i = 0; i < 6; i++) {
		char c = digits.data[digits.len == 3 ? i / 2 : i];

		if (!fg_is_hex_digit(c))
			return false;
		*colour = *colour << 4 | fg_hex_digit_value(c);
	}
	return true;
}

static bool parse_channels(fg_str list, fg_colour *colour)
{
	fg_weight value;
	fg_str field;

	*colour = 0;
	for (int channel = 0; channel < 3; channel++) {
		if (!fg_str_next_field(&list, ',', &field) ||
		    fg_weight_parse(fg_str_trim(field), &value) != FG_WEIGHT_VALID ||
		    value.whole > 255)
			return false;
		*colour = *colour << 8 | (fg_colour)value.whole;
	}
	return list.len == 0;
}

bool fg_colour_parse(fg_str text, fg_colour *colour)
{
	if (fg_str_starts_with(text, FG_STR("#")))
		return parse_hex(fg_str_slice(text, 1, text.len), colour);
	return fg_str_starts_with(text, FG_STR("rgb(")) && fg_str_ends_with(text, FG_STR(")")) &&
	       parse_channels(fg_str_slice(text, 4, text.len - 1), colour);
}

void fg_colour_write(fg_buffer *out, fg_colour colour)
{
	fg_buffer_add_char(out, '#');
	for (int shift = 20; shift >= 0; shift -= 4)
		fg_buffer_add_char(out, "0123456789abcdef"[colour >> shift & 15]);
}

fg_colour fg_colour_blend(fg_colour from, fg_colour to, const double parts[3])
{
	fg_colour blend = 0;

	for (int i = 0; i < 3; i++) {
		double start = fg_colour_channel(from, i), end = fg_colour_channel(to, i);

		blend = blend << 8 | (fg_colour)lround(start + (end - start) * parts[i]);
	}
	return blend;
}

fg_colour fg_colour_mix(fg_colour from, fg_colour to, double part)
{
	return fg_colour_blend(from, to, (const double[]){part, part, part});
}

static double luminance(fg_colour colour)
{
	static const double weights[] = {0.2126, 0.7152, 0.0722};
	double sum = 0;

	for (int i = 0; i < 3; i++) {
		double value = fg_colour_channel(colour, i) / 255.0;

		sum += weights[i] *
		       (value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
	}
	return sum;
}

double fg_colour_contrast(fg_colour a, fg_colour b)
{
	double ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);

	return ratio < 1 ? 1 / ratio : ratio;
}

fg_colour fg_colour_ink_on(fg_colour fill)
{
	return fg_colour_contrast(fill, 0x000000) > 4.58 ? 0x000000 : 0xffffff;
}
