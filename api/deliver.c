#include "api/deliver.h"

#include "api/call.h"

static fg_status fill(const fg_writer *writer, const void *subject, const char *format,
		      const fg_options *options, fg_output *output, fg_error *error)
{
	const fg_options o = fg_options_or_defaults(options);
	int chosen;
	const fg_status status = fg_value_choose(format, writer->formats, &chosen, error);

	if (status == FG_OK)
		return writer->write(subject, chosen, &o, output, error);
	fg_error_prefix(error, "format '%s'", format);
	return status;
}

fg_status fg_deliver_file(const fg_writer *writer, const void *subject, const char *format,
			  const fg_options *options, const char *path, fg_error *error)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;
	fg_call call;
	fg_status status = fg_call_begin(&call, error);

	if (status == FG_OK)
		status = fg_output_open(&output, path, error);
	if (status == FG_OK)
		status = fill(writer, subject, format, options, &output, error);
	return fg_call_end(&call, fg_output_finish(&output, status, error));
}

fg_status fg_deliver_memory(const fg_writer *writer, const void *subject, const char *format,
			    const fg_options *options, char **data, size_t *size, fg_error *error)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;
	fg_call call;
	fg_status status = fg_call_begin(&call, error);

	*data = NULL;
	*size = 0;
	if (status == FG_OK)
		status = fill(writer, subject, format, options, &output, error);
	fg_buffer_add_char(&output.buffer, '\0');
	if (status == FG_OK && output.buffer.failed)
		status = fg_fail_memory(error);
	if (status == FG_OK) {
		*data = output.buffer.data;
		*size = output.buffer.len - 1;
		output.buffer = (fg_buffer){0};
	}
	fg_output_discard(&output);
	return fg_call_end(&call, status);
}
