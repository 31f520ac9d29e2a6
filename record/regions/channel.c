#include "record/regions/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <fg/region.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "lib/base/clock.h"
#include "lib/base/scan.h"
#include "lib/base/utf8.h"
#include "record/proc/procfs.h"

enum {
	BACKLOG = 4096,
	PIPE_CAPACITY = 1 << 20,
	LONGEST_TMPDIR = 56, /* The path of a socket has 107 bytes at most. */
	/* A time that is older than the channel's last silence by more is from another clock. */
	LONGEST_DELAY = 1000000000,
};

typedef struct reading {
	fg_region_channel *channel;
	fg_region_sink *sink;
	void *context;
} reading;

/* Unknown keys are for later versions. */
static bool read_field(fg_str field, fg_region_event *event)
{
	const bool is_pid = fg_scan_take(&field, "pid=");
	uint64_t id;

	if (!is_pid && fg_scan_take(&field, "time="))
		return fg_scan_number(field, &event->time);
	if (!is_pid && !fg_scan_take(&field, "tid="))
		return field.len == 0 || fg_str_contains(field, FG_STR("="));
	if (!fg_scan_number(field, &id) || id == 0 || id > INT32_MAX)
		return false;
	*(is_pid ? &event->pid : &event->tid) = (uint32_t)id;
	return true;
}

bool fg_region_line_parse(fg_str line, fg_region_event *event)
{
	*event = (fg_region_event){0};
	if (fg_str_ends_with(line, FG_STR("\r")))
		line.len--;
	for (fg_str word; fg_str_next_field(&line, ' ', &word);) {
		if (fg_str_equal(word, FG_STR("end")))
			return fg_str_trim(line).len == 0;
		if (fg_str_equal(word, FG_STR("begin"))) {
			line.len = strnlen(line.data, line.len < FG_REGION_LONGEST_NAME
							      ? line.len
							      : FG_REGION_LONGEST_NAME);
			line = fg_str_trim(line);
			event->begins = true;
			event->name = line.len ? line : FG_STR("unnamed");
			return true;
		}
		if (!read_field(word, event))
			return false;
	}
	return false;
}

/* A caller that states a pid other than the one we see is in a pid namespace of its own. */
static bool identify(int caller, fg_region_event *event)
{
	struct ucred peer;
	socklen_t size = sizeof peer;
	const uint32_t stated = event->pid;

	if (getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
		return false;
	event->pid = (uint32_t)peer.pid;
	if (!event->tid || !stated || stated == event->pid)
		return true;
	event->tid =
		(uint32_t)(event->tid == stated ? peer.pid
						: fg_procfs_outer_tid(peer.pid, (pid_t)event->tid));
	return event->tid != 0;
}

static void refuse(fg_region_channel *channel, fg_str line)
{
	const size_t room = sizeof channel->first_unreadable - 1;

	if (channel->unreadable++ == 0)
		memcpy(channel->first_unreadable, line.data, line.len < room ? line.len : room);
}

/* `caller` is -1 for the pipe. */
static void deliver(const reading *r, fg_str line, int caller)
{
	const uint64_t now = fg_clock_now();
	struct pollfd hangup = {caller, 0, 0};
	fg_region_event event;

	if (!fg_region_line_parse(line, &event) || (caller >= 0 && !identify(caller, &event))) {
		refuse(r->channel, line);
		return;
	}
	if (!event.pid)
		event.pid = event.tid;
	if (!event.time || event.time > now || event.time + LONGEST_DELAY < r->channel->emptied_at)
		event.time = now;
	event.waits = r->channel->exact && caller >= 0 && poll(&hangup, 1, 0) == 0;
	r->sink(r->context, &event);
}

static void take_piped_lines(const reading *r)
{
	fg_region_channel *channel = r->channel;
	fg_str rest = {channel->piped, channel->piped_len}, line;

	while (memchr(rest.data, '\n', rest.len) && fg_str_next_field(&rest, '\n', &line)) {
		if (!channel->skipping && line.len > 0)
			deliver(r, line, -1);
		channel->skipping = false;
	}
	if (rest.len == sizeof channel->piped) {
		if (!channel->skipping)
			deliver(r, rest, -1);
		channel->skipping = true;
		rest.len = 0;
	}
	memmove(channel->piped, rest.data, rest.len);
	channel->piped_len = rest.len;
}

static void read_pipe(const reading *r)
{
	fg_region_channel *channel = r->channel;

	for (ssize_t total = 0, got; total < PIPE_CAPACITY; total += got) {
		got = read(channel->pipe, channel->piped + channel->piped_len,
			   sizeof channel->piped - channel->piped_len);
		if (got <= 0)
			return;
		channel->piped_len += (size_t)got;
		take_piped_lines(r);
	}
}

/* Returns whether the caller is done with. Its line stays in the socket until it is whole. */
static bool hear(const reading *r, int caller)
{
	char text[PIPE_BUF];
	struct pollfd ended = {caller, POLLRDHUP, 0};
	const bool has_ended = poll(&ended, 1, 0) > 0;
	const ssize_t got = recv(caller, text, sizeof text, MSG_PEEK);
	fg_str rest = {text, got > 0 ? (size_t)got : 0};

	if (!has_ended && rest.len < sizeof text && !memchr(text, '\n', rest.len))
		return false;
	/* Closing with unread bytes would show as an error at the other end. */
	recv(caller, text, rest.len, 0);
	for (fg_str line; fg_str_next_field(&rest, '\n', &line);)
		deliver(r, line, caller);
	return true;
}

static void hang_up(const fg_region_channel *channel, int caller)
{
	/* A child between fork and exec may hold a copy of the descriptor. */
	epoll_ctl(channel->fd, EPOLL_CTL_DEL, caller, NULL);
	shutdown(caller, SHUT_RDWR);
	close(caller);
}

static void hear_callers(const reading *r)
{
	fg_region_channel *channel = r->channel;
	size_t kept = 0;

	for (size_t i = 0; i < channel->caller_count; i++) {
		if (hear(r, channel->callers[i]))
			hang_up(channel, channel->callers[i]);
		else
			channel->callers[kept++] = channel->callers[i];
	}
	channel->caller_count = kept;
}

static bool watch(const fg_region_channel *channel, int fd, uint32_t events)
{
	struct epoll_event wanted = {.events = events};

	return fd >= 0 && epoll_ctl(channel->fd, EPOLL_CTL_ADD, fd, &wanted) == 0;
}

static void keep_caller(fg_region_channel *channel, int caller)
{
	if (channel->caller_count == FG_REGION_MOST_CALLERS) {
		refuse(channel, FG_STR(""));
		hang_up(channel, channel->callers[0]);
		memmove(channel->callers, channel->callers + 1,
			--channel->caller_count * sizeof *channel->callers);
	}
	channel->callers[channel->caller_count++] = caller;
	watch(channel, caller, EPOLLIN | EPOLLRDHUP | EPOLLET);
}

void fg_region_channel_read(fg_region_channel *channel, fg_region_sink *sink, void *context)
{
	const reading r = {channel, sink, context};
	const uint64_t began_at = fg_clock_now();
	struct epoll_event ready[FG_REGION_MOST_CALLERS + 2];

	if (!channel->is_open)
		return;
	if (epoll_wait(channel->fd, ready, FG_REGION_MOST_CALLERS + 2, 0) != 0) {
		read_pipe(&r);
		for (int i = 0; i <= BACKLOG + 1; i++) {
			const int caller = accept4(channel->listener, NULL, NULL,
						   SOCK_CLOEXEC | SOCK_NONBLOCK);

			/* The same thread's previous line has come by now, and goes first. */
			hear_callers(&r);
			if (caller < 0)
				break;
			if (hear(&r, caller))
				hang_up(channel, caller);
			else
				keep_caller(channel, caller);
		}
	}
	channel->emptied_at = began_at;
}

static void name_socket(const fg_region_channel *channel, struct sockaddr_un *address)
{
	snprintf(address->sun_path, sizeof address->sun_path, "%s.socket", channel->path);
}

/* The program may change its user, so what keeps others out is a name that they cannot learn. The
 * name that a socket was bound to is public, hence the renaming. */
static bool create_in(fg_region_channel *channel, const char *parent)
{
	struct sockaddr_un bound = {.sun_family = AF_UNIX}, secret;
	char directory[LONGEST_TMPDIR + sizeof "/fg-regions-XXXXXX"];
	uint64_t key;

	snprintf(directory, sizeof directory, "%s/fg-regions-XXXXXX", parent);
	if (getrandom(&key, sizeof key, 0) != sizeof key || !mkdtemp(directory))
		return false;
	snprintf(channel->path, sizeof channel->path, "%s/%016" PRIx64, directory, key);
	snprintf(bound.sun_path, sizeof bound.sun_path, "%s/new", directory);
	name_socket(channel, &secret);
	return bind(channel->listener, (struct sockaddr *)&bound, sizeof bound) == 0 &&
	       rename(bound.sun_path, secret.sun_path) == 0 && chmod(secret.sun_path, 0666) == 0 &&
	       mkfifo(channel->path, 0) == 0 && chmod(channel->path, 0666) == 0 &&
	       chmod(directory, 0711) == 0;
}

fg_status fg_region_channel_open(fg_region_channel *channel, bool exact, fg_error *error)
{
	const char *parent = getenv("TMPDIR");

	if (!parent || parent[0] != '/' || strlen(parent) > LONGEST_TMPDIR)
		parent = "/tmp";
	*channel = (fg_region_channel){
		.is_open = true,
		.fd = epoll_create1(EPOLL_CLOEXEC),
		.pipe = -1,
		.listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
		.exact = exact,
		.emptied_at = fg_clock_now(),
	};
	if (create_in(channel, parent) && listen(channel->listener, BACKLOG) == 0)
		channel->pipe = open(channel->path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (!watch(channel, channel->pipe, EPOLLIN) ||
	    !watch(channel, channel->listener, EPOLLIN) ||
	    setenv("FG_REGIONS", channel->path, 1) != 0 ||
	    (exact ? setenv("FG_REGIONS_WAIT", "1", 1) : unsetenv("FG_REGIONS_WAIT")) != 0)
		return fg_fail(error, FG_IO_FAILED,
			       "cannot make the channel for regions in %s: %s. Set TMPDIR", parent,
			       strerror(errno));
	return FG_OK;
}

void fg_region_channel_tell(const fg_region_channel *channel, const fg_notes *notes)
{
	fg_buffer first = {0};

	if (channel->unreadable == 0)
		return;
	fg_utf8_add_printable(&first, fg_str_of(channel->first_unreadable));
	fg_note(notes,
		"%" PRIu64 " unreadable region line%s ignored, first \"%s\". Expected "
		"\"[tid=N] [time=NS] begin NAME\" or \"[tid=N] [time=NS] end\"",
		channel->unreadable, channel->unreadable == 1 ? " was" : "s were",
		fg_buffer_text(&first));
	fg_buffer_free(&first);
}

void fg_region_channel_close(fg_region_channel *channel)
{
	struct sockaddr_un address;

	if (!channel->is_open)
		return;
	if (channel->path[0]) {
		name_socket(channel, &address);
		unlink(address.sun_path);
		unlink(channel->path);
		*strrchr(channel->path, '/') = '\0';
		rmdir(channel->path);
	}
	while (channel->caller_count > 0)
		hang_up(channel, channel->callers[--channel->caller_count]);
	close(channel->listener);
	close(channel->pipe);
	close(channel->fd);
	channel->is_open = false;
}
