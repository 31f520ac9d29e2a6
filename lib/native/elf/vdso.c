#include "lib/native/elf/vdso.h"

#include <elf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/io/output.h"

int fg_vdso_copy_own(void)
{
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!image || image->e_ident[EI_CLASS] != ELFCLASS64)
		return -1;
	const size_t size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	const int fd = memfd_create("vdso", MFD_CLOEXEC);

	if (fd < 0 || fg_write_all(fd, (fg_str){(const char *)image, size}) == 0)
		return fd;
	close(fd);
	return -1;
}
