#include "record/destination.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "lib/io/path.h"

bool fg_destination_claim(const fg_output *output)
{
	const int named = output->final_path ? fg_path_descriptor(output->final_path) : output->fd;

	/* The output has a copy of its own. */
	if (named > STDERR_FILENO)
		close(named);
	return named == STDOUT_FILENO;
}

fg_status fg_destination_open(fg_destination *destination, const char *path, fg_error *error)
{
	*destination = (fg_destination){0};

	const fg_status status = fg_output_open_partial(&destination->output, path, error);

	if (status == FG_OK)
		destination->is_standard_output = fg_destination_claim(&destination->output);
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
	return fg_output_commit(&destination->output, error);
}

void fg_destination_discard(fg_destination *destination)
{
	fg_output_discard(&destination->output);
}
