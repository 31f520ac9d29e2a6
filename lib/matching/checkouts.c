/* Two files of one name that no run has together may be one file in two checkouts. What their paths
 * have before their common end is then a pair of checkouts. The pairs that most files vote for are
 * accepted first. */
#include "lib/matching/checkouts.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/buffer.h"
#include "lib/names/namesakes.h"
#include "lib/names/spelling.h"

/* A lighter file may be missing from a run by chance, so it has no vote. */
#define LEAST_SHARE 0.005

enum {
	MOST_VOTERS = 512,
	MOST_TRIES = 256,
};

typedef struct vote {
	fg_str from, to; /* Folders, with their final separator. */
	const fg_source_file *earlier, *later;
	size_t support; /* The number of votes for the same folders. */
} vote;

typedef struct voter {
	const fg_source_file *file;
} voter;

typedef struct ballot {
	vote *votes;
	size_t count, capacity;
} ballot;

static int heaviest_first(const void *left, const void *right)
{
	const fg_source_file *a = ((const voter *)left)->file, *b = ((const voter *)right)->file;

	return a->share != b->share ? (a->share < b->share ? 1 : -1)
				    : fg_str_compare(a->path, b->path);
}

static int compare_votes(const void *left, const void *right)
{
	const vote *a = left, *b = right;
	const size_t lengths[] = {a->from.len + a->to.len, b->from.len + b->to.len};
	const int order = fg_str_compare(a->from, b->from);

	if (a->support != b->support)
		return a->support > b->support ? -1 : 1;
	if (lengths[0] != lengths[1])
		return lengths[0] < lengths[1] ? -1 : 1;
	return order ? order : fg_str_compare(a->to, b->to);
}

static bool cast_vote(ballot *all, const fg_source_file *earlier, const fg_source_file *later)
{
	const fg_str a = earlier->path, b = later->path;
	size_t shared = fg_path_shared_end(a, b);

	while (fg_path_component_start(a, a.len - shared) < a.len - shared ||
	       fg_path_component_start(b, b.len - shared) < b.len - shared)
		shared--;
	if (!FG_RESERVE(all->votes, all->capacity, all->count + 1))
		return false;
	all->votes[all->count++] = (vote){fg_str_slice(a, 0, a.len - shared),
					  fg_str_slice(b, 0, b.len - shared), earlier, later, 0};
	return true;
}

/* A Python package's __init__.py goes by the name of its folder. */
static fg_str name_of(fg_str path)
{
	const fg_str name = fg_path_file_name(path);
	const size_t folder_end = path.len - name.len;

	if (folder_end == 0 || !fg_str_equal(name, FG_STR("__init__.py")))
		return name;
	return fg_str_from(path, fg_path_component_start(path, folder_end - 1));
}

static bool collect_votes(ballot *all, const fg_source_file *files, size_t count)
{
	voter *voters = calloc(count + 1, sizeof *voters);
	bool made = voters != NULL;
	size_t voter_count = 0;

	for (size_t i = 0; made && i < count; i++)
		if (files[i].share >= LEAST_SHARE)
			voters[voter_count++].file = &files[i];
	if (voter_count > MOST_VOTERS) {
		qsort(voters, voter_count, sizeof *voters, heaviest_first);
		voter_count = MOST_VOTERS;
	}
	for (size_t i = 0; made && i < voter_count * voter_count; i++) {
		const fg_source_file *a = voters[i / voter_count].file;
		const fg_source_file *b = voters[i % voter_count].file;

		if (a->runs < b->runs && !(a->runs & b->runs) &&
		    fg_str_equal(name_of(a->path), name_of(b->path)))
			made = cast_vote(all, a, b);
	}
	free(voters);
	return made;
}

/* Leaves one vote for each pair of folders, the best supported first. */
static void count_votes(ballot *all)
{
	size_t kept = 0;

	qsort(all->votes, all->count, sizeof *all->votes, compare_votes);
	for (size_t first = 0, next = 1; first < all->count; first = next++) {
		while (next < all->count &&
		       compare_votes(&all->votes[first], &all->votes[next]) == 0)
			next++;
		all->votes[kept] = all->votes[first];
		all->votes[kept++].support = next - first;
	}
	all->count = kept;
	qsort(all->votes, all->count, sizeof *all->votes, compare_votes);
}

static bool is_inside(fg_str folder, fg_str outer)
{
	return folder.len > outer.len && fg_str_starts_with(folder, outer);
}

static bool is_directly_in(fg_str path, fg_str folder)
{
	return fg_str_equal(fg_str_slice(path, 0, fg_path_component_start(path, path.len)), folder);
}

/* A run that uses both folders shows that they are two parts of one program. Deeper files prove
 * nothing, since checkouts share their dependencies. */
static bool is_refuted(const vote *v, const fg_source_file *files, size_t count)
{
	for (const fg_source_file *file = files; file < files + count; file++) {
		if ((file->runs & v->later->runs) && is_directly_in(file->path, v->from) &&
		    !is_inside(v->to, v->from))
			return true;
		if ((file->runs & v->earlier->runs) &&
		    (fg_str_equal(file->path, v->later->path) ||
		     (is_directly_in(file->path, v->to) && !is_inside(v->from, v->to))))
			return true;
	}
	return false;
}

/* Within a checkout that is known, a/index.js and b/index.js are two files. */
static bool is_settled(const vote *v, const vote *accepted, size_t count)
{
	for (const vote *known = accepted; known < accepted + count; known++)
		if (fg_str_starts_with(v->from, known->from) && is_inside(v->to, known->to))
			return true;
	return !fg_str_starts_with(v->earlier->path, v->from) ||
	       !fg_str_starts_with(v->later->path, v->to);
}

static bool move_files(const vote *v, fg_source_file *files, size_t count, fg_strings *paths)
{
	fg_buffer path = {0};
	uint32_t number = 0;

	for (fg_source_file *file = files; file < files + count && number != FG_NONE; file++) {
		if (!fg_str_starts_with(file->path, v->from) || (file->runs & v->later->runs) ||
		    (is_inside(v->to, v->from) && file->runs > v->later->runs))
			continue;
		path.len = 0;
		fg_buffer_add(&path, v->to);
		fg_buffer_add(&path, fg_str_from(file->path, v->from.len));
		number = path.failed ? FG_NONE : fg_strings_intern(paths, fg_buffer_str(&path));
		if (number != FG_NONE)
			file->path = paths->items[number];
	}
	fg_buffer_free(&path);
	return number != FG_NONE;
}

static void note_checkouts(const vote *v, const fg_notes *notes)
{
	const fg_str from = v->from.len ? v->from : FG_STR("./");
	const fg_str to = v->to.len ? v->to : FG_STR("./");

	fg_note(notes, "%.*s before is taken to be %.*s after; --exact keeps them apart.",
		(int)from.len, from.data, (int)to.len, to.data);
}

bool fg_checkouts_unify(fg_source_file *files, size_t count, fg_strings *paths,
			const fg_notes *notes)
{
	ballot all = {0};
	bool made = collect_votes(&all, files, count), noted = false;
	size_t accepted = 0;

	if (made && all.count > 0)
		count_votes(&all);
	for (size_t i = 0, tries = 0; made && i < all.count && tries < MOST_TRIES; i++) {
		const vote v = all.votes[i];

		if (is_settled(&v, all.votes, accepted))
			continue;
		tries++;
		if (is_refuted(&v, files, count))
			continue;
		made = move_files(&v, files, count, paths);
		all.votes[accepted++] = v;
		if (!noted && v.earlier->is_shown)
			note_checkouts(&v, notes);
		noted |= v.earlier->is_shown;
	}
	free(all.votes);
	return made;
}
