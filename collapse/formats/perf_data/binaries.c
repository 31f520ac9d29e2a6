#include "collapse/formats/perf_data/binaries.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collapse/formats/perf_data/bytes.h"
#include "collapse/reader.h"
#include "lib/base/array.h"
#include "lib/base/memory_guard.h"
#include "lib/native/elf_file.h"
#include "lib/native/kernel_names.h"
#include "lib/native/table.h"
#include "lib/native/vdso.h"

#define DELETED FG_STR(" (deleted)")

enum {
	MOST_NOTES = 8
};

typedef enum trouble {
	NO_TROUBLE,
	MISSING,
	CHANGED,
	REPLACED,
	SHARED_PATH,
	OTHER_VDSO,
} trouble;

typedef struct fg_perf_binary {
	fg_module *module;
	trouble trouble;
	bool used;
	struct fg_perf_binary *namesake; /* The first with this path, which bears the note. */
	UT_hash_handle hh, module_handle;
	char key[];
} binary;

fg_build_id fg_perf_build_id_of(const fg_perf_facts *facts, const fg_mapped_file *map, fg_str path)
{
	fg_build_id id = {.size = map->build_id_size};

	if (id.size == 0)
		return fg_perf_facts_build_id(facts, path);
	memcpy(id.bytes, map->build_id, id.size);
	return id;
}

bool fg_perf_cache_path(fg_buffer *path, const char *symfs, const fg_build_id *id, const char *file)
{
	const char *chosen = symfs ? NULL : getenv("PERF_BUILDID_DIR");
	const char *home = symfs ? symfs : getenv("HOME");

	path->len = 0;
	if (id->size == 0 || (!chosen && !home))
		return false;
	fg_buffer_printf(path, "%s%s/.build-id/", chosen ? chosen : home, chosen ? "" : "/.debug");
	for (size_t i = 0; i < id->size; i++)
		fg_buffer_printf(path, "%02x%s", id->bytes[i], i ? "" : "/");
	fg_buffer_printf(path, "/%s", file);
	return !path->failed;
}

bool fg_perf_is_running_release(const fg_perf_facts *facts)
{
	struct utsname running;

	return uname(&running) == 0 && fg_str_equal(facts->release, fg_str_of(running.release));
}

/* The path comes from the input, and merely opening a device can have effects. */
static int open_regular(fg_perf_binaries *binaries, const char *path)
{
	const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
	struct stat about;

	if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
		return -1;
	const int fd = open(path, flags);

	binaries->met_file_limit |= fd < 0 && errno == EMFILE;
	return fd;
}

/* Returns `fd`, or closes it and returns -1. */
static int keep_if_matching(int fd, const fg_build_id *id)
{
	uint8_t found[FG_BUILD_ID_SIZE] = {0};
	fg_elf_file file;

	if (fd < 0 || id->size == 0)
		return fd;
	if (fg_elf_open(&file, fcntl(fd, F_DUPFD_CLOEXEC, 0))) {
		const fg_str own = fg_elf_build_id(&file);

		if (own.len > 0)
			fg_bytes_copy(found, sizeof found, own);
		fg_elf_close(&file);
	}
	if (memcmp(found, id->bytes, sizeof found) == 0)
		return fd;
	close(fd);
	/* A build-id that could not be read is not one that differs. */
	fg_memory_guard_give_up_if_short();
	return -1;
}

static int open_cached(fg_perf_binaries *binaries, const fg_build_id *id, const char *file)
{
	fg_buffer path = {0};
	int fd = -1;

	if (binaries->symfs && fg_perf_cache_path(&path, binaries->symfs, id, file))
		fd = keep_if_matching(open_regular(binaries, fg_buffer_text(&path)), id);
	if (fd < 0 && fg_perf_cache_path(&path, NULL, id, file))
		fd = keep_if_matching(open_regular(binaries, fg_buffer_text(&path)), id);
	fg_buffer_free(&path);
	return fd;
}

static int open_vdso(fg_perf_binaries *binaries, const fg_mapped_file *map, const fg_build_id *id,
		     trouble *why)
{
	int fd = -1;

	if (id->size > 0 ||
	    (map->start > UINT32_MAX && fg_perf_is_running_release(binaries->facts)))
		fd = keep_if_matching(fg_vdso_copy_own(), id);
	if (fd < 0)
		fd = open_cached(binaries, id, "vdso");
	*why = fd < 0 ? OTHER_VDSO : NO_TROUBLE;
	return fd;
}

/* An equal inode proves nothing: cp keeps it, and file systems reuse it at once. */
static bool seems_replaced(const fg_perf_binaries *binaries, const fg_mapped_file *map, int fd)
{
	const struct timespec end = binaries->recorded_until;
	struct stat file;

	if (fstat(fd, &file) != 0)
		return false;
	if (map->inode && file.st_ino != map->inode)
		return true;
	if (file.st_mtim.tv_sec == end.tv_sec)
		return end.tv_sec != 0 && file.st_mtim.tv_nsec > end.tv_nsec;
	return end.tv_sec != 0 && file.st_mtim.tv_sec > end.tv_sec;
}

static int open_file(fg_perf_binaries *binaries, const fg_mapped_file *map, const fg_build_id *id,
		     trouble *why)
{
	/* Only a build-id can show that a file in the place of a deleted one is the same. */
	const bool is_gone = id->size == 0 && !binaries->symfs &&
			     fg_str_ends_with(fg_str_of(map->path), DELETED);
	const int found = is_gone ? -1 : open_regular(binaries, fg_buffer_text(&binaries->path));
	int fd = keep_if_matching(found, id);

	if (fd < 0)
		fd = open_cached(binaries, id, "elf");
	if (fd < 0)
		*why = found < 0 ? MISSING : CHANGED;
	else if (id->size == 0 && !binaries->symfs && seems_replaced(binaries, map, fd))
		*why = REPLACED;
	return fd;
}

static binary *add(fg_perf_binaries *binaries, const fg_mapped_file *map, const fg_build_id *id)
{
	const char *root = binaries->symfs ? binaries->symfs : "";
	const bool is_vdso = map->path[0] == '[';
	const fg_str key = fg_buffer_str(&binaries->key);
	fg_str path = fg_str_of(map->path);

	path.len -= fg_str_ends_with(path, DELETED) ? DELETED.len : 0;
	binaries->path.len = 0;
	fg_buffer_printf(&binaries->path, "%s%.*s", is_vdso ? "" : root, (int)path.len, path.data);
	/* Like perf, it shows inlined calls only in the stacks that it unwinds itself. */
	const fg_module_options options = {.debug_root = "/usr/lib/debug",
					   .symfs = binaries->symfs,
					   .debuginfod = &binaries->debuginfod,
					   .inlines = binaries->facts->has_stack_copies,
					   .lines = binaries->lines,
					   .perf_names = true,
					   .out_of_memory = fg_memory_guard_give_up,
					   .names_only = !binaries->facts->has_stack_copies};
	binary *made = binaries->path.failed ? NULL : calloc(1, sizeof *made + key.len);

	if (!made)
		return NULL;
	const int fd = (is_vdso ? open_vdso : open_file)(binaries, map, id, &made->trouble);

	made->module = fg_module_new(fg_buffer_text(&binaries->path) + (is_vdso ? 0 : strlen(root)),
				     fd, &options);
	memcpy(made->key, key.data, key.len);
	if (made->module)
		HASH_ADD_KEYPTR(hh, binaries->by_key, made->key, key.len, made);
	if (!FG_TABLE_HOLDS(made)) {
		fg_module_free(made->module);
		free(made);
		return NULL;
	}
	HASH_ADD(module_handle, binaries->by_module, module, sizeof(void *), made);
	return made->module_handle.tbl ? made : NULL;
}

/* The list at the end of a recording has one build-id for each path, though several files may have
 * had that path in turn, or in different containers. False if memory ran out. */
static bool check_path_is_unique(fg_perf_binaries *binaries, binary *added, fg_str path)
{
	const size_t known = binaries->listed_paths.count;

	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
	if (!FG_RESERVE(binaries->first_at_path, binaries->path_capacity, known + 1))
		return false;
	const uint32_t number = fg_strings_intern(&binaries->listed_paths, path);

	if (number == FG_NONE)
		return false;
	if (number == known) {
		binaries->first_at_path[number] = added;
	} else if (added->trouble == NO_TROUBLE) {
		added->namesake = binaries->first_at_path[number];
		added->namesake->trouble = SHARED_PATH;
	}
	return true;
}

/* Shared memory and a memfd can be opened only while their process lives. */
static bool is_generated(fg_str path)
{
	return fg_kernel_is_anonymous(path) || fg_str_has_at(path, 0, "/SYSV") ||
	       fg_str_has_at(path, 0, "/memfd:");
}

bool fg_perf_binaries_open(fg_perf_binaries *binaries, fg_mapped_file *map)
{
	const fg_str path = fg_str_of(map->path);
	const bool is_narrow_vdso =
		fg_str_equal(path, FG_STR("[vdso]")) && map->start <= UINT32_MAX;
	fg_buffer *key = &binaries->key;
	binary *found;

	if (is_generated(path))
		return true;
	const fg_build_id id = fg_perf_build_id_of(binaries->facts, map,
						   is_narrow_vdso ? FG_STR("[vdso32]") : path);

	key->len = 0;
	fg_buffer_add(key, (fg_str){(const char *)&id, sizeof id});
	fg_buffer_add(key, (fg_str){(const char *)&map->inode, sizeof map->inode});
	fg_buffer_add_char(key, is_narrow_vdso ? 'n' : 'w');
	fg_buffer_add(key, path);
	if (key->failed)
		return false;
	HASH_FIND(hh, binaries->by_key, key->data, key->len, found);
	if (!found) {
		const bool is_listed = id.size > 0 && map->build_id_size == 0 && map->inode;

		found = add(binaries, map, &id);
		if (found && is_listed && !check_path_is_unique(binaries, found, path))
			return false;
	}
	map->module = found ? found->module : NULL;
	return found != NULL;
}

void fg_perf_binaries_use(fg_perf_binaries *binaries, const fg_module *module)
{
	binary *found;

	HASH_FIND(module_handle, binaries->by_module, &module, sizeof(void *), found);
	if (found)
		(found->namesake ? found->namesake : found)->used = true;
}

void fg_perf_binaries_tell(const fg_perf_binaries *binaries, const fg_notes *notes)
{
	static const char *const texts[] = {
		[MISSING] = "is missing or unreadable, so its functions have no names; --symfs "
			    "says where a copy is",
		[CHANGED] = "is not the file that was recorded (its build-id differs), so its "
			    "functions have no names; --symfs says where the right one is",
		[REPLACED] = "may have been replaced since the recording, which has no build-id "
			     "for it; if so, its names are wrong",
		[SHARED_PATH] = "was the path of several files, and the recording has one build-id "
				"for all, so names may be wrong; record with --buildid-mmap",
		[OTHER_VDSO] = "may be another kernel's, so its functions have no names",
	};
	size_t count = 0;

	if (binaries->met_file_limit)
		fg_note(notes, "the recording has more binaries than can be open at once, so names "
			       "are missing; raise the limit with `ulimit -n`");
	for (const binary *at = binaries->by_key; at; at = at->hh.next)
		if (at->used && at->trouble != NO_TROUBLE && ++count <= MOST_NOTES)
			fg_note(notes, "%s %s",
				fg_excerpt_of(fg_str_of(fg_module_path(at->module))).text,
				texts[at->trouble]);
	fg_debuginfod_tell(&binaries->debuginfod, notes);
	if (count > MOST_NOTES)
		fg_note(notes, "%zu more binaries are missing or have changed", count - MOST_NOTES);
}

static void free_binary(binary *known)
{
	fg_module_free(known->module);
	free(known);
}

void fg_perf_binaries_free(fg_perf_binaries *binaries)
{
	HASH_CLEAR(module_handle, binaries->by_module);
	FG_TABLE_FREE(binaries->by_key, free_binary);
	fg_debuginfod_free(&binaries->debuginfod);
	fg_strings_free(&binaries->listed_paths);
	free(binaries->first_at_path);
	fg_buffer_free(&binaries->key);
	fg_buffer_free(&binaries->path);
}
