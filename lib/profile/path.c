#include "lib/profile/path.h"

#include <stdlib.h>

uint32_t *fg_profile_path(const fg_profile *profile, uint32_t node, size_t *depth)
{
	*depth = 0;
	for (uint32_t at = node; at != FG_ROOT; at = profile->nodes[at].parent)
		++*depth;

	uint32_t *frames = calloc(*depth + 1, sizeof *frames);

	for (size_t i = *depth; frames && i > 0; i--, node = profile->nodes[node].parent)
		frames[i - 1] = profile->nodes[node].frame;
	return frames;
}
