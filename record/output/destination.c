#include "record/output/destination.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/io/path.h"

#define RECORDING "# fg: recording=*"

const char *const fg_destination_signatures[] = {RECORDING, "region,event,scope,*",
						 "{\"version\":*,\"command\":*\"counters\":*",
						 "*\n *s  elapsed*", NULL};

static fg_status check_file(const char *path, char *const *command, fg_error *error)
{
	const fg_status status =
		fg_overwrite_check_command(path, command, fg_destination_signatures, error);

	return status == FG_OK ? fg_overwrite_check(path, (const char *[]){"-"}, 1, error) : status;
}

/* The user did not choose this name, so only what a killed recorder has left may go. */
static fg_status check_partial(const char *path, char *const *command, fg_error *error)
{
	fg_file_kind kind;
	const fg_status status = fg_file_identify(path, FG_LIST(RECORDING), &kind, error);

	if (status == FG_OK && (kind == FG_FILE_FOREIGN || fg_command_mentions(command, path)))
		return fg_fail(
			error, FG_BAD_ARGUMENT,
			"the recording would overwrite %s, which %s; write to another file", path,
			kind == FG_FILE_FOREIGN ? "fg-record did not write" : "the command names");
	return status == FG_OK ? check_file(path, command, error) : status;
}

fg_status fg_destination_check_path(const char *path, bool grows, char *const *command,
				    fg_error *error)
{
	fg_status status = check_file(path, command, error);

	if (status != FG_OK || !grows || fg_output_is_standard(path))
		return status;

	char *target = fg_path_follow_links(path);
	fg_buffer partial = {0};

	/* A link that cannot be followed is reported when the file is opened. */
	if (!target)
		return errno == ENOMEM ? fg_fail_memory(error) : FG_OK;
	fg_buffer_printf(&partial, "%s.partial", target);
	status = partial.failed ? fg_fail_memory(error)
				: check_partial(fg_buffer_text(&partial), command, error);
	fg_buffer_free(&partial);
	free(target);
	return status;
}

bool fg_destination_claim(const fg_output *output)
{
	const int named = output->final_path ? fg_path_descriptor(output->final_path) : output->fd;

	/* The output has a copy of its own. */
	if (named > STDERR_FILENO)
		close(named);
	return named == STDOUT_FILENO;
}

fg_status fg_destination_open(fg_destination *destination, const char *path, char *const *command,
			      fg_error *error)
{
	*destination = (fg_destination){0};

	fg_status status = fg_output_open_partial(&destination->output, path, error);

	if (status != FG_OK)
		return status;
	destination->is_standard_output = fg_destination_claim(&destination->output);
	status = fg_overwrite_watch_start(&destination->watch, path, command,
					  fg_destination_signatures, error);
	if (status != FG_OK)
		fg_destination_discard(destination);
	return status;
}

void fg_destination_write(fg_destination *destination, fg_buffer *text)
{
	if (!destination->failure)
		destination->failure =
			text->failed ? ENOMEM
				     : fg_output_write(&destination->output, fg_buffer_str(text));
	text->len = 0;
}

void fg_destination_check(fg_destination *destination)
{
	struct pollfd end = {.fd = destination->output.fd};

	if (poll(&end, 1, 0) > 0 && end.revents & POLLERR)
		destination->failure = EPIPE;
}

fg_status fg_destination_finish(fg_destination *destination, fg_error *error)
{
	if (destination->is_standard_output && close(STDOUT_FILENO) != 0 && !destination->failure)
		destination->failure = errno;
	destination->output.write_errno = destination->failure;

	fg_error use;

	if (fg_overwrite_watch_end(&destination->watch, &use) == FG_OK || destination->failure ||
	    !destination->output.temporary_path)
		return fg_output_commit(&destination->output, error);
	fg_error_set(error, "%s; the recording is in %s", use.message,
		     destination->output.temporary_path);
	/* A commit that fails keeps the partial file. */
	destination->output.write_errno = EBUSY;
	return fg_output_commit(&destination->output, &use);
}

void fg_destination_discard(fg_destination *destination)
{
	fg_overwrite_watch_end(&destination->watch, &(fg_error){0});
	fg_output_discard(&destination->output);
}
