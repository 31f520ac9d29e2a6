#include "lib/cli/option_table.h"

const fg_option *fg_option_find(const fg_option_group *groups, fg_str name, char letter,
				void **field)
{
	for (const fg_option_group *group = groups; group->options; group++) {
		for (const fg_option *option = group->options; option->set; option++) {
			if (letter ? option->letter == letter
				   : option->name && fg_str_equal(fg_str_of(option->name), name)) {
				*field = (char *)group->target + option->offset;
				return option;
			}
		}
	}
	return NULL;
}

bool fg_option_is_offered(const fg_option_group *groups, const fg_option *option)
{
	void *field;

	return option->help && (!option->name || fg_option_find(groups, fg_str_of(option->name), 0,
								&field) == option);
}
