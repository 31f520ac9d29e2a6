/* Unwinds what capture.c wrote, on any CPU, and prints a line for each sample: "whole" or "cut",
 * then the frames from the leaf on. "blocked" keeps only the registers that a blocked thread shows.
 * Usage: replay [blocked] <FILE */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "capture.h"
#include "lib/native/unwind/unwind.h"

static bool read_mappings(fg_address_space *space)
{
	static const fg_module_options options = {.debug_root = "/nonexistent"};
	char line[4200], *rest;

	while (fgets(line, sizeof line, stdin) && line[0] != '\n') {
		fg_mapping mapping = {0};

		line[strcspn(line, "\n")] = '\0';
		mapping.start = strtoull(line, &rest, 16);
		mapping.end = strtoull(rest, &rest, 16);
		mapping.offset = strtoull(rest, &rest, 16);
		if (*++rest)
			mapping.module = fg_module_new(rest, open(rest, O_RDONLY), &options);
		if ((*rest && !mapping.module) || !fg_address_space_map(space, mapping))
			return false;
	}
	return true;
}

static const char *name_of(const fg_native_frame *frame)
{
	if (frame->site)
		return frame->site->name;
	return frame->mapped && !frame->module ? "generated" : "?";
}

static bool replay(const fg_address_space *space, bool blocked, fg_user_stack *stack)
{
	static uint8_t bytes[LARGEST_STACK];
	captured_sample captured;

	while (fread(&captured, sizeof captured, 1, stdin) == 1) {
		fg_perf_sample sample = {.registers = blocked ? NULL : captured.registers,
					 .blocked_sp = captured.registers[CAPTURED_SP],
					 .blocked_pc = captured.registers[CAPTURED_PC],
					 .stack = bytes,
					 .stack_size = captured.stack_size};

		if (sample.stack_size > sizeof bytes ||
		    fread(bytes, sample.stack_size, 1, stdin) != 1 ||
		    !fg_unwind(fg_arch_of_machine(EM_AARCH64), space, &sample, stack))
			return false;
		fputs(stack->end == FG_STACK_WHOLE ? "whole" : "cut", stdout);
		for (size_t i = 0; i < stack->count; i++)
			printf(" %s", name_of(&stack->frames[i]));
		putchar('\n');
	}
	return true;
}

int main(int argc, char **argv)
{
	fg_address_space space = {0};
	fg_user_stack stack = {0};
	bool done = read_mappings(&space) &&
		    replay(&space, argc > 1 && strcmp(argv[1], "blocked") == 0, &stack);

	for (size_t i = 0; i < space.count; i++)
		fg_module_free(space.mappings[i].module);
	fg_address_space_free(&space);
	fg_user_stack_free(&stack);
	return !done;
}
