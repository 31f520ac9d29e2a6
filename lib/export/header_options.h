/* --header and --no-header, for the tools that write folded text. */
#ifndef FG_EXPORT_HEADER_OPTIONS_H
#define FG_EXPORT_HEADER_OPTIONS_H

#include "lib/cli/options.h"

/* The target is an fg_header_choice. */
extern const fg_option fg_header_option_table[];

#endif
