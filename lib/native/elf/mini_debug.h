/* MiniDebugInfo: the symbols that a stripped file keeps in an xz-compressed ELF file of their own,
 * in the section .gnu_debugdata. libdw does the unpacking, so fg needs no xz library. */
#ifndef FG_NATIVE_ELF_MINI_DEBUG_H
#define FG_NATIVE_ELF_MINI_DEBUG_H

#include <elfutils/libdwfl.h>

#include "lib/native/elf/elf_file.h"

typedef struct fg_mini_debug {
	Dwfl *owner;
	fg_elf_file file; /* Only its sections can be read. {0} if missing or damaged. */
} fg_mini_debug;

/* Close `mini` before `file`. */
void fg_mini_debug_open(fg_mini_debug *mini, const fg_elf_file *file);
void fg_mini_debug_close(fg_mini_debug *mini);

#endif
