/* The unwinder on any code, CFI, registers and stack. The input has, in this order:
 *
 *	a byte of sample_flags
 *	for each function: a byte of function_flags, a piece of code, and a piece of CFI
 *	words for the program counter, stack pointer, frame pointer and link register
 *	a piece of words for the other registers, and one for the kernel's walk
 *	words for the stack, up to the end
 */
#include "lib/base/array.h"
#include "lib/base/buffer.h"
#include "lib/native/unwind/unwind.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/elf_image.h"

enum {
	FUNCTION_COUNT = 4,
	FUNCTION_SIZE = 64,
	CODE_SIZE = FUNCTION_COUNT * FUNCTION_SIZE,
	GENERATED = 0x4000,
	STACK = 0x7f000000,
	MOST_WORDS = 512,
};

enum sample_flags {
	BLOCKED = 1,
	STACK_IS_FULL = 2,
	OMITS_FRAME_POINTERS = 4,
	WRITTEN_IN_GO = 16,
};

/* The bits above these choose its name. */
enum function_flags {
	HAS_SYMBOL = 1,
	HAS_CFI = 2,
	ENDS_SIGNAL = 4,
	FUNCTION_FLAGS_END = 8,
};

typedef struct program {
	char code[CODE_SIZE];
	Elf64_Sym symbols[1 + FUNCTION_COUNT];
	fg_buffer names, cfi;
} program;

/* Chance would hardly hit an address, so a word is a kind and an offset, or else spelt out. */
static uint64_t take_word(fg_str *rest)
{
	static const uint64_t bases[] = {0, IMAGE_CODE, STACK, GENERATED};
	const uint64_t kind = take_number(rest, 1) % (FG_COUNT_OF(bases) + 1);

	return kind < FG_COUNT_OF(bases) ? bases[kind] + take_number(rest, 1)
					 : take_number(rest, sizeof kind);
}

static void add_u32(fg_buffer *out, size_t value)
{
	const uint32_t narrow = (uint32_t)value;

	fg_buffer_add(out, (fg_str){(const char *)&narrow, sizeof narrow});
}

static void add_cfi(fg_buffer *out, const fg_arch *arch, size_t start, bool ends_signal,
		    fg_str instructions)
{
	const fg_str augmentation = ends_signal ? FG_STR("\1zRS\0") : FG_STR("\1zR\0");
	/* The two alignments, the return address, and that addresses have four bytes. */
	const char facts[] = {1, (char)(0x80 - arch->word_size),
			      (char)(arch->link ? arch->link : arch->pc), 1, 3};
	const size_t common = out->len, field = sizeof(uint32_t);

	add_u32(out, field + augmentation.len + sizeof facts);
	add_u32(out, 0);
	fg_buffer_add(out, augmentation);
	fg_buffer_add(out, (fg_str){facts, sizeof facts});

	add_u32(out, 3 * field + 1 + instructions.len);
	add_u32(out, out->len - common);
	add_u32(out, start);
	add_u32(out, FUNCTION_SIZE);
	fg_buffer_add_char(out, 0);
	fg_buffer_add(out, instructions);
}

static void take_function(fg_str *rest, const fg_arch *arch, size_t number, program *made)
{
	static const char *const names[] = {
		"work",	 "_start",	   "main",	    "start_thread",
		"clone", "runtime.goexit", "runtime.mcall", "runtime.systemstack",
	};
	const size_t flags = take_number(rest, 1), offset = number * FUNCTION_SIZE;
	const char *name = names[flags / FUNCTION_FLAGS_END % FG_COUNT_OF(names)];
	const fg_str code = take_piece(rest), instructions = take_piece(rest);

	memcpy(made->code + offset, code.data, code.len < FUNCTION_SIZE ? code.len : FUNCTION_SIZE);
	if (flags & HAS_SYMBOL)
		made->symbols[1 + number] =
			(Elf64_Sym){.st_name = (Elf64_Word)made->names.len,
				    .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
				    .st_shndx = 1,
				    .st_value = IMAGE_CODE + offset,
				    .st_size = FUNCTION_SIZE};
	fg_buffer_add(&made->names, (fg_str){name, strlen(name) + 1});
	if (flags & HAS_CFI)
		add_cfi(&made->cfi, arch, IMAGE_CODE + offset, flags & ENDS_SIGNAL, instructions);
}

static fg_module *take_module(fg_str *rest, const fg_arch *arch, bool is_go)
{
	static const fg_module_options options = {.debug_root = "/nonexistent"};
	program made = {0};

	fg_buffer_add_char(&made.names, '\0');
	for (size_t i = 0; i < FUNCTION_COUNT; i++)
		take_function(rest, arch, i, &made);

	const image_section sections[] = {
		{".text", SHT_PROGBITS, {made.code, sizeof made.code}},
		{".symtab", SHT_SYMTAB, {(const char *)made.symbols, sizeof made.symbols}},
		{".strtab", SHT_STRTAB, fg_buffer_str(&made.names)},
		{".eh_frame", SHT_PROGBITS, fg_buffer_str(&made.cfi)},
		{is_go ? ".go.buildinfo" : ".comment", SHT_PROGBITS, FG_STR("-")},
	};
	const int fd = elf_image_make(arch->elf_machine, sections, FG_COUNT_OF(sections));
	fg_module *module = fg_module_new("/program", fd, &options);

	REQUIRE(module && fg_module_site(module, IMAGE_CODE));
	fg_buffer_free(&made.names);
	fg_buffer_free(&made.cfi);
	return module;
}

/* Fills `sampled` in the kernel's order. */
static void take_registers(fg_str *rest, const fg_arch *arch, uint64_t *sampled,
			   fg_perf_sample *sample)
{
	const unsigned leading[] = {arch->pc, arch->sp, arch->fp, arch->link};
	uint64_t values[FG_COUNT_OF(leading)];

	for (size_t i = 0; i < FG_COUNT_OF(leading); i++)
		values[i] = take_word(rest);
	sample->blocked_pc = values[0];
	sample->blocked_sp = values[1];

	fg_str others = take_piece(rest);

	for (int i = 0; i < __builtin_popcountll(arch->sampled_mask); i++) {
		size_t at = 0;

		while (at < FG_COUNT_OF(leading) && leading[at] != arch->dwarf_numbers[i])
			at++;
		sampled[i] = at < FG_COUNT_OF(leading) ? values[at] : take_word(&others);
	}
}

/* Returns how many bytes it has put into `words`. */
static size_t take_words(fg_str bytes, size_t word_size, void *words)
{
	size_t count = 0;

	for (; bytes.len > 0 && count < MOST_WORDS; count++) {
		const uint64_t word = take_word(&bytes);
		const uint32_t narrow = (uint32_t)word;

		memcpy((char *)words + count * word_size,
		       word_size == sizeof word ? (const void *)&word : &narrow, word_size);
	}
	return count * word_size;
}

static void check_walk(const fg_arch *arch, const fg_address_space *space,
		       const fg_perf_sample *sample)
{
	fg_user_stack stack = {0};

	REQUIRE(fg_unwind(arch, space, sample, &stack));
	REQUIRE(stack.end < FG_STACK_END_COUNT);
	REQUIRE(stack.count > 0 || !sample->registers);
	for (size_t i = 1; i < stack.count; i++)
		REQUIRE(stack.frames[i].mapped);
	fg_user_stack_free(&stack);
}

static void unwind(const fg_arch *arch, fg_str bytes)
{
	const uint64_t flags = take_number(&bytes, 1);
	fg_module *module = take_module(&bytes, arch, flags & WRITTEN_IN_GO);
	fg_address_space space = {.omits_frame_pointers = flags & OMITS_FRAME_POINTERS};
	uint64_t registers[FG_MOST_REGISTERS], chain[MOST_WORDS], words[MOST_WORDS];
	fg_perf_sample sample = {.registers = flags & BLOCKED ? NULL : registers,
				 .user_chain.items = chain,
				 .stack_is_full = flags & STACK_IS_FULL};

	REQUIRE(fg_address_space_map(
		&space, (fg_mapping){IMAGE_CODE, IMAGE_CODE + CODE_SIZE, IMAGE_CODE, module}));
	REQUIRE(fg_address_space_map(&space,
				     (fg_mapping){GENERATED, GENERATED + CODE_SIZE, 0, NULL}));
	take_registers(&bytes, arch, registers, &sample);
	sample.user_chain.count =
		take_words(take_piece(&bytes), sizeof *chain, chain) / sizeof *chain;
	sample.stack_size = take_words(bytes, arch->word_size, words);

	uint8_t *stack = copy_exactly((fg_str){(const char *)words, sample.stack_size});

	sample.stack = stack;
	check_walk(arch, &space, &sample);
	free(stack);
	fg_address_space_free(&space);
	fg_module_free(module);
}

void fuzz_unwind_x86_64(fg_str bytes)
{
	unwind(&fg_arch_x86_64, bytes);
}

void fuzz_unwind_i386(fg_str bytes)
{
	unwind(&fg_arch_i386, bytes);
}

void fuzz_unwind_aarch64(fg_str bytes)
{
	unwind(&fg_arch_arm64, bytes);
}
