/* The runtimes that can be read, and how to tell that a binary holds one. */
#ifndef FG_RECORD_RUNTIMES_TABLE_H
#define FG_RECORD_RUNTIMES_TABLE_H

#include "record/runtimes/common/runtime.h"

/* It ends with NULL. */
extern const fg_runtime *const fg_runtimes[];

/* Fills `image`, which is zero, if the file holds a runtime. `fd` stays the caller's. */
bool fg_runtimes_recognise(fg_image *image, const char *path, int fd);

#endif
