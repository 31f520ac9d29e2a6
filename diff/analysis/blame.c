#include "diff/analysis/blame.h"

#include <math.h>
#include <stdlib.h>

#include "diff/analysis/sparse.h"
#include "lib/profile/outline.h"

/* A caller is excused if one blamed callee has this much of its change, or all of them this much.
 */
#define EXPLAINED_BY_ONE 0.5
#define EXPLAINED_BY_ALL 0.75
/* Unless the rest of it changed at this much of the same rate: then it calls them all more. */
#define EVEN_RATE 0.5
/* It is also excused if less than this much of its change is a change in work done anywhere. */
#define LEAST_REAL_SHARE 0.5

typedef struct suspect {
	fg_finding *finding;
	double weight;
	uint32_t depth;
} suspect;

/* A node's place in a listing where its descendants follow it. */
typedef struct place {
	uint32_t node, depth;
	uint32_t end;	     /* The first place after its descendants. */
	uint32_t next_stack; /* The first place from here on at which a stack ends. */
} place;

typedef struct inquiry {
	fg_comparison *c;
	fg_judgement judgement;
	place *places;		/* One more than there are nodes. */
	fg_groups uses;		/* The places of each function. */
	fg_marks blamed;	/* The places of the functions blamed so far. */
	double *overall;	/* By function: the change of its self weight. */
	fg_sums inside;		/* The same, in the suspect's stacks alone. */
	fg_sums explained;	/* By function: the change in the suspect's stacks that it has. */
	double weight, unowned; /* Of the suspect's stacks: all, and outside its blamed callees. */
} inquiry;

static uint32_t function_at(const inquiry *q, size_t at)
{
	return q->c->profile->nodes[q->places[at].node].frame;
}

static bool place_nodes(inquiry *q)
{
	const fg_profile *profile = q->c->profile;
	const uint32_t count = (uint32_t)profile->node_count;
	/* By node: the size of its subtree, and once it is placed, its next child's place. */
	uint32_t *room = calloc(count, sizeof *room);

	if (!room)
		return false;
	for (uint32_t node = count - 1; node > FG_ROOT; node--)
		room[profile->nodes[node].parent] += ++room[node];
	room[FG_ROOT] = 1;
	for (uint32_t node = 1; node < count; node++) {
		uint32_t *free_place = &room[profile->nodes[node].parent];
		const uint32_t at = *free_place;

		*free_place += room[node];
		q->places[at] = (place){.node = node, .end = *free_place};
		room[node] = at + 1;
	}
	q->places[count].next_stack = count;
	for (uint32_t at = count - 1; at > 0; at--) {
		place *here = &q->places[at];

		here->next_stack = profile->ends_stack[here->node] ? at : here[1].next_stack;
		fg_groups_add(&q->uses, function_at(q, at), at);
	}
	/* From here on it holds depths. */
	room[FG_ROOT] = 0;
	for (place *here = q->places + 1; here < q->places + count; here++)
		here->depth = room[here->node] = room[profile->nodes[here->node].parent] + 1;
	free(room);
	return true;
}

static double change_at(const inquiry *q, uint32_t node)
{
	return fg_tally_growth(&q->c->tally, node) * (q->judgement == FG_SLOWER ? 1 : -1);
}

static bool is_blamed(const inquiry *q, uint32_t function, fg_basis basis)
{
	return q->c->findings[function].judgements[basis] == q->judgement;
}

/* `owner` is the outermost blamed callee on the way to the stack's end, or FG_NONE. */
static void count_stack(inquiry *q, uint32_t node, uint32_t owner)
{
	const fg_profile *profile = q->c->profile;
	const uint32_t function = profile->nodes[node].frame;

	if (q->c->findings[function].judgements[FG_SELF] == FG_MOVED)
		return;
	fg_sums_add(&q->inside, function, change_at(q, node));
	if (owner == FG_NONE && is_blamed(q, function, FG_SELF))
		owner = function;
	if (owner != FG_NONE)
		fg_sums_add(&q->explained, owner, change_at(q, node));

	const double smaller =
		fg_weight_value(profile->columns[q->judgement == FG_FASTER].self[node]);

	q->weight += smaller;
	q->unowned += owner == FG_NONE ? smaller : 0;
}

/* Visits only the ends of the stacks through `top`, and not the frames on the way. */
static void follow_stacks(inquiry *q, uint32_t top)
{
	const place *places = q->places;
	size_t callee = fg_marks_next(&q->blamed, top);

	for (uint32_t at = places[top].next_stack; at < places[top].end;
	     at = places[at + 1].next_stack) {
		while (callee <= at && places[callee].end <= at)
			callee = fg_marks_next(&q->blamed, places[callee].end);
		count_stack(q, places[at].node, callee <= at ? function_at(q, callee) : FG_NONE);
	}
}

static bool is_excused(inquiry *q, uint32_t suspected)
{
	double change = 0, real = 0, by_all = 0, by_one = 0;

	fg_sums_clear(&q->inside);
	fg_sums_clear(&q->explained);
	q->weight = q->unowned = 0;
	for (uint32_t at = q->uses.first[suspected]; at; at = q->uses.next[at])
		if (q->c->tally.is_outermost[q->places[at].node])
			follow_stacks(q, at);
	for (size_t i = 0; i < q->inside.count; i++) {
		const uint32_t function = q->inside.keys[i];

		change += q->inside.values[function];
		real += fmax(0, fmin(q->inside.values[function], q->overall[function]));
	}
	for (size_t i = 0; i < q->explained.count; i++) {
		by_all += q->explained.values[q->explained.keys[i]];
		by_one = fmax(by_one, q->explained.values[q->explained.keys[i]]);
	}

	const double rest = q->weight > 0 ? q->unowned / q->weight : 0;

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
	size_t count = 0;

	memset(suspects, 0, profile->frame_count * sizeof *suspects);
	for (uint32_t at = 1; at < profile->node_count; at++) {
		suspect *s = &suspects[function_at(q, at)];

		if (q->places[at].depth > s->depth)
			s->depth = q->places[at].depth;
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

static void hold_inquiry(inquiry *q, suspect *suspects)
{
	const fg_profile *profile = q->c->profile;
	const size_t count = list_suspects(q, suspects);

	memset(q->overall, 0, profile->frame_count * sizeof *q->overall);
	for (uint32_t node = 1; node < profile->node_count; node++)
		q->overall[profile->nodes[node].frame] += change_at(q, node);
	for (size_t i = 0; i < count; i++)
		suspects[i].finding->judgements[FG_TOTAL] = FG_UNCLEAR;
	fg_marks_clear(&q->blamed);
	for (size_t i = 0; i < count; i++) {
		fg_finding *finding = suspects[i].finding;

		if (is_excused(q, finding->function))
			continue;
		finding->judgements[FG_TOTAL] = q->judgement;
		for (uint32_t at = q->uses.first[finding->function]; at; at = q->uses.next[at])
			fg_marks_add(&q->blamed, at);
	}
}

fg_status fg_blame_assign(fg_comparison *c, fg_error *error)
{
	const size_t functions = c->profile->frame_count + 1, nodes = c->profile->node_count;
	inquiry q = {.c = c,
		     .judgement = FG_SLOWER,
		     .places = calloc(nodes + 1, sizeof *q.places),
		     .overall = calloc(functions, sizeof *q.overall)};
	suspect *suspects = calloc(functions, sizeof *suspects);
	const bool made = q.places && q.overall && suspects &&
			  fg_groups_make(&q.uses, functions, nodes) &&
			  fg_marks_make(&q.blamed, nodes) && fg_sums_make(&q.inside, functions) &&
			  fg_sums_make(&q.explained, functions) && place_nodes(&q);

	for (; made && q.judgement <= FG_FASTER; q.judgement++)
		hold_inquiry(&q, suspects);
	free(q.places);
	fg_groups_free(&q.uses);
	fg_marks_free(&q.blamed);
	free(q.overall);
	fg_sums_free(&q.inside);
	fg_sums_free(&q.explained);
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
