#include "render/colour/palette_map.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/base/scan.h"
#include "lib/io/output.h"
#include "lib/io/small_file.h"

typedef struct named_colour {
	fg_str name;
	fg_colour colour;
} named_colour;

typedef struct palette_map {
	fg_strings names;
	named_colour *entries; /* By name. */
	size_t capacity;
} palette_map;

/* Gives a new name `colour`. NULL if memory ran out. */
static const named_colour *find_or_add(palette_map *map, fg_str name, fg_colour colour)
{
	const uint32_t number = FG_INTERN_WITH(&map->names, name, map->entries, map->capacity,
					       (named_colour){.colour = colour});

	if (number == FG_NONE)
		return NULL;
	map->entries[number].name = map->names.items[number];
	return &map->entries[number];
}

static fg_status read_line(void *map, fg_str line, fg_error *error)
{
	fg_colour colour;
	fg_str text;

	if (!fg_scan_cut_last(&line, "->", &text) || !fg_colour_parse(fg_str_trim(text), &colour))
		return fg_fail(error, FG_BAD_INPUT, "expected NAME->rgb(R,G,B)");
	return find_or_add(map, line, colour) ? FG_OK : fg_fail_memory(error);
}

static int compare_entries(const void *a, const void *b)
{
	return fg_str_compare(((const named_colour *)a)->name, ((const named_colour *)b)->name);
}

static fg_status save(palette_map *map, const char *path, fg_error *error)
{
	fg_output output;
	fg_status status = fg_output_open(&output, path, error);

	if (status != FG_OK)
		return status;
	if (map->entries)
		qsort(map->entries, map->names.count, sizeof *map->entries, compare_entries);
	for (size_t i = 0; map->entries && i < map->names.count; i++) {
		const fg_colour colour = map->entries[i].colour;

		fg_buffer_add(&output.buffer, map->entries[i].name);
		fg_buffer_printf(&output.buffer, "->rgb(%u,%u,%u)\n", fg_colour_channel(colour, 0),
				 fg_colour_channel(colour, 1), fg_colour_channel(colour, 2));
	}
	return fg_output_commit(&output, error);
}

fg_status fg_palette_map_apply(const char *path, const fg_profile *profile, const bool *listed,
			       fg_colour *colours, bool *changed, fg_error *error)
{
	palette_map map = {0};
	fg_buffer name = {0};
	fg_status status = access(path, F_OK) == 0
				   ? fg_small_file_each_line(path, read_line, &map, error)
				   : FG_OK;

	*changed = false;
	for (uint32_t frame = 0; frame < profile->frame_count && status == FG_OK; frame++) {
		fg_frame_text text = fg_profile_frame_text(profile, frame);

		if (listed && !listed[frame])
			continue;
		fg_buffer_set(&name, text.name);
		fg_buffer_add(&name, fg_frame_suffix(&text));

		const named_colour *kept = find_or_add(&map, fg_buffer_str(&name), colours[frame]);

		if (!kept || name.failed) {
			status = fg_fail_memory(error);
		} else {
			*changed |= kept->colour != colours[frame];
			colours[frame] = kept->colour;
		}
	}
	if (status == FG_OK)
		status = save(&map, path, error);
	fg_buffer_free(&name);
	fg_strings_free(&map.names);
	free(map.entries);
	return status;
}
