#include "lib/export/folded.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/export/folded_modules.h"

/* What is still to be written below one prefix: a line, or all the lines through one frame. No
 * name holds a `;`, so those lines are neighbours in sorted order, and sorting the entries of each
 * prefix sorts the file. */
typedef struct sort_entry {
	fg_str label;
	size_t prefix_length;
	uint32_t children; /* The first of a list, or FG_NONE for a line. */
	fg_weight weights[FG_MOST_COLUMNS];
} sort_entry;

typedef struct folded_writer {
	const fg_profile *profile;
	fg_strings label_texts; /* Those that are not among the profile's strings. */
	fg_str *labels;		/* By frame. Equal labels share their bytes. */
	uint32_t *first_child, *next_sibling;
	uint32_t *siblings;
	size_t sibling_capacity;
	sort_entry *pending; /* The next to be written is last. */
	size_t pending_count, pending_capacity;
	fg_buffer prefix, scratch[2];
} folded_writer;

bool fg_folded_resembles_comment(fg_str text)
{
	while (text.len > 0 && text.data[0] == ' ')
		text = fg_str_slice(text, 1, text.len);
	return fg_str_starts_with(text, FG_STR("# "));
}

bool fg_folded_split_last_word(fg_str text, fg_str *rest, fg_str *word)
{
	size_t end = text.len, at;

	while (end > 0 && fg_is_blank(text.data[end - 1]))
		end--;
	for (at = end; at > 0 && !fg_is_blank(text.data[at - 1]);)
		at--;
	if (at == 0)
		return false;
	*word = fg_str_slice(text, at, end);
	while (at > 0 && fg_is_blank(text.data[at - 1]))
		at--;
	*rest = fg_str_slice(text, 0, at);
	return true;
}

static bool keep_label(folded_writer *w, const fg_buffer *text, fg_str *label)
{
	const fg_strings *home = &w->profile->strings;
	uint32_t number = fg_strings_find(home, fg_buffer_str(text));

	if (number == FG_NONE) {
		home = &w->label_texts;
		number = fg_strings_intern(&w->label_texts, fg_buffer_str(text));
	}
	if (number == FG_NONE || text->failed)
		return false;
	*label = home->items[number];
	return true;
}

static bool prepare(folded_writer *w)
{
	const fg_profile *profile = w->profile;

	/* The root has a label too, an empty one after the frames', for its own weight. */
	w->labels = calloc(profile->frame_count + 1, sizeof *w->labels);
	w->first_child = malloc(profile->node_count * sizeof *w->first_child);
	w->next_sibling = malloc(profile->node_count * sizeof *w->next_sibling);
	if (!w->labels || !w->first_child || !w->next_sibling ||
	    !keep_label(w, &w->scratch[0], &w->labels[profile->frame_count]))
		return false;
	for (uint32_t frame = 0; frame < profile->frame_count; frame++) {
		fg_frame_text text = fg_profile_frame_text(profile, frame);

		w->labels[frame] = text.name;
		if (!text.suffixed)
			continue;
		w->scratch[0].len = 0;
		fg_buffer_add(&w->scratch[0], text.name);
		fg_buffer_add(&w->scratch[0], fg_frame_suffix(&text));
		if (!keep_label(w, &w->scratch[0], &w->labels[frame]))
			return false;
	}
	memset(w->first_child, 0xff, profile->node_count * sizeof *w->first_child);
	for (size_t node = profile->node_count - 1; node > FG_ROOT; node--) {
		uint32_t *first = &w->first_child[profile->nodes[node].parent];

		w->next_sibling[node] = *first;
		*first = (uint32_t)node;
	}
	w->next_sibling[FG_ROOT] = w->first_child[FG_ROOT];
	w->first_child[FG_ROOT] = FG_NONE;
	return true;
}

static fg_str label_of(const folded_writer *w, uint32_t node)
{
	return w->labels[node == FG_ROOT ? w->profile->frame_count : w->profile->nodes[node].frame];
}

static void write_entry(const folded_writer *w, const sort_entry *e, fg_buffer *out)
{
	fg_buffer_add(out, e->label);
	if (e->children != FG_NONE) {
		fg_buffer_add_char(out, ';');
		return;
	}
	for (size_t column = 0; column < w->profile->column_count; column++) {
		fg_buffer_add_char(out, ' ');
		fg_weight_write(out, e->weights[column]);
	}
}

static int group_by_label(const void *a, const void *b, void *context)
{
	uintptr_t first = (uintptr_t)label_of(context, *(const uint32_t *)a).data;
	uintptr_t second = (uintptr_t)label_of(context, *(const uint32_t *)b).data;

	return (first > second) - (first < second);
}

static int last_first(const void *a, const void *b, void *context)
{
	const sort_entry *pair[] = {b, a};
	folded_writer *w = context;
	size_t shared =
		pair[0]->label.len < pair[1]->label.len ? pair[0]->label.len : pair[1]->label.len;
	int order = memcmp(pair[0]->label.data, pair[1]->label.data, shared);

	if (order != 0)
		return order;
	for (size_t i = 0; i < 2; i++) {
		w->scratch[i].len = 0;
		write_entry(w, pair[i], &w->scratch[i]);
	}
	return fg_str_compare(fg_buffer_str(&w->scratch[0]), fg_buffer_str(&w->scratch[1]));
}

static bool push(folded_writer *w, sort_entry e)
{
	if (e.prefix_length == 0) {
		fg_buffer *text = &w->scratch[0];

		text->len = 0;
		fg_buffer_add_char(text, ' ');
		write_entry(w, &e, text);
		if (fg_folded_resembles_comment(fg_buffer_str(text))) {
			text->len = 1 + e.label.len;
			if (!keep_label(w, text, &e.label))
				return false;
		}
	}
	if (!FG_RESERVE(w->pending, w->pending_capacity, w->pending_count + 1))
		return false;
	w->pending[w->pending_count++] = e;
	return true;
}

/* Joins two lists, in the time that it takes to walk the first. */
static uint32_t join(folded_writer *w, uint32_t list, uint32_t other)
{
	uint32_t last = list;

	if (list == FG_NONE || other == FG_NONE)
		return list == FG_NONE ? other : list;
	while (w->next_sibling[last] != FG_NONE)
		last = w->next_sibling[last];
	w->next_sibling[last] = other;
	return list;
}

/* Pushes the entries for siblings that read the same, such as one name in two modules. */
static bool push_group(folded_writer *w, const uint32_t *nodes, size_t count)
{
	const fg_profile *profile = w->profile;
	sort_entry line = {label_of(w, nodes[0]), w->prefix.len, FG_NONE, {{0}}}, subtree = line;
	bool has_line = false;

	for (size_t i = 0; i < count; i++) {
		subtree.children = join(w, w->first_child[nodes[i]], subtree.children);
		if (!profile->ends_stack[nodes[i]])
			continue;
		has_line = true;
		for (size_t column = 0; column < profile->column_count; column++)
			fg_weight_add(&line.weights[column],
				      profile->columns[column].self[nodes[i]]);
	}
	return (!has_line || push(w, line)) && (subtree.children == FG_NONE || push(w, subtree));
}

static bool push_siblings(folded_writer *w, uint32_t list)
{
	size_t count = 0, base = w->pending_count;

	for (uint32_t node = list; node != FG_NONE; node = w->next_sibling[node]) {
		if (!FG_RESERVE(w->siblings, w->sibling_capacity, count + 1))
			return false;
		w->siblings[count++] = node;
	}
	if (count > 1)
		qsort_r(w->siblings, count, sizeof *w->siblings, group_by_label, w);
	for (size_t from = 0, to = 1; from < count; from = to++) {
		while (to < count && group_by_label(&w->siblings[from], &w->siblings[to], w) == 0)
			to++;
		if (!push_group(w, &w->siblings[from], to - from))
			return false;
	}
	if (w->pending_count - base > 1)
		qsort_r(&w->pending[base], w->pending_count - base, sizeof *w->pending, last_first,
			w);
	return true;
}

/* Most nodes are only children at which no stack ends. They need no entry and no sorting, and go
 * straight into the prefix. Returns the first list that needs more. */
static uint32_t pass_only_children(folded_writer *w, uint32_t list)
{
	const fg_profile *profile = w->profile;

	while (w->next_sibling[list] == FG_NONE && !profile->ends_stack[list] &&
	       w->first_child[list] != FG_NONE) {
		fg_buffer_add(&w->prefix, w->labels[profile->nodes[list].frame]);
		fg_buffer_add_char(&w->prefix, ';');
		list = w->first_child[list];
	}
	return list;
}

static bool write_lines(folded_writer *w, fg_output *output)
{
	if (!push_siblings(w, FG_ROOT))
		return false;
	while (w->pending_count > 0) {
		const sort_entry e = w->pending[--w->pending_count];

		w->prefix.len = e.prefix_length;
		write_entry(w, &e, &w->prefix);
		if (e.children != FG_NONE) {
			if (!push_siblings(w, pass_only_children(w, e.children)) ||
			    w->prefix.failed)
				return false;
			continue;
		}
		fg_buffer_add(&output->buffer, fg_buffer_str(&w->prefix));
		fg_buffer_add_char(&output->buffer, '\n');
		if (!fg_output_drain(output))
			break;
	}
	return !w->prefix.failed && !w->scratch[0].failed && !w->scratch[1].failed;
}

/* Whether every leaf's name ends in a number, so that each line would seem to have two counts. */
static bool resembles_two_counts(const folded_writer *w)
{
	bool any = false;
	fg_str rest, word;
	fg_weight number;

	for (uint32_t node = 0; node < w->profile->node_count; node++) {
		if (!w->profile->ends_stack[node])
			continue;
		if (!fg_folded_split_last_word(label_of(w, node), &rest, &word) ||
		    fg_weight_parse(word, &number) == FG_WEIGHT_NOT_A_NUMBER)
			return false;
		any = true;
	}
	return any;
}

/* Without the comment, the final semicolon of such a line would be read as heaptrack's. */
static bool has_nameless_leaf(const folded_writer *w)
{
	for (uint32_t node = FG_ROOT + 1; node < w->profile->node_count; node++)
		if (w->profile->ends_stack[node] && w->profile->nodes[node].parent != FG_ROOT &&
		    label_of(w, node).len == 0)
			return true;
	return false;
}

static void write_header(const folded_writer *w, fg_header_choice header, fg_buffer *out)
{
	const fg_profile *profile = w->profile;
	bool ambiguous = profile->column_count == 1 && resembles_two_counts(w);
	bool stated = has_nameless_leaf(w);

	for (size_t column = 0; column < profile->column_count; column++)
		stated |= profile->measures[column].stated ||
			  fg_measure_is_incomplete(&profile->measures[column]);
	if (header == FG_HEADER_NEVER || (header == FG_HEADER_IF_STATED && !stated && !ambiguous))
		return;
	fg_buffer_add_text(out, ambiguous ? FG_COMMENT_PREFIX " counts=1" : FG_COMMENT_PREFIX);
	fg_measure_write_fields(out, profile->measures, profile->column_count);
	fg_folded_modules_write(out, profile);
	fg_measure_write_end(out, profile->measures, profile->column_count);
}

fg_status fg_folded_write(const fg_profile *profile, fg_header_choice header, fg_output *output,
			  fg_error *error)
{
	folded_writer w = {.profile = profile};
	bool done = prepare(&w);

	if (done) {
		write_header(&w, header, &output->buffer);
		done = write_lines(&w, output);
	}
	fg_strings_free(&w.label_texts);
	free(w.labels);
	free(w.first_child);
	free(w.next_sibling);
	free(w.siblings);
	free(w.pending);
	fg_buffer_free(&w.prefix);
	fg_buffer_free(&w.scratch[0]);
	fg_buffer_free(&w.scratch[1]);
	return done ? FG_OK : fg_fail_memory(error);
}
