#include "collapse/load.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "collapse/read.h"
#include "collapse/transforms/apply.h"
#include "lib/profile/transform.h"

enum {
	FIRST_PROGRESS_MS = 500,
	PROGRESS_EVERY_MS = 200,
};

/* One file's voice on the console. */
typedef struct reporter {
	fg_console *console;
	const char *name;
	int64_t next_progress_ms;
} reporter;

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void show_progress(void *context, const fg_input *input)
{
	reporter *r = context;
	int64_t now = now_ms();

	if (now < r->next_progress_ms)
		return;
	r->next_progress_ms = now + PROGRESS_EVERY_MS;
	if (input->size > 0)
		fg_console_progress(r->console, "reading: %.0f%% of %.0f MB",
				    100 * (double)input->position / (double)input->size,
				    (double)input->size / 1e6);
	else
		fg_console_progress(r->console, "reading: %.0f MB", (double)input->position / 1e6);
}

static void show_note(void *context, const char *message)
{
	const reporter *r = context;

	fg_console_note(r->console, "%s: %s", r->name, message);
}

/* fg-record and the program that it runs write to the same terminal, and must not be overdrawn. */
static bool is_live_recording(fg_input *input)
{
	return input->is_pipe && fg_measure_is_comment(fg_input_peek(input, sizeof "# fg:"));
}

static bool knows_modules(const fg_profile *profile)
{
	for (uint32_t frame = 0; frame < profile->frame_count; frame++)
		if (fg_profile_frame_text(profile, frame).module.len > 0)
			return true;
	return false;
}

/* A function with a module and the same function without would be drawn as two. */
static fg_status merge_alike(fg_profile **sum, const fg_profile *more, fg_error *error)
{
	const bool sum_knows = knows_modules(*sum), both_know = sum_knows && knows_modules(more);

	if (sum_knows && !both_know) {
		fg_profile *detailed = *sum;
		const fg_status status = fg_profile_rewrite(detailed, fg_frame_as_folded,
							    fg_frame_as_folded, NULL, sum, error);

		fg_profile_free(detailed);
		if (status != FG_OK)
			return status;
	}
	return fg_profile_merge(*sum, 0, more, both_know ? NULL : fg_frame_as_folded, NULL, error);
}

static fg_status add_measures(fg_profile *sum, const fg_profile *more, const fg_notes *notes,
			      fg_error *error)
{
	if (sum->column_count != more->column_count)
		return fg_fail(
			error, FG_BAD_INPUT,
			"cannot be added to the files before it: it has %s a stack, and they "
			"have %s",
			more->column_count == 1 ? "one count" : "two counts",
			sum->column_count == 1 ? "one" : "two");
	for (size_t column = 0; column < sum->column_count; column++) {
		fg_measure *known = &sum->measures[column];
		const fg_measure *added = &more->measures[column];

		if (!fg_measure_comparable(known, added, error)) {
			fg_error_prefix(error, "cannot be added to the files before it");
			return FG_BAD_INPUT;
		}
		if (column == 0 && !*known->unit != !*added->unit)
			fg_note(notes, "not every file states its unit; all are taken to be in %s",
				*known->unit ? known->unit : added->unit);
		fg_measure_add(known, added);
	}
	return FG_OK;
}

static fg_status add_file(const char *path, const fg_read_options *options, fg_console *console,
			  fg_profile **sum, fg_error *error)
{
	reporter r = {console, strcmp(path, "-") == 0 ? "standard input" : path,
		      now_ms() + FIRST_PROGRESS_MS};
	const fg_notes notes = {show_note, &r};
	fg_profile *profile = NULL;
	fg_input input;
	fg_status status = fg_input_open(&input, path, error);

	if (status == FG_OK) {
		input.context = &r;
		input.on_progress = is_live_recording(&input) ? NULL : show_progress;
		status = fg_read_profile(&input, options, &notes, &profile, error);
		fg_input_close(&input);
		fg_console_end_progress(console);
		if (status == FG_OK)
			status = fg_transforms_apply(&profile, &options->transforms, &notes, error);
	}
	if (status == FG_OK && !*sum) {
		*sum = profile;
		return FG_OK;
	}
	if (status == FG_OK)
		status = add_measures(*sum, profile, &notes, error);
	if (status == FG_OK)
		status = merge_alike(sum, profile, error);
	fg_profile_free(profile);
	if (status != FG_OK)
		fg_error_prefix(error, "%s", r.name);
	return status;
}

static bool any_is_pipe(const char *const *paths, size_t count)
{
	struct stat about;

	for (size_t i = 0; i < count; i++)
		if ((strcmp(paths[i], "-") ? stat(paths[i], &about)
					   : fstat(STDIN_FILENO, &about)) == 0 &&
		    (S_ISFIFO(about.st_mode) || S_ISSOCK(about.st_mode)))
			return true;
	return false;
}

fg_status fg_load_files(const char *const *paths, size_t count, const fg_read_options *options,
			fg_console *console, fg_profile **profile, fg_error *error)
{
	static const char *const standard_input[] = {"-"};
	fg_status status = FG_OK;

	if (count == 0) {
		paths = standard_input;
		count = 1;
	}
	if (any_is_pipe(paths, count))
		fg_console_survive_first_interrupt();
	if (options->asked_for_inlines)
		fg_console_note(
			console,
			"--inline and --context have no effect: inlined functions come from "
			"the recording (fg-record, or `perf script --inline`)");
	*profile = NULL;
	for (size_t i = 0; i < count && status == FG_OK; i++)
		status = add_file(paths[i], options, console, profile, error);
	if (status != FG_OK) {
		fg_profile_free(*profile);
		*profile = NULL;
	}
	return status;
}
