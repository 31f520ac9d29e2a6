#include "lib/native/arch/arch.h"

#include <elf.h>

const fg_arch *fg_arch_of_machine(unsigned elf_machine)
{
	if (elf_machine == EM_386)
		return &fg_arch_i386;
	if (elf_machine == EM_AARCH64)
		return &fg_arch_arm64;
	return elf_machine == EM_X86_64 ? &fg_arch_x86_64 : NULL;
}

const fg_arch *fg_arch_of_host(void)
{
#if defined(__x86_64__) && !defined(__ILP32__)
	return &fg_arch_x86_64;
#elif defined(__AARCH64EL__) && !defined(__ILP32__)
	return &fg_arch_arm64;
#else
	return NULL;
#endif
}

void fg_arch_load_registers(const fg_arch *arch, const uint64_t *sampled, fg_registers *registers)
{
	int count = __builtin_popcountll(arch->sampled_mask);

	registers->known = 0;
	for (int i = 0; i < count; i++)
		fg_registers_set(registers, arch->dwarf_numbers[i],
				 arch->word_size == 4 ? (uint32_t)sampled[i] : sampled[i]);
}
