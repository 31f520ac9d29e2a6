/* The code that the kernel maps into every process, which has no file. */
#ifndef FG_NATIVE_ELF_VDSO_H
#define FG_NATIVE_ELF_VDSO_H

/* An open file with a copy of this process's 64-bit vdso, or -1. */
int fg_vdso_copy_own(void);

#endif
