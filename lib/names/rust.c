#include "lib/names/rust.h"

#include "lib/base/array.h"

enum {
	HASH_DIGITS = 16,
	HASH_LENGTH = HASH_DIGITS + 3,
};

fg_str fg_rust_name_without_hash(fg_str name)
{
	if (name.len <= HASH_LENGTH || !fg_str_has_at(name, name.len - HASH_LENGTH, "::h"))
		return name;
	for (size_t i = name.len - HASH_DIGITS; i < name.len; i++)
		if (!fg_is_hex_digit(name.data[i]))
			return name;
	return fg_str_slice(name, 0, name.len - HASH_LENGTH);
}

/* The length of the escape at the start of `text`, or 0 if there is none for printable ASCII. */
static size_t read_escape(fg_str text, char *meaning)
{
	static const struct {
		char code[5], meaning;
	} named[] = {{"$LT$", '<'}, {"$GT$", '>'}, {"$LP$", '('}, {"$RP$", ')'},
		     {"$RF$", '&'}, {"$BP$", '*'}, {"$SP$", '@'}, {"$C$", ','}};

	if (text.data[0] != '$')
		return 0;
	for (size_t i = 0; i < FG_COUNT_OF(named); i++) {
		if (fg_str_has_at(text, 0, named[i].code)) {
			*meaning = named[i].meaning;
			return strlen(named[i].code);
		}
	}
	if (text.len < 5 || text.data[1] != 'u' || text.data[2] < '2' || text.data[2] > '7' ||
	    !fg_is_hex_digit(text.data[3]) || text.data[4] != '$')
		return 0;
	*meaning = (char)(fg_hex_digit_value(text.data[2]) * 16 + fg_hex_digit_value(text.data[3]));
	return *meaning == 0x7f ? 0 : 5;
}

bool fg_rust_name_tidy(fg_buffer *out, fg_str name)
{
	fg_str path = fg_rust_name_without_hash(name);

	if (path.len == name.len && !fg_str_contains(name, FG_STR("$LT$")) &&
	    !fg_str_contains(name, FG_STR("$u7b$")))
		return false;
	for (size_t at = 0; at < path.len;) {
		char meaning = path.data[at];
		size_t escape = read_escape(fg_str_from(path, at), &meaning);

		if (fg_str_has_at(path, at, "..")) {
			fg_buffer_add_text(out, "::");
			at += 2;
		} else if (at == 0 && fg_str_has_at(path, 0, "_$")) {
			/* The compiler's padding. Further in it stays, as in inferno's names. */
			at++;
		} else {
			fg_buffer_add_char(out, meaning);
			at += escape ? escape : 1;
		}
	}
	return true;
}
