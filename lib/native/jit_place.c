#include "lib/native/jit_place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000
#define STATE_FIELD 3
#define START_TIME_FIELD 22

static FILE *open_entry(uint32_t pid, const char *name)
{
	char path[48];

	snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
	return fopen(path, "re");
}

void fg_jit_identify(uint32_t pid, fg_jit_identity *identity)
{
	FILE *status = open_entry(pid, "status");
	char line[512];

	if (!status)
		return;
	/* The last columns are the uid for files, and the pid in the innermost namespace. */
	while (fgets(line, sizeof line, status)) {
		const char *last = strrchr(line, '\t');
		const uint32_t number = last ? (uint32_t)strtoul(last, NULL, 10) : 0;

		if (fg_str_has_at(fg_str_of(line), 0, "Uid:"))
			identity->uid = number;
		else if (fg_str_has_at(fg_str_of(line), 0, "NSpid:") && number)
			identity->inner_pid = number;
	}
	fclose(status);
}

/* Returns the text from that field of /proc/PID/stat on, or NULL. */
static const char *stat_field(uint32_t pid, int field, char *text, size_t size)
{
	FILE *file = open_entry(pid, "stat");

	if (!file)
		return NULL;
	text[fread(text, 1, size - 1, file)] = '\0';
	fclose(file);

	const char *at = strrchr(text, ')');

	for (int i = STATE_FIELD; at && i <= field; i++)
		at = strchr(at + 1, ' ');
	return at ? at + 1 : NULL;
}

bool fg_jit_is_running(uint32_t pid)
{
	char text[1024];
	const char *state = stat_field(pid, STATE_FIELD, text, sizeof text);

	return state && !fg_is_one_of(*state, "ZX");
}

uint64_t fg_jit_age(uint32_t pid)
{
	char text[1024];
	const char *ticks = stat_field(pid, START_TIME_FIELD, text, sizeof text);

	struct timespec up;

	if (!ticks || clock_gettime(CLOCK_BOOTTIME, &up) != 0)
		return 0;
	return (uint64_t)up.tv_sec * SECOND + (uint64_t)up.tv_nsec -
	       strtoull(ticks, NULL, 10) * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

int fg_jit_open_tmp(uint32_t pid)
{
	char path[48];

	snprintf(path, sizeof path, "/proc/%u/root/tmp", pid);

	const int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return folder >= 0 ? folder : open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static const char *objection_to(const struct stat *file, uid_t owner)
{
	if (S_ISLNK(file->st_mode) || (S_ISREG(file->st_mode) && file->st_nlink > 1))
		return "it is a link";
	if (!S_ISREG(file->st_mode))
		return "it is not a plain file";
	if (file->st_uid != owner && file->st_uid != 0 && file->st_uid != geteuid())
		return "it belongs to another user";
	return NULL;
}

int fg_jit_open_trusted(int folder, const char *name, uid_t owner, const char **refusal)
{
	struct stat file;

	/* The first look keeps devices from being opened; the second is the one that counts. */
	*refusal = NULL;
	if (fstatat(folder, name, &file, AT_SYMLINK_NOFOLLOW) != 0)
		return -1;
	*refusal = objection_to(&file, owner);
	if (*refusal)
		return -1;

	const int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0 || fstat(fd, &file) != 0)
		*refusal = errno == EACCES ? "this user may not read it" : "it cannot be opened";
	else
		*refusal = objection_to(&file, owner);
	if (*refusal && fd >= 0)
		close(fd);
	return *refusal ? -1 : fd;
}

bool fg_jit_is_dump(fg_str path)
{
	const fg_str name = fg_str_basename(path);

	return fg_str_has_at(name, 0, "jit-") && fg_str_ends_with(name, FG_STR(".dump")) &&
	       fg_is_digit(name.data[4]);
}
