#include "lib/io/json.h"

#include <math.h>

#include "lib/io/escape.h"

void fg_json_put_key(fg_buffer *out, const char *key)
{
	if (out->len > 0 && !strchr("{[\n", out->data[out->len - 1]))
		fg_buffer_add_char(out, ',');
	if (key) {
		fg_escape_json(out, fg_str_of(key));
		fg_buffer_add_char(out, ':');
	}
}

void fg_json_put_open(fg_buffer *out, const char *key, char bracket)
{
	fg_json_put_key(out, key);
	fg_buffer_add_char(out, bracket);
}

void fg_json_put_text(fg_buffer *out, const char *key, fg_str text)
{
	fg_json_put_key(out, key);
	fg_escape_json(out, text);
}

void fg_json_put_bool(fg_buffer *out, const char *key, bool value)
{
	fg_json_put_key(out, key);
	fg_buffer_add_text(out, value ? "true" : "false");
}

void fg_json_put_number(fg_buffer *out, const char *key, double value)
{
	fg_json_put_key(out, key);
	if (!isfinite(value))
		fg_buffer_add_text(out, "null");
	else if (value >= 0 && value < 1e15 && value == floor(value))
		fg_buffer_add_number(out, (uint64_t)value);
	else
		fg_buffer_printf(out, "%.15g", value);
}

void fg_json_put_estimate(fg_buffer *out, const char *key, double value)
{
	fg_json_put_key(out, key);
	if (isfinite(value))
		fg_buffer_add_estimate(out, value);
	else
		fg_buffer_add_text(out, "null");
}
