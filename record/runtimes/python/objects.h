/* Python's strings, and the attributes of its objects. */
#ifndef FG_RECORD_RUNTIMES_PYTHON_OBJECTS_H
#define FG_RECORD_RUNTIMES_PYTHON_OBJECTS_H

#include "record/runtimes/python/layout.h"

/* Appends it to `in->text`. */
bool fg_python_read_string(fg_inspection *in, uint64_t string);

/* The value of an instance's own attribute, or 0. It empties `in->text`. */
uint64_t fg_python_find_attribute(fg_inspection *in, uint64_t object, const char *name);

/* From 3.14 on, a frame keeps flags in the low bits of its references. */
static inline uint64_t fg_python_untag(uint64_t reference)
{
	return reference & ~UINT64_C(3);
}

#endif
