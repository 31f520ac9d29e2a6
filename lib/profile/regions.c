#include "lib/profile/regions.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/profile/transform.h"

enum {
	DEEPEST_PART = 64 /* Regions further in stay frames of the part around them. */
};

typedef enum member_kind {
	STACK,
	SAMPLE,
	REPEAT,
} member_kind;

typedef struct fg_part {
	uint32_t outer, level;
	size_t first, last; /* Members, counted from 1. */
} part;

typedef struct fg_part_node {
	uint32_t part; /* The innermost, or FG_NONE. */
	uint32_t copy, copied_in;
	bool opens_region;
} part_node;

typedef struct fg_part_member {
	size_t index, next;
	member_kind kind;
} member;

static bool find_region_name(const fg_profile *profile, uint32_t frame, fg_str *name)
{
	const fg_str opening = FG_STR(FG_REGION_OPENING), closing = FG_STR(FG_REGION_CLOSING);
	const fg_str text = fg_profile_frame_text(profile, frame).name;

	if (text.len <= opening.len + closing.len || !fg_str_starts_with(text, opening) ||
	    !fg_str_ends_with(text, closing))
		return false;
	*name = fg_str_slice(text, opening.len, text.len - closing.len);
	return true;
}

static uint32_t find_or_add(fg_parts *parts, uint32_t outer, fg_str name)
{
	const size_t known = parts->names.count;
	fg_buffer path = {0};
	uint32_t number = FG_NONE;

	if (outer != FG_NONE) {
		fg_buffer_add(&path, parts->names.items[outer]);
		fg_buffer_add_char(&path, ';');
	}
	fg_buffer_add(&path, name);
	if (!path.failed && FG_RESERVE(parts->parts, parts->part_capacity, known + 1))
		number = fg_strings_intern(&parts->names, fg_buffer_str(&path));
	if (number == known)
		parts->parts[number] = (part){
			.outer = outer,
			.level = outer == FG_NONE ? 1 : parts->parts[outer].level + 1,
		};
	fg_buffer_free(&path);
	return number;
}

static bool assign_nodes(fg_parts *parts)
{
	const fg_profile *profile = parts->profile;
	bool has_regions = false;
	fg_str name;

	for (size_t i = FG_ROOT + 1; i < profile->node_count && !has_regions; i++)
		has_regions = find_region_name(profile, profile->nodes[i].frame, &name);
	parts->nodes[FG_ROOT].part = FG_NONE;
	for (size_t i = FG_ROOT + 1; i < profile->node_count; i++) {
		const fg_node from = profile->nodes[i];
		const uint32_t outer = parts->nodes[from.parent].part;
		part_node *node = &parts->nodes[i];

		name = fg_profile_frame_text(profile, from.frame).name;
		node->opens_region = find_region_name(profile, from.frame, &name) &&
				     (outer == FG_NONE || parts->parts[outer].level < DEEPEST_PART);
		node->part = outer;
		if (node->opens_region || (!has_regions && from.parent == FG_ROOT)) {
			node->part = find_or_add(parts, outer, name);
			if (node->part == FG_NONE)
				return false;
		}
	}
	return true;
}

static bool enrol(fg_parts *parts, uint32_t node, member_kind kind, size_t index)
{
	uint32_t at = parts->nodes[node].part;

	if (at == FG_NONE)
		at = find_or_add(parts, FG_NONE, FG_STR(""));
	if (at == FG_NONE)
		return false;
	for (; at != FG_NONE; at = parts->parts[at].outer) {
		part *p = &parts->parts[at];

		if (!FG_RESERVE(parts->members, parts->member_capacity, parts->member_count + 1))
			return false;
		parts->members[parts->member_count++] = (member){index, 0, kind};
		*(p->last ? &parts->members[p->last - 1].next : &p->first) = parts->member_count;
		p->last = parts->member_count;
	}
	return true;
}

fg_status fg_parts_find(fg_parts *parts, const fg_profile *profile, fg_error *error)
{
	*parts = (fg_parts){
		.profile = profile,
		.whole = fg_unfiltered_of(profile),
		.nodes = calloc(profile->node_count, sizeof *parts->nodes),
		.climbed = calloc(profile->node_count, sizeof *parts->climbed),
	};
	bool fits = parts->nodes && parts->climbed && assign_nodes(parts);

	for (uint32_t node = FG_ROOT; fits && node < profile->node_count; node++)
		fits = !profile->ends_stack[node] || enrol(parts, node, STACK, node);
	for (size_t i = 0; fits && i < profile->timeline.count; i++)
		fits = enrol(parts, profile->timeline.samples[i].node, SAMPLE, i);
	for (size_t i = 0; fits && i < profile->repeats.count; i++)
		fits = enrol(parts, profile->repeats.items[i].node, REPEAT, i);
	return fits ? FG_OK : fg_fail_memory(error);
}

/* Returns the node's number in `into`, or FG_NONE. Each node is copied once in a round. */
static uint32_t copy_stack(fg_parts *parts, const part *p, uint32_t node, fg_profile *into)
{
	const fg_profile *from = parts->profile;
	size_t count = 0;

	for (; node != FG_ROOT && parts->nodes[node].copied_in != parts->round;
	     node = from->nodes[node].parent)
		parts->climbed[count++] = node;

	uint32_t copy = parts->nodes[node].copy;

	while (count > 0) {
		node = parts->climbed[--count];

		part_node *n = &parts->nodes[node];
		const fg_frame_text text = fg_profile_frame_text(from, from->nodes[node].frame);
		const bool is_needed = copy == FG_ROOT && from->ends_stack[node];

		if (!n->opens_region || parts->parts[n->part].level > p->level || is_needed)
			copy = fg_profile_child(into, copy, fg_profile_frame(into, &text));
		n->copy = copy;
		n->copied_in = parts->round;
	}
	return copy;
}

static fg_status copy_member(fg_parts *parts, const part *p, const member *m, fg_profile *into,
			     fg_error *error)
{
	const fg_profile *from = parts->profile;

	if (m->kind == SAMPLE) {
		fg_sample sample = from->timeline.samples[m->index];

		sample.node = copy_stack(parts, p, sample.node, into);
		return sample.node == FG_NONE ? fg_fail_memory(error)
					      : fg_profile_log(into, &sample, error);
	}
	if (m->kind == REPEAT) {
		fg_repeat repeat = from->repeats.items[m->index];

		repeat.node = copy_stack(parts, p, repeat.node, into);
		return repeat.node == FG_NONE ? fg_fail_memory(error)
					      : fg_profile_log_repeat(into, repeat, error);
	}
	return fg_profile_add_from(into, copy_stack(parts, p, (uint32_t)m->index, into), 0, from,
				   m->index, error);
}

fg_status fg_parts_extract(fg_parts *parts, uint32_t number, fg_profile **made, fg_error *error)
{
	const fg_profile *from = parts->profile;
	const part *p = &parts->parts[number];
	fg_profile *into = fg_profile_new_like(from);
	fg_status status = into ? FG_OK : fg_fail_memory(error);

	parts->round++;
	for (size_t at = p->first; at && status == FG_OK; at = parts->members[at - 1].next)
		status = copy_member(parts, p, &parts->members[at - 1], into, error);
	if (status == FG_OK)
		fg_profile_recount(into, &parts->whole);
	if (status != FG_OK)
		fg_profile_free(into);
	*made = status == FG_OK ? into : NULL;
	return status;
}

void fg_parts_free(fg_parts *parts)
{
	fg_strings_free(&parts->names);
	free(parts->parts);
	free(parts->nodes);
	free(parts->members);
	free(parts->climbed);
}
