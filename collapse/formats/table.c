#include "collapse/formats/table.h"

#include "lib/base/array.h"

/* Folded text asks the least of its input, so it stays last. */
const fg_reader *const fg_readers[] = {
	&fg_reader_picture,
	&fg_reader_perf_script,
	&fg_reader_folded,
	NULL,
};

fg_status fg_reader_named(const char *name, const fg_reader **reader, fg_error *error)
{
	const char *names[FG_COUNT_OF(fg_readers)] = {0};
	int chosen = 0;

	for (size_t i = 0; fg_readers[i]; i++)
		names[i] = fg_readers[i]->name;
	/* The peers call it so. */
	fg_status status = fg_value_choose(strcmp(name, "perf") == 0 ? "perf-script" : name, names,
					   &chosen, error);

	*reader = fg_readers[chosen];
	return status;
}
