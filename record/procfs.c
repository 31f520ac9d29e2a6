#include "record/procfs.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/array.h"

static FILE *open_entry(uint32_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
	return fopen(path, "re");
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

void fg_procfs_describe(uint32_t pid, uint64_t time, fg_record_sink *sink, void *context)
{
	fg_record name = {.kind = FG_RECORD_RENAME, .pid = pid, .tid = pid, .time = time};
	fg_record map = {.kind = FG_RECORD_MAP, .pid = pid, .tid = pid, .time = time, .map = {0}};
	FILE *file = open_entry(pid, "comm");
	char *line = NULL;
	size_t size = 0;

	if (file) {
		if (getline(&line, &size, file) > 0) {
			snprintf(name.comm, sizeof name.comm, "%.*s", (int)strcspn(line, "\n"),
				 line);
			sink(context, &name);
		}
		fclose(file);
	}
	file = open_entry(pid, "maps");
	if (file) {
		while (getline(&line, &size, file) > 0)
			if (parse_code_mapping(line, &map.map))
				sink(context, &map);
		fclose(file);
	}
	free(line);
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

typedef struct family {
	pid_t *members;
	size_t count, capacity;
} family;

static void add_children(family *all, pid_t parent)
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

			if (child > 0 && FG_RESERVE(all->members, all->capacity, all->count + 1))
				all->members[all->count++] = child;
		}
		fclose(list);
	}
	globfree(&lists);
	free(word);
}

void fg_procfs_signal_family(pid_t pid, int signal_number)
{
	family all = {0};

	/* All are found first, since a child whose parent has died cannot be traced to it. */
	add_children(&all, pid);
	for (size_t i = 0; i < all.count; i++)
		add_children(&all, all.members[i]);
	kill(pid, signal_number);
	for (size_t i = 0; i < all.count; i++)
		kill(all.members[i], signal_number);
	free(all.members);
}
