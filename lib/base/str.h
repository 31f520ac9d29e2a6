/* A view of bytes that someone else owns. It may hold NUL, and need not end in one. */
#ifndef FG_BASE_STR_H
#define FG_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct fg_str {
	const char *data;
	size_t len;
} fg_str;

#define FG_STR(literal) ((fg_str){"" literal, sizeof(literal) - 1})

/* The bytes of a variable, to serve as a key. */
#define FG_BYTES_OF(variable) ((fg_str){(const char *)&(variable), sizeof(variable)})

/* A list of texts that ends in NULL. */
#define FG_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline fg_str fg_str_of(const char *text)
{
	return (fg_str){text, strlen(text)};
}

/* The bytes [from, to). An empty view may have no data, and even adding 0 to NULL is undefined. */
static inline fg_str fg_str_slice(fg_str text, size_t from, size_t to)
{
	return (fg_str){from ? text.data + from : text.data, to - from};
}

static inline bool fg_str_equal(fg_str a, fg_str b)
{
	return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

/* Bytewise, as sort(1) in the C locale. */
static inline int fg_str_compare(fg_str a, fg_str b)
{
	size_t shared = a.len < b.len ? a.len : b.len;
	int order = shared ? memcmp(a.data, b.data, shared) : 0;

	return order ? order : (a.len > b.len) - (a.len < b.len);
}

static inline bool fg_str_starts_with(fg_str text, fg_str start)
{
	return text.len >= start.len && fg_str_equal((fg_str){text.data, start.len}, start);
}

static inline fg_str fg_str_from(fg_str text, size_t at)
{
	return fg_str_slice(text, at, text.len);
}

static inline bool fg_str_has_at(fg_str text, size_t at, const char *part)
{
	return text.len > 0 && fg_str_starts_with(fg_str_from(text, at), fg_str_of(part));
}

static inline bool fg_str_ends_with(fg_str text, fg_str end)
{
	return text.len >= end.len &&
	       fg_str_equal(fg_str_slice(text, text.len - end.len, text.len), end);
}

static inline bool fg_str_contains(fg_str text, fg_str part)
{
	return text.len > 0 && memmem(text.data, text.len, part.data, part.len) != NULL;
}

/* Where `part` first occurs, or the length of `text`. */
static inline size_t fg_str_find(fg_str text, const char *part)
{
	const char *at = text.len > 0 ? memmem(text.data, text.len, part, strlen(part)) : NULL;

	return at ? (size_t)(at - text.data) : text.len;
}

/* What follows the last slash. */
static inline fg_str fg_str_basename(fg_str path)
{
	size_t start = path.len;

	while (start > 0 && path.data[start - 1] != '/')
		start--;
	return fg_str_from(path, start);
}

/* These ignore the locale, unlike <ctype.h>. */
static inline bool fg_is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool fg_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool fg_is_letter(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool fg_is_hex_digit(char c)
{
	return fg_is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

static inline unsigned fg_hex_digit_value(char digit)
{
	return (unsigned)(fg_is_digit(digit) ? digit - '0' : (digit | 0x20) - 'a' + 10);
}

static inline bool fg_is_one_of(char c, const char *choices)
{
	return c != '\0' && strchr(choices, c) != NULL;
}

static inline fg_str fg_str_trim(fg_str text)
{
	while (text.len > 0 && fg_is_blank(text.data[text.len - 1]))
		text.len--;
	while (text.len > 0 && fg_is_blank(text.data[0]))
		text = fg_str_slice(text, 1, text.len);
	return text;
}

/* Takes what precedes the next `separator` off `*rest`. False once nothing is left. */
static inline bool fg_str_next_field(fg_str *rest, char separator, fg_str *field)
{
	if (rest->len == 0)
		return false;
	const char *end = memchr(rest->data, separator, rest->len);

	*field = (fg_str){rest->data, end ? (size_t)(end - rest->data) : rest->len};
	const size_t taken = field->len + (end != NULL);

	*rest = (fg_str){rest->data + taken, rest->len - taken};
	return true;
}

#endif
