/* An edit keeps the order of functions, and moves neighbours by the same distance. So this is a
 * sequence alignment, which gains for each pair and pays for each change of the distance. Weights
 * count for little, since a change of weight is what a comparison looks for.
 * A pair of functions that were sampled by chance gains less than an edit costs, so that many of
 * them cannot outvote one that is hot. */
#include "lib/matching/line_alignment.h"

#include <math.h>
#include <stdlib.h>

#define PAIR_GAIN 1.0
#define UNLIKE_PAIR_GAIN 0.6 /* One weighs less than UNLIKE_RATIO of the other. */
#define UNLIKE_RATIO 0.05
#define TIE_BREAK 0.1
#define EDIT_COST 0.45

enum {
	LOOK_BACK = 4,	      /* For a pair that has moved by the same distance. */
	MOST_CELLS = 1 << 22, /* Longer lists are matched by equal positions. */
};

/* Cell 0 stands for the start of the file, which does not move. */
typedef struct cell {
	float score;	   /* Of the best alignment that ends in this pair. */
	uint32_t previous; /* That alignment's pair before this one. */
	uint32_t best;	   /* The best cell up to this row and column. */
} cell;

static double pair_gain(const fg_definition *a, const fg_definition *b, double most_certain)
{
	const double ratio = fmin(a->weight, b->weight) / fmax(a->weight, b->weight);
	const bool same_column = (uint32_t)a->position == (uint32_t)b->position;
	const double gain = (ratio < UNLIKE_RATIO ? UNLIKE_PAIR_GAIN : PAIR_GAIN) +
			    TIE_BREAK * (ratio + same_column);

	return gain * (a->certainty + b->certainty) / (2 * most_certain);
}

static double highest_certainty(const fg_definition *list, size_t count)
{
	double highest = 0;

	for (size_t i = 0; i < count; i++)
		highest = fmax(highest, list[i].certainty);
	return highest;
}

static uint32_t better(const cell *cells, uint32_t a, uint32_t b)
{
	return cells[b].score > cells[a].score ? b : a;
}

/* Rows and columns count from 1. */
static void fill_cell(cell *cells, size_t width, const fg_definition *before, size_t row,
		      const fg_definition *after, size_t column, double most_certain)
{
	const uint64_t distance = after[column - 1].position - before[row - 1].position;
	const uint32_t at = (uint32_t)(row * width + column);
	uint32_t previous = cells[at - width - 1].best;
	double score = cells[previous].score - EDIT_COST;

	if (distance == 0 && score < 0) {
		previous = 0;
		score = 0;
	}
	for (size_t i = row - 1; i > 0 && i + LOOK_BACK >= row; i--) {
		for (size_t j = column - 1; j > 0 && j + LOOK_BACK >= column; j--) {
			if (after[j - 1].position - before[i - 1].position == distance &&
			    cells[i * width + j].score > score) {
				previous = (uint32_t)(i * width + j);
				score = cells[previous].score;
			}
		}
	}
	cells[at].score =
		(float)(score + pair_gain(&before[row - 1], &after[column - 1], most_certain));
	cells[at].previous = previous;
	cells[at].best =
		better(cells, better(cells, cells[at - 1].best, cells[at - width].best), at);
}

bool fg_definitions_align(fg_definition *before, size_t before_count, const fg_definition *after,
			  size_t after_count)
{
	const size_t width = after_count + 1;
	const bool too_long = before_count + 1 > MOST_CELLS / width;
	bool unmoved = before_count == after_count;

	for (size_t i = 0; unmoved && i < before_count; i++)
		unmoved = before[i].position == after[i].position;
	for (size_t i = 0; i < before_count; i++)
		before[i].moved_to = unmoved || too_long ? before[i].position : 0;
	if (unmoved || too_long)
		return true;

	const size_t count = (before_count + 1) * width;
	const double most_certain =
		(highest_certainty(before, before_count) + highest_certainty(after, after_count)) /
		2;
	cell *cells = calloc(count, sizeof *cells);

	if (!cells)
		return false;
	for (size_t row = 1; row <= before_count; row++)
		for (size_t column = 1; column <= after_count; column++)
			fill_cell(cells, width, before, row, after, column, most_certain);
	for (uint32_t at = cells[count - 1].best; at != 0; at = cells[at].previous)
		before[at / width - 1].moved_to = after[at % width - 1].position;
	free(cells);
	return true;
}
