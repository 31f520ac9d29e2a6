/* The binary forms that come from the kernel and from executables. */
#include "lib/base/array.h"
#include "lib/native/dwarf/cfi.h"
#include "lib/native/dwarf/expression.h"
#include "lib/native/elf/go_table.h"
#include "lib/native/process/records.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/elf_image.h"

static bool has_words(fg_str record, const uint64_t *words, size_t count)
{
	return count <= record.len && lies_within(words, count * sizeof *words, record);
}

static void check_sample(const fg_perf_sample *sample, uint64_t register_mask, fg_str record)
{
	const fg_addresses lists[] = {sample->kernel_chain, sample->user_chain, sample->counters,
				      sample->branches};

	for (size_t i = 0; i < FG_COUNT_OF(lists); i++)
		REQUIRE(has_words(record, lists[i].items, lists[i].count));
	REQUIRE(!sample->registers ||
		has_words(record, sample->registers, __builtin_popcountll(register_mask)));
	REQUIRE(lies_within(sample->stack, sample->stack_size, record));
}

/* Sixteen bytes of the event's attributes, then a record whose size is that of the rest. */
void fuzz_perf_record(fg_str bytes)
{
	struct perf_event_attr attr = {0};
	fg_record record;

	attr.sample_type = take_number(&bytes, 4);
	attr.branch_sample_type = take_number(&bytes, 4);
	attr.sample_regs_user = take_number(&bytes, 5);
	attr.read_format = take_number(&bytes, 1);
	attr.sample_max_stack = take_number(&bytes, 1);
	attr.sample_id_all = take_number(&bytes, 1) & 1;
	if (bytes.len < sizeof(struct perf_event_header) || bytes.len > UINT16_MAX)
		return;
	struct perf_event_header *header = copy_exactly(bytes);
	const fg_str whole = {(const char *)header, bytes.len};

	header->size = (uint16_t)bytes.len;
	if (!fg_record_decode(&attr, header, &record))
		record.kind = FG_RECORD_OTHER;
	if (record.kind == FG_RECORD_SAMPLE)
		check_sample(&record.sample, attr.sample_regs_user, whole);
	if (record.kind == FG_RECORD_MAP)
		REQUIRE(lies_within(record.map.path, strlen(record.map.path) + 1, whole) &&
			lies_within(record.map.build_id, record.map.build_id_size, whole));
	if (record.kind == FG_RECORD_RENAME || record.kind == FG_RECORD_EXEC)
		REQUIRE(memchr(record.comm, '\0', sizeof record.comm));
	free(header);
}

/* A piece for the stack, then the expression. */
void fuzz_expression(fg_str bytes)
{
	const uint64_t stack_start = 0x40;
	const fg_str stack = take_piece(&bytes);
	uint8_t *copy = copy_exactly(stack);
	fg_memory memory = {stack_start, copy, stack.len, .word_size = stack.len & 1 ? 4 : 8};
	fg_registers registers = {0};
	uint64_t result;

	for (unsigned i = 0; i < FG_MOST_REGISTERS; i += 2)
		fg_registers_set(&registers, i, stack_start + i);
	fg_expression_evaluate(bytes, &registers, &memory, stack.len & 2 ? &stack_start : NULL,
			       &result);
	free(copy);
}

static void check_go_function(const fg_go_table *table, size_t number)
{
	const fg_str whole = {(const char *)table->bytes, table->size};
	const fg_go_function function = fg_go_table_function(table, number);
	const fg_source_line source = fg_go_table_source(table, function.end - 1);
	uint32_t size;

	REQUIRE(!function.name || lies_within(function.name, strlen(function.name) + 1, whole));
	REQUIRE(!source.file || lies_within(source.file, strlen(source.file) + 1, whole));
	REQUIRE(!fg_go_table_frame_size(table, function.start, &size) || size <= INT32_MAX);
}

/* A piece for the description of the module, then the table. */
void fuzz_go_table(fg_str bytes)
{
	const size_t most_functions = 16;
	const fg_str module = take_piece(&bytes);
	const image_section sections[] = {{".gopclntab", SHT_PROGBITS, bytes},
					  {".go.module", SHT_PROGBITS, module}};
	fg_go_table table;
	fg_elf_file file;

	REQUIRE(fg_elf_open(&file, elf_image_make(EM_X86_64, sections, FG_COUNT_OF(sections))));
	fg_go_table_open(&table, &file);
	for (size_t i = 0; i < table.count && i < most_functions; i++)
		check_go_function(&table, i);
	fg_elf_close(&file);
}

static void check_cfi_table(const fg_elf_file *file, bool is_debug_frame)
{
	fg_cfi_table table = {.file = file, .is_debug_frame = is_debug_frame};
	fg_cfi_entry entry;

	REQUIRE(!fg_cfi_table_find(&table, 0, &entry));
	for (size_t i = 0; i < table.functions.count; i++) {
		const uint64_t last = table.functions.items[i].end - 1;

		REQUIRE(fg_cfi_table_find(&table, last, &entry));
		REQUIRE(entry.start <= last && last < entry.end);
		free(fg_cfi_rule_at(&table, &fg_arch_x86_64, last));
	}
	fg_cfi_table_free(&table);
}

/* The same bytes are also read as .debug_frame, which differs in few fields. */
void fuzz_eh_frame(fg_str bytes)
{
	const image_section sections[] = {{".eh_frame", SHT_PROGBITS, bytes},
					  {".debug_frame", SHT_PROGBITS, bytes}};
	fg_elf_file file;

	REQUIRE(fg_elf_open(&file, elf_image_make(EM_X86_64, sections, FG_COUNT_OF(sections))));
	check_cfi_table(&file, false);
	check_cfi_table(&file, true);
	fg_elf_close(&file);
}
