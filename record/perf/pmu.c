#include "record/perf/pmu.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/str.h"
#include "lib/io/kernel_file.h"

/* NULL unless it starts with a number. It lies in `file`. */
static const char *read_attribute(fg_kernel_file *file, const char *folder, const char *pmu,
				  const char *name)
{
	fg_kernel_file_open(file, "%s/%s/%s", folder, pmu, name);

	const char *line = fg_kernel_file_next(file, '\n');

	fg_kernel_file_close(file);
	return line && fg_is_digit(*line) ? line : NULL;
}

/* Only a core's unit has the file `cpus`. Those of caches and memory have `cpumask`. */
static bool add_if_core(fg_pmus *pmus, const char *folder, const char *name)
{
	fg_kernel_file cpus_file, type_file;
	const char *cpus = read_attribute(&cpus_file, folder, name, "cpus");
	const char *type = cpus ? read_attribute(&type_file, folder, name, "type") : NULL;

	if (!type)
		return true;
	if (!FG_RESERVE(pmus->items, pmus->capacity, pmus->count + 1))
		return false;
	fg_pmu *pmu = &pmus->items[pmus->count++];

	*pmu = (fg_pmu){.type = (uint32_t)strtoul(type, NULL, 10)};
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
		return errno != ENOMEM;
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
	return (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT | config;
}
