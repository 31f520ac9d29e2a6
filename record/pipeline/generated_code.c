#include "record/pipeline/generated_code.h"

#include "record/proc/remote_memory.h"

static size_t read_code(void *record, uint64_t address, uint8_t *code, size_t size)
{
	return fg_remote_memory_read(((const fg_record *)record)->pid, address, code, size);
}

void fg_generated_code_notice(fg_generated_code *generated, fg_record *record)
{
	const fg_arch *arch = fg_arch_of_host();
	fg_perf_sample *sample = &record->sample;
	fg_registers registers = {0};

	if (record->kind == FG_RECORD_MAP && !record->map.module) {
		if (generated->end == 0 || record->map.start < generated->start)
			generated->start = record->map.start;
		if (record->map.end > generated->end)
			generated->end = record->map.end;
	}
	if (record->kind != FG_RECORD_SAMPLE || generated->end == 0 || !sample->registers ||
	    sample->is_32_bit || !arch || !arch->shape_ahead)
		return;
	fg_arch_load_registers(arch, sample->registers, &registers);

	const uint64_t pc = registers.values[arch->pc];

	if (pc >= generated->start && pc < generated->end)
		sample->leaf_shape = arch->shape_ahead(read_code, record, pc, false);
}
