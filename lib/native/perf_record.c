#include "lib/native/perf_record.h"

#include <string.h>

/* Every field is padded to whole words. Reading past the end gives zeros and sets `failed`. */
typedef struct cursor {
	const uint64_t *next, *end;
	bool failed;
} cursor;

static const uint64_t *take_words(cursor *in, uint64_t count)
{
	if (count > (uint64_t)(in->end - in->next)) {
		in->failed = true;
		return NULL;
	}
	in->next += count;
	return in->next - count;
}

static uint64_t take_word(cursor *in)
{
	const uint64_t *word = take_words(in, 1);

	return word ? *word : 0;
}

static void take_halves(cursor *in, uint32_t *first, uint32_t *second)
{
	uint64_t word = take_word(in);
	uint32_t halves[2];

	memcpy(halves, &word, sizeof halves);
	*first = halves[0];
	*second = halves[1];
}

static const char *take_text(cursor *in)
{
	if (memchr(in->next, '\0', (size_t)(in->end - in->next) * sizeof *in->next))
		return (const char *)in->next;
	in->failed = true;
	return "";
}

/* These fields open a sample, and close every other record. */
static void take_identity(cursor *in, uint64_t fields, fg_record *record, uint32_t *cpu)
{
	uint32_t unused;

	if (fields & PERF_SAMPLE_TID)
		take_halves(in, &record->pid, &record->tid);
	if (fields & PERF_SAMPLE_TIME)
		record->time = take_word(in);
	if (fields & PERF_SAMPLE_CPU)
		take_halves(in, cpu, &unused);
}

static void take_chains(cursor *in, const struct perf_event_attr *attr, fg_perf_sample *sample)
{
	uint64_t count = take_word(in);
	const uint64_t *entries = take_words(in, count);
	fg_addresses other = {0}, *chain = &other;

	for (size_t i = 0; entries && i < count; i++) {
		if (entries[i] < (uint64_t)PERF_CONTEXT_MAX) {
			chain->count++;
			continue;
		}
		chain = entries[i] == (uint64_t)PERF_CONTEXT_KERNEL ? &sample->kernel_chain
			: entries[i] == (uint64_t)PERF_CONTEXT_USER ? &sample->user_chain
								    : &other;
		*chain = (fg_addresses){entries + i + 1, 0};
	}
	sample->kernel_chain_cut =
		attr->sample_max_stack > 0 && sample->kernel_chain.count >= attr->sample_max_stack;
}

static void take_registers(cursor *in, uint64_t mask, fg_perf_sample *sample)
{
	uint64_t abi = take_word(in);

	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	sample->registers = take_words(in, __builtin_popcountll(mask));
	sample->is_narrow = abi == PERF_SAMPLE_REGS_ABI_32;
}

static void take_stack(cursor *in, fg_perf_sample *sample)
{
	uint64_t room = take_word(in);

	if (room == 0)
		return;
	sample->stack = (const uint8_t *)take_words(in, room / sizeof(uint64_t));
	uint64_t used = take_word(in);

	in->failed |= used > room || room % sizeof(uint64_t) != 0;
	sample->stack_size = used;
	sample->stack_is_full = used == room;
}

static void take_sample(cursor *in, const struct perf_event_attr *attr, fg_record *record)
{
	fg_perf_sample *sample = &record->sample;

	record->kind = FG_RECORD_SAMPLE;
	take_identity(in, attr->sample_type, record, &sample->cpu);
	sample->period =
		attr->sample_type & PERF_SAMPLE_PERIOD ? take_word(in) : attr->sample_period;
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		take_chains(in, attr, sample);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		take_registers(in, attr->sample_regs_user, sample);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		take_stack(in, sample);
}

static void take_trailer(cursor *in, uint64_t fields, fg_record *record)
{
	int count = __builtin_popcountll(fields &
					 (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU));
	uint32_t cpu;

	if (count > in->end - in->next) {
		in->failed = true;
		return;
	}
	in->end -= count;
	take_identity(&(cursor){in->end, in->end + count, false}, fields, record, &cpu);
}

static void take_map(cursor *in, fg_record *record)
{
	fg_mapped_file *map = &record->map;

	record->kind = FG_RECORD_MAP;
	take_halves(in, &record->pid, &record->tid);
	map->start = take_word(in);
	map->end = map->start + take_word(in);
	map->offset = take_word(in);
	take_word(in); /* The device, which stat() reports differently on btrfs and overlayfs. */
	map->inode = take_word(in);
	take_words(in, 2); /* The inode's generation; protection and flags. */
	map->path = take_text(in);
}

static void take_other(cursor *in, const struct perf_event_header *header, fg_record *record)
{
	switch (header->type) {
	case PERF_RECORD_MMAP2:
		take_map(in, record);
		break;
	case PERF_RECORD_COMM:
		record->kind = header->misc & PERF_RECORD_MISC_COMM_EXEC ? FG_RECORD_EXEC
									 : FG_RECORD_RENAME;
		take_halves(in, &record->pid, &record->tid);
		strncpy(record->comm, take_text(in), sizeof record->comm - 1);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->kind = header->type == PERF_RECORD_FORK ? FG_RECORD_FORK : FG_RECORD_EXIT;
		take_halves(in, &record->pid, &record->parent.pid);
		take_halves(in, &record->tid, &record->parent.tid);
		break;
	case PERF_RECORD_LOST:
		take_word(in); /* The event's id. */
			       /* fall through */
	case PERF_RECORD_LOST_SAMPLES:
		record->kind = FG_RECORD_LOST;
		record->lost = take_word(in);
		break;
	case PERF_RECORD_SWITCH:
		record->kind = FG_RECORD_SWITCH;
		record->switched = !(header->misc & PERF_RECORD_MISC_SWITCH_OUT) ? FG_SWITCH_IN
				   : header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT
					   ? FG_SWITCH_PREEMPTED
					   : FG_SWITCH_BLOCKED;
		break;
	case PERF_RECORD_THROTTLE:
		record->kind = FG_RECORD_THROTTLE;
		break;
	default:
		break;
	}
}

bool fg_record_decode(const struct perf_event_attr *attr, const struct perf_event_header *header,
		      fg_record *record)
{
	const uint64_t *words = (const void *)header;

	memset(record, 0, sizeof *record);
	if (header->size < sizeof *header)
		return false;
	cursor in = {words + 1, words + header->size / sizeof *words, false};

	if (header->type == PERF_RECORD_SAMPLE) {
		take_sample(&in, attr, record);
	} else {
		take_trailer(&in, attr->sample_id_all ? attr->sample_type : 0, record);
		take_other(&in, header, record);
	}
	return !in.failed;
}
