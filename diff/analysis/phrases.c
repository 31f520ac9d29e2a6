#include "diff/analysis/phrases.h"

#include <math.h>
#include <stdlib.h>

#include "lib/names/names.h"
#include "lib/profile/path.h"

#define LONGEST_NAME 90
#define LONGEST_NAME_IN_PATH 40
/* A long path keeps its start, which is the user's own code, and its end. */
#define PATH_START 5
#define PATH_END 4
/* A caller that holds this much of the run tells nothing. */
#define TRUNK_SHARE 0.97

const char *fg_judgement_name(fg_judgement judgement)
{
	static const char *const names[] = {"unclear", "slower", "faster", "moved", "with-program"};

	return names[judgement];
}

void fg_phrase_name(fg_buffer *out, fg_str name)
{
	fg_name_write_within(out, name, LONGEST_NAME);
}

static void add_signed(fg_buffer *out, double value, const fg_unit *unit)
{
	fg_buffer_add_char(out, value < 0 ? '-' : '+');
	fg_amount_write_estimate(out, fabs(value), unit);
}

void fg_phrase_growth(fg_buffer *out, const fg_estimate *estimate, const fg_unit *unit)
{
	add_signed(out, estimate->after - estimate->before, unit);
	if (estimate->before > 0)
		fg_buffer_printf(out, ", %+.1f%%", (estimate->after / estimate->before - 1) * 100);
	else if (estimate->after > 0)
		fg_buffer_add_text(out, ", new");
}

static void add_sides(fg_buffer *out, const fg_estimate *estimate, const fg_unit *unit)
{
	const fg_unit unnamed = fg_unit_unnamed(unit);

	fg_amount_write_estimate(out, estimate->before, &unnamed);
	fg_buffer_add_text(out, " → ");
	fg_amount_write_estimate(out, estimate->after, unit);
	fg_buffer_add_text(out, ", ");
	fg_phrase_growth(out, estimate, &unnamed);
}

void fg_phrase_finding(fg_buffer *out, const fg_comparison *c, const fg_finding *finding)
{
	const fg_unit unnamed = fg_unit_unnamed(&c->unit);

	fg_buffer_add_text(out, finding->basis == FG_SELF ? "self " : "with callees ");
	add_sides(out, &finding->estimate, &c->unit);
	if (isnan(finding->estimate.low))
		return;
	fg_buffer_printf(out, " (%g%% interval ", (1 - c->options->alpha) * 100);
	add_signed(out, finding->estimate.low, &unnamed);
	fg_buffer_add_text(out, " to ");
	add_signed(out, finding->estimate.high, &unnamed);
	fg_buffer_add_char(out, ')');
}

void fg_phrase_program(fg_buffer *out, const fg_comparison *c)
{
	const fg_estimate *program = &c->program;

	fg_buffer_add_text(out, "Whole program: ");
	if (c->options->normalize) {
		add_sides(out,
			  &(fg_estimate){
				  .before = fg_weight_value(c->source->measures[0].scaled_from),
				  .after = program->after},
			  &c->unit);
		fg_buffer_add_text(out, "; not judged, since shares are compared.");
		return;
	}
	add_sides(out, program, &c->unit);
	if (isnan(program->low))
		fg_buffer_add_text(out, "; not judged, since a run weighs nothing.");
	else
		fg_buffer_printf(out, " (could be %+.1f%% to %+.1f%%): %s.",
				 program->low / program->before * 100,
				 program->high / program->before * 100,
				 c->program_judgement == FG_UNCLEAR
					 ? "no clear change"
					 : fg_judgement_name(c->program_judgement));
}

void fg_phrase_setting(fg_buffer *out, const fg_comparison *c)
{
	const size_t before = c->tally.before_runs;
	const char *event = c->source->measures[1].event;

	fg_buffer_printf(out, "%zu run%s before and %zu after%s%s · %s", before,
			 before == 1 ? "" : "s", c->tally.run_count - before, *event ? " · " : "",
			 event,
			 c->options->normalize ? "shares: before is scaled to the total of after"
					       : "absolute weights");
	if (c->tally.run_count > 2)
		fg_buffer_add_text(out, ", as means per run");
	fg_phrase_sides(out, c->options);
}

void fg_phrase_sides(fg_buffer *out, const fg_diff_options *options)
{
	for (int side = 0; side < 2; side++) {
		const char *name = fg_diff_side_name(options, side);

		if (*name)
			fg_buffer_printf(out, "%s%s: %s", out->len > 0 ? " · " : "",
					 side ? "after" : "before", name);
	}
}

void fg_phrase_stack(fg_buffer *out, const fg_profile *profile, uint32_t node)
{
	size_t depth;
	uint32_t *frames = fg_profile_path(profile, node, &depth);

	out->failed |= !frames;
	for (size_t i = 0; frames && i < depth; i++) {
		fg_buffer_add_text(out, i > 0 ? ";" : "");
		fg_buffer_add(out, fg_profile_frame_text(profile, frames[i]).name);
	}
	free(frames);
}

static bool is_trunk(const fg_comparison *c, uint32_t function)
{
	return fg_tally_change(&c->tally, function, FG_TOTAL, false).after >=
	       TRUNK_SHARE * c->program.after;
}

void fg_phrase_path(fg_buffer *out, const fg_comparison *c, uint32_t node)
{
	size_t depth, first = 0;
	uint32_t *frames = fg_profile_path(c->profile, node, &depth);

	out->failed |= !frames;
	while (frames && depth - first > PATH_END + 1 && is_trunk(c, frames[first + 1]))
		first++;
	fg_buffer_add_text(out, first > 0 ? "… → " : "");
	for (size_t i = first; frames && i < depth; i++) {
		if (i == first + PATH_START && depth - i > PATH_END + 1) {
			fg_buffer_add_text(out, "… → ");
			i = depth - PATH_END;
		}
		fg_name_write_within(out, fg_profile_frame_text(c->profile, frames[i]).name,
				     LONGEST_NAME_IN_PATH);
		fg_buffer_add_text(out, i + 1 < depth ? " → " : "");
	}
	free(frames);
}

void fg_phrase_budget(fg_buffer *out, const fg_budget *budget, const fg_unit *unit)
{
	fg_buffer_add_text(out, budget->exceeded ? "Over budget: "
				: budget->in_doubt
					? "Budget in doubt, since part of a recording is missing: "
					: "Within budget: ");
	fg_phrase_name(out, fg_str_of(budget->text));
	fg_buffer_add_text(out, " is at ");
	fg_amount_write_percent(out, budget->share, 2);
	fg_buffer_add_text(out, " (");
	fg_amount_write_estimate(out, budget->weight, unit);
	fg_buffer_add_text(out, ").");
}
