/* A function that only one side has is a guest of its nearest caller that both have, its host.
 * Weight has only moved if the host and its guests together weigh about what they did. */
#include "diff/lookalikes.h"

#include <math.h>
#include <stdlib.h>

#define MOST_LEFT_OVER (1.0 / 3)
#define LEAST_HINTED_SHARE 0.005
#define LEAST_HINTED_SAMPLES 8
#define MOST_HINTS 10
#define SHOWN_NAME 200

enum {
	GONE,
	NEW,
	STAYING
};

typedef struct household {
	double guests[2];   /* Self weight of the gone and the new functions. */
	double branches[2]; /* The same with their callees. */
	uint32_t largest[2];
	double largest_weight[2];
	double own_change;
	bool only_moved;
} household;

typedef struct census {
	fg_comparison *c;
	uint8_t *presence;     /* By function. */
	uint32_t *hosts;       /* By node: a function, or frame_count for the root. */
	household *households; /* By host. */
	double *unexplained;   /* By function: a guest's self weight in households that changed. */
	fg_weight *totals[2];
} census;

static double weight_on(const census *s, int side, fg_weight weight)
{
	return fg_weight_value(weight) * (side == GONE ? s->c->tally.drift_ratio : 1);
}

static void count_households(const census *s)
{
	const fg_profile *profile = s->c->profile;

	for (uint32_t function = 0; function < profile->frame_count; function++) {
		const fg_change total = fg_tally_change(&s->c->tally, function, FG_TOTAL, false);
		const bool is_cut =
			fg_str_equal(s->c->findings[function].name, FG_STR(FG_TRUNCATED));

		s->presence[function] = is_cut		    ? STAYING
					: total.after == 0  ? GONE
					: total.before == 0 ? NEW
							    : STAYING;
	}
	s->hosts[FG_ROOT] = (uint32_t)profile->frame_count;
	for (uint32_t node = 1; node < profile->node_count; node++) {
		const uint32_t function = profile->nodes[node].frame,
			       parent = profile->nodes[node].parent;
		const int side = s->presence[function];

		s->hosts[node] = side == STAYING ? function : s->hosts[parent];

		household *home = &s->households[s->hosts[node]];

		if (side == STAYING) {
			home->own_change += fg_tally_growth(&s->c->tally, node);
			continue;
		}
		home->guests[side] += weight_on(s, side, profile->columns[side].self[node]);
		if (parent != FG_ROOT && s->presence[profile->nodes[parent].frame] != STAYING)
			continue;
		const double branch = weight_on(s, side, s->totals[side][node]);

		home->branches[side] += branch;
		if (branch > home->largest_weight[side]) {
			home->largest_weight[side] = branch;
			home->largest[side] = function;
		}
	}
}

static bool are_close(double a, double b)
{
	return fabs(a - b) <= MOST_LEFT_OVER * fmin(a, b);
}

static int shown_length(fg_str name)
{
	return name.len < SHOWN_NAME ? (int)name.len : SHOWN_NAME;
}

static void hint(const census *s, uint32_t subject, const char *what, uint32_t object)
{
	const fg_notes hints = fg_comparison_hints(s->c);
	const fg_str first = s->c->findings[subject].name, second = s->c->findings[object].name;

	if (s->c->hints.count < MOST_HINTS)
		fg_note(&hints, "%.*s seems %s %.*s.", shown_length(first), first.data, what,
			shown_length(second), second.data);
}

static void examine(const census *s, uint32_t host)
{
	const fg_tally *tally = &s->c->tally;
	const double least = fmax(LEAST_HINTED_SHARE * s->c->program.before,
				  LEAST_HINTED_SAMPLES * tally->raw_noise.periods[0]);
	const bool is_function = host < s->c->profile->frame_count;
	household *home = &s->households[host];
	const double gone = home->guests[GONE], arrived = home->guests[NEW];

	if (home->branches[GONE] >= least && are_close(home->branches[GONE], home->branches[NEW])) {
		hint(s, home->largest[GONE], "only to have been renamed to", home->largest[NEW]);
		home->only_moved = true;
	} else if (is_function && gone >= least && gone > arrived &&
		   are_close(gone, home->own_change + arrived)) {
		hint(s, home->largest[GONE], "only to have been inlined into", host);
		home->only_moved = true;
		s->c->findings[host].judgements[FG_SELF] = FG_MOVED;
	} else if (is_function && arrived >= least && arrived > gone &&
		   are_close(arrived, gone - home->own_change)) {
		hint(s, home->largest[NEW],
		     "only to have been split out of, or no longer inlined into,", host);
		home->only_moved = true;
		s->c->findings[host].judgements[FG_SELF] = FG_MOVED;
	}
}

/* A guest is excused if most of its weight is in households where weight only moved. */
static void excuse_guests(const census *s)
{
	const fg_profile *profile = s->c->profile;

	for (uint32_t node = 1; node < profile->node_count; node++) {
		const uint32_t function = profile->nodes[node].frame;
		const int side = s->presence[function];

		if (side != STAYING)
			s->unexplained[function] +=
				fg_weight_value(s->totals[side][node]) *
				(s->households[s->hosts[node]].only_moved ? -1 : 1);
	}
	for (uint32_t function = 0; function < profile->frame_count; function++) {
		fg_judgement *judgements = s->c->findings[function].judgements;

		if (s->unexplained[function] < 0) {
			judgements[FG_SELF] = FG_MOVED;
			judgements[FG_TOTAL] = FG_UNCLEAR;
		}
	}
}

fg_status fg_lookalikes_find(fg_comparison *c, fg_error *error)
{
	const fg_profile *profile = c->profile;
	const size_t functions = profile->frame_count + 1;
	const census s = {c,
			  calloc(functions, sizeof *s.presence),
			  calloc(profile->node_count, sizeof *s.hosts),
			  calloc(functions, sizeof *s.households),
			  calloc(functions, sizeof *s.unexplained),
			  {fg_profile_totals(profile, 0), fg_profile_totals(profile, 1)}};
	const bool made = s.presence && s.hosts && s.households && s.unexplained && s.totals[0] &&
			  s.totals[1];

	if (made) {
		count_households(&s);
		for (uint32_t host = 0; host < functions; host++)
			examine(&s, host);
		excuse_guests(&s);
	}
	free(s.presence);
	free(s.hosts);
	free(s.households);
	free(s.unexplained);
	free(s.totals[0]);
	free(s.totals[1]);
	return made ? FG_OK : fg_fail_memory(error);
}
