#include "lib/base/pattern.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "lib/base/utf8.h"

/* PCRE2's own limit starts afresh at each position of each name, so it does not bound a run. We
 * count the steps of all searches instead: each name earns some by its length, and a reserve pays
 * for the few that need more. */
enum {
	RESERVE_STEPS = 50 * 1000 * 1000,
	STEPS_PER_BYTE = 128,
	BYTES_PER_STEP = 16, /* A repeat runs over many bytes between two callouts. */
	UNCOUNTED_MATCH_LIMIT = 100 * 1000,
	HEAP_LIMIT_KIB = 256 * 1024,
};

struct fg_pattern {
	pcre2_code *code;
	/* `code` checks all the rest of a name before each match, which is quadratic if there are
	 * many. This one is for names that are known to be UTF-8. */
	pcre2_code *trusting;
	pcre2_match_data *match;
	pcre2_match_context *context;
	uint64_t steps_per_byte, steps_left;
	size_t position; /* At the last step. */
};

static int count_step(pcre2_callout_block *block, void *context)
{
	fg_pattern *pattern = context;
	const size_t now = block->current_position;
	const uint64_t steps =
		1 + (now > pattern->position ? now - pattern->position : 0) / BYTES_PER_STEP;

	if (steps > pattern->steps_left)
		return PCRE2_ERROR_MATCHLIMIT;
	pattern->steps_left -= steps;
	pattern->position = now;
	return 0;
}

static void earn_steps(fg_pattern *pattern, fg_str subject)
{
	if (pattern->steps_left > RESERVE_STEPS)
		pattern->steps_left = RESERVE_STEPS;
	pattern->steps_left += pattern->steps_per_byte * (subject.len + 1);
	pattern->position = 0;
}

fg_status fg_pattern_compile(fg_str text, fg_pattern **pattern, fg_error *error)
{
	PCRE2_UCHAR cause[256];
	PCRE2_SIZE offset;
	int problem;
	uint32_t flags = PCRE2_UTF | PCRE2_AUTO_CALLOUT;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)text.data, text.len,
					 flags | PCRE2_MATCH_INVALID_UTF, &problem, &offset, NULL);
	const bool counted = code != NULL;

	/* A list of hundreds of names leaves no room for the callouts. */
	if (!code && problem == PCRE2_ERROR_PATTERN_TOO_LARGE) {
		flags = PCRE2_UTF;
		code = pcre2_compile((PCRE2_SPTR)text.data, text.len,
				     flags | PCRE2_MATCH_INVALID_UTF, &problem, &offset, NULL);
	}
	*pattern = NULL;
	if (!code && problem == PCRE2_ERROR_HEAP_FAILED)
		return fg_fail_memory(error);
	if (!code) {
		pcre2_get_error_message(problem, cause, sizeof cause);
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "not a regular expression: %s, at character %zu",
			       (const char *)cause, offset);
	}
	pcre2_code *trusting =
		pcre2_compile((PCRE2_SPTR)text.data, text.len, flags, &problem, &offset, NULL);
	pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
	pcre2_match_context *context = pcre2_match_context_create(NULL);

	*pattern = trusting && match && context ? malloc(sizeof **pattern) : NULL;
	if (!*pattern) {
		pcre2_match_context_free(context);
		pcre2_match_data_free(match);
		pcre2_code_free(trusting);
		pcre2_code_free(code);
		return fg_fail_memory(error);
	}
	/* Each alternative of a list may be tried at each byte, without any backtracking. */
	**pattern = (fg_pattern){code,		trusting, match, context, STEPS_PER_BYTE + text.len,
				 RESERVE_STEPS, 0};
	pcre2_set_callout(context, count_step, *pattern);
	pcre2_set_heap_limit(context, HEAP_LIMIT_KIB);
	if (!counted)
		pcre2_set_match_limit(context, UNCOUNTED_MATCH_LIMIT);
	return FG_OK;
}

void fg_pattern_free(fg_pattern *pattern)
{
	if (!pattern)
		return;
	pcre2_match_context_free(pattern->context);
	pcre2_match_data_free(pattern->match);
	pcre2_code_free(pattern->trusting);
	pcre2_code_free(pattern->code);
	free(pattern);
}

static fg_status search_from(fg_pattern *pattern, fg_str subject, size_t start, uint32_t flags,
			     bool *found, fg_error *error)
{
	const pcre2_code *code = flags & PCRE2_NO_UTF_CHECK ? pattern->trusting : pattern->code;
	int result = pcre2_match(code, (PCRE2_SPTR)subject.data, subject.len, start, flags,
				 pattern->match, pattern->context);

	*found = result >= 0;
	if (result >= 0 || result == PCRE2_ERROR_NOMATCH)
		return FG_OK;
	if (result == PCRE2_ERROR_NOMEMORY)
		return fg_fail_memory(error);
	return fg_fail(error, FG_BAD_ARGUMENT,
		       "it backtracks too much on \"%.*s\"; avoid nested repeats such as (a+)+",
		       subject.len < 80 ? (int)subject.len : 80, subject.data);
}

fg_status fg_pattern_search(fg_pattern *pattern, fg_str subject, bool *found, fg_error *error)
{
	earn_steps(pattern, subject);
	return search_from(pattern, subject, 0, 0, found, error);
}

fg_str fg_pattern_capture(const fg_pattern *pattern, fg_str subject)
{
	const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);

	for (size_t group = 1; group < pcre2_get_ovector_count(pattern->match); group++)
		if (bounds[2 * group] != PCRE2_UNSET)
			return fg_str_slice(subject, bounds[2 * group], bounds[2 * group + 1]);
	return fg_str_slice(subject, bounds[0], bounds[0] < bounds[1] ? bounds[1] : bounds[0]);
}

size_t fg_pattern_group_length(const fg_pattern *pattern, size_t group)
{
	const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);

	return bounds[2 * group + 1] - bounds[2 * group];
}

/* Takes $1 or ${12} off the start of `*text`. */
static bool take_group(fg_str *text, size_t *group)
{
	if (text->len < 2 || text->data[0] != '$')
		return false;
	const bool braced = text->data[1] == '{';
	const size_t first = braced ? 2 : 1, most_digits = braced ? 5 : 1;
	size_t end = first;

	*group = 0;
	while (end < text->len && end - first < most_digits && fg_is_digit(text->data[end]))
		*group = *group * 10 + (size_t)(text->data[end++] - '0');
	if (end == first || (braced && !fg_str_has_at(*text, end, "}")))
		return false;
	*text = fg_str_from(*text, end + braced);
	return true;
}

static char take_character(fg_str *text)
{
	const bool escaped = fg_str_has_at(*text, 0, "$$") || fg_str_has_at(*text, 0, "\\=");
	const char c = text->data[escaped];

	*text = fg_str_from(*text, escaped ? 2 : 1);
	return c;
}

fg_status fg_pattern_check_replacement(const fg_pattern *pattern, fg_str replacement,
				       fg_error *error)
{
	size_t group;

	while (replacement.len > 0) {
		if (fg_str_has_at(replacement, 0, "${") && replacement.len > 2 &&
		    !fg_is_digit(replacement.data[2]))
			return fg_fail(error, FG_BAD_ARGUMENT, "groups go by number, as in ${1}");
		if (!take_group(&replacement, &group))
			take_character(&replacement);
		else if (group >= pcre2_get_ovector_count(pattern->match))
			return fg_fail(error, FG_BAD_ARGUMENT, "there is no group %zu", group);
	}
	return FG_OK;
}

static void expand(const fg_pattern *pattern, fg_str subject, fg_str replacement, fg_buffer *out)
{
	const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);
	size_t group;

	while (replacement.len > 0) {
		if (!take_group(&replacement, &group))
			fg_buffer_add_char(out, take_character(&replacement));
		else if (group < pcre2_get_ovector_count(pattern->match) &&
			 bounds[2 * group] < bounds[2 * group + 1])
			fg_buffer_add(out, fg_str_slice(subject, bounds[2 * group],
							bounds[2 * group + 1]));
	}
}

fg_status fg_pattern_replace(fg_pattern *pattern, fg_str subject, fg_str replacement,
			     fg_buffer *out, bool *found, fg_error *error)
{
	const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);
	const bool is_utf8 = fg_utf8_is_valid(subject);
	size_t done = 0;

	earn_steps(pattern, subject);
	for (*found = false;; *found = true) {
		bool more;
		/* A match with \C can end inside a character. */
		const bool trusted =
			is_utf8 && (done == subject.len || (subject.data[done] & 0xc0) != 0x80);
		const uint32_t flags =
			(*found ? PCRE2_NOTEMPTY_ATSTART : 0) | (trusted ? PCRE2_NO_UTF_CHECK : 0);
		const fg_status status = search_from(pattern, subject, done, flags, &more, error);

		if (status != FG_OK)
			return status;
		/* \K can put a match's start anywhere. */
		if (!more || bounds[0] < done || bounds[1] < bounds[0] ||
		    (*found && bounds[1] == done))
			break;
		fg_buffer_add(out, fg_str_slice(subject, done, bounds[0]));
		expand(pattern, subject, replacement, out);
		done = bounds[1];
	}
	fg_buffer_add(out, fg_str_from(subject, done));
	return out->failed ? fg_fail_memory(error) : FG_OK;
}
