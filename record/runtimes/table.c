#include "record/runtimes/table.h"

#include <fcntl.h>

#include "lib/base/scan.h"
#include "lib/native/elf/exports.h"
#include "record/runtimes/hotspot/hotspot.h"
#include "record/runtimes/php/php.h"
#include "record/runtimes/python/python.h"
#include "record/runtimes/ruby/ruby.h"
#include "record/runtimes/v8/v8.h"

const fg_runtime *const fg_runtimes[] = {&fg_runtime_python, &fg_runtime_hotspot, &fg_runtime_v8,
					 &fg_runtime_ruby,   &fg_runtime_php,	  NULL};

/* Any program may have a runtime linked in, but of the libraries only their own are searched. */
static bool may_hold_runtime(fg_str name)
{
	for (const fg_runtime *const *runtime = fg_runtimes; *runtime; runtime++)
		if (fg_scan_starts_with_any(name, (*runtime)->modules))
			return true;
	return !fg_str_contains(name, FG_STR(".so"));
}

static bool find_marker(void *context, const char *name, const GElf_Sym *symbol)
{
	fg_image *image = context;

	(void)symbol;
	for (const fg_runtime *const *runtime = fg_runtimes; *runtime; runtime++)
		if (strcmp(name, (*runtime)->symbols[0]) == 0)
			image->runtime = *runtime;
	return !image->runtime;
}

static bool keep_if_needed(void *context, const char *name, const GElf_Sym *symbol)
{
	fg_image *image = context;

	if (fg_scan_starts_with_any(fg_str_of(name), image->runtime->symbols) &&
	    !fg_image_add(image, fg_str_of(name), (fg_export){symbol->st_value, symbol->st_size}))
		image->runtime = NULL;
	return image->runtime != NULL;
}

static void find_segments(fg_image *image, const fg_elf_file *file)
{
	image->header = file->header;
	fg_elf_address_of(file, 0, &image->header_address);
	for (size_t i = 0; i < file->segment_count; i++) {
		const GElf_Phdr *segment = &file->segments[i];

		if (segment->p_flags & PF_X && segment->p_filesz > image->code_size) {
			image->code_address = segment->p_vaddr;
			image->code_offset = segment->p_offset;
			image->code_size = segment->p_filesz;
		}
	}
}

bool fg_runtimes_recognise(fg_image *image, const char *path, int fd)
{
	fg_elf_file file;

	if (!may_hold_runtime(fg_str_basename(fg_str_of(path))) ||
	    !fg_elf_open(&file, fcntl(fd, F_DUPFD_CLOEXEC, 0)))
		return false;
	fg_elf_visit_exports(&file, find_marker, image);
	if (image->runtime) {
		find_segments(image, &file);
		fg_elf_visit_exports(&file, keep_if_needed, image);
	}
	fg_elf_close(&file);
	if (!image->runtime)
		fg_image_free(image);
	return image->runtime != NULL;
}
