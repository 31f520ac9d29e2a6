#include "lib/io/overwrite.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/io/input.h"
#include "lib/io/output.h"

enum {
	HEAD_SIZE = 32 * 1024
};

#define ADVICE "; write to another file"

static bool find_output(const char *output, struct stat *file)
{
	const int descriptor =
		fg_output_is_standard(output) ? STDOUT_FILENO : fg_path_descriptor(output);

	return (descriptor >= 0 ? fstat(descriptor, file) : stat(output, file)) == 0 &&
	       S_ISREG(file->st_mode);
}

static bool holds_data(const char *output)
{
	struct stat file;

	return find_output(output, &file) && file.st_size > 0;
}

static const char *name_of(const char *output)
{
	return fg_output_is_standard(output) ? "standard output" : output;
}

fg_status fg_file_identify(const char *path, const char *const *signatures, fg_file_kind *kind,
			   fg_error *error)
{
	char head[HEAD_SIZE];
	fg_input input;
	fg_error unreadable;

	*kind = holds_data(path) && fg_output_is_named(path) ? FG_FILE_FOREIGN : FG_FILE_VACANT;
	if (*kind == FG_FILE_VACANT || fg_input_open(&input, path, &unreadable) != FG_OK)
		return FG_OK;

	const fg_str bytes = fg_input_peek(&input, sizeof head);
	const fg_status status = input.status;
	size_t length = 0;

	for (; length < bytes.len && length + 1 < sizeof head; length++)
		head[length] = (char)(bytes.data[length] ? bytes.data[length] : ' ');
	head[length] = '\0';
	fg_input_close(&input);
	for (; *signatures; signatures++)
		if (fnmatch(*signatures, head, 0) == 0)
			*kind = FG_FILE_MATCHING;
	return status == FG_NO_MEMORY ? fg_fail_memory(error) : FG_OK;
}

bool fg_overwrites(const char *output, const char *input)
{
	struct stat target, source;

	return find_output(output, &target) &&
	       (strcmp(input, "-") ? stat(input, &source) : fstat(STDIN_FILENO, &source)) == 0 &&
	       fg_is_same_file(&target, &source);
}

fg_status fg_overwrite_check(const char *output, const char *const *inputs, size_t count,
			     fg_error *error)
{
	fg_file_kind kind;

	for (size_t i = 0; i < count; i++) {
		const bool named = strcmp(inputs[i], "-") != 0;

		if (fg_overwrites(output, inputs[i]))
			return fg_fail(error, FG_BAD_ARGUMENT,
				       "writing %s would overwrite %s%s" ADVICE, name_of(output),
				       named ? "the input " : "standard input",
				       named ? inputs[i] : "");
	}
	const fg_status status = fg_file_identify(output, FG_LIST("\177ELF*"), &kind, error);

	if (kind == FG_FILE_MATCHING)
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "writing %s would overwrite a program" ADVICE, output);
	return status;
}

static bool is_name_of(const char *output, const char *text, size_t length)
{
	char path[PATH_MAX];

	if (length >= sizeof path || (length == 1 && *text == '-'))
		return false;
	memcpy(path, text, length);
	path[length] = '\0';
	return fg_overwrites(output, path);
}

/* Cuts the word ever more finely, since a name may hold some of the separators itself. */
static bool word_mentions(const char *word, const char *output)
{
	static const char *const separators[] = {"", "=", "'\"", "'\" \t\n;&|<>()`",
						 "'\" \t\n;&|<>()`=,:@"};

	for (size_t i = 0; i < FG_COUNT_OF(separators); i++) {
		for (const char *at = word; *at;) {
			const size_t length = strcspn(at, separators[i]);

			if (is_name_of(output, at, length) ||
			    (length > 2 && at[0] == '-' && at[1] != '-' &&
			     is_name_of(output, at + 2, length - 2)))
				return true;
			at += length + (at[length] != '\0');
		}
	}
	return false;
}

bool fg_command_mentions(char *const *command, const char *output)
{
	while (*command && !word_mentions(*command, output))
		command++;
	return *command != NULL;
}

fg_status fg_overwrite_check_command(const char *output, char *const *command,
				     const char *const *signatures, fg_error *error)
{
	fg_file_kind kind;
	const fg_status status = fg_file_identify(output, signatures, &kind, error);

	if (status != FG_OK || kind == FG_FILE_MATCHING || !holds_data(output))
		return status;
	/* Python runs a module from its cache without opening the source. */
	if (kind == FG_FILE_FOREIGN &&
	    (access(output, X_OK) == 0 || fg_str_ends_with(fg_str_of(output), FG_STR(".py"))))
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "writing %s would overwrite the program of that name" ADVICE,
			       output);
	if (kind == FG_FILE_FOREIGN && !*command)
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "writing %s would overwrite a file that is no recording, and that "
			       "the process may have read" ADVICE,
			       output);
	if (fg_command_mentions(command, output))
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "writing %s would overwrite a file that the command names" ADVICE,
			       name_of(output));
	return FG_OK;
}

fg_status fg_overwrite_watch_start(fg_overwrite_watch *watch, const char *output,
				   char *const *command, const char *const *signatures,
				   fg_error *error)
{
	fg_file_kind kind;
	const fg_status status = fg_file_identify(output, signatures, &kind, error);

	*watch = (fg_overwrite_watch){.output = fg_output_is_named(output) ? output : NULL};
	if (watch->output)
		(void)stat(output, &watch->before);
	if (status != FG_OK || kind == FG_FILE_VACANT ||
	    (kind == FG_FILE_MATCHING && !fg_command_mentions(command, output)))
		return status;
	watch->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	watch->notifies = watch->inotify >= 0;
	if (watch->notifies &&
	    inotify_add_watch(watch->inotify, output, IN_OPEN | IN_ACCESS | IN_ONESHOT) >= 0)
		return FG_OK;
	return fg_fail(error, FG_IO_FAILED,
		       "cannot watch whether the command reads %s: %s; remove that file, or write "
		       "to another",
		       output, strerror(errno));
}

static bool has_changed(const struct stat *before, const struct stat *now)
{
	return !fg_is_same_file(before, now) || before->st_size != now->st_size ||
	       before->st_mtim.tv_sec != now->st_mtim.tv_sec ||
	       before->st_mtim.tv_nsec != now->st_mtim.tv_nsec;
}

fg_status fg_overwrite_watch_end(fg_overwrite_watch *watch, fg_error *error)
{
	const fg_overwrite_watch w = *watch;
	struct inotify_event event;
	struct stat now;
	const bool was_read = w.notifies && read(w.inotify, &event, sizeof event) > 0;

	if (w.notifies)
		close(w.inotify);
	*watch = (fg_overwrite_watch){0};
	if (!w.output || !find_output(w.output, &now) || now.st_size == 0 ||
	    !(was_read || has_changed(&w.before, &now)))
		return FG_OK;
	return fg_fail(error, FG_IO_FAILED, "did not overwrite %s, which was %s during the run",
		       w.output, has_changed(&w.before, &now) ? "written" : "read");
}
