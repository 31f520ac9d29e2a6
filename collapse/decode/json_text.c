#include "collapse/decode/json_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/utf8.h"

enum {
	EXACT_POWERS = 22,
	HUGE_EXPONENT = 100000,
};

typedef struct decimal {
	uint64_t digits;
	int64_t exponent;
} decimal;

/* Digits past the 19th only scale the number. Returns how many there were. */
static size_t take_digits(fg_str *rest, bool is_fraction, decimal *number)
{
	size_t count = 0;

	for (; count < rest->len && fg_is_digit(rest->data[count]); count++) {
		if (number->digits < UINT64_MAX / 10) {
			number->digits = number->digits * 10 + (uint64_t)(rest->data[count] - '0');
			number->exponent -= is_fraction;
		} else {
			number->exponent += !is_fraction;
		}
	}
	*rest = fg_str_from(*rest, count);
	return count;
}

static bool take_one_of(fg_str *rest, const char *choices)
{
	if (rest->len == 0 || !fg_is_one_of(rest->data[0], choices))
		return false;
	*rest = fg_str_from(*rest, 1);
	return true;
}

static bool take_exponent(fg_str *rest, decimal *number)
{
	const bool negative = take_one_of(rest, "-");
	decimal power = {0};

	if (!negative)
		take_one_of(rest, "+");
	if (take_digits(rest, false, &power) == 0)
		return false;

	const int64_t size = power.digits < HUGE_EXPONENT ? (int64_t)power.digits : HUGE_EXPONENT;

	number->exponent += negative ? -size : size;
	return true;
}

static double value_of(decimal number)
{
	static const double powers[EXACT_POWERS + 1] = {
		1e0,  1e1,  1e2,  1e3,	1e4,  1e5,  1e6,  1e7,	1e8,  1e9,  1e10, 1e11,
		1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
	char text[48];

	if (number.digits >> 53 == 0 && number.exponent >= -EXACT_POWERS &&
	    number.exponent <= EXACT_POWERS)
		return number.exponent < 0 ? (double)number.digits / powers[-number.exponent]
					   : (double)number.digits * powers[number.exponent];
	/* Without a decimal point, the locale has no say. */
	snprintf(text, sizeof text, "%" PRIu64 "e%" PRId64, number.digits, number.exponent);
	return strtod(text, NULL);
}

bool fg_json_parse_number(fg_str text, double *number)
{
	const bool negative = take_one_of(&text, "-");
	decimal parsed = {0};

	if (take_digits(&text, false, &parsed) == 0 ||
	    (take_one_of(&text, ".") && take_digits(&text, true, &parsed) == 0) ||
	    (take_one_of(&text, "eE") && !take_exponent(&text, &parsed)) || text.len > 0)
		return false;
	*number = negative ? -value_of(parsed) : value_of(parsed);
	return isfinite(*number);
}

static bool read_unit(fg_str text, uint32_t *unit)
{
	if (text.len < 6 || !fg_str_starts_with(text, FG_STR("\\u")))
		return false;
	*unit = 0;
	for (size_t i = 2; i < 6; i++) {
		if (!fg_is_hex_digit(text.data[i]))
			return false;
		*unit = *unit * 16 + fg_hex_digit_value(text.data[i]);
	}
	return true;
}

/* Returns the escape's length, or 0. */
static size_t add_escape(fg_buffer *out, fg_str text)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	uint32_t unit, second;

	if (text.len >= 2 && fg_is_one_of(text.data[1], letters)) {
		fg_buffer_add_char(out, meanings[strchr(letters, text.data[1]) - letters]);
		return 2;
	}
	if (!read_unit(text, &unit))
		return 0;
	if (!read_unit(fg_str_from(text, 6), &second))
		second = 0;
	return 6 * fg_utf8_add_utf16(out, unit, second);
}

bool fg_json_unescape(fg_buffer *out, fg_str text)
{
	const char *backslash;

	while (text.len > 0 && (backslash = memchr(text.data, '\\', text.len)) != NULL) {
		const size_t plain = (size_t)(backslash - text.data);

		fg_buffer_add(out, fg_str_slice(text, 0, plain));

		const size_t length = add_escape(out, fg_str_from(text, plain));

		if (length == 0)
			return false;
		text = fg_str_from(text, plain + length);
	}
	fg_buffer_add(out, text);
	return true;
}
