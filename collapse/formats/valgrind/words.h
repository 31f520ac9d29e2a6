/* The words and numbers of Valgrind's text files. */
#ifndef FG_COLLAPSE_VALGRIND_WORDS_H
#define FG_COLLAPSE_VALGRIND_WORDS_H

#include <stdint.h>

#include "lib/base/str.h"

/* Takes `prefix` and the blanks after it off `*text`, if it starts so. */
static inline bool fg_valgrind_take(fg_str *text, const char *prefix)
{
	if (!fg_str_has_at(*text, 0, prefix))
		return false;
	*text = fg_str_trim(fg_str_from(*text, strlen(prefix)));
	return true;
}

/* Empty once `*text`, which is trimmed, has no more. */
static inline fg_str fg_valgrind_take_word(fg_str *text)
{
	fg_str word = {text->data, 0};

	while (word.len < text->len && !fg_is_blank(word.data[word.len]))
		word.len++;
	*text = fg_str_trim(fg_str_from(*text, word.len));
	return word;
}

/* All of `word`, in decimal or after 0x. */
static inline bool fg_valgrind_number(fg_str word, uint64_t *number)
{
	const unsigned base = fg_valgrind_take(&word, "0x") ? 16 : 10;

	*number = 0;
	for (size_t i = 0; i < word.len; i++)
		if (!fg_is_hex_digit(word.data[i]) || fg_hex_digit_value(word.data[i]) >= base ||
		    __builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, fg_hex_digit_value(word.data[i]), number))
			return false;
	return word.len > 0;
}

#endif
