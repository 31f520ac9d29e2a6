#include "record/pmu.h"

#include <dirent.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/str.h"

#define TYPE_SHIFT 32 /* PERF_PMU_TYPE_SHIFT, which older headers lack. */

static bool read_attribute(const char *folder, const char *pmu, const char *name, char *text,
			   int size)
{
	char path[2 * PATH_MAX];

	snprintf(path, sizeof path, "%s/%s/%s", folder, pmu, name);
	FILE *file = fopen(path, "re");

	if (!file)
		return false;
	bool is_number = fgets(text, size, file) && fg_is_digit(*text);

	fclose(file);
	return is_number;
}

/* Only a core's unit has the file `cpus`. Those of caches and memory have `cpumask`. */
static bool add_if_core(fg_pmus *pmus, const char *folder, const char *name)
{
	char type[16], cpus[4096];

	if (!read_attribute(folder, name, "cpus", cpus, sizeof cpus) ||
	    !read_attribute(folder, name, "type", type, sizeof type))
		return true;
	if (!FG_RESERVE(pmus->items, pmus->capacity, pmus->count + 1))
		return false;
	fg_pmu *pmu = &pmus->items[pmus->count++];

	*pmu = (fg_pmu){.type = (uint32_t)strtoul(type, NULL, 10)};
	snprintf(pmu->name, sizeof pmu->name, "%.*s", (int)sizeof pmu->name - 1, name);
	return fg_cpu_list_parse(&pmu->cpus, cpus);
}

static int by_type(const void *left, const void *right)
{
	const fg_pmu *a = left, *b = right;

	return (a->type > b->type) - (a->type < b->type);
}

bool fg_pmus_find(fg_pmus *pmus, const char *sysfs)
{
	char folder[PATH_MAX];
	bool has_memory = true;

	snprintf(folder, sizeof folder, "%s/bus/event_source/devices", sysfs);
	DIR *devices = opendir(folder);

	if (!devices)
		return true;
	for (const struct dirent *entry; has_memory && (entry = readdir(devices));)
		has_memory = add_if_core(pmus, folder, entry->d_name);
	closedir(devices);
	/* With one kind of core the plain config serves, and older kernels know no other. */
	if (pmus->count < 2)
		fg_pmus_free(pmus);
	else
		qsort(pmus->items, pmus->count, sizeof *pmus->items, by_type);
	return has_memory;
}

void fg_pmus_free(fg_pmus *pmus)
{
	for (size_t i = 0; i < pmus->count; i++)
		free(pmus->items[i].cpus.numbers);
	free(pmus->items);
	*pmus = (fg_pmus){0};
}

const fg_pmu *fg_pmus_of_cpu(const fg_pmus *pmus, int cpu)
{
	for (size_t i = 0; i < pmus->count; i++)
		for (size_t j = 0; j < pmus->items[i].cpus.count; j++)
			if (pmus->items[i].cpus.numbers[j] == cpu)
				return &pmus->items[i];
	return NULL;
}

uint64_t fg_pmu_config(const fg_pmu *pmu, uint32_t event_type, uint64_t config)
{
	if (!pmu || (event_type != PERF_TYPE_HARDWARE && event_type != PERF_TYPE_HW_CACHE))
		return config;
	return (uint64_t)pmu->type << TYPE_SHIFT | config;
}
