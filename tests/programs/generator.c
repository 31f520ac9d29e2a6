/* A small JIT compiler. It runs "first" and then "second" at one address, for equal CPU times.
 * Usage: generator prompt|buffered. The latter uses two, and writes its map at the exit. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* For x86-64: push rbp; mov rbp, rsp; 1: dec rdi; jnz 1b; pop rbp; ret */
static const char loop[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";

static void run(FILE *map, char *code, const char *name)
{
	const clock_t end = clock() + CLOCKS_PER_SEC / 4;
	void (*function)(long);

	memcpy(code, loop, sizeof loop);
	memcpy(&function, &code, sizeof function);
	fprintf(map, "%jx %zx %s\n", (uintmax_t)(uintptr_t)code, sizeof loop, name);
	while (clock() < end)
		function(2000000);
	usleep(100000);
}

int main(int count, char **arguments)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];

	if (count < 2 || code == MAP_FAILED)
		return 1;
	snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
	fprintf(stderr, "map: %s\n", path);

	FILE *map = fopen(path, "w");
	const int buffered = strcmp(arguments[1], "buffered") == 0;

	if (!map)
		return 1;
	setvbuf(map, NULL, buffered ? _IOFBF : _IOLBF, BUFSIZ);
	run(map, code, "first");
	run(map, buffered ? code + 64 : code, "second");
	return fclose(map) != 0;
}
