#include "collapse/transforms/options.h"

#include <stdlib.h>

#define FIELD(name) offsetof(fg_transform_options, name)

const fg_option fg_transform_option_table[] = {
	{"skip-after", 0, "FUNCTION", fg_add_text, FIELD(skip_after),
	 "leave out the callers of FUNCTION; may be repeated"},
	{"stable-names", 0, NULL, fg_set_true, FIELD(stable_names),
	 "drop what changes from run to run: hashes, addresses, thread numbers, kind suffixes"},
	{0},
};

bool fg_transform_options_need_times(const fg_transform_options *options)
{
	(void)options;
	return false;
}

void fg_transform_options_free(fg_transform_options *options)
{
	free(options->skip_after.items);
}
