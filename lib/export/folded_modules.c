#include "lib/export/folded_modules.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/scan.h"

/* No name holds it, so no pattern that is meant for names matches it. */
#define SEPARATOR '^'

enum {
	LINE_HASH_SHIFT = 16,
	BYTE_DIGITS = 3,
};

/* One way in which the ambiguous frames of a line are meant. Stacks that differ only in their
 * origins share a line, and then each has its part of the weight. */
typedef struct fg_line_choices {
	uint64_t hash;
	fg_str digits; /* For each ambiguous frame, root first: its place among its candidates. */
	fg_weight weights[FG_MOST_COLUMNS];
} line_choices;

/* The entries that have one key. */
typedef struct candidates {
	uint32_t first, count;
} candidates;

typedef struct hashed_frame {
	uint64_t hash;
	candidates by_name;
	uint32_t origin; /* When writing, its own. When reading, the one that `copy` has. */
	uint32_t copy;
} hashed_frame;

/* Writing or reading one profile. */
typedef struct origin_walk {
	fg_folded_modules *modules;
	const fg_profile *profile;
	hashed_frame *frames;
	uint64_t *path_hashes; /* By node. */
	bool *is_used;	       /* By node: a stack passes through it. */
	uint32_t *path;	       /* Room for the nodes of any stack. */
} origin_walk;

static uint64_t hash_name(const fg_profile *profile, uint32_t frame)
{
	const fg_frame_text text = fg_profile_frame_text(profile, frame);

	return fg_hash_bytes(fg_str_trim(text.name), text.suffixed ? text.kind : 0);
}

static uint64_t hash_pair(uint64_t caller, uint64_t callee)
{
	return (caller + 1) * UINT64_C(0x9e3779b97f4a7c15) + callee;
}

static uint64_t hash_call(const origin_walk *w, uint32_t node)
{
	const fg_node *nodes = w->profile->nodes, *callee = &nodes[node];

	return hash_pair(callee->parent == FG_ROOT ? 0
						   : w->frames[nodes[callee->parent].frame].hash,
			 w->frames[callee->frame].hash);
}

static bool start_walk(origin_walk *w, fg_folded_modules *modules, const fg_profile *profile)
{
	*w = (origin_walk){modules,
			   profile,
			   calloc(profile->frame_count + 1, sizeof *w->frames),
			   calloc(profile->node_count, sizeof *w->path_hashes),
			   calloc(profile->node_count, sizeof *w->is_used),
			   calloc(profile->node_count, sizeof *w->path)};
	if (!w->frames || !w->path_hashes || !w->is_used || !w->path)
		return false;
	for (size_t node = profile->node_count - 1; node > FG_ROOT; node--) {
		w->is_used[node] |= profile->ends_stack[node];
		w->is_used[profile->nodes[node].parent] |= w->is_used[node];
	}
	for (uint32_t frame = 0; frame < profile->frame_count; frame++)
		w->frames[frame] = (hashed_frame){hash_name(profile, frame), .origin = FG_NONE,
						  .copy = FG_NONE};
	for (size_t node = FG_ROOT + 1; node < profile->node_count; node++)
		w->path_hashes[node] = hash_pair(w->path_hashes[profile->nodes[node].parent],
						 w->frames[profile->nodes[node].frame].hash);
	return true;
}

static void end_walk(origin_walk *w)
{
	free(w->frames);
	free(w->path_hashes);
	free(w->is_used);
	free(w->path);
}

static bool add_entry(fg_folded_modules *m, uint64_t hash, uint32_t origin)
{
	if (origin == FG_NONE || m->entry_count == FG_NONE ||
	    !FG_RESERVE(m->entries, m->entry_capacity, m->entry_count + 1))
		return false;
	m->entries[m->entry_count++] = hash << 32 | origin;
	return true;
}

static bool add_line(fg_folded_modules *m, line_choices line)
{
	const uint32_t number = fg_strings_intern(&m->choices, line.digits);

	if (number == FG_NONE || !FG_RESERVE(m->lines, m->line_capacity, m->line_count + 1))
		return false;
	line.digits = m->choices.items[number];
	m->lines[m->line_count++] = line;
	return true;
}

static int compare_numbers(const void *left, const void *right)
{
	const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void sort_entries(fg_folded_modules *m)
{
	size_t kept = 0;

	if (m->entry_count > 1)
		qsort(m->entries, m->entry_count, sizeof *m->entries, compare_numbers);
	for (size_t i = 0; i < m->entry_count; i++)
		if (kept == 0 || m->entries[i] != m->entries[kept - 1])
			m->entries[kept++] = m->entries[i];
	m->entry_count = kept;
}

/* The place of the first item that is at least `wanted`. Each item starts with its number. */
static size_t lower_bound(const void *items, size_t count, size_t size, uint64_t wanted)
{
	size_t low = 0;

	for (size_t high = count; low < high;) {
		const size_t middle = low + (high - low) / 2;

		if (compare_numbers((const char *)items + middle * size, &wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static candidates find(const fg_folded_modules *m, uint64_t hash)
{
	const size_t size = sizeof *m->entries;
	const size_t first = lower_bound(m->entries, m->entry_count, size, hash << 32);
	const size_t end = lower_bound(m->entries, m->entry_count, size, hash << 32 | FG_NONE);

	return (candidates){(uint32_t)first, (uint32_t)(end - first)};
}

static void find_names(origin_walk *w)
{
	sort_entries(w->modules);
	for (size_t frame = 0; frame < w->profile->frame_count; frame++)
		w->frames[frame].by_name = find(w->modules, w->frames[frame].hash);
}

/* A field lists callers only for its own ambiguous names, so they say nothing of another's. */
static candidates candidates_of(const origin_walk *w, uint32_t node)
{
	const candidates by_name = w->frames[w->profile->nodes[node].frame].by_name;

	if (by_name.count <= 1 || w->modules->field_count > 1)
		return by_name;
	const candidates by_caller = find(w->modules, hash_call(w, node));

	return by_caller.count > 0 ? by_caller : by_name;
}

static uint8_t choice_width(candidates among)
{
	uint8_t width = 1;

	for (uint32_t last = among.count - 1; last >= 10; last /= 10)
		width++;
	return width;
}

void fg_folded_modules_free(fg_folded_modules *modules)
{
	fg_strings_free(&modules->origins);
	fg_strings_free(&modules->choices);
	free(modules->entries);
	free(modules->lines);
	*modules = (fg_folded_modules){0};
}

/* Writing. */

static int compare_origins(const void *left, const void *right, void *context)
{
	const fg_profile *profile = ((const origin_walk *)context)->profile;
	const fg_frame *a = &profile->frames[*(const uint32_t *)left];
	const fg_frame *b = &profile->frames[*(const uint32_t *)right];

	if (a->kind != b->kind || a->module == b->module)
		return a->kind - b->kind;
	return fg_str_compare(profile->strings.items[a->module], profile->strings.items[b->module]);
}

/* Origins are numbered in sorted order, so that equal profiles give equal bytes. */
static bool list_names(origin_walk *w)
{
	const fg_profile *profile = w->profile;
	fg_buffer origin = {0};
	size_t count = 0;
	bool done = true;

	for (size_t node = FG_ROOT + 1; node < profile->node_count; node++) {
		const uint32_t frame = profile->nodes[node].frame;

		if (w->is_used[node] && w->frames[frame].origin == FG_NONE) {
			w->path[count++] = frame;
			w->frames[frame].origin = 0;
		}
	}
	qsort_r(w->path, count, sizeof *w->path, compare_origins, w);
	for (size_t i = 0; i < count && done; i++) {
		const fg_frame_text text = fg_profile_frame_text(profile, w->path[i]);
		hashed_frame *frame = &w->frames[w->path[i]];

		origin.len = 0;
		fg_buffer_add_char(&origin, (char)text.kind);
		fg_buffer_add(&origin, text.module);
		frame->origin = fg_strings_intern(&w->modules->origins, fg_buffer_str(&origin));
		done = !origin.failed && add_entry(w->modules, frame->hash, frame->origin);
	}
	fg_buffer_free(&origin);
	find_names(w);
	return done;
}

static bool list_callers(origin_walk *w)
{
	const size_t names = w->modules->entry_count;

	for (uint32_t node = FG_ROOT + 1; node < w->profile->node_count; node++) {
		const hashed_frame *frame = &w->frames[w->profile->nodes[node].frame];

		if (w->is_used[node] && frame->by_name.count > 1 &&
		    !add_entry(w->modules, hash_call(w, node), frame->origin))
			return false;
	}
	if (w->modules->entry_count > names)
		find_names(w);
	return true;
}

static int compare_lines(const void *left, const void *right)
{
	const line_choices *a = left, *b = right;
	const int order = compare_numbers(&a->hash, &b->hash);

	return order ? order : fg_str_compare(a->digits, b->digits);
}

/* Which of its candidates a node is. */
typedef struct node_choice {
	uint32_t place;
	uint8_t width;	   /* 0 if there is only one. */
	bool is_ambiguous; /* It, or one of its callers, has several. */
} node_choice;

static node_choice choose(const origin_walk *w, uint32_t node, node_choice caller)
{
	const uint32_t origin = w->frames[w->profile->nodes[node].frame].origin;
	const candidates among = candidates_of(w, node);
	uint32_t place = 0;

	if (among.count <= 1)
		return (node_choice){.is_ambiguous = caller.is_ambiguous};
	while (place + 1 < among.count &&
	       (uint32_t)w->modules->entries[among.first + place] != origin)
		place++;
	return (node_choice){place, choice_width(among), true};
}

static bool list_line(origin_walk *w, uint32_t leaf, const node_choice *choices, fg_buffer *digits)
{
	line_choices line = {.hash = w->path_hashes[leaf] >> LINE_HASH_SHIFT};
	size_t depth = 0;

	for (uint32_t node = leaf; node != FG_ROOT; node = w->profile->nodes[node].parent)
		if (choices[node].width > 0)
			w->path[depth++] = node;
	for (digits->len = 0; depth-- > 0;) {
		const node_choice *made = &choices[w->path[depth]];

		if (made->width == 1)
			fg_buffer_add_char(digits, (char)('0' + made->place));
		else
			fg_buffer_printf(digits, "%0*" PRIu32, made->width, made->place);
	}
	line.digits = fg_buffer_str(digits);
	for (size_t column = 0; column < w->profile->column_count; column++)
		line.weights[column] = w->profile->columns[column].self[leaf];
	return !digits->failed && add_line(w->modules, line);
}

static bool list_lines(origin_walk *w)
{
	const fg_profile *profile = w->profile;
	fg_folded_modules *m = w->modules;
	node_choice *choices = calloc(profile->node_count, sizeof *choices);
	fg_buffer digits = {0};
	bool done = choices != NULL;

	for (uint32_t node = FG_ROOT + 1; node < profile->node_count && done; node++) {
		choices[node] = choose(w, node, choices[profile->nodes[node].parent]);
		if (choices[node].is_ambiguous && profile->ends_stack[node])
			done = list_line(w, node, choices, &digits);
	}
	if (m->line_count > 1)
		qsort(m->lines, m->line_count, sizeof *m->lines, compare_lines);
	free(choices);
	fg_buffer_free(&digits);
	return done;
}

static void put_number(fg_buffer *out, uint64_t number)
{
	fg_buffer_add_number(out, number);
	fg_buffer_add_char(out, SEPARATOR);
}

static void put_weights(fg_buffer *out, const fg_weight *weights, size_t count)
{
	for (size_t column = 0; column < count; column++) {
		put_number(out, weights[column].whole);
		put_number(out, weights[column].fraction);
	}
}

static void put_lines(fg_buffer *out, fg_folded_modules *m, size_t columns)
{
	uint64_t previous = UINT64_MAX;

	for (line_choices *line = m->lines, *end = line + m->line_count; line != end; line++) {
		/* Stacks can differ in what the field does not carry. */
		if (line + 1 < end && compare_lines(line, line + 1) == 0) {
			for (size_t column = 0; column < columns; column++)
				fg_weight_add(&line[1].weights[column], line->weights[column]);
			continue;
		}
		const bool shared =
			line->hash == previous || (line + 1 < end && line[1].hash == line->hash);

		put_number(out,
			   (line->hash - (previous == UINT64_MAX ? 0 : previous)) * 2 + shared);
		fg_buffer_add(out, line->digits);
		fg_buffer_add_char(out, SEPARATOR);
		put_weights(out, line->weights, shared ? columns : 0);
		previous = line->hash;
	}
}

static uint32_t checksum(fg_str text)
{
	return (uint32_t)fg_hash_bytes(text, 0);
}

static void put_field(fg_buffer *out, fg_folded_modules *m, const fg_profile *profile)
{
	uint64_t previous = 0;

	fg_buffer_add_text(out, " " FG_FOLDED_MODULES_KEY "=");
	const size_t start = out->len;

	put_number(out, profile->column_count);
	for (size_t column = 0; column < profile->column_count; column++)
		put_weights(out, &profile->columns[column].total, 1);
	put_number(out, m->origins.count);
	for (size_t i = 0; i < m->origins.count; i++) {
		for (size_t at = 0; at < m->origins.items[i].len; at++)
			fg_buffer_printf(out, "%03u", (unsigned char)m->origins.items[i].data[at]);
		fg_buffer_add_char(out, SEPARATOR);
	}
	put_number(out, m->entry_count);
	for (size_t i = 0; i < m->entry_count; i++) {
		const uint64_t key = m->entries[i] >> 32;

		put_number(out, (key - previous) * m->origins.count + (uint32_t)m->entries[i]);
		previous = key;
	}
	if (m->line_count > 0)
		put_lines(out, m, profile->column_count);
	fg_buffer_add_number(out, checksum(fg_str_from(fg_buffer_str(out), start)));
}

void fg_folded_modules_write(fg_buffer *out, const fg_profile *profile)
{
	fg_folded_modules modules = {.field_count = 1};
	origin_walk w;

	if (!fg_profile_has_stacks(profile) || fg_profile_detail(profile) == FG_DETAIL_NAMES)
		return;
	if (start_walk(&w, &modules, profile) && list_names(&w) && list_callers(&w) &&
	    list_lines(&w))
		put_field(out, &modules, profile);
	else
		out->failed = true;
	end_walk(&w);
	fg_folded_modules_free(&modules);
}

/* Reading. */

typedef struct field_cursor {
	fg_str rest;
	bool damaged, has_modules;
} field_cursor;

static fg_str take_digits(field_cursor *in)
{
	fg_str digits = FG_STR("");

	in->damaged |= !fg_str_next_field(&in->rest, SEPARATOR, &digits);
	return digits;
}

static uint64_t take_number(field_cursor *in)
{
	uint64_t number = 0;

	in->damaged |= !fg_scan_number(take_digits(in), &number);
	return number;
}

static void add_weights(field_cursor *in, fg_weight *sums, size_t count)
{
	for (size_t column = 0; column < count; column++) {
		const uint64_t whole = take_number(in);

		fg_weight_add(&sums[column], (fg_weight){whole, take_number(in) % FG_WEIGHT_ONE});
	}
}

/* Takes a number of `width` digits off the front. */
static bool take_fixed(fg_str *digits, size_t width, uint64_t *number)
{
	if (digits->len < width || !fg_scan_number(fg_str_slice(*digits, 0, width), number))
		return false;
	*digits = fg_str_from(*digits, width);
	return true;
}

static uint32_t take_origin(field_cursor *in, fg_folded_modules *m)
{
	fg_str digits = take_digits(in);
	fg_buffer origin = {0};

	for (uint64_t byte; take_fixed(&digits, BYTE_DIGITS, &byte);)
		fg_buffer_add_char(&origin, (char)byte);
	in->damaged |= origin.len == 0 && !origin.failed;
	in->has_modules |= origin.len > 1;

	const uint32_t number =
		origin.failed ? FG_NONE : fg_strings_intern(&m->origins, fg_buffer_str(&origin));

	fg_buffer_free(&origin);
	return number;
}

static bool take_entries(field_cursor *in, fg_folded_modules *m)
{
	const uint64_t count = take_number(in);

	in->damaged |= count == 0 || count > in->rest.len;
	if (in->damaged)
		return true;
	uint32_t *origins = calloc(count, sizeof *origins);
	uint64_t key = 0;
	bool done = origins != NULL;

	for (size_t i = 0; done && i < count; i++)
		origins[i] = take_origin(in, m);
	for (uint64_t left = take_number(in); done && left > 0 && !in->damaged; left--) {
		const uint64_t number = take_number(in);

		key += number / count;
		done = add_entry(m, key, origins[number % count]);
	}
	free(origins);
	return done;
}

fg_status fg_folded_modules_parse(fg_folded_modules *modules, fg_str value, fg_detail *detail,
				  fg_error *error)
{
	const char *last = value.len > 0 ? memrchr(value.data, SEPARATOR, value.len) : NULL;
	const fg_str body = fg_str_slice(value, 0, last ? (size_t)(last + 1 - value.data) : 0);
	const fg_folded_modules old = *modules;
	field_cursor in = {.rest = fg_str_from(value, body.len)};
	uint64_t hash = 0;

	in.damaged |= take_number(&in) != checksum(body);
	in.rest = body;
	const uint64_t columns = take_number(&in);

	in.damaged |= columns > FG_MOST_COLUMNS;
	add_weights(&in, modules->totals, in.damaged ? 0 : columns);
	bool done = take_entries(&in, modules);

	while (done && !in.damaged && in.rest.len > 0) {
		const uint64_t number = take_number(&in);
		line_choices line = {hash += number / 2, .digits = take_digits(&in)};

		add_weights(&in, line.weights, number % 2 ? columns : 0);
		done = add_line(modules, line);
	}
	if (!done)
		return fg_fail_memory(error);
	if (in.damaged) {
		modules->entry_count = old.entry_count;
		modules->line_count = old.line_count;
		memcpy(modules->totals, old.totals, sizeof old.totals);
		return fg_fail(error, FG_BAD_INPUT,
			       "the comment's " FG_FOLDED_MODULES_KEY "= field is damaged");
	}
	modules->field_count++;
	*detail = in.has_modules ? FG_DETAIL_MODULES : FG_DETAIL_KINDS;
	return FG_OK;
}

static bool has_gained_weight(const fg_folded_modules *m, const fg_profile *text)
{
	for (size_t column = 0; column < text->column_count; column++)
		if (fg_weight_compare(text->columns[column].total, m->totals[column]) > 0)
			return true;
	return false;
}

bool fg_folded_modules_cover(const fg_folded_modules *modules, const fg_profile *text)
{
	if (modules->field_count != 1 || has_gained_weight(modules, text))
		return false;
	for (size_t node = FG_ROOT + 1; node < text->node_count; node++)
		if (text->nodes[node].parent == FG_ROOT &&
		    find(modules, hash_name(text, text->nodes[node].frame)).count == 0)
			return false;
	return true;
}

/* The frame of `node` in `into`, with as much of an origin as all the candidates share. */
static uint32_t copy_frame(origin_walk *w, uint32_t node, candidates among, fg_profile *into)
{
	const fg_folded_modules *m = w->modules;
	const uint32_t number = w->profile->nodes[node].frame;
	const uint32_t only = among.count == 1 ? (uint32_t)m->entries[among.first] : FG_NONE;
	hashed_frame *frame = &w->frames[number];

	if (only != FG_NONE && only == frame->origin)
		return frame->copy;
	fg_frame_text text = fg_profile_frame_text(w->profile, number);

	for (uint32_t i = 0; i < among.count; i++) {
		const fg_str origin = m->origins.items[(uint32_t)m->entries[among.first + i]];
		const fg_str module = fg_str_from(origin, 1);
		const unsigned kind = (unsigned char)origin.data[0];

		text.module = i == 0 || fg_str_equal(module, text.module) ? module : FG_STR("");
		if (!text.suffixed)
			text.kind = kind < FG_KIND_COUNT && (i == 0 || kind == text.kind)
					    ? (fg_kind)kind
					    : FG_KIND_PLAIN;
	}
	frame->origin = only;
	frame->copy = fg_profile_frame(into, &text);
	return frame->copy;
}

/* In `copies`: the node's place in the new profile depends on the line. */
#define AMBIGUOUS (FG_NONE - 1)

/* Adds the stack that ends in `leaf`, as `digits` choose, and returns its node. */
static uint32_t copy_stack(origin_walk *w, uint32_t leaf, const uint32_t *copies, fg_str digits,
			   fg_profile *into)
{
	size_t depth = 0;
	uint32_t node = leaf;

	for (; copies[node] == AMBIGUOUS; node = w->profile->nodes[node].parent)
		w->path[depth++] = node;
	uint32_t copy = copies[node];

	while (depth-- > 0) {
		candidates among = candidates_of(w, w->path[depth]);
		uint64_t place;

		if (among.count > 1 && take_fixed(&digits, choice_width(among), &place) &&
		    place < among.count)
			among = (candidates){among.first + (uint32_t)place, 1};
		copy = fg_profile_child(into, copy, copy_frame(w, w->path[depth], among, into));
	}
	return copy;
}

/* The ways in which the line of `leaf` is meant. There are none if the line has been edited. */
static size_t find_lines(const origin_walk *w, uint32_t leaf, const line_choices **lines)
{
	const fg_folded_modules *m = w->modules;
	const uint64_t hash = w->path_hashes[leaf] >> LINE_HASH_SHIFT;
	const size_t first = lower_bound(m->lines, m->line_count, sizeof *m->lines, hash);
	const size_t count =
		lower_bound(m->lines, m->line_count, sizeof *m->lines, hash + 1) - first;

	if (count == 0 || m->field_count > 1)
		return 0;
	*lines = &m->lines[first];
	for (size_t column = 0; count > 1 && column < w->profile->column_count; column++) {
		fg_weight sum = {0};

		for (size_t i = 0; i < count; i++)
			fg_weight_add(&sum, (*lines)[i].weights[column]);
		/* On a timeline a line is one sample, which cannot be shared out. */
		if (w->profile->timeline.count > 0 ||
		    fg_weight_compare(sum, w->profile->columns[column].self[leaf]) != 0)
			return 0;
	}
	return count;
}

/* Adds the weights of `leaf`, and sets `*end` to where they went. */
static fg_status copy_line(origin_walk *w, uint32_t leaf, const uint32_t *copies, fg_profile *into,
			   uint32_t *end, fg_error *error)
{
	const line_choices *lines = NULL;
	const size_t count = copies[leaf] == AMBIGUOUS ? find_lines(w, leaf, &lines) : 0;
	fg_status status = FG_OK;

	if (count <= 1) {
		*end = copy_stack(w, leaf, copies, count ? lines->digits : FG_STR(""), into);
		return fg_profile_add_from(into, *end, 0, w->profile, leaf, error);
	}
	for (size_t i = 0; i < count && status == FG_OK; i++) {
		*end = copy_stack(w, leaf, copies, lines[i].digits, into);
		for (size_t column = 0; column < into->column_count && status == FG_OK; column++)
			status =
				fg_profile_add(into, *end, column, lines[i].weights[column], error);
	}
	return status;
}

/* If stacks have been added, those with an unknown root are another program's. */
static fg_status copy_profile(origin_walk *w, uint32_t *copies, uint32_t *ends, bool *is_foreign,
			      fg_profile *into, fg_error *error)
{
	const fg_profile *text = w->profile;
	const bool has_more = has_gained_weight(w->modules, text);
	fg_status status = FG_OK;

	find_names(w);
	for (uint32_t node = FG_ROOT + 1; node < text->node_count && status == FG_OK; node++) {
		const uint32_t parent = text->nodes[node].parent;
		const candidates among = is_foreign[parent] || copies[parent] == AMBIGUOUS
						 ? (candidates){0}
						 : candidates_of(w, node);

		is_foreign[node] =
			parent == FG_ROOT ? has_more && among.count == 0 : is_foreign[parent];
		copies[node] = among.count > 1 || copies[parent] == AMBIGUOUS
				       ? AMBIGUOUS
				       : fg_profile_child(into, copies[parent],
							  copy_frame(w, node, among, into));
		if (text->ends_stack[node])
			status = copy_line(w, node, copies, into, &ends[node], error);
	}
	for (size_t i = 0; i < text->timeline.count && status == FG_OK; i++) {
		fg_sample sample = text->timeline.samples[i];

		sample.node = ends[sample.node];
		status = fg_profile_log(into, &sample, error);
	}
	return status;
}

fg_status fg_folded_modules_apply(fg_folded_modules *modules, const fg_profile *text,
				  fg_profile *into, fg_error *error)
{
	uint32_t *copies = calloc(text->node_count, sizeof *copies);
	uint32_t *ends = calloc(text->node_count, sizeof *ends);
	bool *is_foreign = calloc(text->node_count, sizeof *is_foreign);
	origin_walk w;
	const fg_status status = start_walk(&w, modules, text) && copies && ends && is_foreign &&
						 fg_profile_reserve(into, text->node_count)
					 ? copy_profile(&w, copies, ends, is_foreign, into, error)
					 : fg_fail_memory(error);

	end_walk(&w);
	free(copies);
	free(ends);
	free(is_foreign);
	return status;
}
