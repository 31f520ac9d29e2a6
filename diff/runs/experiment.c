#include "diff/runs/experiment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collapse/read.h"
#include "lib/cli/interrupt.h"
#include "lib/export/folded.h"
#include "lib/io/temporary.h"

#define RECORDER "fg-record"
#define RECORDER_FAILED 125

static const char *const side_names[] = {"before", "after"};

typedef struct experiment {
	fg_runs *runs;
	const fg_read_options *read;
	char recorder[PATH_MAX + sizeof RECORDER];
} experiment;

/* The one installed beside this program is sure to match it. */
static void find_recorder(experiment *e)
{
	const ssize_t length = readlink("/proc/self/exe", e->recorder, PATH_MAX);
	const fg_str self = {e->recorder, length > 0 ? (size_t)length : 0};

	memcpy(e->recorder + self.len - fg_str_basename(self).len, RECORDER, sizeof RECORDER);
	if (access(e->recorder, X_OK) != 0)
		memcpy(e->recorder, RECORDER, sizeof RECORDER);
}

/* Returns 0 or an errno. */
static int spawn(const char *const *arguments, int output_fd, pid_t *child)
{
	/* posix_spawn does not change its arguments, but is declared as if it did. */
	char *const *argv = (char *const *)(uintptr_t)arguments;
	posix_spawn_file_actions_t actions;
	int problem = posix_spawn_file_actions_init(&actions);

	if (problem)
		return problem;
	problem = posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
	if (!problem)
		problem = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
							   O_RDONLY, 0);
	if (!problem)
		problem = posix_spawnp(child, arguments[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return problem;
}

static fg_status record(const experiment *e, const char *command, int output_fd, fg_error *error)
{
	const fg_diff_options *options = e->runs->options;
	const char *arguments[14] = {e->recorder, "-q"}, **next = arguments + 2;
	int status = 0;
	pid_t child;

	if (options->frequency) {
		*next++ = "-F";
		*next++ = options->frequency;
	}
	if (options->event) {
		*next++ = "-e";
		*next++ = options->event;
	}
	if (e->read->lines)
		*next++ = "--lines";
	if (e->read->offsets)
		*next++ = "--offsets";
	memcpy(next, (const char *[]){"--", "/bin/sh", "-c", command}, 4 * sizeof *next);

	const int problem = spawn(arguments, output_fd, &child);

	if (problem)
		return fg_fail(error, FG_IO_FAILED, "cannot start " RECORDER ": %s",
			       strerror(problem));
	if (fg_interrupt_wait(child, &status) < 0)
		return fg_fail(error, FG_IO_FAILED, "cannot wait for " RECORDER ": %s",
			       strerror(errno));
	if (!WIFEXITED(status))
		return fg_fail(error, FG_BAD_INPUT, "it was ended by a signal: %s",
			       strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) == RECORDER_FAILED)
		return fg_fail(error, FG_IO_FAILED, "it could not be recorded");
	if (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127)
		return fg_fail(error, FG_BAD_INPUT, "the shell could not run it");
	if (WEXITSTATUS(status) != 0)
		return fg_fail(error, FG_BAD_INPUT,
			       "it exited with status %d, and a failed run is no measurement; end "
			       "the command with `|| true` if that status is expected",
			       WEXITSTATUS(status));
	return FG_OK;
}

static fg_status keep(const fg_runs *runs, int side, const fg_profile *profile, fg_error *error)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;
	fg_buffer storage = {0};

	fg_buffer_printf(&storage, "%s/%s-%02" PRIu32 ".folded", runs->options->keep,
			 side_names[side], runs->counts[side]);

	fg_status status = storage.failed
				   ? fg_fail_memory(error)
				   : fg_output_open(&output, fg_buffer_text(&storage), error);

	if (status == FG_OK)
		status = fg_folded_write(profile, FG_HEADER_ALWAYS, &output, error);
	status = fg_output_finish(&output, status, error);
	fg_buffer_free(&storage);
	return status;
}

static bool closes_without_samples(int fd)
{
	char tail[512];
	const off_t size = lseek(fd, 0, SEEK_END), room = sizeof tail;
	const ssize_t length = pread(fd, tail, sizeof tail, size > room ? size - room : 0);
	fg_str rest = {tail, length > 0 ? (size_t)length : 0}, line, count;

	while (fg_str_next_field(&rest, '\n', &line))
		if (fg_measure_is_comment(line) &&
		    fg_measure_find_field(line, FG_STR("samples"), &count))
			return fg_str_equal(count, FG_STR("0"));
	return false;
}

/* In place of the reader's words, which are for someone who ran fg-record by hand. */
static void explain_no_samples(const fg_diff_options *options, fg_error *error)
{
	if (options->event)
		fg_error_set(error, "it gave no sample of %s; give it more work, or raise -F",
			     options->event);
	else
		fg_error_set(error, "it used too little CPU time to be sampled; give it more work, "
				    "or raise -F.\n" FG_ADVICE_ON_WAITING);
}

/* The recording goes to a nameless file, not a pipe, so that reading it does not compete with the
 * program for the CPU, and nothing is left behind. */
static fg_status run_once(const experiment *e, int side, fg_error *error)
{
	const int fd = fg_temporary_open();
	fg_profile *profile = NULL;
	fg_input input;
	char path[64];

	if (fd < 0)
		return fg_fail(error, FG_IO_FAILED, "cannot make a temporary file in %s: %s",
			       fg_temporary_folder(), strerror(errno));
	snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

	fg_status status = record(e, e->runs->options->commands[side], fd, error);

	if (status == FG_OK)
		status = fg_input_open(&input, path, error);
	if (status == FG_OK) {
		status = fg_read_profile(&input, e->read, &e->runs->notes, &profile, error);
		fg_input_close(&input);
		if (status == FG_BAD_INPUT && closes_without_samples(fd))
			explain_no_samples(e->runs->options, error);
	}
	if (status == FG_OK)
		status = fg_runs_add(e->runs, side, side_names[side], &profile, error);
	if (status == FG_OK && e->runs->options->keep)
		status = keep(e->runs, side, profile, error);
	fg_profile_free(profile);
	close(fd);
	return status;
}

/* Runs left by another experiment would join these in a later `--before DIR/before-*`. */
static fg_status prepare_to_keep(const char *path, fg_error *error)
{
	fg_status status = fg_make_folder(path, error);

	if (status != FG_OK)
		return status;

	DIR *folder = opendir(path);

	if (!folder)
		return fg_fail(error, FG_IO_FAILED, "--keep: cannot read %s: %s", path,
			       strerror(errno));
	for (const struct dirent *entry; status == FG_OK && (entry = readdir(folder));)
		if (fnmatch("before-[0-9]*.folded", entry->d_name, 0) == 0 ||
		    fnmatch("after-[0-9]*.folded", entry->d_name, 0) == 0)
			status =
				fg_fail(error, FG_BAD_ARGUMENT,
					"--keep: %s/%s is from an earlier comparison; remove those "
					"runs, or choose another folder",
					path, entry->d_name);
	closedir(folder);
	return status;
}

fg_status fg_experiment_run(fg_runs *runs, const fg_read_options *read, fg_console *console,
			    fg_error *error)
{
	const uint64_t repeat = fg_diff_rounds(runs->options);
	experiment e = {runs, read, ""};
	fg_status status =
		runs->options->keep ? prepare_to_keep(runs->options->keep, error) : FG_OK;

	find_recorder(&e);
	for (uint64_t round = 0; round < repeat && status == FG_OK; round++) {
		/* Who goes first alternates, so that a steady drift falls on both sides alike. */
		for (int turn = 0; turn < 2 && status == FG_OK; turn++) {
			const int side = turn ^ (int)(round & 1);
			const char *name = fg_diff_side_name(runs->options, side);

			fg_console_note(console, "run %" PRIu64 " of %" PRIu64 ", %s", round + 1,
					repeat, side_names[side]);
			status = run_once(&e, side, error);
			if (status != FG_OK)
				fg_error_prefix(error, "the %s command%s%s%s", side_names[side],
						*name ? " (" : "", name, *name ? ")" : "");
		}
	}
	return status;
}

void fg_experiment_check_quotes(const fg_diff_options *options, const fg_arguments *arguments,
				fg_status parsing, fg_console *console, fg_error *error)
{
	static const char advice[] = "put each command in quotes: --run 'OLD ARGS' 'NEW ARGS'";
	const char *flag = arguments->flag_after_first_operand;
	const int words = arguments->operand_count;

	if (!options->run || words == 0 || strchr(arguments->operands[0], ' '))
		return;
	if (parsing != FG_OK) {
		const fg_error cause = *error;

		/* The message quotes the flag's value, which may be a secret. */
		const char *first = strchr(cause.message, '\''),
			   *last = strrchr(cause.message, '\'');

		fg_error_set(error, "%.*s%s%s\nIf that flag is your program's, %s",
			     (int)strcspn(cause.message, "'"), cause.message, first ? "..." : "",
			     first != last ? last + 1 : "", advice);
	} else if (flag && words == 2) {
		/* Only the flag's name: its value may be a secret. */
		fg_console_note(console,
				"took %.*s for a flag of fg-diff; if it is your program's, %s",
				flag[1] == '-' ? (int)strcspn(flag, "=") : 2, flag, advice);
	}
}
