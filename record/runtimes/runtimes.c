#include "record/runtimes/runtimes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/base/buffer.h"
#include "lib/base/hash_table.h"
#include "lib/native/jit/paths.h"
#include "record/proc/procfs.h"
#include "record/runtimes/jvm.h"

/* For a program that is told to end, and writes its names as it does. */
#define GRACE_NANOSECONDS 1000000000

/* V8 prints its log unless it can create a plain file; + is a nameless one. NODE_OPTIONS does not
 * take these flags. */
#define NO_V8_LOG "--logfile=+ --no-logfile-per-isolate"

/* A process in which a runtime has appeared. */
typedef struct fg_runtime_process {
	uint32_t pid;
	fg_runtime_id runtime;
	uint64_t since;
	bool examined;
	bool map_is_ours;
	fg_jit_identity identity;
	uint32_t tmp; /* The folder's number in `temp_files`. */
	UT_hash_handle hh;
} runtime_process;

const fg_option fg_runtime_option_table[] = {
	{"no-jit", 0, NULL, fg_set_true, offsetof(fg_runtime_options, no_jit),
	 "do not make Node, Java, Python and .NET name their code, and leave the environment "
	 "alone; perf maps and jitdumps that exist are still read"},
	{0},
};

static bool extend_command(fg_runtimes *runtimes, char ***command, const char *flags)
{
	size_t count = 0, at = 1;
	char *rest;

	while ((*command)[count])
		count++;
	runtimes->command_words = strdup(flags);
	runtimes->command = calloc(count + strlen(flags), sizeof *runtimes->command);
	if (!runtimes->command_words || !runtimes->command)
		return false;
	runtimes->command[0] = (*command)[0];
	for (char *word = strtok_r(runtimes->command_words, " ", &rest); word;
	     word = strtok_r(NULL, " ", &rest))
		runtimes->command[at++] = word;
	memcpy(runtimes->command + at, *command + 1, count * sizeof **command);
	*command = runtimes->command;
	return true;
}

/* The user's flags come last, so that they win. */
static bool extend_variable(const fg_runtime *runtime, bool lines, char **addition)
{
	const char *theirs = getenv(runtime->variable);
	const char *ours =
		lines && runtime->value_for_lines ? runtime->value_for_lines : runtime->value;
	fg_buffer value = {0}, added = {0};

	if (theirs && !runtime->is_list)
		return true;
	fg_buffer_printf(&value, "%s%s%s", ours, theirs ? " " : "", theirs ? theirs : "");
	if (!runtime->is_list)
		fg_buffer_printf(&added, "%s=", runtime->variable);
	fg_buffer_add_text(&added, ours);
	*addition = strdup(fg_buffer_text(&added));

	const bool done = *addition && !added.failed && !value.failed &&
			  setenv(runtime->variable, fg_buffer_text(&value), 1) == 0;

	fg_buffer_free(&value);
	fg_buffer_free(&added);
	return done;
}

static bool switch_on(fg_runtimes *runtimes, bool lines, char ***command)
{
	const fg_str name = fg_str_basename(fg_str_of((*command)[0]));
	struct fg_runtime_state *java = &runtimes->states[FG_RUNTIME_JAVA];

	/* A JVM announces JAVA_TOOL_OPTIONS on standard error, so `java` itself gets arguments. */
	if (fg_str_equal(name, FG_STR("java"))) {
		java->by_arguments = true;
		java->addition = strdup(FG_JVM_FLAGS);
		if (!java->addition || !extend_command(runtimes, command, FG_JVM_FLAGS))
			return false;
	}
	if (fg_str_equal(name, FG_STR("node")) && access(".", W_OK) != 0 &&
	    !extend_command(runtimes, command, NO_V8_LOG))
		return false;
	for (fg_runtime_id id = 0; id < FG_RUNTIME_COUNT; id++) {
		struct fg_runtime_state *state = &runtimes->states[id];

		if (!state->by_arguments &&
		    !extend_variable(&fg_known_runtimes[id], lines, &state->addition))
			return false;
	}
	return true;
}

fg_status fg_runtimes_open(fg_runtimes *runtimes, const fg_runtime_options *options, bool lines,
			   char ***command, fg_error *error)
{
	runtimes->attached = !*command;
	runtimes->no_jit = options->no_jit;
	runtimes->temp_files.since = time(NULL) - 1;

	/* No perf map could be written, and Node would abort over that. */
	runtimes->lacks_tmp =
		!runtimes->attached && !options->no_jit && access("/tmp", W_OK | X_OK) != 0;

	const bool switches = !runtimes->attached && !options->no_jit && !runtimes->lacks_tmp;

	runtimes->jit = fg_jit_new(&(fg_jit_options){
		.live = true,
		.owner = geteuid(),
		.wants_lines = lines && !runtimes->attached,
		.ask_jvm = switches ? fg_jvm_ask_for_map : NULL,
	});
	if (!runtimes->jit || (switches && !switch_on(runtimes, lines, command)))
		return fg_fail_memory(error);
	return FG_OK;
}

static bool strike_out(fg_buffer *words, const char *addition)
{
	char *found = addition ? memmem(words->data, words->len, addition, strlen(addition)) : NULL;

	if (found)
		memset(found, ' ', strlen(addition));
	return found != NULL;
}

static bool is_requested(const fg_runtime_file *file, fg_str words)
{
	for (const char *const *request = file->requests; *request; request++)
		if (fg_str_contains(words, fg_str_of(*request)))
			return true;
	return false;
}

static void claim(fg_runtimes *runtimes, const runtime_process *process, uint32_t folder,
		  const fg_runtime_file *file, fg_claim verdict)
{
	const char *pid = strstr(file->name, "%u");
	char name[64];

	snprintf(name, sizeof name, "%.*s%u%s", (int)(pid - file->name), file->name,
		 process->identity.inner_pid, pid + 2);
	fg_temp_files_claim(&runtimes->temp_files, folder, name, process->identity.uid, verdict);
}

static uint32_t add_folder(fg_runtimes *runtimes, const char *path)
{
	return fg_temp_files_add_folder(&runtimes->temp_files,
					open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

static void claim_files(fg_runtimes *runtimes, runtime_process *process, fg_str words)
{
	const fg_runtime_file *files = fg_known_runtimes[process->runtime].files;
	char folder[48];

	fg_jit_identify(process->pid, &process->identity);
	process->tmp =
		fg_temp_files_add_folder(&runtimes->temp_files, fg_jit_open_tmp(process->pid));
	process->map_is_ours = !is_requested(files, words);
	snprintf(folder, sizeof folder, "/proc/%u/cwd", process->pid);
	runtimes->v8_log_was_printed |= process->runtime == FG_RUNTIME_NODE &&
					access(folder, W_OK) != 0 && errno != ENOENT &&
					!fg_str_contains(words, FG_STR("--logfile"));
	for (const fg_runtime_file *file = files; file->name; file++) {
		const fg_claim verdict = is_requested(file, words) ? FG_CLAIM_WANTED : file->claim;

		if (file->in_working_folder) {
			claim(runtimes, process, add_folder(runtimes, folder), file, verdict);
			/* It may have left the folder in which it started. */
			claim(runtimes, process, add_folder(runtimes, "."), file, verdict);
		} else {
			claim(runtimes, process, process->tmp, file, verdict);
		}
	}
}

/* A process that is gone before it could be examined keeps its files: they may be wanted. */
static void examine(fg_runtimes *runtimes, runtime_process *process)
{
	struct fg_runtime_state *state = &runtimes->states[process->runtime];
	fg_buffer words = {0};

	/* There are no words in the middle of an exec. The next mapping brings another try. */
	process->examined = fg_procfs_add_invocation(&words, process->pid);
	if (process->examined && strike_out(&words, state->addition)) {
		state->switched_on = true;
		claim_files(runtimes, process, fg_buffer_str(&words));
	}
	fg_buffer_free(&words);
}

static runtime_process *find(const fg_runtimes *runtimes, uint32_t pid)
{
	runtime_process *found;

	HASH_FIND(hh, runtimes->processes, &pid, sizeof pid, found);
	return found;
}

static runtime_process *add(fg_runtimes *runtimes, const fg_record *record, fg_runtime_id runtime)
{
	runtime_process *process;

	FG_TABLE_ADD_NEW(runtimes->processes, pid, record->pid, process);
	if (process) {
		process->runtime = runtime;
		process->since = record->time;
		process->identity = (fg_jit_identity){record->pid, geteuid()};
	}
	return process;
}

static void notice_mapping(fg_runtimes *runtimes, fg_record *record)
{
	const fg_str path = fg_str_of(record->map.path);
	const fg_runtime_id runtime = fg_runtime_of(path);
	runtime_process *process = find(runtimes, record->pid);

	/* .NET maps its generated code from this file. */
	if (fg_str_has_at(path, 0, "/memfd:doublemapper"))
		record->map.module = NULL;
	if (runtime != FG_RUNTIME_COUNT) {
		runtimes->states[runtime].appeared = true;
		if (!process)
			process = add(runtimes, record, runtime);
		/* One runtime can load another, or exec it. */
		if (process) {
			process->runtime = runtime;
			process->since = record->time;
			process->examined = false;
		}
	}
	if (process && !process->examined && runtimes->states[process->runtime].addition)
		examine(runtimes, process);
}

/* Of these runtimes only Python lives on after a fork. The child starts a map of its own. */
static void notice_fork(fg_runtimes *runtimes, const fg_record *record)
{
	const runtime_process *parent = find(runtimes, record->parent.pid);
	const fg_runtime_file *map = fg_known_runtimes[FG_RUNTIME_PYTHON].files;

	if (!parent || parent->runtime != FG_RUNTIME_PYTHON || !parent->map_is_ours)
		return;

	runtime_process *child = find(runtimes, record->pid);

	if (child || !(child = add(runtimes, record, FG_RUNTIME_PYTHON)))
		return;
	child->examined = child->map_is_ours = true;
	child->identity.uid = parent->identity.uid;
	child->tmp = parent->tmp;
	fg_jit_identify(child->pid, &child->identity);
	claim(runtimes, child, child->tmp, map, map->claim);
}

void fg_runtimes_notice(fg_runtimes *runtimes, fg_record *record)
{
	if (!runtimes->jit)
		return;
	fg_jit_notice(runtimes->jit, record);
	if (record->kind == FG_RECORD_MAP) {
		notice_mapping(runtimes, record);
	} else if (record->kind == FG_RECORD_FORK && record->pid == record->tid) {
		notice_fork(runtimes, record);
	} else if (record->kind == FG_RECORD_EXIT && record->pid == record->tid) {
		runtime_process *process = find(runtimes, record->pid);

		if (process && process->since < record->time) {
			HASH_DEL(runtimes->processes, process);
			free(process);
		}
	}
}

void fg_runtimes_stop(fg_runtimes *runtimes)
{
	if (runtimes->jit)
		fg_jit_stop(runtimes->jit, runtimes->attached ? 0 : GRACE_NANOSECONDS);
}

void fg_runtimes_tell(const fg_runtimes *runtimes, const fg_notes *notes)
{
	uint64_t named, unnamed;

	if (!runtimes->jit)
		return;
	fg_jit_count(runtimes->jit, &named, &unnamed);
	for (fg_runtime_id id = 0; id < FG_RUNTIME_COUNT; id++) {
		const fg_runtime *runtime = &fg_known_runtimes[id];
		const struct fg_runtime_state *state = &runtimes->states[id];
		const bool by_arguments = state->by_arguments;

		if (state->switched_on)
			fg_note(notes,
				"%s was told to name its code, with %s%s%s%s (--no-jit: do not)",
				runtime->name, state->addition,
				runtime->is_list && !by_arguments ? " in " : "",
				runtime->is_list && !by_arguments ? runtime->variable : "",
				runtime->side_effect ? runtime->side_effect : "");
		else if (state->appeared && runtimes->lacks_tmp)
			fg_note(notes, "%s cannot name its code, because /tmp is not writable",
				runtime->name);
		else if (state->appeared && !runtimes->no_jit &&
			 (unnamed > named || (named == 0 && runtimes->attached)))
			fg_note(notes, "%s has not named its code: %s", runtime->name,
				runtime->advice);
	}
	if (runtimes->v8_log_was_printed)
		fg_note(notes,
			"Node could not write to its working folder, so its output has lines "
			"such as \"new,MemoryChunk\". To avoid them: node " NO_V8_LOG);
	fg_jit_tell(runtimes->jit, notes);
}

void fg_runtimes_close(fg_runtimes *runtimes)
{
	fg_temp_files_clear(&runtimes->temp_files);
	FG_TABLE_FREE(runtimes->processes, free);
	for (fg_runtime_id id = 0; id < FG_RUNTIME_COUNT; id++)
		free(runtimes->states[id].addition);
	free(runtimes->command);
	free(runtimes->command_words);
	fg_jit_free(runtimes->jit);
	*runtimes = (fg_runtimes){0};
}
