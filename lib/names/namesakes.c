#include "lib/names/namesakes.h"

#include <stdlib.h>

#include "lib/names/spelling.h"
#include "lib/profile/transform.h"

typedef struct namesake {
	fg_str function, file;
	uint32_t frame;
} namesake;

size_t fg_path_shared_end(fg_str a, fg_str b)
{
	size_t shared = 0;

	while (shared < a.len && shared < b.len &&
	       a.data[a.len - 1 - shared] == b.data[b.len - 1 - shared])
		shared++;
	return shared;
}

size_t fg_path_component_start(fg_str path, size_t at)
{
	return at - fg_path_file_name(fg_str_slice(path, 0, at)).len;
}

/* Paths are compared from their ends, so those that share the longest end are neighbours. */
static int compare_namesakes(const void *left, const void *right)
{
	const namesake *a = left, *b = right;
	const int order = fg_str_compare(a->function, b->function);
	const size_t shared = order ? 0 : fg_path_shared_end(a->file, b->file);

	if (order)
		return order;
	if (shared == a->file.len || shared == b->file.len)
		return (a->file.len > b->file.len) - (a->file.len < b->file.len);
	return a->file.data[a->file.len - 1 - shared] - b->file.data[b->file.len - 1 - shared];
}

/* Compilers reach one header by many paths. What follows the last "./" or "../" is the same. */
static fg_str after_dots(fg_str path)
{
	for (size_t at = path.len; at >= 2; at--)
		if (path.data[at - 1] == '/' && path.data[at - 2] == '.')
			return fg_str_from(path, at);
	return path;
}

/* The end of the path of `own` that tells it from the nearest other file in one direction, or
 * nothing if there is none. A path that is the end of another is taken for the same file. */
static fg_str distinct_end(const namesake *all, size_t count, size_t own, int step)
{
	const fg_str path = all[own].file;

	for (size_t i = own; i < count && fg_str_equal(all[i].function, all[own].function);
	     i += (size_t)step) {
		const fg_str other = all[i].file;
		const size_t shared = fg_path_shared_end(path, other);
		const fg_str end =
			fg_str_from(path, fg_path_component_start(path, path.len - shared));
		const bool at_separators =
			end.len == shared &&
			fg_path_component_start(other, other.len - shared) == other.len - shared;

		if (!at_separators || (shared < path.len && shared < other.len))
			return end;
	}
	return FG_STR("");
}

/* Puts `end` in place of the file that the name shows, or after a name that shows none. */
static bool respell(fg_frame_text *frame, fg_str end, fg_strings *names, fg_buffer *scratch)
{
	const fg_name_parts parts = fg_frame_parse(frame);
	const fg_str name = frame->name;
	const size_t shown = fg_str_ends_with(end, parts.file) ? parts.file.len : 0;
	const size_t at = shown ? (size_t)(parts.file.data - name.data) : name.len;

	if (fg_str_ends_with(parts.file, end))
		return true;
	scratch->len = 0;
	fg_buffer_add(scratch, fg_str_slice(name, 0, at));
	fg_buffer_add_text(scratch, shown ? "" : ":");
	fg_buffer_add(scratch, end);
	fg_buffer_add(scratch, fg_str_from(name, at + shown));
	fg_frame_clean_name(scratch);

	const uint32_t number = fg_strings_intern(names, fg_buffer_str(scratch));

	if (number == FG_NONE || scratch->failed)
		return false;
	frame->name = names->items[number];
	if (shown == 0)
		frame->function = name;
	return true;
}

static bool respell_all(fg_frame_text *frames, namesake *all, size_t count, fg_strings *names)
{
	fg_buffer scratch = {0};
	bool made = true;

	qsort(all, count, sizeof *all, compare_namesakes);
	for (size_t first = 0, next = 1; made && first < count; first = next++) {
		while (next < count && compare_namesakes(&all[first], &all[next]) == 0)
			next++;

		const fg_str a = distinct_end(all, count, first, -1);
		const fg_str b = distinct_end(all, count, next - 1, 1);

		for (size_t i = first; made && i < next; i++)
			made = respell(&frames[all[i].frame], a.len > b.len ? a : b, names,
				       &scratch);
	}
	fg_buffer_free(&scratch);
	return made;
}

fg_status fg_profile_name_namesakes(fg_profile **profile, bool more_to_come, fg_error *error)
{
	fg_profile *from = *profile;
	size_t count = 0;

	for (size_t frame = 0; frame < from->frame_count; frame++)
		count += from->frames[frame].by_file;
	if (count == 0)
		return FG_OK;

	fg_frame_text *frames = calloc(from->frame_count, sizeof *frames);
	namesake *all = calloc(count, sizeof *all), *next = all;
	fg_strings names = {0};

	for (uint32_t i = 0; frames && all && i < from->frame_count; i++) {
		fg_frame_text *frame = &frames[i];

		*frame = fg_profile_frame_text(from, i);
		if (frame->by_file)
			*next++ = (namesake){frame->function.len ? frame->function : frame->name,
					     after_dots(frame->file), i};
		frame->by_file &= more_to_come;
	}
	*profile = NULL;

	const fg_status status = frames && all && respell_all(frames, all, count, &names)
					 ? fg_profile_replace_frames(from, frames, profile, error)
					 : fg_fail_memory(error);

	fg_strings_free(&names);
	free(all);
	free(frames);
	fg_profile_free(from);
	return status;
}
