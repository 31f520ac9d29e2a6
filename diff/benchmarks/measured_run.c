#include "diff/benchmarks/measured_run.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "lib/io/input.h"

fg_benchmark_run *fg_measured_run_benchmark(fg_measured_run *run, fg_str name)
{
	const uint32_t number = FG_INTERN_WITH(&run->names, name, run->benchmarks, run->capacity,
					       (fg_benchmark_run){0});

	if (number == FG_NONE)
		return NULL;
	run->benchmarks[number].facts.region = run->names.items[number];
	return &run->benchmarks[number];
}

/* Recordings that were joined into one file have a comment each, and count as one run. */
static bool take_facts(fg_measured_run *run, const fg_facts *facts)
{
	if (facts->region.len == 0) {
		if (facts->paced)
			run->facts.paced = 1;
		else
			run->facts = *facts;
		return true;
	}
	fg_benchmark_run *benchmark = fg_measured_run_benchmark(run, facts->region);

	if (!benchmark)
		return false;

	const fg_facts known = benchmark->facts;

	benchmark->facts = *facts;
	benchmark->facts.region = known.region;
	benchmark->facts.visits += known.visits;
	benchmark->facts.elapsed += known.elapsed;
	return true;
}

fg_status fg_measured_run_read_facts(fg_measured_run *run, const char *path, bool all,
				     fg_error *error)
{
	const fg_str prefix = FG_STR(FG_FACTS_PREFIX);
	struct stat about;
	fg_input input;
	fg_facts facts;

	if (strcmp(path, "-") == 0 || stat(path, &about) != 0 || !S_ISREG(about.st_mode))
		return FG_OK;

	fg_status status = fg_input_open(&input, path, error);

	if (status != FG_OK)
		return status;
	input.accepts_cut = true;
	all |= fg_str_starts_with(fg_input_peek(&input, prefix.len), prefix);
	for (fg_str line; all && status == FG_OK && fg_input_next_line(&input, &line);)
		if (fg_facts_parse(line, &facts) && !take_facts(run, &facts))
			status = fg_fail_memory(error);
	if (status == FG_OK)
		status = fg_input_status(&input, error);
	fg_input_close(&input);
	return status;
}

void fg_measured_run_free(fg_measured_run *run)
{
	for (size_t i = 0; i < run->names.count; i++)
		fg_profile_free(run->benchmarks[i].profile);
	fg_profile_free(run->profile);
	fg_strings_free(&run->names);
	fg_strings_free(&run->flat_names);
	free(run->benchmarks);
	*run = (fg_measured_run){0};
}
