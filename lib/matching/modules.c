#include "lib/matching/modules.h"

#include <stdlib.h>

#include "lib/profile/transform.h"

enum {
	BEFORE = 1,
	AFTER = 2,
};

/* What a set of modules holds: nothing, the number of its only module plus one, or this. */
#define SEVERAL UINT32_MAX

#define LEAST_KEPT_SHARE 0.5

/* The sets are those of a function, and the rest is that of a function in one module. */
typedef struct frame_group {
	uint32_t only_before, only_after; /* Sets of modules. */
	uint16_t kinds;			  /* A bit for each. */
	uint8_t sides;
} frame_group;

typedef struct module_matcher {
	const fg_profile *pair;
	fg_frame *frames;		  /* By frame: what it becomes. */
	uint8_t *frame_sides;		  /* By frame. */
	uint32_t *function_of, *group_of; /* By frame. */
	frame_group *groups;
	uint32_t no_module;
} module_matcher;

static void add_to_set(uint32_t *set, uint32_t module)
{
	*set = *set == 0 || *set == module + 1 ? module + 1 : SEVERAL;
}

static bool has_one(uint32_t set)
{
	return set != 0 && set != SEVERAL;
}

static bool find_sides(module_matcher *m)
{
	const fg_profile *pair = m->pair;
	uint8_t *sides = calloc(pair->node_count, sizeof *sides);

	if (!sides)
		return false;
	for (size_t node = pair->node_count - 1; node > FG_ROOT; node--) {
		for (int side = 0; side < 2; side++)
			sides[node] |= !fg_weight_is_zero(pair->columns[side].self[node]) << side;
		sides[pair->nodes[node].parent] |= sides[node];
		m->frame_sides[pair->nodes[node].frame] |= sides[node];
	}
	free(sides);
	return true;
}

typedef struct group_key {
	uint32_t name, suffix, module;
} group_key;

static group_key key_of(const fg_frame *frame, bool by_module)
{
	return (group_key){frame->name, frame->suffixed ? frame->kind : 0,
			   by_module ? frame->module : 0};
}

/* Numbers the frames by their function and, if asked, the module that they have so far. Most are
 * like the first frame of their name, and take its number. The others' numbers follow. */
static bool number_groups(module_matcher *m, bool by_module, uint32_t *numbers)
{
	const size_t count = m->pair->frame_count;
	fg_strings others = {0};
	uint32_t other = 0;

	for (uint32_t frame = 0; frame < count && other != FG_NONE; frame++) {
		const uint32_t first = m->pair->first_named[m->frames[frame].name];
		const group_key key = key_of(&m->frames[frame], by_module);
		const group_key usual = key_of(&m->frames[first], by_module);

		numbers[frame] = first;
		if (memcmp(&key, &usual, sizeof key) == 0)
			continue;
		other = fg_strings_intern(&others, (fg_str){(const char *)&key, sizeof key});
		numbers[frame] = (uint32_t)count + other;
	}
	memset(m->groups, 0, 2 * count * sizeof *m->groups);
	fg_strings_free(&others);
	return other != FG_NONE;
}

static void note_if_one_sided(module_matcher *m, uint32_t frame, uint8_t sides)
{
	frame_group *function = &m->groups[m->function_of[frame]];

	if (sides == BEFORE || sides == AFTER)
		add_to_set(sides == BEFORE ? &function->only_before : &function->only_after,
			   m->frames[frame].module);
}

/* Forgets a module's successor unless that has most of its functions, by their weight with callees.
 * Unrelated libraries share names such as `init`. */
static bool drop_unlike_successors(const module_matcher *m, frame_group *modules)
{
	const fg_profile *pair = m->pair;
	fg_weight *totals = fg_profile_totals(pair, 0);
	double *surplus = calloc(pair->strings.count, sizeof *surplus);
	const bool made = totals && surplus;

	for (size_t node = FG_ROOT + 1; made && node < pair->node_count; node++) {
		const uint32_t frame = pair->nodes[node].frame, module = m->frames[frame].module;
		const bool kept =
			m->groups[m->function_of[frame]].only_after == modules[module].only_after;

		surplus[module] += (kept - LEAST_KEPT_SHARE) * fg_weight_value(totals[node]);
	}
	for (size_t module = 0; made && module < pair->strings.count; module++)
		if (surplus[module] < 0)
			modules[module].only_after = 0;
	free(surplus);
	free(totals);
	return made;
}

/* A module that only the before side has was renamed, if its functions turn up in one module that
 * only the after side has. Those that are gone take the new name too. */
static bool follow_renamed_modules(module_matcher *m)
{
	const size_t count = m->pair->frame_count;
	frame_group *modules = calloc(m->pair->strings.count, sizeof *modules);
	bool any_successor = false;

	if (!modules)
		return false;
	for (uint32_t frame = 0; frame < count; frame++)
		modules[m->frames[frame].module].sides |= m->frame_sides[frame];
	for (uint32_t frame = 0; frame < count; frame++)
		if (m->frames[frame].module != m->no_module)
			note_if_one_sided(m, frame, modules[m->frames[frame].module].sides);
	for (const frame_group *g = m->groups; g < m->groups + 2 * count; g++)
		if (has_one(g->only_before) && has_one(g->only_after)) {
			add_to_set(&modules[g->only_before - 1].only_after, g->only_after - 1);
			any_successor = true;
		}

	const bool made = !any_successor || drop_unlike_successors(m, modules);

	for (fg_frame *frame = m->frames; frame < m->frames + count; frame++)
		if (has_one(modules[frame->module].only_after))
			frame->module = modules[frame->module].only_after - 1;
	free(modules);
	return made;
}

/* A function that left one module and came to another has moved. If it came to several, they cannot
 * be told apart before, and the module is unknown. */
static void follow_moved_functions(module_matcher *m)
{
	const size_t count = m->pair->frame_count;

	for (uint32_t frame = 0; frame < count; frame++)
		m->groups[m->group_of[frame]].sides |= m->frame_sides[frame];
	for (uint32_t frame = 0; frame < count; frame++)
		note_if_one_sided(m, frame, m->groups[m->group_of[frame]].sides);
	for (uint32_t frame = 0; frame < count; frame++) {
		const frame_group *function = &m->groups[m->function_of[frame]];

		if (function->only_before && function->only_after &&
		    m->groups[m->group_of[frame]].sides != (BEFORE | AFTER))
			m->frames[frame].module = has_one(function->only_after)
							  ? function->only_after - 1
							  : m->no_module;
	}
}

/* A function counts as inlined only if it always is. */
static void unify_kinds(module_matcher *m)
{
	for (uint32_t frame = 0; frame < m->pair->frame_count; frame++)
		m->groups[m->group_of[frame]].kinds |= 1u << m->frames[frame].kind;
	for (uint32_t frame = 0; frame < m->pair->frame_count; frame++) {
		const unsigned kinds =
			m->groups[m->group_of[frame]].kinds & ~(1u << FG_KIND_INLINED);

		if (kinds != 0)
			m->frames[frame].kind =
				kinds & (kinds - 1) ? FG_KIND_PLAIN : (uint8_t)__builtin_ctz(kinds);
	}
}

static bool decide(module_matcher *m)
{
	memcpy(m->frames, m->pair->frames, m->pair->frame_count * sizeof *m->frames);
	if (!find_sides(m) || !number_groups(m, false, m->function_of) ||
	    !follow_renamed_modules(m) || !number_groups(m, true, m->group_of))
		return false;
	follow_moved_functions(m);
	if (!number_groups(m, true, m->group_of))
		return false;
	unify_kinds(m);
	return true;
}

fg_status fg_profile_match_modules(fg_profile **pair, fg_error *error)
{
	fg_profile *old = *pair;
	const size_t count = old->frame_count;

	if (fg_profile_detail(old) == FG_DETAIL_NAMES)
		return FG_OK;
	module_matcher m = {
		.pair = old,
		.frames = calloc(count, sizeof *m.frames),
		.frame_sides = calloc(count, sizeof *m.frame_sides),
		.function_of = calloc(count, sizeof *m.function_of),
		.group_of = calloc(count, sizeof *m.group_of),
		.groups = calloc(count, 2 * sizeof *m.groups),
		.no_module = fg_strings_intern(&old->strings, FG_STR("")),
	};
	fg_status status = m.frames && m.frame_sides && m.function_of && m.group_of && m.groups &&
					   m.no_module != FG_NONE && decide(&m)
				   ? FG_OK
				   : fg_fail_memory(error);
	bool changed = false;

	for (size_t i = 0; i < count && status == FG_OK; i++) {
		const bool moved = m.frames[i].module != old->frames[i].module;

		if (moved)
			m.frames[i].module_path = m.frames[i].build_id = FG_NONE;
		changed |= moved || m.frames[i].kind != old->frames[i].kind;
	}
	if (changed) {
		fg_profile relabelled = *old;

		/* Copying merges the frames that are now equal. */
		relabelled.frames = m.frames;
		status = fg_profile_rewrite(&relabelled, NULL, NULL, NULL, pair, error);
		fg_profile_free(old);
	}
	free(m.frames);
	free(m.frame_sides);
	free(m.function_of);
	free(m.group_of);
	free(m.groups);
	return status;
}
