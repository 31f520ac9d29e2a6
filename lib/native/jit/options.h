#ifndef FG_NATIVE_JIT_OPTIONS_H
#define FG_NATIVE_JIT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct fg_jit_options {
	bool live;	  /* The processes are running, and their files may still grow. */
	const char *root; /* Put before every path, or NULL. Must outlive the result. */
	/* Whose files to trust for a process that is gone, beside root's and ours. */
	uint32_t owner;
	bool other_clock; /* The records' times are not CLOCK_MONOTONIC, as a jitdump's are. */

	/* These are for live processes. */
	bool wants_lines;	       /* Samples wait longer for a jitdump. */
	bool (*ask_jvm)(uint32_t pid); /* Has a JVM write its perf map now. May be NULL. */
} fg_jit_options;

#endif
