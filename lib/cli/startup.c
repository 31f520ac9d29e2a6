#include "lib/cli/startup.h"

#include "lib/cli/crash_guard.h"
#include "lib/cli/file_limit.h"
#include "lib/cli/heap.h"

fg_status fg_tool_start(const fg_command *command, int argc, char **argv, fg_console *console,
			fg_arguments *arguments, fg_error *error)
{
	fg_console_start();
	fg_crash_guard_start();
	fg_file_limit_raise();
	fg_heap_keep_freed_memory();
	fg_heap_share_if_addresses_are_limited();
	return fg_options_parse(command, argc, argv, console, arguments, error);
}
