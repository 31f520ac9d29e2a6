#include "lib/native/elf/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "lib/base/clock.h"
#include "lib/profile/weight.h"

#define LIBRARY "libdebuginfod.so.1"

enum {
	USUAL_SECONDS = 10
};

/* The library brings in curl and TLS, which are too heavy to load at every start. */
typedef struct fg_debuginfod_client {
	void *(*begin)(void);
	void (*end)(void *session);
	int (*find)(void *session, const unsigned char *id, int length, char **path);
	void (*set_progress)(void *session, int (*progress)(void *session, long done, long all));
	void (*set_context)(void *session, void *context);
	void *session;
	double seconds_left, deadline;
	bool gave_up;
} client;

/* ISO C has no cast from an object's pointer to a function's. */
static bool bind_function(void *library, const char *name, void *function)
{
	void *address = library ? dlsym(library, name) : NULL;

	memcpy(function, &address, sizeof address);
	return address != NULL;
}

/* The library calls this at least once a second, and passes nothing but the session. */
static int is_time_up(void *session, long done, long all)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
	void *(*get_context)(void *);

	(void)done, (void)all;
	if (!bind_function(library, "debuginfod_get_user_data", (void *)&get_context))
		return 1;
	client *asking = get_context(session);

	dlclose(library);
	asking->gave_up = fg_clock_seconds() >= asking->deadline;
	return asking->gave_up;
}

static double seconds_allowed(void)
{
	const char *text = getenv("DEBUGINFOD_MAXTIME");
	fg_weight seconds;

	if (text && fg_weight_parse(fg_str_of(text), &seconds) == FG_WEIGHT_VALID &&
	    seconds.whole > 0)
		return (double)seconds.whole;
	return USUAL_SECONDS;
}

/* The library stays loaded: a name lookup that was given up on may still be running in it. */
static client *new_client(void)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY);
	client *made = calloc(1, sizeof *made);

	if (made && bind_function(library, "debuginfod_begin", (void *)&made->begin) &&
	    bind_function(library, "debuginfod_end", (void *)&made->end) &&
	    bind_function(library, "debuginfod_find_debuginfo", (void *)&made->find) &&
	    bind_function(library, "debuginfod_set_progressfn", (void *)&made->set_progress) &&
	    bind_function(library, "debuginfod_set_user_data", (void *)&made->set_context))
		made->session = made->begin();
	if (!made || !made->session) {
		free(made);
		return NULL;
	}
	made->seconds_left = seconds_allowed();
	made->set_context(made->session, made);
	made->set_progress(made->session, is_time_up);
	return made;
}

static void start(fg_debuginfod *servers)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	servers->started = true;
	if (!urls || fg_str_trim(fg_str_of(urls)).len == 0)
		return;
	servers->client = new_client();
	servers->lacks_library = !servers->client;
}

int fg_debuginfod_fetch(fg_debuginfod *servers, fg_str build_id)
{
	if (!servers || build_id.len == 0 || build_id.len > INT_MAX)
		return -1;
	if (!servers->started)
		start(servers);
	client *asking = servers->client;

	if (!asking)
		return -1;
	asking->gave_up = false;
	asking->deadline = fg_clock_seconds() + asking->seconds_left;
	int result = asking->find(asking->session, (const unsigned char *)build_id.data,
				  (int)build_id.len, NULL);

	asking->seconds_left = asking->deadline - fg_clock_seconds();
	if (result >= 0)
		return result;
	if (asking->gave_up || result == -ETIME) {
		servers->late++;
	} else if (result != -ENOENT) {
		servers->failed++;
		servers->failure = -result;
	}
	return -1;
}

void fg_debuginfod_tell(const fg_debuginfod *servers, const fg_notes *notes)
{
	if (servers->lacks_library)
		fg_note(notes, "DEBUGINFOD_URLS is set, but " LIBRARY " cannot be loaded. Install "
			       "it to fetch debug files");
	if (servers->late > 0)
		fg_note(notes,
			"debuginfod was too slow for %zu file%s, so names may be missing. Allow "
			"more seconds, as in DEBUGINFOD_MAXTIME=120, or unset DEBUGINFOD_URLS",
			servers->late, servers->late == 1 ? "" : "s");
	if (servers->failed > 0)
		fg_note(notes,
			"debuginfod failed for %zu file%s, so names may be missing: %s. Check "
			"DEBUGINFOD_URLS",
			servers->failed, servers->failed == 1 ? "" : "s",
			strerror(servers->failure));
}

void fg_debuginfod_free(fg_debuginfod *servers)
{
	if (servers->client)
		servers->client->end(servers->client->session);
	free(servers->client);
	*servers = (fg_debuginfod){0};
}
