#include "lib/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/hash.h"

enum {
	DRAIN_AT = 256 * 1024,
	PIPE_SIZE = 1024 * 1024,
	MOST_LINKS = 40,
};

bool fg_output_is_standard(const char *path)
{
	return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static int folder_length(const char *path)
{
	return (int)(fg_str_basename(fg_str_of(path)).data - path);
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
	char *current = strdup(path);
	char target[PATH_MAX];

	for (int links = 0; current && links < MOST_LINKS; links++) {
		ssize_t length = readlink(current, target, sizeof target);
		char *next;

		if (length <= 0)
			break;
		if (asprintf(&next, "%.*s%.*s", target[0] == '/' ? 0 : folder_length(current),
			     current, (int)length, target) < 0)
			next = NULL;
		free(current);
		current = next;
	}
	return current;
}

static char *make_temporary_path(const char *final_path)
{
	char *path;

	return asprintf(&path, "%.*s.fg-%016" PRIx64 ".tmp", folder_length(final_path), final_path,
			fg_hash_random_seed()) < 0
		       ? NULL
		       : path;
}

/* A nameless file leaves nothing behind if the tool is killed. Naming it later takes /proc. */
static int open_nameless(const char *final_path)
{
	char *folder = strndup(final_path, (size_t)folder_length(final_path));
	const int fd =
		folder && access("/proc/self/fd", X_OK) == 0
			? open(*folder ? folder : ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666)
			: -1;

	free(folder);
	return fd;
}

/* Returns a descriptor, or -1 with errno set. */
static int open_replacement(fg_output *output, const char *path, const struct stat *existing)
{
	if (existing && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
		return -1;
	output->final_path = follow_links(path);
	output->temporary_path =
		output->final_path ? make_temporary_path(output->final_path) : NULL;
	if (!output->temporary_path)
		return -1;
	int fd = open_nameless(output->final_path);

	output->nameless = fd >= 0;
	if (fd < 0)
		fd = open(output->temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	/* Some file systems have no modes, and the data matters more. */
	if (fd >= 0 && existing)
		(void)fchmod(fd, existing->st_mode & 0777);
	return fd;
}

fg_status fg_output_open(fg_output *output, const char *path, fg_error *error)
{
	struct stat existing;

	if (fg_output_is_standard(path)) {
		*output = (fg_output){.fd = STDOUT_FILENO, .name = "standard output"};
		return FG_OK;
	}
	*output = (fg_output){.fd = -1, .name = path};
	if (stat(path, &existing) != 0) {
		if (errno == ENOENT && *path)
			output->fd = open_replacement(output, path, NULL);
	} else if (S_ISREG(existing.st_mode)) {
		output->fd = open_replacement(output, path, &existing);
	} else {
		output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	}
	if (output->fd >= 0)
		return FG_OK;
	fg_error_set(error, "cannot write %s: %s", path, strerror(errno));
	fg_output_discard(output);
	return FG_IO_FAILED;
}

int fg_write_all(int fd, fg_str bytes)
{
	while (bytes.len > 0) {
		ssize_t written = write(fd, bytes.data, bytes.len);

		if (written >= 0)
			bytes = fg_str_slice(bytes, (size_t)written, bytes.len);
		else if (errno == EAGAIN)
			poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
		else if (errno != EINTR)
			return errno;
	}
	return 0;
}

static bool healthy(const fg_output *output)
{
	return !output->write_errno && !output->buffer.failed;
}

static void flush(fg_output *output)
{
	if (output->fd < 0)
		return;
	if (healthy(output))
		output->write_errno = fg_write_all(output->fd, fg_buffer_str(&output->buffer));
	output->buffer.len = 0;
}

bool fg_output_drain(fg_output *output)
{
	if (output->buffer.len < DRAIN_AT)
		return healthy(output);
	if (!output->is_large && output->fd >= 0) {
		/* A wider pipe lets both ends work at once. Other files refuse, which is harmless.
		 */
		(void)fcntl(output->fd, F_SETPIPE_SZ, PIPE_SIZE);
		output->is_large = true;
	}
	flush(output);
	return healthy(output);
}

static void give_temporary_name(fg_output *output)
{
	char self[64];

	snprintf(self, sizeof self, "/proc/self/fd/%d", output->fd);
	if (linkat(AT_FDCWD, self, AT_FDCWD, output->temporary_path, AT_SYMLINK_FOLLOW) != 0)
		output->write_errno = errno;
}

static void close_file(fg_output *output)
{
	/* A network file system may report a full disk only now. */
	if (output->fd >= 0 && output->fd != STDOUT_FILENO && close(output->fd) != 0 &&
	    healthy(output))
		output->write_errno = errno;
	output->fd = -1;
}

fg_status fg_output_commit(fg_output *output, fg_error *error)
{
	fg_status status = FG_OK;

	flush(output);
	if (output->nameless && healthy(output))
		give_temporary_name(output);
	close_file(output);
	if (healthy(output) && output->temporary_path) {
		if (rename(output->temporary_path, output->final_path) == 0) {
			free(output->temporary_path);
			output->temporary_path = NULL;
		} else {
			output->write_errno = errno;
		}
	}
	if (output->buffer.failed)
		status = fg_fail_memory(error);
	else if (output->write_errno)
		status = fg_fail(error, FG_IO_FAILED, "cannot write %s: %s", output->name,
				 strerror(output->write_errno));
	fg_output_discard(output);
	return status;
}

void fg_output_discard(fg_output *output)
{
	close_file(output);
	if (output->temporary_path)
		unlink(output->temporary_path);
	free(output->temporary_path);
	free(output->final_path);
	fg_buffer_free(&output->buffer);
	*output = FG_OUTPUT_IN_MEMORY;
}

fg_status fg_output_finish(fg_output *output, fg_status status, fg_error *error)
{
	if (status == FG_OK)
		return fg_output_commit(output, error);
	fg_output_discard(output);
	return status;
}

const char *fg_output_file_name(const char *path, fg_buffer *storage)
{
	struct stat target;

	if (!fg_output_is_standard(path))
		return path;
	storage->len = 0;
	if (fstat(STDOUT_FILENO, &target) != 0 || !S_ISREG(target.st_mode) ||
	    !fg_buffer_reserve(storage, PATH_MAX))
		return "";
	ssize_t length = readlink("/proc/self/fd/1", storage->data, PATH_MAX);

	storage->len = length > 0 ? (size_t)length : 0;
	return fg_buffer_text(storage);
}

bool fg_output_is_terminal(const char *path)
{
	return fg_output_is_standard(path) && isatty(STDOUT_FILENO);
}

fg_status fg_make_folder(const char *path, fg_error *error)
{
	char *parent = strdup(path);
	struct stat made;

	if (!parent)
		return fg_fail_memory(error);
	for (char *slash = strchr(parent + (*parent != '\0'), '/'); slash;
	     slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(parent, 0777);
		*slash = '/';
	}
	free(parent);

	const int problem = mkdir(path, 0777) == 0 ? 0 : errno;

	if (stat(path, &made) == 0 && S_ISDIR(made.st_mode))
		return FG_OK;
	return fg_fail(error, FG_IO_FAILED, "cannot make the folder %s: %s", path,
		       strerror(problem));
}
