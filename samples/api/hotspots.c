/* Prints where a profile's weight is, and draws it. Options take the names of the tools' flags.
 *
 *	cc hotspots.c $(pkg-config --cflags --libs fg) -o hotspots
 *	./hotspots app.folded app.svg title=Hotspots minwidth=0.5 */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <fg/profile.h>

/* Names and messages come from the input, and must not drive the terminal. */
static void print_line(FILE *stream, const char *text)
{
	for (; *text; text++)
		fputc(*text >= ' ' && *text <= '~' ? *text : '?', stream);
	fputc('\n', stream);
}

static void print_note(void *context, const char *message)
{
	(void)context;
	print_line(stderr, message);
}

static fg_walk print_if_heavy(void *whole, const fg_visit *node)
{
	const double percent = 100 * node->total[0] / *(const double *)whole;

	if (percent < 10)
		return FG_WALK_SKIP_CALLEES;
	printf("%5.1f%% %*s", percent, (int)(2 * node->depth), "");
	print_line(stdout, node->name);
	return FG_WALK_ON;
}

static fg_status show(const char *from, const char *to, const fg_options *options, fg_error *error)
{
	fg_profile *profile;
	fg_status status = fg_profile_read(from, options, &profile, error);

	if (status != FG_OK)
		return status;

	double whole = fg_profile_total(profile, 0);

	if (whole > 0)
		status = fg_profile_walk(profile, print_if_heavy, &whole, error);
	if (status == FG_OK)
		status = fg_profile_write(profile, "svg", options, to, error);
	fg_profile_release(profile);
	return status;
}

int main(int argc, char **argv)
{
	fg_status status = FG_OK;
	fg_error error;

	setlocale(LC_ALL, "");
	if (argc < 3) {
		fputs("Usage: hotspots PROFILE OUT.svg [OPTION[=VALUE]...]\n", stderr);
		return EXIT_FAILURE;
	}

	fg_options *options = fg_options_new();

	if (!options)
		return EXIT_FAILURE;
	fg_options_on_note(options, print_note, NULL);
	for (int i = 3; i < argc && status == FG_OK; i++) {
		char *value = strchr(argv[i], '=');

		if (value)
			*value++ = '\0';
		status = fg_options_set(options, argv[i], value, &error);
	}
	if (status == FG_OK)
		status = show(argv[1], argv[2], options, &error);
	if (status != FG_OK)
		print_line(stderr, error.message);
	fg_options_release(options);
	return status == FG_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
