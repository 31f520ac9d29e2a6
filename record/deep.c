/* Not written yet. */
#include "record/deep.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

const fg_option fg_deep_option_table[] = {{0}};

size_t fg_deep_watermark(const fg_deep_options *options, size_t ring_size)
{
	return ring_size / 4;
}

void fg_deep_extend(fg_deep *deep, fg_record *record)
{
}

void fg_deep_learn(fg_deep *deep, const fg_record *record, const fg_user_stack *stack)
{
}

void fg_deep_tell(const fg_deep *deep, const fg_notes *notes)
{
}

void fg_deep_free(fg_deep *deep)
{
}
