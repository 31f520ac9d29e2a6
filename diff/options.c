#include "diff/options.h"

#include <stdlib.h>

#include "diff/budget.h"

#define AT(field) offsetof(fg_diff_options, field)

fg_diff_options fg_diff_options_default(void)
{
	return (fg_diff_options){.alpha = 0.05, .min_change = 0.10, .min_program_change = 0.05};
}

void fg_diff_options_free(fg_diff_options *options)
{
	free(options->files[0].items);
	free(options->files[1].items);
	free(options->budgets.items);
}

static fg_status set_alpha(void *field, const char *text, fg_error *error)
{
	if (fg_set_positive(field, text, error) == FG_OK && *(double *)field <= 0.5)
		return FG_OK;
	return fg_fail(error, FG_BAD_ARGUMENT,
		       "expected a chance above 0 and up to 0.5, such as 0.01");
}

static fg_status set_min_change(void *target, const char *text, fg_error *error)
{
	fg_diff_options *options = target;
	double percent;
	const char *unit = fg_value_read_number(text, &percent);

	if (!unit || (*unit && strcmp(unit, "%") != 0))
		return fg_fail(error, FG_BAD_ARGUMENT, "expected a percentage, such as 20%%");
	if (!*unit && percent > 0 && percent < 1)
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "this is a percentage: write %g%% or %s%%, whichever you mean",
			       percent * 100, text);
	options->min_change = options->min_program_change = percent / 100;
	return FG_OK;
}

static fg_status add_budget(void *field, const char *text, fg_error *error)
{
	fg_status status = fg_budget_check_syntax(text, error);

	return status == FG_OK ? fg_add_text(field, text, error) : status;
}

const fg_option fg_diff_side_table[] = {
	{"before", 0, "FILE...", fg_add_text, AT(files[0]), "repeated runs of the old program"},
	{"after", 0, "FILE...", fg_add_text, AT(files[1]), "repeated runs of the new one"},
	{"before-label", 0, "TEXT", fg_set_text, AT(labels[0]),
	 "what reports call the old side (default: under --run, its program)"},
	{"after-label", 0, "TEXT", fg_set_text, AT(labels[1]), "the same for the new side"},
	{"normalize", 'n', NULL, fg_set_true, AT(normalize),
	 "compare shares: scale before to the total of after"},
	{"strip-hex", 's', NULL, fg_set_true, AT(strip_addresses),
	 "turn addresses into 0x... in folded output too"},
	{"period", 0, "WEIGHT", fg_set_positive, AT(period),
	 "the weight of one sample, if the files do not tell; 1 for counts"},
	{0},
};

const fg_option fg_diff_run_table[] = {
	{"run", 0, NULL, fg_set_true, AT(run),
	 "BEFORE and AFTER are shell commands: record them in turns"},
	{"repeat", 0, "N", fg_set_count, AT(repeat), "runs a side (default 5)"},
	{"keep", 0, "DIR", fg_set_text, AT(keep), "save each run there as folded text"},
	{"freq", 'F', "HZ", fg_set_text, AT(frequency), "passed to fg-record"},
	{"event", 'e', "EVENT", fg_set_text, AT(event), "passed to fg-record"},
	{0},
};

const fg_option fg_diff_gate_table[] = {
	{"fail-on-regression", 0, NULL, fg_set_true, AT(fail_on_regression),
	 "exit 1 if a function or the whole program is slower"},
	{"require-verdict", 0, NULL, fg_set_true, AT(require_verdict),
	 "exit 3 if the comparison is inconclusive"},
	{"budget", 0, "REGEX=LIMIT", add_budget, AT(budgets),
	 "exit 1 if matching functions, with their callees, take more than LIMIT after: 5%, 20ms "
	 "or a weight; may be repeated"},
	{"min-change", 0, "PERCENT", set_min_change, 0,
	 "ignore smaller changes (default 10% for a function, 5% for the whole program)"},
	{"alpha", 0, "CHANCE", set_alpha, AT(alpha),
	 "the accepted chance of a false alarm (default 0.05)"},
	{"report", 0, "DIR", fg_set_text, AT(report),
	 "write index.html, pictures and every format there"},
	{0},
};
