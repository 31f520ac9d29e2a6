#include "render/headroom.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>

enum {
	/* Pango starts two for each font that it looks up, and does not wait for them to end. */
	FONT_THREADS = 8,
	FONT_BYTES = 64 << 20,
};

static void *pass_gate(void *gate)
{
	pthread_mutex_lock(gate);
	pthread_mutex_unlock(gate);
	return NULL;
}

/* The pages are never touched, so this takes no time. */
static bool can_map(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return pages != MAP_FAILED && munmap(pages, size) == 0;
}

fg_status fg_headroom_check_for_fonts(fg_error *error)
{
	pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
	pthread_t threads[FONT_THREADS];
	size_t started = 0;

	pthread_mutex_lock(&gate);
	while (started < FONT_THREADS &&
	       pthread_create(&threads[started], NULL, pass_gate, &gate) == 0)
		started++;

	const bool has_memory = can_map(FONT_BYTES);

	pthread_mutex_unlock(&gate);
	for (size_t i = 0; i < started; i++)
		pthread_join(threads[i], NULL);
	if (!has_memory)
		return fg_fail(error, FG_NO_MEMORY,
			       "out of memory for a PNG's fonts; SVG and HTML need less");
	if (started < FONT_THREADS)
		return fg_fail(
			error, FG_NO_MEMORY,
			"cannot start the %d threads that load a PNG's fonts; raise the limit "
			"on processes or memory, or write SVG or HTML",
			FONT_THREADS);
	return FG_OK;
}
