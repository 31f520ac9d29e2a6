#include "lib/native/elf/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/base/buffer.h"
#include "lib/io/path.h"

typedef struct search {
	const fg_elf_file *file;
	fg_str build_id;
	GElf_Word checksum; /* Counts if there is no build-id. */
	fg_buffer path;	    /* The next one to try. */
} search;

static uint32_t checksum(int fd)
{
	unsigned char block[16384];
	uint32_t sum = 0;
	ssize_t length;

	for (off_t at = 0; (length = pread(fd, block, sizeof block, at)) > 0; at += length)
		sum = libdeflate_crc32(sum, block, (size_t)length);
	return sum;
}

static bool may_be_read(int fd, const fg_elf_file *file, bool anyone_can_write)
{
	struct stat candidate, binary;

	if (fstat(fd, &candidate) != 0 || fstat(file->fd, &binary) != 0 ||
	    !S_ISREG(candidate.st_mode))
		return false;
	/* A debuglink may bear the binary's own name, and so lead back to it. */
	if (fg_is_same_file(&candidate, &binary))
		return false;
	return !anyone_can_write || candidate.st_uid == 0 || candidate.st_uid == geteuid() ||
	       candidate.st_uid == binary.st_uid;
}

static bool is_match(const search *wanted, const fg_elf_file *debug)
{
	if (!fg_elf_has_section(debug, ".symtab") && !fg_elf_has_section(debug, ".debug_info"))
		return false;
	return wanted->build_id.len > 0 ? fg_str_equal(wanted->build_id, fg_elf_build_id(debug))
					: checksum(debug->fd) == wanted->checksum;
}

/* Empties the path. */
static bool try_path(search *wanted, bool anyone_can_write, fg_elf_file *debug)
{
	const int before = wanted->path.failed ? ENOMEM : errno;
	const int fd =
		open(fg_buffer_text(&wanted->path), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	fg_elf_keep_shortage(before);
	wanted->path.len = 0;
	if (fd >= 0 && !may_be_read(fd, wanted->file, anyone_can_write)) {
		close(fd);
		return false;
	}
	if (fg_elf_open(debug, fd) && is_match(wanted, debug))
		return true;
	fg_elf_close(debug);
	return false;
}

/* The path so far is a folder, or empty for the current one. */
static bool is_open_to_all(fg_buffer *path)
{
	const int before = errno;
	struct stat folder;
	const bool exists = stat(path->len > 0 ? fg_buffer_text(path) : ".", &folder) == 0;

	fg_elf_keep_shortage(before);
	return !exists || folder.st_mode & S_IWOTH;
}

bool fg_debug_file_find(fg_elf_file *debug, const fg_elf_file *file, const char *path,
			const fg_debug_paths *paths)
{
	const struct {
		const char *root, *subfolder;
	} linked[] = {{"", ""}, {"", ".debug/"}, {paths->root, ""}};
	const char *symfs = paths->symfs ? paths->symfs : "";
	const int folder_length = (int)(fg_str_basename(fg_str_of(path)).data - path);
	const fg_str id = fg_elf_build_id(file);
	search wanted = {.file = file, .build_id = id};
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &wanted.checksum);
	bool found = false;

	if (id.len > 1) {
		fg_buffer_printf(&wanted.path, "%s%s/.build-id/", symfs, paths->root);
		for (size_t i = 0; i < id.len; i++)
			fg_buffer_printf(&wanted.path, "%02x%s", (uint8_t)id.data[i], i ? "" : "/");
		fg_buffer_add_text(&wanted.path, ".debug");
		found = try_path(&wanted, false, debug);
	}
	for (size_t i = 0; link && !found && i < FG_COUNT_OF(linked); i++) {
		fg_buffer_printf(&wanted.path, "%s%s%.*s", symfs, linked[i].root, folder_length,
				 path);
		bool anyone_can_write = is_open_to_all(&wanted.path);

		fg_buffer_add_text(&wanted.path, linked[i].subfolder);
		anyone_can_write |= is_open_to_all(&wanted.path);
		fg_buffer_add_text(&wanted.path, link);
		found = try_path(&wanted, anyone_can_write, debug);
	}
	fg_buffer_free(&wanted.path);
	return found;
}

bool fg_debug_file_fetch(fg_elf_file *debug, fg_debuginfod *servers, fg_str build_id)
{
	if (fg_elf_open(debug, fg_debuginfod_fetch(servers, build_id)) &&
	    fg_str_equal(build_id, fg_elf_build_id(debug)))
		return true;
	fg_elf_close(debug);
	return false;
}
