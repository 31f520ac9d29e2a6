#include "lib/io/small_file.h"

#include "lib/io/input.h"

fg_status fg_small_file_each_line(const char *path, fg_line_handler *handle, void *context,
				  fg_error *error)
{
	fg_input input;
	fg_status status = fg_input_open(&input, path, error);
	fg_str line;

	if (status == FG_OK) {
		while (status == FG_OK && fg_input_next_line(&input, &line))
			if (fg_str_trim(line).len > 0)
				status = handle(context, line, error);
		status = status == FG_OK ? fg_input_status(&input, error)
					 : fg_input_locate(&input, status, error);
		fg_input_close(&input);
	}
	if (status != FG_OK)
		fg_error_prefix(error, "%s", path);
	return status;
}
