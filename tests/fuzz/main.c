/* libFuzzer's way in. FG_FUZZ_TARGET names the target. Without it, the program lists the targets,
 * each with its inputs. */
#include <stdint.h>

#include "tests/fuzz/target.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static fuzz_target target;

static void list_targets(void)
{
	for (size_t i = 0; fuzz_target_at(i, &target); i++) {
		glob_t files = fuzz_target_inputs(&target);

		fputs(target.name, stdout);
		for (size_t file = 0; file < files.gl_pathc; file++)
			printf(" %s", files.gl_pathv[file]);
		putchar('\n');
		globfree(&files);
	}
}

int LLVMFuzzerInitialize(int *argc __attribute__((unused)), char ***argv __attribute__((unused)))
{
	const char *name = getenv("FG_FUZZ_TARGET");

	if (!name) {
		list_targets();
		exit(EXIT_SUCCESS);
	}
	for (size_t i = 0; fuzz_target_at(i, &target); i++)
		if (strcmp(target.name, name) == 0)
			return 0;
	fprintf(stderr, "There is no target called %s.\n", name);
	exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_target_run(&target, (fg_str){(const char *)data, size});
	return 0;
}
