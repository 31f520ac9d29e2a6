#include "collapse/formats/svg/boxes.h"

#include <stdlib.h>

#include "lib/base/array.h"

#define NO_PARENT SIZE_MAX
#define LEFT_OUT (SIZE_MAX - 1) /* Its weight stays in the box that covers it. */
#define HAIR 1e-6

enum {
	MOST_CANDIDATES = 64
};

typedef fg_drawn_box box;

static int by_row(const void *left, const void *right)
{
	const box *a = left, *b = right;

	if (a->y != b->y)
		return FG_COMPARE(a->y, b->y);
	return a->x != b->x ? FG_COMPARE(a->x, b->x) : FG_COMPARE(a->width, b->width);
}

/* The box of the row [from, to) that lies under the middle of `child`. */
static size_t find_parent(const box *boxes, size_t from, size_t to, const box *child)
{
	const double middle = child->x + child->width / 2;
	size_t low, found = NO_PARENT;

	if (from == to || child->y - boxes[from].y >= 2 * child->height + 1)
		return NO_PARENT;
	FG_BISECT(low, to, low < from || boxes[low].x <= middle + HAIR);
	for (size_t i = low; i-- > from && boxes[i].x + boxes[i].width >= middle - HAIR;) {
		if (low - i > MOST_CANDIDATES)
			return LEFT_OUT;
		if (child->weighed && boxes[i].weighed &&
		    fg_weight_compare(boxes[i].weight, child->weight) < 0)
			continue;
		if (found != NO_PARENT)
			return LEFT_OUT;
		found = i;
	}
	return found;
}

/* Turns the picture over and links each row to the one before. Returns how badly that fits. */
static size_t flip_and_link(box *boxes, size_t count)
{
	size_t previous = 0, row = 0, misfits = 0;

	for (size_t i = 0; i < count; i++)
		boxes[i].y = -boxes[i].y;
	qsort(boxes, count, sizeof *boxes, by_row);
	for (size_t i = 0; i < count; i++) {
		if (boxes[i].y != boxes[row].y) {
			previous = row;
			row = i;
		}
		boxes[i].parent = find_parent(boxes, previous, row, &boxes[i]);
		if (boxes[i].is_root && row > 0)
			misfits += count;
		misfits += row > 0 && boxes[i].parent == NO_PARENT;
	}
	return misfits;
}

typedef struct orphan {
	double x;
	size_t box;
} orphan;

static int by_start(const void *left, const void *right)
{
	const orphan *a = left, *b = right;

	return a->x != b->x ? FG_COMPARE(a->x, b->x) : FG_COMPARE(a->box, b->box);
}

/* A box without a parent is already counted if a more distant caller covers it. */
static bool leave_out_covered(box *boxes, size_t count)
{
	orphan *orphans = calloc(count, sizeof *orphans);
	size_t found = 0;
	double end = -1;

	if (!orphans)
		return false;
	for (size_t i = 0; i < count; i++)
		if (boxes[i].parent == NO_PARENT)
			orphans[found++] = (orphan){boxes[i].x, i};
	qsort(orphans, found, sizeof *orphans, by_start);
	for (size_t i = 0; i < found; i++) {
		box *b = &boxes[orphans[i].box];

		if (b->x + b->width / 2 <= end + HAIR)
			b->parent = LEFT_OUT;
		else
			end = b->x + b->width;
	}
	free(orphans);
	return true;
}

static size_t weigh_by_width(box *boxes, size_t count)
{
	const box *widest = NULL;
	size_t estimated = 0;

	for (size_t i = 0; i < count; i++)
		if (boxes[i].weighed && (!widest || boxes[i].width > widest->width))
			widest = &boxes[i];
	for (size_t i = 0; widest && widest->width > 0 && i < count; i++) {
		if (boxes[i].weighed)
			continue;
		const double weight =
			fg_weight_value(widest->weight) * boxes[i].width / widest->width;

		boxes[i].weight = fg_weight_of(weight < 1e19 ? (uint64_t)(weight + 0.5) : 0);
		estimated++;
	}
	return estimated;
}

/* Returns how many boxes are left out. */
static size_t make_nodes(box *boxes, size_t count, fg_builder *builder)
{
	fg_profile *profile = builder->profile;
	size_t left_out = 0;

	for (size_t i = 0; i < count; i++) {
		box *b = &boxes[i];

		if (b->parent < count && boxes[b->parent].parent == LEFT_OUT)
			b->parent = LEFT_OUT;
		if (b->parent == LEFT_OUT)
			left_out++;
		else if (b->parent < count)
			b->node = fg_profile_child(profile, boxes[b->parent].node, b->frame);
		else if (b->is_root)
			b->node = FG_ROOT;
		else
			b->node = fg_profile_child(
				profile,
				fg_profile_child(profile, FG_ROOT,
						 fg_builder_named(builder, FG_TRUNCATED)),
				b->frame);
	}
	return left_out;
}

static fg_status add_weights(box *boxes, size_t count, fg_builder *builder, fg_error *error)
{
	fg_status status = FG_OK;
	bool overweight = false;

	for (size_t i = count; i-- > 0;) {
		box *b = &boxes[i];

		/* Titles are rounded one by one, so callees may outweigh their caller. */
		if (fg_weight_compare(b->weight, b->callees) < 0) {
			b->weight = b->callees;
			overweight |= b->is_root;
		}
		if (b->parent < count && !fg_weight_add(&boxes[b->parent].callees, b->weight))
			return fg_fail(error, FG_BAD_INPUT, "the total" FG_WEIGHT_OVERFLOWS);
	}
	if (overweight)
		fg_note(builder->reading->notes, "the titles are rounded, and add up to more than "
						 "the total that the picture shows");
	for (size_t i = 0; status == FG_OK && i < count; i++) {
		const box *b = &boxes[i];
		const fg_weight self = fg_weight_distance(b->weight, b->callees);

		if (b->parent == LEFT_OUT || fg_weight_is_zero(self))
			continue;
		/* In a cut picture, what looks like self weight may be a missing callee's. */
		if (b->node == FG_ROOT || builder->reading->cut)
			status = fg_builder_add_not_shown(builder, b->node, self, error);
		else
			status = fg_builder_add(builder, b->node, self, FG_UNTIMED, error);
	}
	return status;
}

fg_status fg_drawn_boxes_stack(box *boxes, size_t count, fg_builder *builder, fg_error *error)
{
	const fg_notes *notes = builder->reading->notes;
	const size_t as_flames = flip_and_link(boxes, count);

	if (as_flames > 0 && flip_and_link(boxes, count) >= as_flames)
		(void)flip_and_link(boxes, count);
	if (!leave_out_covered(boxes, count))
		return fg_fail_memory(error);
	const size_t estimated = weigh_by_width(boxes, count);
	const size_t left_out = make_nodes(boxes, count, builder);

	fg_note(notes, "read from a picture: frames that were too narrow to draw count as their "
		       "caller's self weight");
	if (estimated)
		fg_note(notes, "weighed %zu frame%s by width, for want of a count in the title",
			estimated, fg_plural(estimated));
	if (left_out)
		fg_note(notes,
			"could not tell the caller of %zu frame%s; the weight stays in the "
			"frames beneath",
			left_out, fg_plural(left_out));
	return add_weights(boxes, count, builder, error);
}
