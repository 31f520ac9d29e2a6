#include "lib/cli/values.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/buffer.h"

fg_status fg_set_true(void *field, const char *text, fg_error *error)
{
	(void)text, (void)error;
	*(bool *)field = true;
	return FG_OK;
}

fg_status fg_set_false(void *field, const char *text, fg_error *error)
{
	(void)text, (void)error;
	*(bool *)field = false;
	return FG_OK;
}

fg_status fg_set_text(void *field, const char *text, fg_error *error)
{
	(void)error;
	*(const char **)field = text;
	return FG_OK;
}

fg_status fg_set_count(void *field, const char *text, fg_error *error)
{
	char *end;

	errno = 0;
	uint64_t count = strtoull(text, &end, 10);

	if (!fg_is_digit(text[0]) || *end || errno || count == 0)
		return fg_fail(error, FG_BAD_ARGUMENT, "expected a whole number, 1 or more");
	*(uint64_t *)field = count;
	return FG_OK;
}

const char *fg_value_read_number(const char *text, double *number)
{
	char *end;

	if (!fg_is_digit(text[0]) && text[0] != '.')
		return NULL;
	*number = strtod(text, &end);
	return end != text && isfinite(*number) ? end : NULL;
}

fg_status fg_set_positive(void *field, const char *text, fg_error *error)
{
	double number;
	const char *rest = fg_value_read_number(text, &number);

	if (!rest || *rest || number <= 0)
		return fg_fail(error, FG_BAD_ARGUMENT, "expected a number above 0");
	*(double *)field = number;
	return FG_OK;
}

fg_status fg_add_text(void *field, const char *text, fg_error *error)
{
	fg_text_list *list = field;

	return FG_APPEND(list->items, list->count, list->capacity, text) ? FG_OK
									 : fg_fail_memory(error);
}

/* Known by its address, so that no user can type it. fg_value_choose answers in its message. */
static const char question[] = "";
#define ANSWER "one of: "

bool fg_value_list_choices(const fg_option *option, void *target, fg_choices *choices)
{
	fg_error reply;

	if (option->set((char *)target + option->offset, question, &reply) == FG_OK ||
	    !fg_str_starts_with(fg_str_of(reply.message), FG_STR(ANSWER)))
		return false;
	snprintf(choices->words, sizeof choices->words, "%s", reply.message + strlen(ANSWER));
	return true;
}

fg_status fg_value_choose(const char *text, const char *const *choices, int *chosen,
			  fg_error *error)
{
	const bool asked = text == question;
	fg_buffer known = {0};

	for (int i = 0; choices[i]; i++) {
		if (strcmp(text, choices[i]) == 0) {
			*chosen = i;
			return FG_OK;
		}
	}
	for (int i = 0; choices[i]; i++) {
		if (i > 0)
			fg_buffer_add_text(&known, asked ? " " : choices[i + 1] ? ", " : " or ");
		fg_buffer_add_text(&known, choices[i]);
	}
	fg_error_set(error, "%s%s", asked ? ANSWER : "expected ", fg_buffer_text(&known));
	fg_buffer_free(&known);
	return FG_BAD_ARGUMENT;
}
