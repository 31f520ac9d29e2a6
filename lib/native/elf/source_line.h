/* A place in a program's source. */
#ifndef FG_NATIVE_ELF_SOURCE_LINE_H
#define FG_NATIVE_ELF_SOURCE_LINE_H

#include <stdint.h>

/* {0} is unknown. `file` lasts as long as the table that it came from. */
typedef struct fg_source_line {
	const char *file;
	uint32_t line;
} fg_source_line;

/* Compilers give line 0 to code that belongs to no one line. */
static inline fg_source_line fg_source_line_at(const char *file, uint64_t line)
{
	return file && line > 0 && line <= INT32_MAX ? (fg_source_line){file, (uint32_t)line}
						     : (fg_source_line){0};
}

#endif
