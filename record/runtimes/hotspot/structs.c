#include "record/runtimes/hotspot/structs.h"

#include <stddef.h>
#include <stdio.h>

#include "lib/base/array.h"

enum {
	MOST_ENTRIES = 8192,
	NAME_SIZE = 48,
};

/* Without a field, it stands for the type's size. */
typedef struct wanted_entry {
	const char *type, *field;
	size_t place;
} wanted_entry;

#define AT(member) offsetof(fg_jvm_layout, member)

static const wanted_entry wanted[] = {
	{"Abstract_VM_Version", "_vm_major_version", AT(version_at)},
	{"CodeCache", "_heap", AT(old_heap)},
	{"CodeCache", "_heaps", AT(heaps)},
	{"CodeCache", "_low_bound", AT(low_bound_at)},
	{"CodeCache", "_high_bound", AT(high_bound_at)},
	{"StubRoutines", "_call_stub_return_address", AT(call_stub_return_at)},
	{"GrowableArray<int>", "_data", AT(array_data)},
	{"CodeHeap", "_memory", AT(heap_memory)},
	{"CodeHeap", "_segmap", AT(heap_segment_map)},
	{"CodeHeap", "_log2_segment_size", AT(heap_segment_shift)},
	{"VirtualSpace", "_low", AT(space_low)},
	{"VirtualSpace", "_high", AT(space_high)},
	{"HeapBlock::Header", "_used", AT(block_used)},
	{"HeapBlock", "", AT(block_size)},
	{"CodeBlob", "_name", AT(blob_name)},
	{"CodeBlob", "_size", AT(blob_size)},
	{"CodeBlob", "_frame_size", AT(blob_frame_size)},
	{"CodeBlob", "_frame_complete_offset", AT(blob_frame_complete)},
	{"CodeBlob", "_code_begin", AT(blob_code_begin)},
	{"CodeBlob", "_code_offset", AT(blob_code_offset)},
	{"CodeBlob", "_data_offset", AT(blob_data_offset)},
	{"CodeBlob", "_mutable_data", AT(blob_mutable_data)},
	{"CodeBlob", "_relocation_size", AT(blob_relocation_size)},
	{"CompiledMethod", "_method", AT(method)},
	{"CompiledMethod", "_scopes_data_begin", AT(scopes_begin)},
	{"nmethod", "_method", AT(method)},
	{"nmethod", "_compile_id", AT(compile_id)},
	{"nmethod", "_verified_entry_point", AT(verified_entry)},
	{"nmethod", "_verified_entry_offset", AT(verified_entry_offset)},
	{"nmethod", "_metadata_offset", AT(metadata_offset)},
	{"nmethod", "_stub_offset", AT(stub_offset)},
	{"nmethod", "_orig_pc_offset", AT(original_pc_offset)},
	{"nmethod", "_immutable_data", AT(immutable_data)},
	{"nmethod", "_scopes_data_offset", AT(scopes_offset)},
	{"nmethod", "_scopes_pcs_offset", AT(pcs_offset)},
	{"nmethod", "_dependencies_offset", AT(dependencies_offset)},
	{"Method", "_constMethod", AT(const_method)},
	{"ConstMethod", "", AT(const_method_size)},
	{"ConstMethod", "_constants", AT(constants)},
	{"ConstMethod", "_name_index", AT(name_index)},
	{"ConstMethod", "_code_size", AT(code_size)},
	{"ConstMethod", "_flags", AT(method_flags)},
	{"ConstMethod", "_flags._flags", AT(method_flags)},
	{"ConstantPool", "", AT(pool_size)},
	{"ConstantPool", "_pool_holder", AT(pool_holder)},
	{"ConstantPool", "_source_file_name_index", AT(pool_source_index)},
	{"InstanceKlass", "_source_file_name_index", AT(class_source_index)},
	{"Klass", "_name", AT(class_name)},
	{"Symbol", "_length", AT(symbol_length)},
	{"Symbol", "_body", AT(symbol_body)},
	{"JVMFlag", "", AT(flag_size)},
	{"JVMFlag", "flags", AT(flags_at)},
	{"JVMFlag", "numFlags", AT(flag_count_at)},
	{"JVMFlag", "_name", AT(flag_name)},
	{"JVMFlag", "_addr", AT(flag_address)},
};

static uint64_t exported(fg_inspection *in, const char *table, const char *name)
{
	char symbol[64];

	snprintf(symbol, sizeof symbol, "gHotSpotVM%s%s", table, name);
	return fg_peek_word(in->memory, fg_inspection_symbol(in, symbol));
}

static void keep_if_wanted(fg_jvm_layout *layout, const char *type, const char *field,
			   uint64_t value)
{
	for (size_t i = 0; i < FG_COUNT_OF(wanted); i++)
		if (strcmp(wanted[i].type, type) == 0 && strcmp(wanted[i].field, field) == 0)
			memcpy((char *)layout + wanted[i].place, &value, sizeof value);
}

static uint64_t entry_word(fg_inspection *in, uint64_t address)
{
	uint64_t word;

	fg_peek_nearby(in->memory, address, &word, sizeof word);
	return word;
}

static void read_fields(fg_inspection *in)
{
	const uint64_t stride = exported(in, "StructEntry", "ArrayStride"),
		       type_at = exported(in, "StructEntry", "TypeNameOffset"),
		       field_at = exported(in, "StructEntry", "FieldNameOffset"),
		       is_static_at = exported(in, "StructEntry", "IsStaticOffset"),
		       offset_at = exported(in, "StructEntry", "OffsetOffset"),
		       address_at = exported(in, "StructEntry", "AddressOffset");
	char type[NAME_SIZE], field[NAME_SIZE];
	uint64_t entry = exported(in, "Structs", "");

	for (size_t i = 0;
	     i < MOST_ENTRIES &&
	     fg_peek_string(in->memory, entry_word(in, entry + type_at), type, sizeof type).len > 0;
	     i++, entry += stride) {
		const bool is_static = (uint32_t)entry_word(in, entry + is_static_at) != 0;

		if (fg_peek_string(in->memory, entry_word(in, entry + field_at), field,
				   sizeof field)
			    .len > 0)
			keep_if_wanted(
				in->state, type, field,
				entry_word(in, entry + (is_static ? address_at : offset_at)));
	}
}

static void read_sizes(fg_inspection *in)
{
	const uint64_t stride = exported(in, "TypeEntry", "ArrayStride"),
		       type_at = exported(in, "TypeEntry", "TypeNameOffset"),
		       size_at = exported(in, "TypeEntry", "SizeOffset");
	char type[NAME_SIZE];
	uint64_t entry = exported(in, "Types", "");

	for (size_t i = 0;
	     i < MOST_ENTRIES &&
	     fg_peek_string(in->memory, entry_word(in, entry + type_at), type, sizeof type).len > 0;
	     i++, entry += stride)
		keep_if_wanted(in->state, type, "", entry_word(in, entry + size_at));
}

static bool is_flag_set(fg_inspection *in, const char *sought)
{
	const fg_jvm_layout *layout = in->state;
	const uint64_t count = fg_peek_word(in->memory, layout->flag_count_at);
	uint64_t flag = fg_peek_word(in->memory, layout->flags_at);
	char name[NAME_SIZE];

	for (size_t i = 0; i < count && i < MOST_ENTRIES; i++, flag += layout->flag_size) {
		fg_peek_string(in->memory, entry_word(in, flag + layout->flag_name), name,
			       sizeof name);
		if (strcmp(name, sought) == 0)
			return fg_peek_u16(in->memory,
					   entry_word(in, flag + layout->flag_address)) &
			       1;
	}
	return false;
}

static bool blob_fields_fit(const fg_jvm_layout *layout)
{
	for (size_t place = AT(block_used); place <= AT(dependencies_offset); place += FG_WORD)
		if (fg_word_at(layout, place) > FG_JVM_LARGEST_BLOB_HEADER - FG_WORD)
			return false;
	return true;
}

fg_opening fg_jvm_open(fg_inspection *in)
{
	fg_jvm_layout *layout = in->state;

	read_fields(in);
	/* Up to Java 8, HotSpot had version numbers of its own. */
	layout->version = layout->old_heap ? 8 : fg_peek_u32(in->memory, layout->version_at);
	layout->low_bound = fg_peek_word(in->memory, layout->low_bound_at);
	layout->high_bound = fg_peek_word(in->memory, layout->high_bound_at);
	if (!layout->old_heap && (!layout->version || !layout->low_bound || !layout->high_bound))
		return FG_OPENING_LATER;
	read_sizes(in);
	snprintf(in->version, sizeof in->version, "%u", layout->version);
	if ((layout->version != 11 && layout->version != 17 &&
	     (layout->version < 20 || layout->version > 25)) ||
	    !blob_fields_fit(layout))
		return FG_OPENING_UNSUPPORTED;
	layout->describes_all_code = is_flag_set(in, "DebugNonSafepoints");
	if (!layout->describes_all_code)
		in->advice =
			"Java has lines and inlined methods only where it makes a call. For all: "
			"java -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints";
	return FG_OPENING_DONE;
}

/* Each byte adds its value times a power of 64, and a low one ends the number. From Java 20 on,
 * all bytes are one higher, so that none is zero. */
uint32_t fg_jvm_take_number(const fg_jvm_layout *layout, fg_str *stream)
{
	const uint32_t excess = layout->version >= 20;
	uint32_t value = 0;

	for (unsigned i = 0; i < 5; i++) {
		const uint32_t byte = fg_take_byte(stream);

		value += (byte - excess) << 6 * i;
		if (byte < 192)
			break;
	}
	return value;
}
