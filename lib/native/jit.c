/* Not written yet. */
#include "lib/native/jit.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

fg_jit *fg_jit_new(const fg_jit_options *options)
{
	return calloc(1, 1);
}

void fg_jit_free(fg_jit *jit)
{
	free(jit);
}

void fg_jit_notice(fg_jit *jit, const fg_record *record)
{
}

bool fg_jit_apply(fg_jit *jit, const fg_record *record)
{
	return true;
}

bool fg_jit_find(fg_jit *jit, uint32_t pid, uint64_t address, uint64_t time, fg_jit_symbol *symbol)
{
	return false;
}

void fg_jit_tell(const fg_jit *jit, const fg_notes *notes)
{
}
