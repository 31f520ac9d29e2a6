#include "record/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/array.h"

static FILE *open_entry(uint32_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
	return fopen(path, "re");
}

bool fg_id_list_add(fg_id_list *list, pid_t id)
{
	if (!FG_RESERVE(list->items, list->capacity, list->count + 1))
		return false;
	list->items[list->count++] = id;
	return true;
}

bool fg_procfs_list_threads(pid_t pid, fg_id_list *threads)
{
	char path[64];
	bool has_memory = true;

	snprintf(path, sizeof path, "/proc/%d/task", pid);
	DIR *folder = opendir(path);

	threads->count = 0;
	if (!folder)
		return true;
	for (const struct dirent *entry; has_memory && (entry = readdir(folder));)
		if (*entry->d_name != '.')
			has_memory =
				fg_id_list_add(threads, (pid_t)strtol(entry->d_name, NULL, 10));
	closedir(folder);
	return has_memory;
}

/* The number in a column of a line of `status`, counted from 0; or -1. */
static long status_number(pid_t pid, const char *key, int column)
{
	FILE *file = open_entry((uint32_t)pid, "status");
	long number = -1;
	char line[256];

	if (!file)
		return -1;
	while (number < 0 && fgets(line, sizeof line, file)) {
		char *next = line + strlen(key);

		for (int i = 0; i <= column && strncmp(line, key, strlen(key)) == 0; i++)
			number = strtol(next, &next, 10);
	}
	fclose(file);
	return number;
}

pid_t fg_procfs_process_of(pid_t tid)
{
	long pid = status_number(tid, "Tgid:", 0);

	return pid > 0 ? (pid_t)pid : 0;
}

bool fg_procfs_is_ours(pid_t pid)
{
	return status_number(pid, "Uid:", 1) == (long)geteuid() &&
	       status_number(pid, "Gid:", 1) == (long)getegid();
}

int fg_procfs_open_state(pid_t pid, pid_t tid)
{
	char path[64];

	if (tid)
		snprintf(path, sizeof path, "/proc/%d/task/%d/stat", pid, tid);
	else
		snprintf(path, sizeof path, "/proc/%d/stat", pid);
	return open(path, O_RDONLY | O_CLOEXEC);
}

/* The line is "ID (NAME) STATE NUMBER...", and the name may hold any character. */
bool fg_procfs_read_state(int fd, fg_task_state *state)
{
	enum {
		FIRST_NUMBER = 4,
		SYSTEM_TICKS = 15,
		THREADS = 20
	}; /* As proc(5) counts. */
	char text[1024];
	ssize_t length = pread(fd, text, sizeof text - 1, 0);

	text[length > 0 ? length : 0] = '\0';
	char *name = strchr(text, '('), *next = strrchr(text, ')');

	if (!name || !next || next < name || strlen(next) < sizeof ") R")
		return false;
	*state = (fg_task_state){.is_running = next[2] == 'R',
				 .has_ended = next[2] == 'Z' || next[2] == 'X'};
	snprintf(state->name, sizeof state->name, "%.*s", (int)(next - name - 1), name + 1);
	next += strlen(") R");
	for (int field = FIRST_NUMBER; field <= THREADS; field++) {
		uint64_t number = strtoull(next, &next, 10);

		if (field == SYSTEM_TICKS)
			state->system_time = number * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
		else if (field == THREADS)
			state->threads = number;
	}
	return true;
}

bool fg_procfs_state(pid_t pid, pid_t tid, fg_task_state *state)
{
	int fd = fg_procfs_open_state(pid, tid);

	if (fd < 0)
		return false;
	bool exists = fg_procfs_read_state(fd, state);

	close(fd);
	return exists;
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static bool parse_code_mapping(char *line, fg_mapped_file *map)
{
	line[strcspn(line, "\n")] = '\0';
	map->start = strtoull(line, &line, 16);
	if (*line != '-')
		return false;
	map->end = strtoull(line + 1, &line, 16);
	if (strlen(line) < sizeof " r-xp" || line[3] != 'x')
		return false;
	map->offset = strtoull(line + strlen(" r-xp"), &line, 16);
	line += strspn(line, " ");
	map->inode = strtoull(line + strcspn(line, " "), &line, 10);
	map->path = line + strspn(line, " ");
	return true;
}

/* False if that thread shows no code. */
static bool describe_code(fg_record map, uint32_t tid, fg_record_sink *sink, void *context)
{
	FILE *file = open_entry(tid, "maps");
	char *line = NULL;
	size_t size = 0, count = 0;

	if (!file)
		return false;
	while (getline(&line, &size, file) > 0)
		if (parse_code_mapping(line, &map.map)) {
			sink(context, &map);
			count++;
		}
	fclose(file);
	free(line);
	return count > 0;
}

void fg_procfs_describe(uint32_t pid, uint64_t time, fg_record_sink *sink, void *context)
{
	fg_record name = {.kind = FG_RECORD_RENAME, .pid = pid, .tid = pid, .time = time};
	fg_record map = {.kind = FG_RECORD_MAP, .pid = pid, .tid = pid, .time = time, .map = {0}};
	fg_id_list threads = {0};
	fg_task_state state;

	if (fg_procfs_state((pid_t)pid, (pid_t)pid, &state)) {
		memcpy(name.comm, state.name, sizeof name.comm);
		sink(context, &name);
	}
	if (describe_code(map, pid, sink, context))
		return;
	/* The first thread may have returned before the others. */
	fg_procfs_list_threads((pid_t)pid, &threads);
	for (size_t i = 0; i < threads.count; i++)
		if (describe_code(map, (uint32_t)threads.items[i], sink, context))
			break;
	free(threads.items);
}

static bool entry_mentions(uint32_t pid, const char *name, const char *text)
{
	FILE *file = open_entry(pid, name);
	char *item = NULL;
	size_t size = 0;
	bool found = false;

	if (!file)
		return false;
	while (!found && getdelim(&item, &size, '\0', file) > 0)
		found = strstr(item, text) != NULL;
	fclose(file);
	free(item);
	return found;
}

bool fg_procfs_started_with(uint32_t pid, const char *text)
{
	return entry_mentions(pid, "cmdline", text) || entry_mentions(pid, "environ", text);
}

static void add_children(fg_id_list *all, pid_t parent)
{
	char pattern[64], *word = NULL;
	size_t size = 0;
	glob_t lists = {0};

	snprintf(pattern, sizeof pattern, "/proc/%d/task/*/children", parent);
	glob(pattern, GLOB_NOSORT, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc; i++) {
		FILE *list = fopen(lists.gl_pathv[i], "re");

		if (!list)
			continue;
		while (getdelim(&word, &size, ' ', list) > 0) {
			pid_t child = (pid_t)strtol(word, NULL, 10);

			if (child > 0)
				fg_id_list_add(all, child);
		}
		fclose(list);
	}
	globfree(&lists);
	free(word);
}

void fg_procfs_signal_family(pid_t pid, int signal_number)
{
	fg_id_list all = {0};

	/* All are found first, since a child whose parent has died cannot be traced to it. */
	add_children(&all, pid);
	for (size_t i = 0; i < all.count; i++)
		add_children(&all, all.items[i]);
	kill(pid, signal_number);
	for (size_t i = 0; i < all.count; i++)
		kill(all.items[i], signal_number);
	free(all.items);
}
