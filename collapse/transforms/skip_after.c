#include "collapse/transforms/skip_after.h"

#include <stdlib.h>

#include "collapse/formats/perf/symbol.h"
#include "lib/profile/transform.h"

static void mark_frames(const fg_profile *from, const fg_text_list *names, const fg_notes *notes,
			bool *matches)
{
	for (size_t i = 0; i < names->count; i++) {
		/* inferno matches the symbol as perf prints it, arguments included. */
		fg_str name = fg_str_of(names->items[i]), bare = fg_symbol_without_arguments(name);
		bool found = false;

		for (uint32_t frame = 0; frame < from->frame_count; frame++) {
			fg_str own = from->strings.items[from->frames[frame].name];

			if (fg_str_equal(own, name) || fg_str_equal(own, bare))
				found = matches[frame] = true;
		}
		if (!found)
			fg_note(notes, "--skip-after: no function is named %s", names->items[i]);
	}
}

fg_status fg_skip_callers(fg_profile **profile, const fg_text_list *names, const fg_notes *notes,
			  fg_error *error)
{
	bool *matches = calloc((*profile)->frame_count + 1, sizeof *matches);
	fg_profile *shortened;

	if (!matches)
		return fg_fail_memory(error);
	mark_frames(*profile, names, notes, matches);

	fg_status status = fg_profile_rebase(*profile, matches, true, &shortened, error);

	if (status == FG_OK) {
		fg_profile_free(*profile);
		*profile = shortened;
	}
	free(matches);
	return status;
}
