/* What the end of a document means for the reading: a failure, a cut, or more text after it. */
#include <inttypes.h>

#include "collapse/decode/json.h"

void fg_json_forgive_open_array(fg_json *json)
{
	if (json->cut && json->depth == 1 && json->at == json->end) {
		json->cut = false;
		json->depth = 0;
	}
}

static fg_status read_what_follows(fg_input *input, fg_reading *reading, fg_error *error)
{
	fg_str line;

	while (fg_input_next_line(input, &line)) {
		line = fg_str_trim(line);
		if (fg_str_starts_with(line, FG_STR("{\"")) ||
		    fg_str_starts_with(line, FG_STR("[{")) || fg_str_equal(line, FG_STR("{")) ||
		    fg_str_equal(line, FG_STR("[")))
			return fg_input_fail(input, error,
					     "a second JSON document starts here; give each as a "
					     "file of its own");
		if (line.len > 0)
			fg_reading_skip(reading, line, "text after the end of the JSON");
	}
	return FG_OK;
}

fg_status fg_json_finish(fg_json *json, fg_reading *reading, fg_error *error)
{
	fg_json_close(json);
	if (json->status != FG_OK) {
		*error = json->failure;
		return json->status;
	}
	/* A failed read looks like a cut. */
	if (json->input->status != FG_OK)
		return fg_input_status(json->input, error);
	if (json->cut) {
		fg_reading_cut(reading, "in the middle of its JSON, after %" PRIu64 " bytes",
			       json->offset + (uint64_t)(json->end - json->base));
		return FG_OK;
	}
	if (json->depth > 0)
		return FG_OK;
	fg_input_take(json->input, (size_t)(json->at - json->base), 0);
	return read_what_follows(json->input, reading, error);
}
