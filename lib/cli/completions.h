/* Shell completions for the options that --help lists. Writing them calls the options' setters, so
 * the groups' targets are then only fit to be freed. */
#ifndef FG_CLI_COMPLETIONS_H
#define FG_CLI_COMPLETIONS_H

#include "lib/cli/help.h"

fg_help_writer fg_completions_write_bash, fg_completions_write_zsh, fg_completions_write_fish;

#endif
