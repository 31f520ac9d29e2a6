/* Marks the parts of a program that `fg-record --regions` keeps. There is nothing to link.
 *
 *	fg_region_begin("parse");
 *	parse(input);
 *	fg_region_end();
 *
 * Regions belong to the calling thread, and nest. Threads and processes that start inside a region
 * are in it too. Both calls keep errno, leave no descriptor open and raise no signal. When nothing
 * records the program, each tests one variable. */
#ifndef FG_REGION_H
#define FG_REGION_H

/* A longer name is cut to so many bytes. */
#define FG_REGION_LONGEST_NAME 1000

#if defined(__linux__) && defined(__GNUC__)

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>
#ifndef SO_PEERCRED
#include <asm/socket.h>
#endif

#ifdef __cplusplus
#define FG_REGION_AS(type, value) reinterpret_cast<type>(value)
extern "C" {
#else
#define FG_REGION_AS(type, value) ((type)(value))
#endif

/* Under a name of our own, because strict C modes hide the C library's declaration. */
long fg_region_syscall_(long number, ...) __asm__("syscall");

/* Once set, it stays set. Each translation unit finds out for itself. */
static int fg_region_unrecorded_;

/* CLOCK_MONOTONIC in nanoseconds, or 0, which leaves the time to the recorder. */
static inline unsigned long long fg_region_now_(void)
{
#if defined(SYS_clock_gettime) && !(defined(__x86_64__) && defined(__ILP32__))
	unsigned long now[2] = {0, 0};

	fg_region_syscall_(SYS_clock_gettime, 1L, now);
	return now[0] * 1000000000ULL + now[1];
#else
	return 0;
#endif
}

/* Returns a connection to the recorder, or -1. */
static inline int fg_region_connect_(const char *channel)
{
	struct sockaddr_un address;
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	memset(&address, 0, sizeof address);
	address.sun_family = AF_UNIX;
	snprintf(address.sun_path, sizeof address.sun_path, "%s.socket", channel);
	while (fd >= 0 && connect(fd, FG_REGION_AS(struct sockaddr *, &address), sizeof address)) {
		if (errno == EINTR)
			continue;
		if (errno == ENOENT || errno == ECONNREFUSED)
			__atomic_store_n(&fg_region_unrecorded_, 1, __ATOMIC_RELAXED);
		close(fd);
		fd = -1;
	}
	return fd;
}

/* Counters are read while the thread stands still. A recorder in another pid namespace, whose pid
 * reads as 0, must look the thread up while it exists. */
static inline int fg_region_must_wait_(int fd)
{
	int pid_uid_gid[3] = {0, 0, 0};
	socklen_t size = sizeof pid_uid_gid;

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, pid_uid_gid, &size);
	return pid_uid_gid[0] == 0 || getenv("FG_REGIONS_WAIT");
}

/* The cost of the message is kept outside the region, as far as it can be. */
static inline void fg_region_send_(const char *channel, int begins, const char *name)
{
	const unsigned long long called_at = fg_region_now_();
	const int fd = fg_region_connect_(channel);
	char line[FG_REGION_LONGEST_NAME + 100];
	size_t size, i;
	int waits;

	if (fd < 0)
		return;
	waits = fg_region_must_wait_(fd);
	snprintf(line, sizeof line, "pid=%d tid=%ld time=%llu %s", getpid(),
		 fg_region_syscall_(SYS_gettid), begins ? fg_region_now_() : called_at,
		 begins ? "begin " : "end");
	size = strlen(line);
	for (i = 0; name && i < FG_REGION_LONGEST_NAME && name[i]; i++, size++) {
		line[size] = name[i];
		if (name[i] == '\n')
			line[size] = ' ';
	}
	line[size++] = '\n';
	while (send(fd, line, size, MSG_NOSIGNAL) < 0 && errno == EINTR)
		continue;
	while (waits && recv(fd, line, 1, 0) < 0 && errno == EINTR)
		continue;
	close(fd);
}

__attribute__((noinline, cold, unused)) static void fg_region_tell_(int begins, const char *name)
{
	const int saved_errno = errno;
	const char *channel = getenv("FG_REGIONS");

	/* A set-user-ID program must not connect to wherever its caller says. */
	if (channel && *channel && !getauxval(AT_SECURE))
		fg_region_send_(channel, begins, name);
	else
		__atomic_store_n(&fg_region_unrecorded_, 1, __ATOMIC_RELAXED);
	errno = saved_errno;
}

/* `name` is not kept. */
static inline void fg_region_begin(const char *name)
{
	if (!__atomic_load_n(&fg_region_unrecorded_, __ATOMIC_RELAXED))
		fg_region_tell_(1, name);
}

/* Ends the calling thread's innermost region. */
static inline void fg_region_end(void)
{
	if (!__atomic_load_n(&fg_region_unrecorded_, __ATOMIC_RELAXED))
		fg_region_tell_(0, "");
}

#ifdef __cplusplus
}
#endif
#undef FG_REGION_AS

#else /* Where fg-record does not run. */

static inline void fg_region_begin(const char *name)
{
	(void)name;
}

static inline void fg_region_end(void)
{
}

#endif
#endif
