#include "lib/base/utf8.h"

uint32_t fg_utf8_next(fg_str *text)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text->data;
	size_t length = bytes[0] < 0xc0 ? 1 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	uint32_t character = length == 1 ? bytes[0] : bytes[0] & (0xffu >> (length + 1));
	bool valid = length == 1 ? bytes[0] < 0x80 : length <= text->len && bytes[0] < 0xf8;

	for (size_t i = 1; valid && i < length; i++) {
		valid = (bytes[i] & 0xc0) == 0x80;
		character = character << 6 | (bytes[i] & 0x3fu);
	}
	valid = valid && character >= smallest[length] && character <= 0x10ffff &&
		(character < 0xd800 || character > 0xdfff);
	*text = fg_str_slice(*text, valid ? length : 1, text->len);
	return valid ? character : FG_REPLACEMENT_CHARACTER;
}

bool fg_utf8_is_valid(fg_str text)
{
	while (text.len > 0) {
		const size_t before = text.len;

		if (fg_utf8_next(&text) == FG_REPLACEMENT_CHARACTER && before - text.len == 1)
			return false;
	}
	return true;
}

void fg_utf8_add(fg_buffer *out, uint32_t character)
{
	static const unsigned char lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
	size_t length = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
	char bytes[4];

	for (size_t i = length - 1; i > 0; i--, character >>= 6)
		bytes[i] = (char)(0x80 | (character & 0x3f));
	bytes[0] = (char)(lead[length] | character);
	fg_buffer_add(out, (fg_str){bytes, length});
}

size_t fg_utf8_add_utf16(fg_buffer *out, uint32_t first, uint32_t second)
{
	if (first >> 10 == 0xd800 >> 10 && second >> 10 == 0xdc00 >> 10) {
		fg_utf8_add(out, 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff)));
		return 2;
	}
	fg_utf8_add(out, first >= 0xd800 && first <= 0xdfff ? FG_REPLACEMENT_CHARACTER : first);
	return 1;
}

static bool reorders_text(uint32_t c)
{
	return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static void add_printable(fg_buffer *out, uint32_t c)
{
	if (c < 0x20 || c == 0x7f)
		fg_buffer_printf(out, "\\x%02x", c);
	else if (c <= 0x9f || c == 0xfffe || c == 0xffff || reorders_text(c))
		fg_utf8_add(out, FG_REPLACEMENT_CHARACTER);
	else
		fg_utf8_add(out, c);
}

void fg_utf8_add_printable(fg_buffer *out, fg_str text)
{
	while (text.len > 0) {
		size_t plain = 0;

		while (plain < text.len && text.data[plain] >= ' ' && text.data[plain] <= '~')
			plain++;
		fg_buffer_add(out, fg_str_slice(text, 0, plain));
		text = fg_str_slice(text, plain, text.len);
		if (text.len > 0)
			add_printable(out, fg_utf8_next(&text));
	}
}
