/* HotSpot's layouts, from the tables that it exports for debuggers. */
#ifndef FG_RECORD_RUNTIMES_HOTSPOT_STRUCTS_H
#define FG_RECORD_RUNTIMES_HOTSPOT_STRUCTS_H

#include "record/runtimes/common/runtime.h"

typedef enum fg_jvm_item {
	FG_JVM_CACHED_METHOD = 1,
	FG_JVM_CACHED_BLOB,
	FG_JVM_CACHED_SITE,
	FG_JVM_CACHED_MISS,
} fg_jvm_item;

typedef struct fg_jvm_heap {
	uint64_t low, high, segment_map, segment_shift;
} fg_jvm_heap;

/* Offsets of fields, addresses of statics, and sizes of types. What a version lacks is 0. */
typedef struct fg_jvm_layout {
	uint64_t version_at, old_heap, heaps, low_bound_at, high_bound_at, call_stub_return_at;
	uint64_t array_data;
	uint64_t heap_memory, heap_segment_map, heap_segment_shift, space_low, space_high;
	uint64_t block_used, block_size;
	uint64_t blob_name, blob_size, blob_frame_size, blob_frame_complete;
	uint64_t blob_code_begin, blob_code_offset, blob_data_offset;
	uint64_t blob_mutable_data, blob_relocation_size;
	uint64_t compile_id, method, verified_entry, verified_entry_offset, metadata_offset;
	uint64_t stub_offset, original_pc_offset;
	uint64_t immutable_data, scopes_begin, scopes_offset, pcs_offset, dependencies_offset;
	uint64_t const_method, const_method_size, constants, name_index, code_size, method_flags;
	uint64_t pool_size, pool_holder, pool_source_index, class_source_index, class_name;
	uint64_t symbol_length, symbol_body;
	uint64_t flags_at, flag_count_at, flag_size, flag_name, flag_address;

	uint64_t low_bound, high_bound; /* Of the code cache. */
	fg_jvm_heap code_heaps[4];
	uint32_t version;
	bool describes_all_code; /* By -XX:+DebugNonSafepoints. */
} fg_jvm_layout;

enum {
	FG_JVM_LARGEST_BLOB_HEADER = 384 /* No field of a blob lies beyond it. */
};

/* Sets `in->state` to the layout. */
fg_opening fg_jvm_open(fg_inspection *in);

static inline bool fg_jvm_is_code(const fg_jvm_layout *layout, uint64_t address)
{
	return address >= layout->low_bound && address < layout->high_bound;
}

/* Takes a number off one of HotSpot's compressed streams. */
uint32_t fg_jvm_take_number(const fg_jvm_layout *layout, fg_str *stream);

#endif
