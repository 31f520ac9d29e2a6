/* Generated code for x86-64 whose stack is always outer;middle;inner. `inner` is little more than
 * its prologue and epilogue, in which the frame pointer is still that of `middle`. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define ENTER "\x55\x48\x89\xe5" /* push %rbp; mov %rsp,%rbp */
#define LEAVE "\x5d\xc3"	 /* pop %rbp; ret */
#define SLOW "\xf3\x90"		 /* pause */

static const char functions[3][32] = {
	ENTER "\xe8\x17\0\0\0\x48\xff\xcf\x75\xf6" LEAVE, /* 1: call middle; dec %rdi; jnz 1b */
	ENTER "\xe8\x17\0\0\0" LEAVE,			  /* call inner */
	SLOW "\x55" SLOW "\x48\x89\xe5" SLOW "\x5d" SLOW "\xc3",
};

int main(void)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const char *names[] = {"outer", "middle", "inner"};
	void (*outer)(long);
	char path[64];

	snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
	fprintf(stderr, "map: %s\n", path);

	FILE *map = code == MAP_FAILED ? NULL : fopen(path, "w");

	if (!map)
		return 1;
	memcpy(code, functions, sizeof functions);
	for (size_t i = 0; i < 3; i++)
		fprintf(map, "%jx 20 %s\n", (uintmax_t)(uintptr_t)(code + 32 * i), names[i]);
	fclose(map);
	memcpy(&outer, &code, sizeof outer);
	while (clock() < CLOCKS_PER_SEC / 3)
		outer(10000);
	usleep(200000);
	return 0;
}
