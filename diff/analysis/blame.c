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

/* A node in a preorder listing of the tree, where its descendants follow it. */
typedef struct preorder_node {
	uint32_t node, depth;
	uint32_t end;	     /* The first index after its descendants. */
	uint32_t next_stack; /* The first index from here on at which a stack ends. */
} preorder_node;

typedef struct blame_search {
	fg_comparison *c;
	fg_judgement judgement;
	preorder_node *preorder; /* One more than there are nodes. */
	fg_groups uses;		 /* The indexes of each function. */
	fg_marks blamed;	 /* The indexes of the functions blamed so far. */
	double *overall;	 /* By function: the change of its self weight. */
	fg_sums inside;		 /* The same, in the suspect's stacks alone. */
	fg_sums explained;	 /* By function: the change in the suspect's stacks that it has. */
	double weight, unowned;	 /* Of the suspect's stacks: all, and outside its blamed callees. */
} blame_search;

static uint32_t function_at(const blame_search *s, size_t at)
{
	return s->c->profile->nodes[s->preorder[at].node].frame;
}

static bool list_in_preorder(blame_search *s)
{
	const fg_profile *profile = s->c->profile;
	const uint32_t count = (uint32_t)profile->node_count;
	/* By node: the size of its subtree, and once it is listed, its next child's index. */
	uint32_t *room = calloc(count, sizeof *room);

	if (!room)
		return false;
	for (uint32_t node = count - 1; node > FG_ROOT; node--)
		room[profile->nodes[node].parent] += ++room[node];
	room[FG_ROOT] = 1;
	for (uint32_t node = 1; node < count; node++) {
		uint32_t *next_index = &room[profile->nodes[node].parent];
		const uint32_t at = *next_index;

		*next_index += room[node];
		s->preorder[at] = (preorder_node){.node = node, .end = *next_index};
		room[node] = at + 1;
	}
	s->preorder[count].next_stack = count;
	for (uint32_t at = count - 1; at > 0; at--) {
		preorder_node *here = &s->preorder[at];

		here->next_stack = profile->ends_stack[here->node] ? at : here[1].next_stack;
		fg_groups_add(&s->uses, function_at(s, at), at);
	}
	/* From here on it holds depths. */
	room[FG_ROOT] = 0;
	for (preorder_node *here = s->preorder + 1; here < s->preorder + count; here++)
		here->depth = room[here->node] = room[profile->nodes[here->node].parent] + 1;
	free(room);
	return true;
}

static double change_at(const blame_search *s, uint32_t node)
{
	return fg_tally_growth(&s->c->tally, node) * (s->judgement == FG_SLOWER ? 1 : -1);
}

static bool is_blamed(const blame_search *s, uint32_t function, fg_basis basis)
{
	return s->c->findings[function].judgements[basis] == s->judgement;
}

/* `owner` is the outermost blamed callee on the way to the stack's end, or FG_NONE. */
static void count_stack(blame_search *s, uint32_t node, uint32_t owner)
{
	const fg_profile *profile = s->c->profile;
	const uint32_t function = profile->nodes[node].frame;

	if (s->c->findings[function].judgements[FG_SELF] == FG_MOVED)
		return;
	fg_sums_add(&s->inside, function, change_at(s, node));
	if (owner == FG_NONE && is_blamed(s, function, FG_SELF))
		owner = function;
	if (owner != FG_NONE)
		fg_sums_add(&s->explained, owner, change_at(s, node));

	const double smaller =
		fg_weight_value(profile->columns[s->judgement == FG_FASTER].self[node]);

	s->weight += smaller;
	s->unowned += owner == FG_NONE ? smaller : 0;
}

/* Visits only the ends of the stacks through `top`, and not the frames on the way. */
static void follow_stacks(blame_search *s, uint32_t top)
{
	const preorder_node *preorder = s->preorder;
	size_t callee = fg_marks_next(&s->blamed, top);

	for (uint32_t at = preorder[top].next_stack; at < preorder[top].end;
	     at = preorder[at + 1].next_stack) {
		while (callee <= at && preorder[callee].end <= at)
			callee = fg_marks_next(&s->blamed, preorder[callee].end);
		count_stack(s, preorder[at].node, callee <= at ? function_at(s, callee) : FG_NONE);
	}
}

static bool is_excused(blame_search *s, uint32_t suspected)
{
	double change = 0, real = 0, by_all = 0, by_one = 0;

	fg_sums_clear(&s->inside);
	fg_sums_clear(&s->explained);
	s->weight = s->unowned = 0;
	for (uint32_t at = s->uses.first[suspected]; at; at = s->uses.next[at])
		if (s->c->tally.is_outermost[s->preorder[at].node])
			follow_stacks(s, at);
	for (size_t i = 0; i < s->inside.count; i++) {
		const uint32_t function = s->inside.keys[i];

		change += s->inside.values[function];
		real += fmax(0, fmin(s->inside.values[function], s->overall[function]));
	}
	for (size_t i = 0; i < s->explained.count; i++) {
		by_all += s->explained.values[s->explained.keys[i]];
		by_one = fmax(by_one, s->explained.values[s->explained.keys[i]]);
	}

	const double rest = s->weight > 0 ? s->unowned / s->weight : 0;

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
static size_t list_suspects(const blame_search *s, suspect *suspects)
{
	const fg_profile *profile = s->c->profile;
	size_t count = 0;

	memset(suspects, 0, profile->frame_count * sizeof *suspects);
	for (uint32_t at = 1; at < profile->node_count; at++) {
		suspect *entry = &suspects[function_at(s, at)];

		if (s->preorder[at].depth > entry->depth)
			entry->depth = s->preorder[at].depth;
	}
	for (uint32_t function = 0; function < profile->frame_count; function++) {
		if (s->c->findings[function].judgements[FG_TOTAL] != s->judgement)
			continue;
		const fg_change total = fg_tally_change(&s->c->tally, function, FG_TOTAL, false);

		suspects[count++] = (suspect){&s->c->findings[function], total.before + total.after,
					      suspects[function].depth};
	}
	qsort(suspects, count, sizeof *suspects, compare_suspects);
	return count;
}

static void blame_in_direction(blame_search *s, suspect *suspects)
{
	const fg_profile *profile = s->c->profile;
	const size_t count = list_suspects(s, suspects);

	memset(s->overall, 0, profile->frame_count * sizeof *s->overall);
	for (uint32_t node = 1; node < profile->node_count; node++)
		s->overall[profile->nodes[node].frame] += change_at(s, node);
	for (size_t i = 0; i < count; i++)
		suspects[i].finding->judgements[FG_TOTAL] = FG_UNCLEAR;
	fg_marks_clear(&s->blamed);
	for (size_t i = 0; i < count; i++) {
		fg_finding *finding = suspects[i].finding;

		if (is_excused(s, finding->function))
			continue;
		finding->judgements[FG_TOTAL] = s->judgement;
		for (uint32_t at = s->uses.first[finding->function]; at; at = s->uses.next[at])
			fg_marks_add(&s->blamed, at);
	}
}

fg_status fg_blame_assign(fg_comparison *c, fg_error *error)
{
	const size_t functions = c->profile->frame_count + 1, nodes = c->profile->node_count;
	blame_search s = {.c = c,
			  .judgement = FG_SLOWER,
			  .preorder = calloc(nodes + 1, sizeof *s.preorder),
			  .overall = calloc(functions, sizeof *s.overall)};
	suspect *suspects = calloc(functions, sizeof *suspects);
	const bool made = s.preorder && s.overall && suspects &&
			  fg_groups_make(&s.uses, functions, nodes) &&
			  fg_marks_make(&s.blamed, nodes) && fg_sums_make(&s.inside, functions) &&
			  fg_sums_make(&s.explained, functions) && list_in_preorder(&s);

	for (; made && s.judgement <= FG_FASTER; s.judgement++)
		blame_in_direction(&s, suspects);
	free(s.preorder);
	fg_groups_free(&s.uses);
	fg_marks_free(&s.blamed);
	free(s.overall);
	fg_sums_free(&s.inside);
	fg_sums_free(&s.explained);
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
