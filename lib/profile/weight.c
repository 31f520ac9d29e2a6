#include "lib/profile/weight.h"

#include <math.h>

enum {
	DECIMALS = 18,
	EXPONENT_LIMIT = 100000,
};

static uint64_t power_of_ten(long exponent)
{
	uint64_t power = 1;

	while (exponent-- > 0)
		power *= 10;
	return power;
}

static size_t count_digits(fg_str text, size_t from)
{
	size_t at = from;

	while (at < text.len && fg_is_digit(text.data[at]))
		at++;
	return at - from;
}

/* `text` is what follows the digits: nothing, or e5, E+5, e-5. */
static bool parse_exponent(fg_str text, long *exponent)
{
	*exponent = 0;
	if (text.len == 0)
		return true;
	if (text.len < 2 || (text.data[0] != 'e' && text.data[0] != 'E'))
		return false;
	size_t at = text.data[1] == '+' || text.data[1] == '-' ? 2 : 1;

	if (at == text.len || at + count_digits(text, at) != text.len)
		return false;
	for (; at < text.len && *exponent < EXPONENT_LIMIT; at++)
		*exponent = *exponent * 10 + (text.data[at] - '0');
	if (text.data[1] == '-')
		*exponent = -*exponent;
	return true;
}

/* Adds digit * 10^place. */
static bool add_digit(fg_weight *weight, uint64_t digit, long place)
{
	fg_weight part = {0};

	if (digit == 0 || place < -DECIMALS - 1)
		return true;
	if (place == -DECIMALS - 1)
		part.fraction = digit >= 5;
	else if (place < 0)
		part.fraction = digit * power_of_ten(DECIMALS + place);
	else if (place > 19 || __builtin_mul_overflow(digit, power_of_ten(place), &part.whole))
		return false;
	return fg_weight_add(weight, part);
}

static fg_weight_syntax parse_unsigned(fg_str text, fg_weight *weight)
{
	size_t whole_digits = count_digits(text, 0), end = whole_digits, decimals = 0;
	long exponent;

	*weight = (fg_weight){0};
	if (whole_digits == text.len && text.len > 0 && text.len < 20) {
		for (size_t i = 0; i < text.len; i++)
			weight->whole = weight->whole * 10 + (uint64_t)(text.data[i] - '0');
		return FG_WEIGHT_VALID;
	}
	if (end < text.len && text.data[end] == '.') {
		decimals = count_digits(text, end + 1);
		end += 1 + decimals;
	}
	if (whole_digits + decimals == 0 ||
	    !parse_exponent(fg_str_slice(text, end, text.len), &exponent))
		return FG_WEIGHT_NOT_A_NUMBER;

	long place = (long)whole_digits + exponent;

	for (size_t i = 0; i < end; i++)
		if (text.data[i] != '.' &&
		    !add_digit(weight, (uint64_t)(text.data[i] - '0'), --place))
			return FG_WEIGHT_TOO_LARGE;
	return FG_WEIGHT_VALID;
}

fg_weight_syntax fg_weight_parse(fg_str text, fg_weight *weight)
{
	if (text.len == 0 || text.data[0] != '-')
		return parse_unsigned(text, weight);
	if (parse_unsigned(fg_str_slice(text, 1, text.len), weight) == FG_WEIGHT_NOT_A_NUMBER)
		return FG_WEIGHT_NOT_A_NUMBER;
	return FG_WEIGHT_NEGATIVE;
}

void fg_weight_write(fg_buffer *out, fg_weight weight)
{
	fg_buffer_add_number(out, weight.whole);
	if (weight.fraction)
		fg_buffer_add_char(out, '.');
	for (uint64_t unit = FG_WEIGHT_ONE / 10; weight.fraction; unit /= 10) {
		fg_buffer_add_char(out, (char)('0' + weight.fraction / unit));
		weight.fraction %= unit;
	}
}

bool fg_weight_scale(fg_weight *weight, long double factor)
{
	long double product =
		((long double)weight->whole + (long double)weight->fraction / FG_WEIGHT_ONE) *
		factor;
	long decimals = 6;

	if (factor == 1)
		return true;
	if (!(product < 0x1p64L))
		return false;
	while (decimals < DECIMALS && product * (long double)power_of_ten(decimals) < 1e5L)
		decimals++;
	/* Past 15 significant digits, the decimals would be the factor's rounding error. */
	while (decimals > 0 && product * (long double)power_of_ten(decimals) >= 1e15L)
		decimals--;

	long double whole = floorl(product);
	uint64_t steps =
		(uint64_t)llroundl((product - whole) * (long double)power_of_ten(decimals));

	*weight = fg_weight_of((uint64_t)whole);
	return fg_weight_add(weight, (fg_weight){0, steps * power_of_ten(DECIMALS - decimals)});
}

int fg_weight_compare_rounded(fg_weight a, fg_weight b)
{
	const double distance = fg_weight_value(fg_weight_distance(a, b));

	return distance < 0.01 && distance <= 1e-5 * fg_weight_value(b) ? 0
									: fg_weight_compare(a, b);
}
