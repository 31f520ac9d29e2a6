#include "lib/native/process/address_space.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/array.h"

static size_t first_ending_after(const fg_address_space *space, uint64_t address)
{
	size_t low;

	FG_BISECT(low, space->count, space->mappings[low].end <= address);
	return low;
}

bool fg_address_space_map(fg_address_space *space, fg_mapping mapping)
{
	fg_mapping pieces[3];
	size_t count = 0;

	if (mapping.end <= mapping.start)
		return true;
	if (!FG_RESERVE(space->mappings, space->capacity, space->count + 2))
		return false;
	fg_mapping *all = space->mappings;
	size_t first = first_ending_after(space, mapping.start), after = first;

	while (after < space->count && all[after].start < mapping.end)
		after++;
	if (after > first && all[first].start < mapping.start) {
		pieces[count] = all[first];
		pieces[count++].end = mapping.start;
	}
	pieces[count++] = mapping;
	if (after > first && all[after - 1].end > mapping.end) {
		pieces[count] = all[after - 1];
		pieces[count].offset += mapping.end - pieces[count].start;
		pieces[count++].start = mapping.end;
	}
	memmove(all + first + count, all + after, (space->count - after) * sizeof *all);
	memcpy(all + first, pieces, count * sizeof *all);
	space->count = space->count - (after - first) + count;
	return true;
}

bool fg_address_space_copy(fg_address_space *copy, const fg_address_space *original)
{
	if (!FG_RESERVE(copy->mappings, copy->capacity, original->count))
		return false;
	copy->count = original->count;
	copy->omits_frame_pointers = original->omits_frame_pointers;
	if (copy->count > 0)
		memcpy(copy->mappings, original->mappings, copy->count * sizeof *copy->mappings);
	return true;
}

const fg_mapping *fg_address_space_find(const fg_address_space *space, uint64_t address)
{
	size_t at = first_ending_after(space, address);

	return at < space->count && space->mappings[at].start <= address ? &space->mappings[at]
									 : NULL;
}

void fg_address_space_free(fg_address_space *space)
{
	free(space->mappings);
	*space = (fg_address_space){0};
}
