#include "record/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/io/output.h"

static int open_partial(fg_destination *destination, const char *path, const struct stat *existing)
{
	char *partial;

	if (existing && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
		return -1;
	destination->final_path = existing ? realpath(path, NULL) : strdup(path);
	if (!destination->final_path ||
	    asprintf(&partial, "%s.partial", destination->final_path) < 0)
		return -1;
	destination->partial_path = partial;
	unlink(partial);
	return open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		    existing ? existing->st_mode & 0777 : 0666);
}

static void release(fg_destination *destination)
{
	free(destination->final_path);
	free(destination->partial_path);
	destination->final_path = destination->partial_path = NULL;
}

fg_status fg_destination_open(fg_destination *destination, const char *path, fg_error *error)
{
	struct stat existing;

	*destination = (fg_destination){.fd = -1, .name = path};
	if (fg_output_is_standard(path))
		*destination = (fg_destination){
			.fd = STDOUT_FILENO, .name = "standard output", .is_standard_output = true};
	else if (stat(path, &existing) != 0)
		destination->fd =
			errno == ENOENT && *path ? open_partial(destination, path, NULL) : -1;
	else if (S_ISREG(existing.st_mode))
		destination->fd = open_partial(destination, path, &existing);
	else
		destination->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (destination->fd >= 0)
		return FG_OK;
	fg_error_set(error, "cannot write %s: %s", path, strerror(errno));
	release(destination);
	return FG_IO_FAILED;
}

void fg_destination_write(fg_destination *destination, fg_buffer *text)
{
	if (!destination->failure)
		destination->failure =
			text->failed ? ENOMEM : fg_write_all(destination->fd, fg_buffer_str(text));
	text->len = 0;
}

void fg_destination_check(fg_destination *destination)
{
	struct pollfd end = {.fd = destination->fd};

	if (poll(&end, 1, 0) > 0 && end.revents & POLLERR)
		destination->failure = EPIPE;
}

fg_status fg_destination_finish(fg_destination *destination, fg_error *error)
{
	const char *partial = destination->partial_path;
	int failure = destination->failure;

	if (close(destination->fd) != 0 && !failure)
		failure = errno;
	if (!failure && partial && rename(partial, destination->final_path) != 0)
		failure = errno;
	if (failure)
		fg_error_set(error, "cannot write %s: %s%s%s", destination->name, strerror(failure),
			     partial ? "; what was written is in " : "", partial ? partial : "");
	release(destination);
	return failure ? FG_IO_FAILED : FG_OK;
}

void fg_destination_discard(fg_destination *destination)
{
	if (!destination->is_standard_output)
		close(destination->fd);
	if (destination->partial_path)
		unlink(destination->partial_path);
	release(destination);
}
