/* The one home of libiberty. */
#ifndef FG_NAMES_DEMANGLE_H
#define FG_NAMES_DEMANGLE_H

#include "lib/base/buffer.h"

/* Appends a C++ or Rust name without its parameters, return type or hash. False, with nothing
 * appended, if `symbol` is neither, or if the name would pass 1 MiB. */
bool fg_demangle(fg_buffer *out, const char *symbol);

/* Appends any symbol as a reader wants it: demangled, with no version and no build's hash. */
void fg_demangle_symbol(fg_buffer *out, const char *symbol);

/* Appends a name from GCC's debug information with its types spelt as in a demangled symbol:
 * `f<const long unsigned int>` becomes `f<unsigned long const>`. */
void fg_demangle_respell(fg_buffer *out, const char *name);

#endif
