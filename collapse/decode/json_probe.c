#include "collapse/decode/json.h"

enum {
	MOST_STEPS = 8
};

static bool enter(fg_json *json, fg_str step)
{
	if (fg_str_equal(step, FG_STR("[]")))
		return fg_json_peek(json) == FG_JSON_ARRAY && fg_json_array(json);
	return fg_json_peek(json) == FG_JSON_OBJECT && fg_json_object(json);
}

static bool find_next(fg_json *json, fg_str step)
{
	fg_str key;

	if (fg_str_equal(step, FG_STR("[]")))
		return fg_json_next_item(json);
	while (fg_json_next_key(json, &key))
		if (fg_str_equal(key, step))
			return true;
	return false;
}

static bool search(fg_json *json, fg_str path)
{
	fg_str steps[MOST_STEPS];
	size_t count = 0, entered;

	while (count < MOST_STEPS && fg_str_next_field(&path, '.', &steps[count]))
		count++;
	for (entered = count > 0 && enter(json, steps[0]); entered > 0;) {
		if (!find_next(json, steps[entered - 1]))
			entered--;
		else if (entered == count)
			return true;
		else
			entered += enter(json, steps[entered]);
	}
	return false;
}

bool fg_json_head_has(fg_head head, const char *path)
{
	size_t start = 0;
	fg_input input;
	fg_json json;

	while (start < head.bytes.len && fg_is_one_of(head.bytes.data[start], " \t\r\n"))
		start++;
	if (start == head.bytes.len || !fg_is_one_of(head.bytes.data[start], "{["))
		return false;
	fg_input_open_memory(&input, head.bytes);
	fg_json_open(&json, &input);

	const bool found = search(&json, fg_str_of(path));

	fg_json_close(&json);
	fg_input_close(&input);
	return found;
}
