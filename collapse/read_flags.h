/* The flags that set an fg_read_options. */
#ifndef FG_COLLAPSE_READ_FLAGS_H
#define FG_COLLAPSE_READ_FLAGS_H

#include "collapse/read_options.h"

extern const fg_option fg_read_option_table[];

#endif
