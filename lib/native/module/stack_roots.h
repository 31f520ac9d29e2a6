/* Where stacks begin, which decides whether one counts as whole. */
#ifndef FG_NATIVE_MODULE_STACK_ROOTS_H
#define FG_NATIVE_MODULE_STACK_ROOTS_H

#include <gelf.h>

#include "lib/native/module/site.h"

/* `site` has its name and rule, and lies in the program or library whose header is `file`. */
fg_site_role fg_stack_root_of(const fg_site *site, const GElf_Ehdr *file, bool is_go);

/* Whether this is one of the C library's functions that only start a program or a thread. */
bool fg_stack_root_is_launcher(const char *name);

#endif
