#include "tests/fuzz/elf_image.h"

#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/buffer.h"
#include "tests/fuzz/target.h"

enum {
	MOST_SECTIONS = 8,
	ALIGNMENT = 8,
};

typedef struct headers {
	Elf64_Ehdr file;
	Elf64_Phdr segment;
	Elf64_Shdr sections[MOST_SECTIONS];
} headers;

static Elf64_Ehdr file_header(unsigned machine, size_t section_count)
{
	const unsigned char order =
		__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB;

	return (Elf64_Ehdr){
		.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, order, EV_CURRENT},
		.e_type = ET_DYN,
		.e_machine = (Elf64_Half)machine,
		.e_version = EV_CURRENT,
		.e_phoff = offsetof(headers, segment),
		.e_shoff = offsetof(headers, sections),
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = 1,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = (Elf64_Half)section_count,
		.e_shstrndx = (Elf64_Half)(section_count - 1),
	};
}

static void put(int fd, size_t offset, fg_str bytes)
{
	REQUIRE(pwrite(fd, bytes.data, bytes.len, (off_t)offset) == (ssize_t)bytes.len);
}

int elf_image_of(fg_str bytes)
{
	const int fd = memfd_create("image", MFD_CLOEXEC);

	REQUIRE(fd >= 0);
	put(fd, 0, bytes);
	return fd;
}

int elf_image_make(unsigned machine, const image_section *sections, size_t count)
{
	const size_t code_size = sections[0].bytes.len;
	headers all = {.file = file_header(machine, count + 2),
		       .segment = {PT_LOAD, PF_R | PF_X, IMAGE_CODE, IMAGE_CODE, IMAGE_CODE,
				   code_size, code_size, IMAGE_CODE}};
	const int fd = elf_image_of(FG_STR(""));
	size_t offset = IMAGE_CODE;
	fg_buffer names = {0};

	REQUIRE(all.file.e_shnum <= MOST_SECTIONS);
	fg_buffer_add_char(&names, '\0');
	for (size_t i = 0; i < count; i++) {
		const bool has_symbols = sections[i].type == SHT_SYMTAB;

		all.sections[i + 1] =
			(Elf64_Shdr){.sh_name = (Elf64_Word)names.len,
				     .sh_type = sections[i].type,
				     .sh_flags = i ? 0 : SHF_ALLOC | SHF_EXECINSTR,
				     .sh_addr = offset,
				     .sh_offset = offset,
				     .sh_size = sections[i].bytes.len,
				     .sh_link = has_symbols ? (Elf64_Word)i + 2 : 0,
				     .sh_entsize = has_symbols ? sizeof(Elf64_Sym) : 0};
		fg_buffer_add(&names, (fg_str){sections[i].name, strlen(sections[i].name) + 1});
		put(fd, offset, sections[i].bytes);
		offset += (sections[i].bytes.len + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	}
	all.sections[count + 1] =
		(Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = offset, .sh_size = names.len};
	put(fd, offset, fg_buffer_str(&names));
	put(fd, 0, (fg_str){(const char *)&all, sizeof all});
	fg_buffer_free(&names);
	return fd;
}
