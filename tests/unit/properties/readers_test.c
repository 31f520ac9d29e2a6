/* Whatever is printed in a format reads back as the same stacks. */
#include <stdio.h>

#include "tests/unit/properties/support/files.h"
#include "tests/unit/properties/support/printer.h"

static bool as_read(fg_buffer *out, fg_str text, const void *context)
{
	const layout *how = context;

	fg_buffer_add_text(out, how->root ? how->root : "");
	for (fg_str name; next_name(&text, &name);) {
		fg_buffer_add_text(out, how->prefix ? how->prefix : "");
		fg_buffer_add(out, name);
		fg_buffer_add_text(out, text.data ? ";" : "");
	}
	return true;
}

static bool only_leaf(fg_buffer *out, fg_str text, const void *context)
{
	fg_str name = text;

	(void)context;
	while (next_name(&text, &name))
		continue;
	fg_buffer_add(out, name);
	return true;
}

static void keep_only_leaves(stacks *list)
{
	const stacks leaves = stacks_change(list, only_leaf, NULL);

	stacks_free(list);
	*list = leaves;
}

/* The format is told from the content, in every second round from a stream in random pieces. */
PROPERTY(reads_back)
{
	const layout *how = subject;
	const fg_read_options options = {.metric = how->metric, .strict = true};
	stacks list = invent_stacks(d, how->holds), expected = stacks_change(&list, as_read, how);
	fg_buffer text = print_stacks(how, &list);
	fg_profile *profile =
		roll(d, 2) ? read_bytes(fg_buffer_str(&text), &options)
			   : read_in_pieces(fg_buffer_str(&text), &options, roll(d, UINT64_MAX));
	stacks got = stacks_of(profile);

	if (how->infers_stacks) {
		keep_only_leaves(&got);
		keep_only_leaves(&expected);
	}
	assert_same_stacks(&got, &expected);
	fg_profile_free(profile);
	fg_buffer_free(&text);
	stacks_free(&got);
	stacks_free(&expected);
	stacks_free(&list);
}

int main(int argc, char **argv)
{
	int failed = 0;

	(void)argc;
	for (size_t i = 0; i < layout_count; i++) {
		char name[80];

		snprintf(name, sizeof name, "%s%s reads back", layouts[i].format,
			 layouts[i].variant ? layouts[i].variant : "");
		failed += check_properties(&(property){name, reads_back, 16, &layouts[i]}, 1,
					   argv[1]);
	}
	return failed;
}
