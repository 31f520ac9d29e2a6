#include "diff/harnesses/files.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "diff/harnesses/scanner.h"
#include "diff/harnesses/table.h"
#include "lib/base/clock.h"
#include "lib/base/scan.h"

enum {
	HEAD_SIZE = 64 * 1024,
	DEEPEST_FOLDER = 4, /* Criterion's are a group, a function, a value and a baseline. */
};

static fg_status refuse_cut(const fg_reading *reading, fg_status status, fg_error *error)
{
	if (status == FG_OK && (reading->cut || reading->input->cut))
		return fg_fail(error, FG_BAD_INPUT,
			       "it is cut short, so benchmarks may be missing; run them again");
	return status;
}

static fg_status read_json(const fg_harness *harness, fg_reading *reading, fg_results *results,
			   fg_error *error)
{
	fg_json json;

	fg_json_open(&json, reading->input);
	harness->read_json(&json, results);
	return fg_json_finish(&json, reading, error);
}

static fg_status read_csv(const fg_harness *harness, fg_reading *reading, fg_results *results,
			  fg_error *error)
{
	fg_csv table = {0};
	fg_status status = fg_csv_read(reading, harness->is_csv_header, &table, error);

	if (status == FG_OK)
		status = harness->read_csv(&table, results, error);
	fg_csv_free(&table);
	return status;
}

/* Profiles seldom have any of these words, so few of them cost a closer look. */
static bool may_be_printed_results(fg_str head)
{
	for (const char *const *sign =
		     FG_LIST(" ns/op", " Iterations", "Name (time in ", "time:   [", " ns/iter",
			     "# JMH version", " Units", "\nBM_", "\"jmhVersion\"");
	     *sign; sign++)
		if (fg_str_contains(head, fg_str_of(*sign)))
			return true;
	return false;
}

static bool is_printed_results(fg_head head)
{
	fg_scanner scanner = {0};
	fg_str line;

	if (!may_be_printed_results(head.bytes))
		return false;
	while (scanner.results.row_count == 0 && fg_head_next_line(&head, &line))
		fg_scanner_add_line(&scanner, line, 0);
	fg_scanner_end(&scanner);

	const bool found = scanner.results.row_count > 0;

	fg_results_free(&scanner.results);
	return found;
}

static fg_status read_lines(fg_input *input, fg_results *results, fg_error *error)
{
	fg_scanner scanner = {.results = *results};

	for (fg_str line; fg_input_next_line(input, &line);)
		fg_scanner_add_line(&scanner, line, 0);
	fg_scanner_end(&scanner);
	*results = scanner.results;
	return fg_input_status(input, error);
}

fg_status fg_result_file_read(fg_input *input, fg_results *results, fg_error *error)
{
	const fg_str start = fg_input_peek(input, HEAD_SIZE);
	const fg_head head = {fg_str_slice(start, 0, start.len < HEAD_SIZE ? start.len : HEAD_SIZE),
			      start.len < HEAD_SIZE};
	const fg_harness *harness = fg_harness_of_json(head);
	fg_reading reading = {
		.input = input, .options = &(fg_read_options){0}, .notes = &(fg_notes){0}};
	fg_status status = FG_OK;

	if (harness)
		status = read_json(harness, &reading, results, error);
	/* A table whose lines end otherwise is left to the detection, which names that cause. */
	for (size_t i = 0;
	     i < FG_HARNESS_COUNT && !harness && fg_str_contains(head.bytes, FG_STR("\n")); i++) {
		if (!fg_harnesses[i]->read_csv ||
		    !fg_csv_probe(head, fg_harnesses[i]->is_csv_header))
			continue;
		harness = fg_harnesses[i];
		status = read_csv(harness, &reading, results, error);
	}
	if (!harness)
		return is_printed_results(head)
			       ? refuse_cut(&reading, read_lines(input, results, error), error)
			       : FG_OK;
	status = refuse_cut(&reading, status, error);
	if (status == FG_OK && results->row_count == 0 && !results->failed)
		return fg_fail(error, FG_BAD_INPUT, "it is from %s, but holds no benchmark's time",
			       harness->name);
	return status;
}

static bool is_file_since(const char *path, struct timespec since)
{
	struct stat about;

	return stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
	       fg_nanoseconds_of(about.st_mtim) >= fg_nanoseconds_of(since);
}

static fg_status read_path(const char *path, fg_results *results, fg_error *error)
{
	fg_input input;
	fg_status status = fg_input_open(&input, path, error);

	if (status == FG_OK) {
		status = fg_result_file_read(&input, results, error);
		fg_input_close(&input);
	}
	if (status != FG_OK)
		fg_error_prefix(error, "%s", path);
	return status;
}

fg_status fg_result_log_read(const char *path, fg_results *results, fg_error *error)
{
	fg_input input;

	if (strcmp(path, "-") == 0 || !is_file_since(path, (struct timespec){0}))
		return FG_OK;

	fg_status status = fg_input_open(&input, path, error);

	if (status != FG_OK)
		return status;
	fg_input_drop_log_prefixes(&input);
	status = read_lines(&input, results, error);
	fg_input_close(&input);
	return status;
}

/* A benchmark is named by its folder, below the first `top` bytes of `path`. */
static fg_status read_estimates(const char *path, size_t top, struct timespec since,
				fg_results *results, fg_error *error)
{
	char file[PATH_MAX];
	fg_results found = {0};
	fg_str name = fg_str_from(fg_str_of(path), top);

	if (snprintf(file, sizeof file, "%s/new/estimates.json", path) >= PATH_MAX ||
	    !is_file_since(file, since))
		return FG_OK;

	const fg_status status = read_path(file, &found, error);

	fg_scan_take(&name, "/");
	for (size_t i = 0; i < found.row_count && status == FG_OK; i++) {
		if (name.len > 0)
			found.rows[i].name = name;
		fg_results_add(results, found.harness, found.rows[i]);
	}
	results->failed |= found.failed;
	fg_results_free(&found);
	return status;
}

fg_status fg_criterion_folder_read(const char *path, struct timespec since, fg_results *results,
				   fg_error *error)
{
	fg_strings folders = {0};
	fg_buffer inner = {0};
	fg_status status = FG_OK;
	size_t level = 0, level_end = 1;

	results->failed |= fg_strings_intern(&folders, fg_str_of(path)) == FG_NONE;
	for (size_t i = 0; i < folders.count && status == FG_OK; i++) {
		const char *outer = folders.items[i].data;

		if (i == level_end) {
			level++;
			level_end = folders.count;
		}
		status = read_estimates(outer, strlen(path), since, results, error);

		DIR *folder = level + 1 < DEEPEST_FOLDER ? opendir(outer) : NULL;

		for (const struct dirent *entry; folder && (entry = readdir(folder));) {
			if (entry->d_name[0] == '.' || entry->d_type == DT_REG)
				continue;
			inner.len = 0;
			fg_buffer_printf(&inner, "%s/%s", outer, entry->d_name);
			results->failed |=
				inner.failed ||
				fg_strings_intern(&folders, fg_buffer_str(&inner)) == FG_NONE;
		}
		if (folder)
			closedir(folder);
	}
	fg_strings_free(&folders);
	fg_buffer_free(&inner);
	return status;
}

static fg_status try_file(fg_str folder, fg_str name, struct timespec since, fg_results *results,
			  fg_error *error)
{
	char path[PATH_MAX];

	if (fg_str_has_at(name, 0, "/"))
		folder.len = 0;
	if (results->row_count > 0 ||
	    snprintf(path, sizeof path, "%.*s%s%.*s", (int)folder.len, folder.data,
		     folder.len ? "/" : "", (int)name.len, name.data) >= PATH_MAX)
		return FG_OK;

	const fg_status status = fg_str_equal(name, FG_STR("target/criterion"))
					 ? fg_criterion_folder_read(path, since, results, error)
				 : is_file_since(path, since) ? read_path(path, results, error)
							      : FG_OK;

	if (status != FG_OK)
		results->row_count = 0;
	return status == FG_NO_MEMORY ? status : FG_OK;
}

fg_status fg_written_results_read(const char *command, struct timespec since, fg_results *results,
				  fg_error *error)
{
	static const char separators[] = " \t\n=<>|&;()'\"";
	fg_str folder = FG_STR(""), previous = FG_STR("");
	fg_status status = FG_OK;

	while (*(command += strspn(command, separators)) && status == FG_OK) {
		const fg_str word = {command, strcspn(command, separators)};

		if (fg_str_equal(previous, FG_STR("cd")))
			folder = word;
		else
			status = try_file(folder, word, since, results, error);
		previous = word;
		command += word.len;
	}
	for (const char *const *name =
		     FG_LIST("jmh-result.json", "jmh-result.csv", "target/criterion");
	     *name && status == FG_OK; name++)
		status = try_file(folder, fg_str_of(*name), since, results, error);
	return status;
}
