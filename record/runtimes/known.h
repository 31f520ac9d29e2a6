/* What is particular to each runtime. */
#ifndef FG_RECORD_RUNTIMES_KNOWN_H
#define FG_RECORD_RUNTIMES_KNOWN_H

#include "record/runtimes/temp_files.h"

typedef enum fg_runtime_id {
	FG_RUNTIME_NODE,
	FG_RUNTIME_JAVA,
	FG_RUNTIME_PYTHON,
	FG_RUNTIME_DOTNET,
	FG_RUNTIME_COUNT,
} fg_runtime_id;

typedef struct fg_runtime_file {
	const char *name; /* With %u for the pid. */
	bool in_working_folder;
	fg_claim claim;
	const char *requests[4]; /* Words in the arguments or environment that ask for it. */
} fg_runtime_file;

typedef struct fg_runtime {
	const char *name, *variable;
	const char *value, *value_for_lines; /* The second may be NULL. */
	bool is_list;			     /* Of flags, so that a user's value can be extended. */
	const char *advice;		     /* For a process that lacks the switch. */
	const char *side_effect;	     /* Ends the note about the switch. May be NULL. */
	fg_runtime_file files[4];
} fg_runtime;

extern const fg_runtime fg_known_runtimes[FG_RUNTIME_COUNT];

/* The runtime that a mapped file belongs to, or FG_RUNTIME_COUNT. */
fg_runtime_id fg_runtime_of(fg_str path);

#endif
