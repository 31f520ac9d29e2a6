#include "lib/native/elf/mini_debug.h"

/* libdw would map a file that it opened itself, and so risk SIGBUS. */
static int lend_file(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
		     char **path, Elf **elf)
{
	const int *fd = *context;

	(void)module, (void)name, (void)base, (void)path;
	*elf = elf_begin(*fd, ELF_C_READ, NULL);
	return -1;
}

static int find_no_debug_file(Dwfl_Module *module, void **context, const char *name,
			      Dwarf_Addr base, const char *path, const char *link, GElf_Word sum,
			      char **found)
{
	(void)module, (void)context, (void)name, (void)base;
	(void)path, (void)link, (void)sum, (void)found;
	return -1;
}

/* libdw shows the unpacked file only as the origin of a symbol. */
static Elf *unpacked_file(Dwfl_Module *module)
{
	GElf_Addr bias, address;
	Elf *outer = dwfl_module_getelf(module, &bias), *origin;
	GElf_Sym symbol;

	for (int i = dwfl_module_getsymtab(module); i-- > 1;)
		if (dwfl_module_getsym_info(module, i, &symbol, &address, NULL, &origin, NULL) &&
		    origin != outer)
			return origin;
	return NULL;
}

void fg_mini_debug_open(fg_mini_debug *mini, const fg_elf_file *file)
{
	static const Dwfl_Callbacks callbacks = {.find_elf = lend_file,
						 .find_debuginfo = find_no_debug_file};
	void **context;
	int fd = file->fd;

	*mini = (fg_mini_debug){0};
	if (!fg_elf_has_section(file, ".gnu_debugdata"))
		return;
	mini->owner = dwfl_begin(&callbacks);
	Dwfl_Module *module = mini->owner ? dwfl_report_module(mini->owner, "", 0, 1) : NULL;

	if (!module)
		return;
	dwfl_module_info(module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
	*context = &fd;
	if (dwfl_report_end(mini->owner, NULL, NULL) == 0)
		mini->file.elf = unpacked_file(module);
}

void fg_mini_debug_close(fg_mini_debug *mini)
{
	dwfl_end(mini->owner);
	*mini = (fg_mini_debug){0};
}
