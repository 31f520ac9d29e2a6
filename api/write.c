/* The public functions that draw or export a profile. */
#include "collapse/write.h"
#include "api/deliver.h"
#include "api/profile.h"
#include "render/render.h"
#include "render/selection.h"

static fg_status write_profile(const void *subject, int format, const fg_options *options,
			       fg_output *output, fg_error *error)
{
	const fg_profile *profile = subject;

	if (format >= FG_FORMAT_NONE) {
		const fg_write_options export = {
			.format = (fg_write_format)(FG_WRITE_FOLDED + format - FG_FORMAT_NONE),
			.header = options->header};
		fg_profile *based;
		fg_status status =
			fg_selection_for_export(&profile, &options->render, &based, error);

		if (status == FG_OK)
			status = fg_write_profile(profile, &export, &options->notes, output, error);
		fg_profile_free(based);
		return status;
	}
	if (options->render.flamechart && profile->timeline.count == 0)
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "flamechart needs a profile that was read with that option too");
	return fg_render(profile, &options->render, (fg_format)format, output, &options->notes,
			 error);
}

static const char *const formats[] = {FG_FORMAT_NAMES, "folded", "pprof", "speedscope", NULL};
static const fg_writer writer = {formats, write_profile};

fg_status fg_profile_write(const fg_profile *profile, const char *format, const fg_options *options,
			   const char *path, fg_error *error)
{
	return fg_deliver_file(&writer, profile, format, options, path, error);
}

fg_status fg_profile_write_memory(const fg_profile *profile, const char *format,
				  const fg_options *options, char **data, size_t *size,
				  fg_error *error)
{
	return fg_deliver_memory(&writer, profile, format, options, data, size, error);
}
