#include "record/runtimes/fold.h"

#include "lib/base/scan.h"

/* It is empty if the function has none. */
static fg_str name_of(const fg_joined_frame *it)
{
	if (!it->native)
		return fg_str_of(it->frame->name);
	return it->native->site && it->native->site->name[0] != '['
		       ? fg_str_of(it->native->site->name)
		       : FG_STR("");
}

static bool has_any(fg_str name, const char *const *parts)
{
	return fg_scan_matches_any(name, fg_str_contains, parts);
}

/* Marks the frames that go as the evaluator's, from the innermost function's callee to the leaf. */
static void choose_callees(const fg_runtime *runtime, fg_joined_frame *frames, size_t count)
{
	bool has_callee = false, has_collector = false, is_in_library = false;

	for (fg_joined_frame *it = frames + count; it > frames;) {
		if ((--it)->role != FG_ROLE_RUNTIME) {
			has_callee |= it->role == FG_ROLE_FOREIGN;
			continue;
		}
		const fg_str name = name_of(it);

		is_in_library |=
			runtime->libraries && fg_scan_starts_with_any(name, runtime->libraries);
		if (is_in_library) {
			it->role = FG_ROLE_FOREIGN;
			continue;
		}

		const bool is_collector = !has_collector && has_any(name, runtime->collector),
			   is_callee =
				   !has_callee && name.len > 0 && !has_any(name, runtime->plumbing);

		if (!is_collector && (!is_callee || has_any(name, runtime->operations)))
			it->role = FG_ROLE_EVALUATOR;
		has_callee |= is_callee || is_collector;
		has_collector |= is_collector;
	}
}

/* What starts every thread, and the few lines of a launcher such as javac. */
static bool is_startup(const fg_joined_frame *it)
{
	const fg_site *site = it->native ? it->native->site : NULL;

	return site && (site->role == FG_SITE_OUTERMOST || strcmp(site->name, "main") == 0 ||
			fg_scan_starts_with_any(fg_file_of_frame(it->native),
						FG_LIST("libc.so", "libc-", "libpthread", "ld-")));
}

static bool is_unknown(const fg_joined_frame *it)
{
	return it->frame && !it->frame->name;
}

size_t fg_fold(const fg_runtime *runtime, fg_joined_frame *frames, size_t count)
{
	size_t innermost = count, outermost = 0, kept = 0;
	bool is_embedded = false;

	for (size_t i = 0; i < count; i++) {
		if (frames[i].role == FG_ROLE_LANGUAGE) {
			innermost = innermost < i ? innermost : i;
			outermost = i;
			is_embedded = false;
		}
		is_embedded |= frames[i].role == FG_ROLE_FOREIGN && !is_startup(&frames[i]);
	}
	if (innermost == count)
		return count;
	choose_callees(runtime, frames, innermost);
	for (size_t i = 0; i < count; i++) {
		const fg_joined_frame it = frames[i];

		if (it.role == FG_ROLE_EVALUATOR || (it.role == FG_ROLE_RUNTIME && i > innermost) ||
		    (i > outermost && !is_embedded) ||
		    (kept > 0 && is_unknown(&it) && is_unknown(&frames[kept - 1])))
			continue;
		frames[kept++] = it;
	}
	return kept;
}
