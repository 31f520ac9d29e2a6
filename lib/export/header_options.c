#include "lib/export/header_options.h"

#include "lib/export/folded.h"

static fg_status choose_always(void *field, const char *text, fg_error *error)
{
	(void)text, (void)error;
	*(fg_header_choice *)field = FG_HEADER_ALWAYS;
	return FG_OK;
}

static fg_status choose_never(void *field, const char *text, fg_error *error)
{
	(void)text, (void)error;
	*(fg_header_choice *)field = FG_HEADER_NEVER;
	return FG_OK;
}

const fg_option fg_header_option_table[] = {
	{"header", 0, NULL, choose_always, 0,
	 "start folded text with the `# fg:` comment that gives its event and unit"},
	{"no-header", 0, NULL, choose_never, 0, "never write that comment"},
	{0},
};
