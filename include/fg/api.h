/* What holds for every function of libfg.
 *
 * None prints, exits, or changes a signal's handler. Results do not depend on the locale.
 * A pointer may be NULL only where a comment says so, and is not kept after the call.
 * A function that makes something sets its result to NULL if it fails.
 * Threads may share an object for as long as all of them pass it as const. */
#ifndef FG_API_H
#define FG_API_H

#include <stddef.h>
#include <stdint.h>

#include <fg/error.h>

#ifdef __cplusplus
#define FG_LINKAGE extern "C"
#else
#define FG_LINKAGE
#endif

#ifdef __GNUC__
#define FG_API FG_LINKAGE __attribute__((visibility("default")))
#else
#define FG_API FG_LINKAGE
#endif

/* The version of the library that runs. FG_VERSION, in <fg/version.h>, is that of the headers. */
FG_API const char *fg_version(void);

#endif
