#include <math.h>

#include "render/colour/palette.h"
#include "render/figure/theme.h"
#include "tests/unit/support/unit.h"

static double linear(fg_colour colour, int channel)
{
	return pow(fg_colour_channel(colour, channel) / 255.0, 2.2);
}

/* How far apart two colours are for a dichromat, after Viénot, Brettel and Mollon (1999): red and
 * green merge into one signal, which takes `red_share` from red. From 0 to about 1.4. */
static double dichromat_distance(fg_colour a, fg_colour b, double red_share)
{
	double seen[2][2];

	for (int i = 0; i < 2; i++) {
		const fg_colour colour = i ? b : a;

		seen[i][0] =
			pow(red_share * linear(colour, 0) + (1 - red_share) * linear(colour, 1),
			    1 / 2.2);
		seen[i][1] = pow(linear(colour, 2), 1 / 2.2);
	}
	return hypot(seen[0][0] - seen[1][0], seen[0][1] - seen[1][1]);
}

TEST(the_colourblind_palette_keeps_kinds_apart_without_red_or_green)
{
	const fg_palette *palette;
	fg_error error;

	assert_int_equal(fg_palette_find("colorblind", &palette, &error), FG_OK);
	for (const fg_family *a = palette->families; a->meaning; a++) {
		for (const fg_family *b = palette->families; b < a; b++) {
			/* "function" and "own code" are the same kind, with less or more known. */
			if (a->from == b->from)
				continue;
			for (int ends = 0; ends < 4; ends++) {
				fg_colour one = ends & 1 ? a->from : a->to,
					  other = ends & 2 ? b->from : b->to;

				assert_true(dichromat_distance(one, other, 0.11) > 0.12);
				assert_true(dichromat_distance(one, other, 0.29) > 0.12);
			}
		}
	}
}

TEST(labels_have_enough_contrast_on_any_fill)
{
	for (fg_colour fill = 0; fill <= 0xffffff; fill += 1021)
		assert_true(fg_colour_contrast(fill, fg_colour_ink_on(fill)) >= 4.5);
}

TEST(captions_have_enough_contrast_on_any_paper)
{
	static const fg_colour papers[] = {FG_NO_COLOUR, 0x000000, 0x777777, 0xeeeeb0, 0x0000ff};
	fg_render_options options = fg_render_options_default();

	for (options.theme = FG_THEME_LIGHT; options.theme <= FG_THEME_DARK; options.theme++) {
		for (size_t i = 0; i < sizeof papers / sizeof *papers; i++) {
			options.background = (fg_background){papers[i], papers[i]};

			const fg_theme theme = fg_theme_choose(&options);

			for (fg_role role = FG_ROLE_INK; role <= FG_ROLE_WARNING; role++)
				assert_true(fg_colour_contrast(theme.colours[role],
							       theme.colours[FG_ROLE_PAPER]) >=
					    4.5);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_colourblind_palette_keeps_kinds_apart_without_red_or_green),
		cmocka_unit_test(labels_have_enough_contrast_on_any_fill),
		cmocka_unit_test(captions_have_enough_contrast_on_any_paper),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
