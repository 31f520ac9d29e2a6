#include "collapse/formats/expansion.h"

enum {
	ALWAYS_ALLOWED = 64 << 20 /* Whatever the size of the file. */
};

bool fg_expansion_renew(fg_expansion *expansion)
{
	fg_reading *reading = expansion->reading;

	if (__builtin_mul_overflow(reading->input->decoded,
				   fg_limits_most(&reading->options->limits, FG_LIMIT_RATIO),
				   &expansion->allowed))
		expansion->allowed = UINT64_MAX;
	if (expansion->allowed < ALWAYS_ALLOWED)
		expansion->allowed = ALWAYS_ALLOWED;
	if (expansion->spent <= expansion->allowed)
		return true;
	reading->guard.passed = true;
	reading->guard.limit = FG_LIMIT_RATIO;
	return false;
}

uint32_t fg_expansion_frame(fg_expansion *expansion, fg_builder *builder,
			    const fg_location *location)
{
	const uint64_t bytes = FG_EXPANSION_STEP + location->name.len + location->module.len +
			       location->file.len + location->build_id.len;

	return fg_expansion_spend(expansion, bytes) ? fg_builder_frame(builder, location) : FG_NONE;
}
