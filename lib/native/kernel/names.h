/* What the kernel's own names mean, in a live recording and in perf.data alike. */
#ifndef FG_NATIVE_KERNEL_NAMES_H
#define FG_NATIVE_KERNEL_NAMES_H

#include "lib/base/scan.h"

/* Whether no file stands behind a mapping with this path. The vDSO counts as a file. */
static inline bool fg_kernel_is_anonymous(fg_str path)
{
	static const char *const starts[] = {"//anon", "/dev/zero", "/anon_hugepage", NULL};

	return fg_str_has_at(path, 0, "/") ? fg_scan_starts_with_any(path, starts)
					   : !fg_str_equal(path, FG_STR("[vdso]"));
}

/* Whether a thread inside this function is in exec or exit, where its registers belong to a program
 * that is no longer there. */
static inline bool fg_kernel_is_in_transition(const char *function)
{
	return strstr(function, "execve") || strcmp(function, "do_exit") == 0 ||
	       strcmp(function, "begin_new_exec") == 0 || strcmp(function, "load_elf_binary") == 0;
}

#endif
