/* A tool's man page, from the same words as its --help. */
#ifndef FG_CLI_MAN_PAGE_H
#define FG_CLI_MAN_PAGE_H

#include "lib/cli/help.h"

/* It is dated today, or by SOURCE_DATE_EPOCH if that is set. */
fg_help_writer fg_man_page_write;

#endif
