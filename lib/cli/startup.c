#include "lib/cli/startup.h"

#include <malloc.h>
#include <sys/resource.h>

#include "lib/cli/crash_guard.h"
#include "lib/cli/file_limit.h"
#include "lib/cli/heap.h"

/* glibc reserves 64 MB of addresses for each thread's heap, for as long as any are left. Under
 * `ulimit -v` that starves the work at random, even with a limit of several times its needs. */
static void share_heap_if_addresses_are_limited(void)
{
#ifdef M_ARENA_MAX
	struct rlimit limit;

	if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
		mallopt(M_ARENA_MAX, 1);
#endif
}

fg_status fg_tool_start(const fg_command *command, int argc, char **argv, fg_console *console,
			fg_arguments *arguments, fg_error *error)
{
	fg_console_start();
	fg_crash_guard_start();
	fg_file_limit_raise();
	fg_heap_keep_freed_memory();
	share_heap_if_addresses_are_limited();
	return fg_options_parse(command, argc, argv, console, arguments, error);
}
