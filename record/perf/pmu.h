/* The counter units of a machine whose cores are not all alike: cpu_core and cpu_atom on Intel's
 * hybrid CPUs, or one for each cluster on ARM. A hardware event counts on one kind of core only,
 * so it is opened once for each. */
#ifndef FG_RECORD_PERF_PMU_H
#define FG_RECORD_PERF_PMU_H

#include <stdint.h>

#include "record/perf/cpu_list.h"

#define FG_SYSFS "/sys"

typedef struct fg_pmu {
	uint32_t type;
	fg_cpu_list cpus;
} fg_pmu;

/* Start from {0}. */
typedef struct fg_pmus {
	fg_pmu *items; /* By type. */
	size_t count, capacity;
} fg_pmus;

/* Finds none where all cores are alike. False if memory ran out. Free it in every case. */
bool fg_pmus_find(fg_pmus *pmus, const char *sysfs);
void fg_pmus_free(fg_pmus *pmus);

/* NULL if none has that CPU. */
const fg_pmu *fg_pmus_of_cpu(const fg_pmus *pmus, int cpu);

/* The config that aims an event at `pmu`. Unchanged for NULL, and for a software event. */
uint64_t fg_pmu_config(const fg_pmu *pmu, uint32_t event_type, uint64_t config);

#endif
