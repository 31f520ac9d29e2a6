#include "collapse/formats/v8/fields.h"

int64_t fg_v8_read_time(fg_json *json)
{
	const uint64_t nanosecond = FG_WEIGHT_ONE / 1000;
	const fg_str text = fg_json_string(json);
	const bool negative = fg_str_starts_with(text, FG_STR("-"));
	fg_weight time;

	if (text.len == 0)
		return 0;
	if (fg_weight_parse(fg_str_from(text, negative), &time) != FG_WEIGHT_VALID ||
	    time.whole >= FG_V8_MOST_TIME / 1000) {
		fg_json_fail(json,
			     "expected a time in microseconds, within 146 years, but found %s",
			     fg_excerpt_of(text).text);
		return 0;
	}

	const int64_t size =
		(int64_t)(time.whole * 1000 + (time.fraction + nanosecond / 2) / nanosecond);

	return negative ? -size : size;
}

void fg_v8_read_text(fg_json *json, fg_buffer *text)
{
	const fg_json_type type = fg_json_peek(json);

	text->len = 0;
	if (type == FG_JSON_STRING || type == FG_JSON_NUMBER)
		fg_buffer_add(text, fg_json_string(json));
	fg_json_check_memory(json, !text->failed);
}
