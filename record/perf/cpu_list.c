#include "record/perf/cpu_list.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/base/str.h"
#include "lib/io/kernel_file.h"

static bool add_range(fg_cpu_list *cpus, long first, long last)
{
	for (long number = first; number <= last; number++) {
		if (!FG_RESERVE(cpus->numbers, cpus->capacity, cpus->count + 1))
			return false;
		cpus->numbers[cpus->count++] = (int)number;
	}
	return true;
}

bool fg_cpu_list_parse(fg_cpu_list *cpus, const char *text)
{
	for (char *end; fg_is_digit(*text); text = end + (*end == ',')) {
		long first = strtol(text, &end, 10);

		if (!add_range(cpus, first, *end == '-' ? strtol(end + 1, &end, 10) : first))
			return false;
	}
	return true;
}

bool fg_cpu_list_online(fg_cpu_list *cpus)
{
	fg_kernel_file online;

	fg_kernel_file_open(&online, "/sys/devices/system/cpu/online");

	const char *line = fg_kernel_file_next(&online, '\n');
	const bool parsed = !line || fg_cpu_list_parse(cpus, line);

	fg_kernel_file_close(&online);
	return parsed && (cpus->count > 0 || add_range(cpus, 0, sysconf(_SC_NPROCESSORS_CONF) - 1));
}
