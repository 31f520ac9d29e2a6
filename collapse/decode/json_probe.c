#include "collapse/decode/json.h"
#include "lib/base/scan.h"

enum {
	MOST_STEPS = 8
};

static bool enter(fg_json *json, fg_str step)
{
	return FG_JSON_IS(step, "[]") ? fg_json_if_array(json) : fg_json_if_object(json);
}

static bool find_next(fg_json *json, fg_str step)
{
	return FG_JSON_IS(step, "[]") ? fg_json_next_item(json) : fg_json_find_key(json, step);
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
	const size_t start = fg_scan_span(head.bytes, " \t\r\n");
	const char *dot = strrchr(path, '.');
	fg_input input;
	fg_json json;

	if (start == head.bytes.len || !fg_is_one_of(head.bytes.data[start], "{["))
		return false;
	/* Looking for the bare word is far quicker than parsing a long head. */
	if (!fg_str_contains(head.bytes, fg_str_of(dot ? dot + 1 : path)))
		return false;
	fg_input_open_memory(&input, head.bytes);
	fg_json_open(&json, &input);

	const bool found = search(&json, fg_str_of(path));

	fg_json_close(&json);
	fg_input_close(&input);
	return found;
}
