#include "lib/base/pattern.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct fg_pattern {
	pcre2_code *code;
	pcre2_match_data *match;
};

fg_status fg_pattern_compile(fg_str text, fg_pattern **pattern, fg_error *error)
{
	PCRE2_UCHAR cause[256];
	PCRE2_SIZE offset;
	int problem;
	pcre2_code *code =
		pcre2_compile((PCRE2_SPTR)text.data, text.len, PCRE2_UTF | PCRE2_MATCH_INVALID_UTF,
			      &problem, &offset, NULL);

	*pattern = NULL;
	if (!code) {
		pcre2_get_error_message(problem, cause, sizeof cause);
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "not a regular expression: %s, at character %zu",
			       (const char *)cause, offset);
	}
	pcre2_match_data *match = pcre2_match_data_create(1, NULL);

	*pattern = match ? malloc(sizeof **pattern) : NULL;
	if (!*pattern) {
		pcre2_match_data_free(match);
		pcre2_code_free(code);
		return fg_fail_memory(error);
	}
	**pattern = (fg_pattern){code, match};
	return FG_OK;
}

void fg_pattern_free(fg_pattern *pattern)
{
	if (!pattern)
		return;
	pcre2_match_data_free(pattern->match);
	pcre2_code_free(pattern->code);
	free(pattern);
}

fg_status fg_pattern_search(fg_pattern *pattern, fg_str subject, bool *found, fg_error *error)
{
	int result = pcre2_match(pattern->code, (PCRE2_SPTR)subject.data, subject.len, 0, 0,
				 pattern->match, NULL);

	*found = result >= 0;
	if (result >= 0 || result == PCRE2_ERROR_NOMATCH)
		return FG_OK;
	if (result == PCRE2_ERROR_NOMEMORY)
		return fg_fail_memory(error);
	return fg_fail(error, FG_BAD_ARGUMENT,
		       "it backtracks too much on \"%.*s\"; avoid nested repeats such as (a+)+",
		       subject.len < 80 ? (int)subject.len : 80, subject.data);
}
