/* An LD_PRELOAD library that makes the C library let a program down, as the environment says.
 *
 *	FAIL_ALLOCATION=N	the Nth malloc, calloc or realloc fails, and standard error says if
 *				the caller was a shared library
 *	COUNT_ALLOCATIONS=FILE	their number is written there at the end
 *	STUTTER=1		reads and writes are interrupted, or move only a few bytes
 *	KILL_AT_WRITE=N		SIGKILL comes halfway through the Nth write to a file
 *	BEFORE_RENAME=COMMAND	the shell runs it just before a file is renamed
 *
 * Programs that it starts are left alone. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *old, size_t size) __asm__("__libc_realloc");

static long failing_allocation, fatal_write, stutters;
static atomic_long allocations, writes, transfers;

static long setting(const char *name)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void start(void)
{
	unsetenv("LD_PRELOAD");
	allocations = 0;
	failing_allocation = setting("FAIL_ALLOCATION");
	fatal_write = setting("KILL_AT_WRITE");
	stutters = setting("STUTTER");
}

__attribute__((destructor)) static void finish(void)
{
	const long count = allocations;
	const char *path = getenv("COUNT_ALLOCATIONS");
	FILE *file = path ? fopen(path, "w") : NULL;

	if (file) {
		fprintf(file, "%ld\n", count);
		fclose(file);
	}
}

static bool allocation_fails(const void *caller)
{
	static const char notice[] = "an allocation of a library fails\n";
	Dl_info program, owner;

	if (++allocations != failing_allocation)
		return false;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	if (dladdr((void *)getauxval(AT_ENTRY), &program) && dladdr(caller, &owner) &&
	    owner.dli_fbase != program.dli_fbase)
		syscall(SYS_write, STDERR_FILENO, notice, sizeof notice - 1);
	errno = ENOMEM;
	return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
void *malloc(size_t size)
{
	return allocation_fails(__builtin_return_address(0)) ? NULL : real_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return allocation_fails(__builtin_return_address(0)) ? NULL : real_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	return allocation_fails(__builtin_return_address(0)) ? NULL : real_realloc(old, size);
}

/* Counters, events and the like move whole values or nothing, so only streams stutter. */
static bool is_stream(int fd)
{
	struct stat file;

	return fstat(fd, &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISREG(file.st_mode));
}

static ssize_t transfer(long call, int fd, const void *bytes, size_t size)
{
	if (stutters && is_stream(fd)) {
		const size_t turn = (size_t)++transfers, most = 1 + turn % 61;

		if (turn % 3 == 1) {
			errno = EINTR;
			return -1;
		}
		size = size < most ? size : most;
	}
	return syscall(call, fd, bytes, size);
}

ssize_t read(int fd, void *bytes, size_t size)
{
	return transfer(SYS_read, fd, bytes, size);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
	if (fd > STDERR_FILENO && is_stream(fd) && ++writes == fatal_write) {
		syscall(SYS_write, fd, bytes, size / 2);
		raise(SIGKILL);
	}
	return transfer(SYS_write, fd, bytes, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

int rename(const char *old, const char *new)
{
	char *command = getenv("BEFORE_RENAME");
	char shell[] = "/bin/sh", flag[] = "-c";
	pid_t child;

	if (command && posix_spawn(&child, shell, NULL, NULL,
				   (char *[]){shell, flag, command, NULL}, environ) == 0)
		waitpid(child, NULL, 0);
	return renameat(AT_FDCWD, old, AT_FDCWD, new);
}
