#include "diff/blame.h"

#include <math.h>
#include <stdlib.h>

#include "lib/profile/outline.h"

/* A caller is excused if one blamed callee has this much of its change, or all of them this much.
 */
#define EXPLAINED_BY_ONE 0.5
#define EXPLAINED_BY_ALL 0.75
/* Unless the rest of it changed at this much of the same rate: then it calls them all more. */
#define EVEN_RATE 0.5
/* It is also excused if less than this much of its change is a change in work done anywhere. */
#define LEAST_REAL_SHARE 0.5

#define OUTSIDE (FG_NONE - 1)

typedef struct suspect {
	fg_finding *finding;
	double weight;
	uint32_t depth;
} suspect;

typedef struct inquiry {
	fg_comparison *c;
	fg_judgement judgement;
	uint32_t *owners;  /* By node: the blamed callee that has the stack, FG_NONE or OUTSIDE. */
	double *overall;   /* By function: the change of its self weight. */
	double *inside;	   /* The same, in the suspect's stacks alone. */
	double *explained; /* By function: the change in the suspect's stacks that it has. */
} inquiry;

static double change_at(const inquiry *q, uint32_t node)
{
	return fg_tally_growth(&q->c->tally, node) * (q->judgement == FG_SLOWER ? 1 : -1);
}

static bool is_blamed(const inquiry *q, uint32_t function, fg_basis basis)
{
	return q->c->findings[function].judgements[basis] == q->judgement;
}

/* Returns the share of the suspect's weight that is outside its blamed callees. */
static double follow_stacks(const inquiry *q, uint32_t suspected)
{
	const fg_profile *profile = q->c->profile;
	double weight = 0, unowned = 0;

	memset(q->inside, 0, profile->frame_count * sizeof *q->inside);
	memset(q->explained, 0, profile->frame_count * sizeof *q->explained);
	q->owners[FG_ROOT] = OUTSIDE;
	for (uint32_t node = 1; node < profile->node_count; node++) {
		const uint32_t function = profile->nodes[node].frame;
		uint32_t owner = q->owners[profile->nodes[node].parent];

		if (owner == OUTSIDE && function == suspected)
			owner = FG_NONE;
		else if (owner == FG_NONE && function != suspected &&
			 is_blamed(q, function, FG_TOTAL))
			owner = function;
		q->owners[node] = owner;
		if (owner == OUTSIDE || q->c->findings[function].judgements[FG_SELF] == FG_MOVED)
			continue;
		q->inside[function] += change_at(q, node);
		if (owner == FG_NONE && is_blamed(q, function, FG_SELF))
			owner = function;
		if (owner != FG_NONE)
			q->explained[owner] += change_at(q, node);

		const double smaller =
			fg_weight_value(profile->columns[q->judgement == FG_FASTER].self[node]);

		weight += smaller;
		unowned += owner == FG_NONE ? smaller : 0;
	}
	return weight > 0 ? unowned / weight : 0;
}

static bool is_excused(const inquiry *q, uint32_t suspected)
{
	double change = 0, real = 0, by_all = 0, by_one = 0;
	const double rest = follow_stacks(q, suspected);

	for (size_t function = 0; function < q->c->profile->frame_count; function++) {
		change += q->inside[function];
		real += fmax(0, fmin(q->inside[function], q->overall[function]));
		by_all += q->explained[function];
		by_one = fmax(by_one, q->explained[function]);
	}
	return by_one >= EXPLAINED_BY_ONE * change ||
	       (by_all >= EXPLAINED_BY_ALL * change &&
		change - by_all < EVEN_RATE * rest * change) ||
	       real < LEAST_REAL_SHARE * change;
}

/* Callees before their callers: lighter first, and deeper first within a chain. */
static int compare_suspects(const void *left, const void *right)
{
	const suspect *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight < b->weight ? -1 : 1;
	if (a->depth != b->depth)
		return a->depth > b->depth ? -1 : 1;
	return fg_str_compare(a->finding->name, b->finding->name);
}

/* `suspects` has room for every function. */
static size_t list_suspects(const inquiry *q, suspect *suspects)
{
	const fg_profile *profile = q->c->profile;
	uint32_t *depths = q->owners;
	size_t count = 0;

	memset(suspects, 0, profile->frame_count * sizeof *suspects);
	depths[FG_ROOT] = 0;
	for (uint32_t node = 1; node < profile->node_count; node++) {
		suspect *s = &suspects[profile->nodes[node].frame];

		depths[node] = depths[profile->nodes[node].parent] + 1;
		if (depths[node] > s->depth)
			s->depth = depths[node];
	}
	for (uint32_t function = 0; function < profile->frame_count; function++) {
		if (q->c->findings[function].judgements[FG_TOTAL] != q->judgement)
			continue;
		const fg_change total = fg_tally_change(&q->c->tally, function, FG_TOTAL, false);

		suspects[count++] = (suspect){&q->c->findings[function], total.before + total.after,
					      suspects[function].depth};
	}
	qsort(suspects, count, sizeof *suspects, compare_suspects);
	return count;
}

static void hold_inquiry(const inquiry *q, suspect *suspects)
{
	const fg_profile *profile = q->c->profile;
	const size_t count = list_suspects(q, suspects);

	memset(q->overall, 0, profile->frame_count * sizeof *q->overall);
	for (uint32_t node = 1; node < profile->node_count; node++)
		q->overall[profile->nodes[node].frame] += change_at(q, node);
	for (size_t i = 0; i < count; i++)
		suspects[i].finding->judgements[FG_TOTAL] = FG_UNCLEAR;
	for (size_t i = 0; i < count; i++)
		if (!is_excused(q, suspects[i].finding->function))
			suspects[i].finding->judgements[FG_TOTAL] = q->judgement;
}

fg_status fg_blame_assign(fg_comparison *c, fg_error *error)
{
	const size_t functions = c->profile->frame_count + 1;
	inquiry q = {c,
		     FG_SLOWER,
		     calloc(c->profile->node_count, sizeof *q.owners),
		     calloc(functions, sizeof(double)),
		     calloc(functions, sizeof(double)),
		     calloc(functions, sizeof(double))};
	suspect *suspects = calloc(functions, sizeof *suspects);
	const bool made = q.owners && q.overall && q.inside && q.explained && suspects;

	for (; made && q.judgement <= FG_FASTER; q.judgement++)
		hold_inquiry(&q, suspects);
	free(q.owners);
	free(q.overall);
	free(q.inside);
	free(q.explained);
	free(suspects);
	return made ? FG_OK : fg_fail_memory(error);
}

fg_status fg_blame_find_paths(fg_comparison *c, fg_error *error)
{
	const fg_profile *profile = c->profile;
	fg_weight *const totals[2] = {fg_profile_totals(profile, 0), fg_profile_totals(profile, 1)};
	fg_outline by_name; /* So that the order of the input settles no tie. */
	const bool made =
		fg_outline_make(&by_name, profile, NULL, error) == FG_OK && totals[0] && totals[1];

	for (size_t row = 1; made && row < by_name.count; row++) {
		const uint32_t node = by_name.rows[row].node;
		fg_finding *finding = &c->findings[profile->nodes[node].frame];
		const bool by_self = finding->basis == FG_SELF;
		const double change =
			fg_weight_value(by_self ? profile->columns[1].self[node]
						: totals[1][node]) -
			fg_weight_value(by_self ? profile->columns[0].self[node] : totals[0][node]);
		const double whole = finding->estimate.after - finding->estimate.before;
		const double share = whole != 0 ? change / whole : NAN;

		if (finding->path == FG_ROOT ||
		    ((by_self || c->tally.is_outermost[node]) && share > finding->path_share)) {
			finding->path = node;
			finding->path_share = share;
		}
	}
	fg_outline_free(&by_name);
	free(totals[0]);
	free(totals[1]);
	return made ? FG_OK : fg_fail_memory(error);
}
