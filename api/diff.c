/* The public functions that compare runs. */
#include <fg/diff.h>

#include <stdio.h>
#include <stdlib.h>

#include "api/call.h"
#include "api/deliver.h"
#include "api/profile.h"
#include "diff/compare.h"
#include "diff/report/publish.h"

struct fg_diff {
	fg_options *options; /* The comparison points into them. */
	fg_runs runs;
	fg_comparison comparison;
};

static fg_status add_run(fg_diff *diff, int side, size_t number, const fg_profile *run,
			 fg_error *error)
{
	fg_profile *copy = NULL;
	char name[32];
	fg_status status = fg_profile_check_times(run, &diff->options->read.transforms, error);

	snprintf(name, sizeof name, "%s[%zu]", side ? "after" : "before", number);
	if (status == FG_OK)
		status = fg_profile_duplicate(run, &copy, error);
	if (status == FG_OK)
		status = fg_runs_add(&diff->runs, side, name, NULL, &copy, error);
	if (status != FG_OK)
		fg_error_prefix(error, "%s", name);
	fg_profile_free(copy);
	return status;
}

static fg_status compare(fg_diff *diff, fg_profile *const *const sides[2], const size_t counts[2],
			 fg_notes notes, fg_error *error)
{
	const fg_options *options = diff->options;
	fg_comparison *c = &diff->comparison;
	fg_status status = fg_runs_start(&diff->runs, &options->diff, &options->read.transforms,
					 counts[0] + counts[1], notes, error);

	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < counts[side] && status == FG_OK; i++)
			status = add_run(diff, side, i, sides[side][i], error);
	if (status == FG_OK)
		status = fg_compare(c, &diff->runs, &options->render, FG_ONLY_LOOK, error);
	for (size_t i = 0; i < c->warnings.count && status == FG_OK; i++)
		fg_note(&notes, "%s", c->warnings.items[i].data);
	return status;
}

static fg_status refuse_base(const fg_options *options, fg_error *error)
{
	if (options->render.bases.count > 0)
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "base is only for pictures: a verdict is about the whole profile");
	return FG_OK;
}

fg_status fg_diff_make(fg_profile *const *before, size_t before_count, fg_profile *const *after,
		       size_t after_count, const fg_options *options, fg_diff **diff,
		       fg_error *error)
{
	const fg_options o = fg_options_or_defaults(options);
	fg_profile *const *const sides[] = {before, after};
	const size_t counts[] = {before_count, after_count};
	fg_call call;
	fg_status status = fg_call_begin(&call, error);

	*diff = calloc(1, sizeof **diff);
	if (!*diff)
		status = fg_fail_memory(error);
	else if (before_count == 0 || after_count == 0)
		status = fg_fail(error, FG_BAD_ARGUMENT, "each side needs at least one run");
	if (status == FG_OK)
		status = refuse_base(&o, error);
	if (status == FG_OK)
		status = fg_options_copy(&o, &(*diff)->options, error);
	if (status == FG_OK)
		status = compare(*diff, sides, counts, o.notes, error);
	if (status != FG_OK) {
		fg_diff_release(*diff);
		*diff = NULL;
	}
	return fg_call_end(&call, status);
}

void fg_diff_release(fg_diff *diff)
{
	if (!diff)
		return;
	fg_comparison_free(&diff->comparison);
	fg_runs_free(&diff->runs);
	fg_options_release(diff->options);
	free(diff);
}

const fg_profile *fg_diff_profile(const fg_diff *diff)
{
	return diff->runs.pair;
}

fg_verdict fg_diff_verdict(const fg_diff *diff)
{
	return diff->comparison.verdict;
}

const char *fg_diff_headline(const fg_diff *diff)
{
	return diff->comparison.headline.data;
}

size_t fg_diff_exceeded_budgets(const fg_diff *diff)
{
	return diff->comparison.exceeded_count;
}

static fg_status write_diff(const void *subject, int format, const fg_options *options,
			    fg_output *output, fg_error *error)
{
	const fg_diff *diff = subject;
	const fg_publisher publisher = {diff->runs.pair, &diff->comparison, options->header,
					options->render, &options->notes};

	if (format <= FG_DIFF_HTML && options->render.flamechart)
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "flamechart: two profiles have no common time order");
	if (format > FG_DIFF_HTML && refuse_base(options, error) != FG_OK)
		return FG_BAD_ARGUMENT;
	return fg_publish(&publisher, (fg_diff_format)format, output, error);
}

static const fg_writer writer = {fg_diff_format_names, write_diff};

fg_status fg_diff_write(const fg_diff *diff, const char *format, const fg_options *options,
			const char *path, fg_error *error)
{
	return fg_deliver_file(&writer, diff, format, options, path, error);
}

fg_status fg_diff_write_memory(const fg_diff *diff, const char *format, const fg_options *options,
			       char **data, size_t *size, fg_error *error)
{
	return fg_deliver_memory(&writer, diff, format, options, data, size, error);
}
