#include "lib/native/process/records.h"

#include <string.h>

/* Newer than the oldest headers that this builds with. */
#define FORMAT_LOST (UINT64_C(1) << 4)
#define BRANCH_COUNTERS (UINT64_C(1) << 19)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define RECORD_CALLCHAIN_DEFERRED 22

#define IDENTITY_FIELDS                                                                            \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |             \
	 PERF_SAMPLE_CPU)

/* Every field is padded to whole words. Reading past the end gives zeros and sets `failed`. */
typedef struct word_cursor {
	const uint64_t *next, *end;
	bool failed;
} word_cursor;

static const uint64_t *take_words(word_cursor *in, uint64_t count)
{
	if (count > (uint64_t)(in->end - in->next)) {
		in->failed = true;
		return NULL;
	}
	in->next += count;
	return in->next - count;
}

static uint64_t take_word(word_cursor *in)
{
	const uint64_t *word = take_words(in, 1);

	return word ? *word : 0;
}

static void take_halves(word_cursor *in, uint32_t *first, uint32_t *second)
{
	uint64_t word = take_word(in);
	uint32_t halves[2];

	memcpy(halves, &word, sizeof halves);
	*first = halves[0];
	*second = halves[1];
}

static const char *take_text(word_cursor *in)
{
	if (memchr(in->next, '\0', (size_t)(in->end - in->next) * sizeof *in->next))
		return (const char *)in->next;
	in->failed = true;
	return "";
}

/* These fields open a sample, and close every other record. */
static void take_identity(word_cursor *in, uint64_t fields, fg_record *record, uint32_t *cpu)
{
	uint32_t unused;

	if (fields & PERF_SAMPLE_TID)
		take_halves(in, &record->pid, &record->tid);
	if (fields & PERF_SAMPLE_TIME)
		record->time = take_word(in);
	take_words(in, (fields & PERF_SAMPLE_ADDR) != 0);
	const uint64_t id = fields & PERF_SAMPLE_ID ? take_word(in) : 0;

	if (record->kind == FG_RECORD_SAMPLE)
		record->sample.event_id = id;
	take_words(in, (fields & PERF_SAMPLE_STREAM_ID) != 0);
	if (fields & PERF_SAMPLE_CPU)
		take_halves(in, cpu, &unused);
}

static void take_chains(word_cursor *in, const struct perf_event_attr *attr, fg_perf_sample *sample)
{
	uint64_t count = take_word(in);
	const uint64_t *entries = take_words(in, count);
	fg_addresses other = {0}, *chain = &other;

	for (size_t i = 0; entries && i < count; i++) {
		if (entries[i] < (uint64_t)PERF_CONTEXT_MAX) {
			chain->count++;
			continue;
		}
		if (entries[i] == CONTEXT_USER_DEFERRED) {
			sample->user_chain_deferred = true;
			sample->cookie = i + 1 < count ? entries[i + 1] : 0;
			break;
		}
		chain = entries[i] == (uint64_t)PERF_CONTEXT_KERNEL ? &sample->kernel_chain
			: entries[i] == (uint64_t)PERF_CONTEXT_USER ? &sample->user_chain
								    : &other;
		*chain = (fg_addresses){entries + i + 1, 0};
	}
	sample->kernel_chain_cut =
		attr->sample_max_stack > 0 && sample->kernel_chain.count >= attr->sample_max_stack;
}

static void take_registers(word_cursor *in, uint64_t mask, fg_perf_sample *sample)
{
	uint64_t abi = take_word(in);

	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	sample->registers = take_words(in, __builtin_popcountll(mask));
	sample->is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
}

static void take_stack(word_cursor *in, fg_perf_sample *sample)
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

size_t fg_record_counter_words(uint64_t read_format)
{
	return 1 + (size_t)__builtin_popcountll(read_format & (PERF_FORMAT_ID | FORMAT_LOST));
}

/* A record has at most 65,535 bytes, so a larger count is wrong and must not overflow. */
static uint64_t take_count(word_cursor *in)
{
	const uint64_t count = take_word(in);

	in->failed |= count > UINT16_MAX;
	return in->failed ? 0 : count;
}

static void take_counters(word_cursor *in, uint64_t format, fg_perf_sample *sample)
{
	const uint64_t *start = in->next;
	const uint64_t count = format & PERF_FORMAT_GROUP ? take_count(in) : 1;

	take_words(in, __builtin_popcountll(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
						      PERF_FORMAT_TOTAL_TIME_RUNNING)));
	take_words(in, count * fg_record_counter_words(format));
	sample->counters = (fg_addresses){start, (size_t)(in->next - start)};
}

static void take_raw(word_cursor *in, fg_perf_sample *sample)
{
	const uint8_t *start = (const uint8_t *)in->next;
	uint32_t size, first_bytes;

	take_halves(in, &size, &first_bytes);
	take_words(in, ((uint64_t)size + sizeof size - 1) / sizeof(uint64_t));
	if (!in->failed) {
		sample->raw = start + sizeof size;
		sample->raw_size = size;
	}
}

static void take_branches(word_cursor *in, uint64_t type, fg_perf_sample *sample)
{
	const uint64_t count = take_count(in);

	take_words(in, (type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0);
	sample->branches = (fg_addresses){take_words(in, 3 * count), 3 * count};
	take_words(in, type & BRANCH_COUNTERS ? count : 0);
}

/* The fields that follow the stack are of no use here. */
static void take_sample(word_cursor *in, const struct perf_event_attr *attr, fg_record *record)
{
	fg_perf_sample *sample = &record->sample;

	record->kind = FG_RECORD_SAMPLE;
	take_words(in, (attr->sample_type & PERF_SAMPLE_IDENTIFIER) != 0);
	if (attr->sample_type & PERF_SAMPLE_IP)
		sample->ip = take_word(in);
	take_identity(in, attr->sample_type, record, &sample->cpu);
	sample->period =
		attr->sample_type & PERF_SAMPLE_PERIOD ? take_word(in) : attr->sample_period;
	if (attr->sample_type & PERF_SAMPLE_READ)
		take_counters(in, attr->read_format, sample);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		take_chains(in, attr, sample);
	if (attr->sample_type & PERF_SAMPLE_RAW)
		take_raw(in, sample);
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		take_branches(in, attr->branch_sample_type, sample);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		take_registers(in, attr->sample_regs_user, sample);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		take_stack(in, sample);
}

static void take_trailer(word_cursor *in, uint64_t fields, fg_record *record)
{
	int count = __builtin_popcountll(fields & (IDENTITY_FIELDS | PERF_SAMPLE_IDENTIFIER));
	uint32_t cpu;

	if (count > in->end - in->next) {
		in->failed = true;
		return;
	}
	in->end -= count;
	take_identity(&(word_cursor){in->end, in->end + count, false}, fields & IDENTITY_FIELDS,
		      record, &cpu);
}

static void take_file_identity(word_cursor *in, uint16_t misc, fg_mapped_file *map)
{
	const uint64_t *words = take_words(in, 4); /* The last has the protection and flags. */
	const uint8_t *bytes = (const uint8_t *)words;

	if (words && misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		map->build_id_size = bytes[0] < FG_BUILD_ID_SIZE ? bytes[0] : FG_BUILD_ID_SIZE;
		map->build_id = bytes + 4;
	} else if (words) {
		/* Not the device, which stat() reports differently on btrfs and overlayfs. */
		map->inode = words[1];
		map->generation = (uint32_t)words[2];
	}
}

static void take_map(word_cursor *in, const struct perf_event_header *header, fg_record *record)
{
	fg_mapped_file *map = &record->map;

	record->kind = FG_RECORD_MAP;
	take_halves(in, &record->pid, &record->tid);
	map->start = take_word(in);
	map->end = map->start + take_word(in);
	map->offset = take_word(in);
	if (header->type == PERF_RECORD_MMAP2)
		take_file_identity(in, header->misc, map);
	map->path = take_text(in);
}

static void take_user_chain(word_cursor *in, fg_record *record)
{
	fg_addresses *chain = &record->sample.user_chain;

	record->kind = FG_RECORD_USER_CHAIN;
	record->sample.cookie = take_word(in);
	chain->count = take_count(in);
	chain->items = take_words(in, chain->count);
	/* The kernel writes no context here, but perf would pass over one. */
	if (chain->items && chain->count > 0 && chain->items[0] >= (uint64_t)PERF_CONTEXT_MAX)
		*chain = (fg_addresses){chain->items + 1, chain->count - 1};
}

static void take_other(word_cursor *in, const struct perf_event_header *header, fg_record *record)
{
	switch (header->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		take_map(in, header, record);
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
	case RECORD_CALLCHAIN_DEFERRED:
		take_user_chain(in, record);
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
	word_cursor in = {words + 1, words + header->size / sizeof *words, false};

	if (header->type == PERF_RECORD_SAMPLE) {
		take_sample(&in, attr, record);
	} else {
		take_trailer(&in, attr->sample_id_all ? attr->sample_type : 0, record);
		take_other(&in, header, record);
	}
	return !in.failed;
}

bool fg_record_decode_off_cpu(const struct perf_event_attr *attr, fg_addresses raw,
			      fg_record *record)
{
	word_cursor in = {raw.items, raw.items + raw.count, false};
	fg_perf_sample *sample = &record->sample;

	*sample = (fg_perf_sample){.cpu = sample->cpu};
	take_halves(&in, &record->pid, &record->tid);
	sample->period = take_word(&in);
	take_chains(&in, attr, sample);
	return !in.failed;
}
