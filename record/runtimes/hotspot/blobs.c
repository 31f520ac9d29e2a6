#include "record/runtimes/hotspot/blobs.h"

#include "lib/base/array.h"
#include "lib/base/hash.h"
#include "lib/base/scan.h"

enum {
	FREE_SEGMENT = 0xff,
	LARGEST_FRAME = 1 << 20,
	/* Code that ran cannot be freed, replaced and run again within so many nanoseconds. */
	BLOB_LIFETIME = 25000000,
};

static void read_heaps(fg_inspection *in)
{
	fg_jvm_layout *layout = in->state;
	fg_process_memory *memory = in->memory;
	const uint64_t list = fg_peek_word(memory, layout->heaps),
		       items = fg_peek_word(memory, list + layout->array_data);
	const uint32_t count = fg_peek_u32(memory, list);

	for (uint32_t i = 0; i < count && i < FG_COUNT_OF(layout->code_heaps); i++) {
		const uint64_t heap = fg_peek_word(memory, items + i * FG_WORD);

		layout->code_heaps[i] = (fg_jvm_heap){
			fg_peek_word(memory, heap + layout->heap_memory + layout->space_low),
			fg_peek_word(memory, heap + layout->heap_memory + layout->space_high),
			fg_peek_word(memory, heap + layout->heap_segment_map + layout->space_low),
			fg_peek_u32(memory, heap + layout->heap_segment_shift) & 31};
	}
}

static const fg_jvm_heap *find_heap(const fg_jvm_layout *layout, uint64_t pc)
{
	for (size_t i = 0; i < FG_COUNT_OF(layout->code_heaps); i++)
		if (pc >= layout->code_heaps[i].low && pc < layout->code_heaps[i].high)
			return &layout->code_heaps[i];
	return NULL;
}

/* The map has a byte for each segment of the heap, which says how far back to look for the start.
 */
static uint64_t find_in_heap(fg_inspection *in, const fg_jvm_heap *heap, uint64_t pc)
{
	const fg_jvm_layout *layout = in->state;
	fg_process_memory *memory = in->memory;
	const uint64_t low = heap->low, map = heap->segment_map, shift = heap->segment_shift;
	uint8_t back;

	for (uint64_t segment = (pc - low) >> shift;
	     fg_peek_nearby(memory, map + segment, &back, 1) && back != FREE_SEGMENT &&
	     back <= segment;
	     segment -= back)
		if (back == 0)
			return low + (segment << shift) + layout->block_size;
	return 0;
}

const fg_jvm_blob *fg_jvm_find_blob(fg_inspection *in, uint64_t pc)
{
	/* The heaps grow. */
	if (!find_heap(in->state, pc))
		read_heaps(in);

	const fg_jvm_heap *heap = find_heap(in->state, pc);
	const uint64_t address = heap ? find_in_heap(in, heap, pc) : 0;
	const fg_jvm_blob *blob = address ? fg_jvm_blob_at(in, address) : NULL;

	return blob && pc >= blob->code && pc < blob->end ? blob : NULL;
}

static fg_jvm_blob_kind kind_of(fg_str name)
{
	if (fg_scan_is_any(name, FG_LIST("nmethod", "native nmethod")))
		return FG_JVM_METHOD;
	if (fg_scan_is_any(name, FG_LIST("vtable chunks", "InlineCacheBuffer")))
		return FG_JVM_DISPATCH;
	if (fg_str_equal(name, FG_STR("Interpreter")))
		return FG_JVM_INTERPRETER;
	return fg_str_ends_with(name, FG_STR(" adapters")) ? FG_JVM_ADAPTER : FG_JVM_STUB;
}

/* Java 23 moved the debug information out of the code cache, and 25 the metadata too. */
static void describe_method(const fg_jvm_layout *layout, const uint8_t *header, fg_jvm_blob *blob)
{
	blob->method = fg_word_at(header, layout->method);
	blob->stubs = blob->address + fg_u32_at(header, layout->stub_offset);
	blob->original_pc_slot = fg_u32_at(header, layout->original_pc_offset);
	if (layout->version < 23) {
		blob->verified_entry = fg_word_at(header, layout->verified_entry);
		blob->prologue_end = blob->code + (uint64_t)(int32_t)fg_u32_at(
							  header, layout->blob_frame_complete);
		blob->metadata = blob->address + fg_u32_at(header, layout->metadata_offset);
		blob->scopes = fg_word_at(header, layout->scopes_begin);
		blob->descriptions = blob->address + fg_u32_at(header, layout->pcs_offset);
		blob->descriptions_end =
			blob->address + fg_u32_at(header, layout->dependencies_offset);
		return;
	}
	const uint64_t data = fg_word_at(header, layout->immutable_data);

	blob->verified_entry = blob->code + fg_u16_at(header, layout->verified_entry_offset);
	blob->prologue_end =
		blob->code + (uint64_t)(int16_t)fg_u16_at(header, layout->blob_frame_complete);
	blob->metadata = layout->version < 25
				 ? blob->end + fg_u16_at(header, layout->metadata_offset)
				 : fg_word_at(header, layout->blob_mutable_data) +
					   fg_u32_at(header, layout->blob_relocation_size);
	blob->descriptions = data + fg_u32_at(header, layout->pcs_offset);
	blob->descriptions_end = blob->scopes = data + fg_u32_at(header, layout->scopes_offset);
}

static bool describe(fg_inspection *in, const uint8_t *header, fg_jvm_blob *blob)
{
	const fg_jvm_layout *layout = in->state;
	const uint32_t words = fg_u32_at(header, layout->blob_frame_size);
	char name[80];

	fg_buffer_add(&in->text, fg_peek_string(in->memory, fg_word_at(header, layout->blob_name),
						name, sizeof name));
	blob->name = fg_inspection_take_name(in, name[0] != '\0');
	blob->kind = kind_of(fg_str_of(name));
	blob->code = layout->version < 23
			     ? fg_word_at(header, layout->blob_code_begin)
			     : blob->address + fg_u32_at(header, layout->blob_code_offset);
	blob->end = blob->address + fg_u32_at(header, layout->blob_data_offset);
	blob->frame_size = words < LARGEST_FRAME ? words * FG_WORD : 0;
	if (blob->kind == FG_JVM_METHOD)
		describe_method(layout, header, blob);
	return blob->name != NULL;
}

const fg_jvm_blob *fg_jvm_blob_at(fg_inspection *in, uint64_t address)
{
	const fg_jvm_layout *layout = in->state;
	const fg_cache_key key = {FG_JVM_CACHED_BLOB, address, 0};
	fg_jvm_blob *known = fg_cache_find(&in->cache, key);
	uint8_t block[2 * FG_JVM_LARGEST_BLOB_HEADER] = {0};
	const uint8_t *header = block + layout->block_size;

	/* The code of a process that has just ended is what it was. */
	if ((known && in->time - known->checked_at < BLOB_LIFETIME) ||
	    !fg_peek_some(in->memory, address - layout->block_size, block,
			  layout->block_size + FG_JVM_LARGEST_BLOB_HEADER))
		return known;
	if (!block[layout->block_used])
		return NULL;
	const bool is_method = known && known->kind == FG_JVM_METHOD;
	const uint64_t marks[] = {fg_word_at(header, layout->blob_name),
				  fg_u32_at(header, layout->blob_size),
				  fg_u32_at(header, layout->compile_id)};
	fg_jvm_blob read = {.address = address, .checked_at = in->time};

	if (known &&
	    known->identity == fg_hash_in_process(marks, (is_method ? 3 : 2) * sizeof *marks)) {
		known->checked_at = in->time;
		return known;
	}
	if (!describe(in, header, &read) || !(known = fg_cache_put(&in->cache, key, sizeof read)))
		return NULL;
	read.identity =
		fg_hash_in_process(marks, (read.kind == FG_JVM_METHOD ? 3 : 2) * sizeof *marks);
	*known = read;
	return known;
}
