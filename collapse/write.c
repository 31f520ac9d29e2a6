#include "collapse/write.h"

#include "lib/base/any_case.h"
#include "lib/base/array.h"
#include "lib/cli/values.h"
#include "lib/export/export.h"

static fg_status set_format(void *field, const char *text, fg_error *error)
{
	int chosen;
	const fg_status status =
		fg_value_choose(text, FG_LIST("folded", "pprof", "speedscope"), &chosen, error);

	if (status == FG_OK)
		*(fg_write_format *)field = (fg_write_format)(FG_WRITE_FOLDED + chosen);
	return status;
}

const fg_option fg_write_option_table[] = {
	{"format", 0, "FORMAT", set_format, offsetof(fg_write_options, format),
	 "what to write: folded (the default), pprof or speedscope; also chosen by -o FILE.pb.gz "
	 "and -o FILE.json"},
	{0},
};

static fg_write_format format_of_path(const char *path)
{
	static const struct {
		const char *ending;
		fg_write_format format;
	} endings[] = {
		{".pb.gz", FG_WRITE_PPROF},	{".pb", FG_WRITE_PPROF},
		{".pprof", FG_WRITE_PPROF},	{".pprof.gz", FG_WRITE_PPROF},
		{".json", FG_WRITE_SPEEDSCOPE}, {".speedscope", FG_WRITE_SPEEDSCOPE},
	};
	const size_t length = strlen(path);

	for (size_t i = 0; i < FG_COUNT_OF(endings); i++) {
		const size_t tail = strlen(endings[i].ending);

		if (length >= tail && fg_any_case_equal(fg_str_of(path + length - tail),
							fg_str_of(endings[i].ending)))
			return endings[i].format;
	}
	return FG_WRITE_FOLDED;
}

fg_status fg_write_options_settle(fg_write_options *options, const char *path, fg_error *error)
{
	if (options->format == FG_WRITE_UNCHOSEN)
		options->format = format_of_path(path ? path : "");
	if (options->format == FG_WRITE_PPROF && fg_output_is_terminal(path))
		return fg_fail(error, FG_BAD_INPUT,
			       "pprof is binary, and the output is a terminal; add -o FILE.pb.gz");
	return FG_OK;
}

fg_status fg_write_profile(const fg_profile *profile, const fg_write_options *options,
			   const fg_notes *notes, fg_output *output, fg_error *error)
{
	if (options->format == FG_WRITE_PPROF)
		return fg_pprof_write(profile, notes, output, error);
	if (options->format == FG_WRITE_SPEEDSCOPE)
		return fg_speedscope_write(profile, output, error);
	return fg_folded_write(profile, options->header, output, error);
}
