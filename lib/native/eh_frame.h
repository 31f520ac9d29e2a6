/* Where functions begin and end according to .eh_frame, which outlives stripping. libdw reads
 * these bounds but does not give them out. */
#ifndef FG_NATIVE_EH_FRAME_H
#define FG_NATIVE_EH_FRAME_H

#include "lib/native/elf_file.h"

/* Fills and seals `functions`. It stops quietly at damage. */
void fg_eh_frame_functions(const fg_elf_file *file, fg_ranges *functions);

#endif
