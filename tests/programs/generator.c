/* A small JIT compiler. It runs "first" and then "second" at one address, for equal CPU times.
 * Usage: generator prompt|buffered|frameless. "buffered" uses two addresses and writes its map at
 * the exit. It goes by real time, since the recorder waits only so long for a map. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* For x86-64: push rbp; mov rbp, rsp; 1: dec rdi; jnz 1b; pop rbp; ret */
static const char loop[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";

/* The same with sub rsp, 24 and add rsp, 24 in place of the frame pointer. */
static const char frameless_loop[] = "\x48\x83\xec\x18\x48\xff\xcf\x75\xfb\x48\x83\xc4\x18\xc3";
static int buffered, frameless;

static double seconds(void)
{
	struct timespec now;

	clock_gettime(buffered ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void run(FILE *map, char *code, const char *name)
{
	const double end = seconds() + 0.25;
	const size_t size = frameless ? sizeof frameless_loop : sizeof loop;
	void (*function)(long);

	memcpy(code, frameless ? frameless_loop : loop, size);
	memcpy(&function, &code, sizeof function);
	fprintf(map, "%jx %zx %s\n", (uintmax_t)(uintptr_t)code, size, name);
	do
		function(4000000);
	while (seconds() < end);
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

	buffered = strcmp(arguments[1], "buffered") == 0;
	frameless = strcmp(arguments[1], "frameless") == 0;
	if (!map)
		return 1;
	setvbuf(map, NULL, buffered ? _IOFBF : _IOLBF, BUFSIZ);
	run(map, code, "first");
	run(map, buffered ? code + 64 : code, "second");
	return fclose(map) != 0;
}
