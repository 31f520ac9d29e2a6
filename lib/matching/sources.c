/* The frames that have a source are sorted, and split into ever smaller groups: by function and the
 * file that the name shows, by the whole path, by the place of the definition, and by the line that
 * ran. The frames of a last group are one. */
#include "lib/matching/sources.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/matching/checkouts.h"
#include "lib/matching/line_alignment.h"
#include "lib/names/namesakes.h"
#include "lib/names/spelling.h"
#include "lib/profile/transform.h"
#include "lib/stats/period.h"

/* Shares of a function. Its lines have moved if so much of it left some lines for others, or if the
 * lines that are gone held so much. */
#define LEAST_MOVED_SHARE 0.2
#define LEAST_GONE_SHARE 0.01

/* A function with so many samples is not missing from the other side by chance. */
#define CERTAIN_SAMPLES 10

#define GONE_MARK " (gone)"

enum {
	RUN_BITS = 32 /* For each side. Further runs share them. */
};

/* A frame on one side. An edit can give one name to different functions before and after. */
typedef struct use {
	fg_str function;
	fg_str shown_file; /* As much as the name shows. */
	fg_str file;
	uint64_t definition; /* Where the function starts, or 0. */
	fg_str line;	     /* The one that ran, as the name has it, or "". */
	uint64_t runs;
	double weight; /* With that of its callees. */
	int side;
	uint32_t file_number;
	bool shows_folder, is_gone;
	fg_frame_text *frame; /* It starts as it was read, and is given the matched name. */
} use;

typedef enum level {
	BY_FUNCTION,
	BY_FILE,
	BY_DEFINITION,
	BY_LINE,
} level;

typedef struct matcher {
	const fg_profile *pair;
	fg_frame_text *frames[2]; /* By side and frame: what it becomes. */
	use *uses;
	size_t count;
	fg_definition *definitions; /* Scratch, with room for every use. */
	double periods[2];
	fg_strings texts;
	fg_buffer scratch;
	bool failed;
} matcher;

static int compare_at(const use *a, const use *b, level depth)
{
	int order = fg_str_compare(a->function, b->function);

	if (!order)
		order = fg_str_compare(a->shown_file, b->shown_file);
	if (!order && depth >= BY_FILE)
		order = fg_str_compare(a->file, b->file);
	if (!order && depth >= BY_DEFINITION)
		order = a->definition != b->definition ? (a->definition < b->definition ? -1 : 1)
						       : a->is_gone - b->is_gone;
	return !order && depth >= BY_LINE ? fg_str_compare(a->line, b->line) : order;
}

static int compare_uses(const void *left, const void *right)
{
	const use *a = left, *b = right;
	const int order = compare_at(a, b, BY_LINE);

	return order ? order : fg_str_compare(a->frame->name, b->frame->name);
}

static use *group_end(use *first, const use *end, level depth)
{
	use *next = first + 1;

	while (next < end && compare_at(first, next, depth) == 0)
		next++;
	return next;
}

static bool is_anonymous(fg_str function)
{
	static const char *const names[] = {"(anonymous)", "<anonymous>", "<lambda>", "<genexpr>",
					    "<listcomp>",  "<dictcomp>",  "<setcomp>"};

	for (size_t i = 0; i < FG_COUNT_OF(names); i++)
		if (fg_str_ends_with(function, fg_str_of(names[i])))
			return true;
	return false;
}

/* False if the frame has no source. */
static bool describe(use *u, const fg_frame_text *frame)
{
	const fg_name_parts outer = fg_frame_parse(frame);
	const bool has_line = outer.spelling == FG_SPELLING_LINES;
	const fg_name_parts inner = has_line ? fg_name_parse(outer.function) : outer;
	const fg_name_parts *own = has_line && inner.is_source ? &inner : &outer;

	*u = (use){.function = frame->name, .file = frame->file};
	if (!own->is_source)
		return frame->file.len > 0;
	u->function = own->function;
	u->shows_folder = own->spelling == FG_SPELLING_SCRIPT || own->spelling == FG_SPELLING_V8;
	u->shown_file = fg_path_file_name(own->file);
	if (u->shows_folder || frame->file.len == 0)
		u->file = own->file;
	if (own->spelling == FG_SPELLING_V8 || is_anonymous(own->function))
		u->definition = FG_POSITION(own->line, own->column);
	if (u->definition == 0)
		u->line = outer.position;
	/* Optimised JavaScript has lines of the files that were inlined into it. */
	if (own == &inner)
		u->line = fg_str_from(frame->name, outer.function.len);
	return true;
}

static uint64_t run_bit(int side, size_t run)
{
	return (uint64_t)1 << ((size_t)side * RUN_BITS + run % RUN_BITS);
}

/* Fills `runs`, which is by node, with the runs that have a stack through it. */
static void find_runs(const fg_profile *pair, uint64_t *runs)
{
	const size_t before = fg_measure_runs(&pair->measures[0]);

	for (size_t i = 0; i < pair->repeats.count; i++) {
		const fg_repeat *repeat = &pair->repeats.items[i];
		const int side = repeat->run >= before;

		if (repeat->weight > 0)
			runs[repeat->node] |= run_bit(side, repeat->run - (side ? before : 0));
	}
	for (size_t node = pair->node_count - 1; node > FG_ROOT; node--) {
		for (int side = 0; side < 2 && pair->repeats.count == 0; side++)
			if (!fg_weight_is_zero(pair->columns[side].self[node]))
				runs[node] |= run_bit(side, 0);
		runs[pair->nodes[node].parent] |= runs[node];
	}
}

/* `uses` has two for each frame. Leaves those that have a source and a weight. */
static bool weigh_uses(matcher *m)
{
	const fg_profile *pair = m->pair;
	uint64_t *runs = calloc(pair->node_count, sizeof *runs);
	bool made = runs != NULL;

	if (made)
		find_runs(pair, runs);
	for (int side = 0; side < 2 && made; side++) {
		fg_weight *totals = fg_profile_totals(pair, (size_t)side);

		made = totals != NULL;
		for (size_t node = FG_ROOT + 1; made && node < pair->node_count; node++) {
			use *u = &m->uses[(size_t)pair->nodes[node].frame * 2 + (size_t)side];

			u->weight += fg_weight_value(totals[node]);
			u->runs |= runs[node] & run_bit(side, 0) * UINT32_MAX;
		}
		free(totals);
	}
	free(runs);
	for (size_t i = 0; made && i < 2 * pair->frame_count; i++)
		if (m->uses[i].frame && m->uses[i].weight > 0)
			m->uses[m->count++] = m->uses[i];
	return made;
}

static bool unify_checkouts(matcher *m, const fg_notes *notes)
{
	fg_source_file *files = calloc(m->count + 1, sizeof *files);
	bool made = files != NULL;

	/* `texts` is still empty, so it numbers the files. */
	for (use *u = m->uses; made && u < m->uses + m->count; u++) {
		u->file_number = fg_strings_intern(&m->texts, u->file);
		made = u->file_number != FG_NONE;
		if (!made)
			break;

		fg_source_file *file = &files[u->file_number];

		file->path = u->file;
		file->runs |= u->runs;
		file->is_shown |= u->shows_folder;
		/* A name without its folder says nothing about checkouts. */
		if (u->shows_folder || u->file.len > u->shown_file.len)
			file->share += u->weight / fg_weight_value(m->pair->columns[u->side].total);
	}
	made = made && fg_checkouts_unify(files, m->texts.count, &m->texts, notes);
	for (use *u = m->uses; made && u < m->uses + m->count; u++) {
		if (u->shows_folder || u->file.len > u->shown_file.len)
			u->file = files[u->file_number].path;
		if (u->shows_folder)
			u->shown_file = u->file;
	}
	free(files);
	return made;
}

/* A file that the names do not show splits a function only if one run has it in two files, and
 * every run knows the file. Otherwise the function has moved, or a side cannot tell. */
static bool is_in_several_files(use *first, const use *end)
{
	uint64_t earlier_files = 0, this_file = 0;
	bool several = false;

	for (const use *u = first; u < end; u++) {
		if (u->file.len <= u->shown_file.len)
			return false;
		if (u > first && !fg_str_equal(u->file, u[-1].file))
			earlier_files |= this_file;
		this_file |= u->runs;
		several |= (earlier_files & u->runs) != 0;
	}
	return several;
}

/* Where the samples cannot be counted, it is the share of the side's runs that have the frame. */
static double certainty_of(const matcher *m, const use *u)
{
	const double runs = (double)fg_measure_runs(&m->pair->measures[u->side]);
	const double period = m->periods[u->side];

	return period > 0 ? u->weight * runs / period / CERTAIN_SAMPLES
			  : fmax(__builtin_popcountll(u->runs), 1) / fmin(runs, RUN_BITS);
}

static size_t list_definitions(const matcher *m, fg_definition *list, const use *first,
			       const use *end, int side)
{
	size_t count = 0;

	for (const use *u = first; u < end; u++) {
		if (u->side != side || u->definition == 0)
			continue;
		if (count == 0 || list[count - 1].position != u->definition)
			list[count++] = (fg_definition){.position = u->definition};
		list[count - 1].weight += u->weight;
		list[count - 1].certainty = fmin(list[count - 1].certainty + certainty_of(m, u), 1);
	}
	return count;
}

static void align_definitions(matcher *m, use *first, use *end)
{
	fg_definition *before = m->definitions;
	const size_t before_count = list_definitions(m, before, first, end, 0);
	const fg_definition *after = before + before_count;
	const size_t after_count = list_definitions(m, before + before_count, first, end, 1);
	const fg_definition *after_end = after + after_count;

	m->failed |= !fg_definitions_align(before, before_count, after, after_count);
	for (use *u = first; u < end && !m->failed; u++) {
		if (u->side != 0 || u->definition == 0)
			continue;
		while (before->position != u->definition)
			before++;
		while (after < after_end && after->position < u->definition)
			after++;
		if (before->moved_to)
			u->definition = before->moved_to;
		else
			u->is_gone = after < after_end && after->position == u->definition;
	}
	qsort(first, (size_t)(end - first), sizeof *first, compare_uses);
}

/* Which line became which cannot be told from samples, only whether any did. */
static bool have_lines_moved(use *first, const use *end)
{
	double totals[2] = {0}, gained = 0, lost = 0, gone = 0;

	for (use *u = first; u < end;) {
		double weights[2] = {0};

		for (const use *next = group_end(u, end, BY_LINE); u < next; u++)
			weights[u->side] += u->weight;
		gained += fmax(weights[1] - weights[0], 0);
		lost += fmax(weights[0] - weights[1], 0);
		gone += weights[1] == 0 ? weights[0] : 0;
		totals[0] += weights[0];
		totals[1] += weights[1];
	}

	const double total = fmin(totals[0], totals[1]);

	return fmin(gained, lost) > LEAST_MOVED_SHARE * total ||
	       fmin(gained, gone) > LEAST_GONE_SHARE * total;
}

/* Gives the frames the name of the latest, with or without the line that ran. */
static void name_alike(matcher *m, const use *first, const use *end, bool keeps_line)
{
	const use *latest = first;

	for (const use *u = first; u < end; u++)
		latest = u->runs > latest->runs ? u : latest;

	const fg_frame_text model = *latest->frame;
	const fg_str name = model.name;
	const bool cuts = !keeps_line && latest->line.len > 0;
	const size_t cut = cuts ? (size_t)(latest->line.data - name.data) : name.len;

	m->scratch.len = 0;
	fg_buffer_add(&m->scratch, fg_str_slice(name, 0, cut));
	fg_buffer_add(&m->scratch, fg_str_from(name, cuts ? cut + latest->line.len : cut));
	fg_buffer_add_text(&m->scratch, latest->is_gone ? GONE_MARK : "");

	const uint32_t number = fg_strings_intern(&m->texts, fg_buffer_str(&m->scratch));
	/* Only a name that shows a file without its folder can be given more of the path. */
	const bool has_file_suffix = !latest->shows_folder && !latest->is_gone &&
				     latest->shown_file.len > 0 &&
				     latest->function.data == name.data;

	m->failed |= number == FG_NONE || m->scratch.failed;
	for (const use *u = first; u < end && !m->failed; u++) {
		fg_frame_text *frame = u->frame;

		frame->name = m->texts.items[number];
		frame->function =
			fg_str_slice(frame->name, 0, has_file_suffix ? latest->function.len : 0);
		frame->by_file = u->file.len > 0;
		frame->file = frame->by_file ? u->file : model.file;
		frame->line = cuts ? 0 : model.line;
	}
}

/* Script profilers give lines unasked, so those are always dropped. Under --lines they stay unless
 * they have moved. */
static void name_function(matcher *m, use *first, const use *end)
{
	if ((first->shows_folder && first->definition == 0) || have_lines_moved(first, end)) {
		name_alike(m, first, end, false);
		return;
	}
	for (use *next; first < end; first = next)
		name_alike(m, first, next = group_end(first, end, BY_LINE), true);
}

static void match_uses(matcher *m)
{
	use *const end = m->uses + m->count;

	qsort(m->uses, m->count, sizeof *m->uses, compare_uses);
	for (use *first = m->uses, *next; first < end; first = next) {
		next = group_end(first, end, BY_FUNCTION);
		if (is_in_several_files(first, next))
			continue;
		for (use *u = first; u < next; u++)
			u->file = FG_STR("");
		qsort(first, (size_t)(next - first), sizeof *first, compare_uses);
	}
	for (use *first = m->uses, *next; first < end; first = next)
		align_definitions(m, first, next = group_end(first, end, BY_FILE));
	for (use *first = m->uses, *next; first < end; first = next)
		name_function(m, first, next = group_end(first, end, BY_DEFINITION));
}

static bool has_sources(const fg_profile *pair)
{
	use unused;

	for (uint32_t frame = 0; frame < pair->frame_count; frame++) {
		const fg_frame_text text = fg_profile_frame_text(pair, frame);

		if (describe(&unused, &text))
			return true;
	}
	return false;
}

static void describe_all(matcher *m)
{
	for (uint32_t frame = 0; frame < m->pair->frame_count; frame++) {
		fg_frame_text text = fg_profile_frame_text(m->pair, frame);
		use both;

		text.by_file = false;

		const bool has_source = describe(&both, &text);

		for (int side = 0; side < 2; side++) {
			m->frames[side][frame] = text;
			both.frame = &m->frames[side][frame];
			both.side = side;
			if (has_source)
				m->uses[(size_t)frame * 2 + (size_t)side] = both;
		}
	}
}

fg_status fg_profile_match_sources(fg_profile **pair, const fg_notes *notes, fg_error *error)
{
	fg_profile *from = *pair;
	const size_t frames = from->frame_count;

	if (!has_sources(from))
		return FG_OK;

	matcher m = {
		.pair = from,
		.frames = {calloc(frames, sizeof **m.frames), calloc(frames, sizeof **m.frames)},
		.uses = calloc(frames, 2 * sizeof *m.uses),
		.definitions = calloc(frames, 2 * sizeof *m.definitions),
	};
	bool made = m.frames[0] && m.frames[1] && m.uses && m.definitions;

	fg_period_of_sides(from, m.periods);
	if (made)
		describe_all(&m);
	made = made && weigh_uses(&m) && unify_checkouts(&m, notes);
	if (made)
		match_uses(&m);
	*pair = NULL;

	const fg_status status = made && !m.failed
					 ? fg_profile_replace_sides(from, m.frames, pair, error)
					 : fg_fail_memory(error);

	free(m.frames[0]);
	free(m.frames[1]);
	free(m.uses);
	free(m.definitions);
	fg_strings_free(&m.texts);
	fg_buffer_free(&m.scratch);
	fg_profile_free(from);
	return status == FG_OK ? fg_profile_name_namesakes(pair, false, error) : status;
}
