/* Java thread dumps, from jstack, jcmd or SIGQUIT. Each thread of each dump is one sample. */
#include <stdlib.h>

#include "collapse/builder.h"
#include "collapse/formats/table.h"
#include "lib/base/array.h"

typedef enum state {
	UNSTATED,
	RUNNABLE,
	WAITING
} state;

/* The JVM calls a thread RUNNABLE while it blocks in these, and some dumps give no state. */
static const char *const waiting_leaves[] = {
	".waitForReferencePendingList",
	".epollWait",
	".epollWait0",
	"EPoll.wait",
	"KQueue.poll",
	".kevent0",
	".keventWait",
	".poll0",
	"Net.poll",
	"WEPoll.wait",
	".socketAccept",
	".accept0",
	"Net.accept",
	".socketRead0",
	".receive0",
	"LinuxWatchService.poll",
	".waitForProcessExit0",
	".waitForProcessExit",
	"Iocp.getQueuedCompletionStatus",
	NULL,
};
static const char *const parking_leaves[] = {
	"Unsafe.park",
	"Object.wait",
	"Object.wait0",
	"Thread.sleep",
	"Thread.sleep0",
	"Thread.sleepNanos0",
	"VirtualThread.park",
	"VirtualThread.parkNanos",
	"VirtualThread.yieldContinuation",
	"Continuation.yield",
	"Continuation.yield0",
	NULL,
};
static const char *const chatter[] = {
	"- ",
	"Full thread dump",
	"Threads class SMR",
	"_java_thread_list",
	"_to_delete_list",
	"next-> ",
	"0x",
	"}",
	"Locked ownable",
	"Number of locked",
	"No compile task",
	"Compiling:",
	"JNI global",
	"Carrying virtual",
	"Found ",
	NULL,
};

typedef struct dumps {
	fg_builder builder;
	uint64_t waiting, frameless;
	bool expects_more; /* A thread without a blank line after it is cut. */
	bool in_report;	   /* Of deadlocks, which repeats stacks, or of the heap. */

	/* The current thread. */
	bool open, leaf_waits, leaf_parks;
	state state;
	uint32_t root;
	uint32_t *frames; /* Leaf first. */
	size_t depth, capacity;
	size_t carrier_depth; /* The frames of a mounted virtual thread follow its carrier's. */
} dumps;

static bool matches_any(fg_str text, bool (*matches)(fg_str, fg_str), const char *const *list)
{
	for (; *list; list++)
		if (matches(text, fg_str_of(*list)))
			return true;
	return false;
}

/* `"main" #1 prio=5 ...` or `#1 "main" ...`. One of the JVM's own threads may lack its name. */
static bool parse_header(fg_str line, fg_str *name, fg_str *rest)
{
	size_t open = 0, close = line.len;

	if (fg_str_has_at(line, 0, "os_prio=")) {
		*name = FG_STR("");
		*rest = line;
		return true;
	}
	if (line.len > 1 && line.data[0] == '#' && fg_is_digit(line.data[1]))
		for (open = 1; open < line.len && fg_is_one_of(line.data[open], "0123456789 ");)
			open++;
	if (!fg_str_has_at(line, open, "\""))
		return false;
	while (close > open + 1 && line.data[close - 1] != '"')
		close--;
	if (close == open + 1)
		return false;
	*name = fg_str_slice(line, open + 1, close - 1);
	*rest = fg_str_from(line, close);
	return open > 0 || fg_str_contains(*rest, FG_STR("prio=")) ||
	       fg_str_contains(*rest, FG_STR("id=")) || fg_str_contains(*rest, FG_STR("Id=")) ||
	       fg_str_starts_with(*rest, FG_STR(" #"));
}

/* `at [loader/module/]package.Class.method([module/]File.java:12)`; JDK 21 may omit the `at`. */
static bool parse_frame(fg_str line, fg_place *place)
{
	const bool marked = fg_str_starts_with(line, FG_STR("at "));
	const char *open = line.len > 0 ? memrchr(line.data, '(', line.len) : NULL;

	if (!open || !fg_str_ends_with(line, FG_STR(")")))
		return false;
	fg_str name = fg_str_slice(line, marked ? 3 : 0, (size_t)(open - line.data));
	fg_str source = fg_str_slice(line, (size_t)(open - line.data) + 1, line.len - 1);
	fg_weight number;

	if (!marked && (fg_str_contains(name, FG_STR(" ")) || !fg_str_contains(name, FG_STR("."))))
		return false;
	/* A slash before a digit is part of a hidden class's name. */
	for (size_t i = name.len; i > 1; i--) {
		if (name.data[i - 2] == '/' && !fg_is_digit(name.data[i - 1])) {
			name = fg_str_from(name, i - 1);
			break;
		}
	}
	*place = (fg_place){.name = name};
	if (fg_str_next_field(&source, ':', &place->file) &&
	    fg_weight_parse(source, &number) == FG_WEIGHT_VALID)
		place->line = number.whole;
	return true;
}

static bool probe_jstack(fg_head head)
{
	fg_str line, name, rest;
	fg_place place;
	bool after_header = false;

	while (fg_head_next_line(&head, &line)) {
		line = fg_str_trim(line);
		if (fg_str_starts_with(line, FG_STR("Full thread dump ")) ||
		    (after_header && (fg_str_starts_with(line, FG_STR("java.lang.Thread.State:")) ||
				      parse_frame(line, &place))))
			return true;
		after_header = parse_header(line, &name, &rest);
	}
	return false;
}

static state state_in(fg_str text)
{
	static const char *const waiting[] = {" WAITING", " TIMED_WAITING", " BLOCKED",
					      " NEW",	  " TERMINATED",    NULL};

	if (fg_str_contains(text, FG_STR(" RUNNABLE")))
		return RUNNABLE;
	return matches_any(text, fg_str_contains, waiting) ? WAITING : UNSTATED;
}

/* The threads of a pool share a root: a final -N goes. */
static void open_thread(dumps *d, fg_str name, fg_str rest)
{
	size_t end = name.len;

	while (end > 0 && fg_is_digit(name.data[end - 1]))
		end--;
	if (end > 1 && end < name.len && name.data[end - 1] == '-')
		name.len = end - 1;
	if (name.len == 0 && fg_str_contains(rest, FG_STR("virtual")))
		name = FG_STR("[virtual thread]");
	d->root = fg_builder_frame(&d->builder, &(fg_place){.name = name, .kind = FG_KIND_THREAD});
	d->state = state_in(rest);
	d->open = true;
	d->in_report = false;
	d->depth = d->carrier_depth = 0;
}

static fg_status close_thread(dumps *d, bool cut, fg_error *error)
{
	fg_builder *builder = &d->builder;

	if (!d->open)
		return FG_OK;
	d->open = false;
	if (!builder->reading->options->idle) {
		if (d->depth == 0) {
			d->frameless++;
			return FG_OK;
		}
		if (d->state == WAITING || d->leaf_waits ||
		    (d->state == UNSTATED && d->leaf_parks)) {
			d->waiting++;
			return FG_OK;
		}
	}
	for (size_t i = 0; i < d->depth; i++)
		fg_builder_push(builder, d->frames[(i + d->carrier_depth) % d->depth]);
	if (cut)
		fg_builder_push(
			builder,
			fg_builder_frame(builder, &(fg_place){.name = FG_STR(FG_TRUNCATED)}));
	fg_builder_push(builder, d->root);
	return fg_builder_add_samples(builder,
				      fg_builder_end_stack(builder, FG_ROOT, FG_LEAF_FIRST),
				      fg_weight_of(1), 1, FG_UNTIMED, error);
}

static fg_status add_frame(dumps *d, const fg_place *place, fg_error *error)
{
	if (d->depth == d->carrier_depth) {
		d->leaf_waits = matches_any(place->name, fg_str_ends_with, waiting_leaves);
		d->leaf_parks = matches_any(place->name, fg_str_ends_with, parking_leaves);
	}
	if (!FG_RESERVE(d->frames, d->capacity, d->depth + 1))
		return fg_fail_memory(error);
	d->frames[d->depth++] = fg_builder_frame(&d->builder, place);
	return FG_OK;
}

/* A date, a process id or a version, as above a dump. */
static bool is_stamp(fg_str line)
{
	size_t blanks = 0;

	for (size_t i = 0; i < line.len; i++)
		blanks += fg_is_blank(line.data[i]);
	return fg_is_digit(line.data[0]) && blanks <= 1;
}

static fg_status read_line(dumps *d, fg_str line, fg_error *error)
{
	fg_reading *reading = d->builder.reading;
	fg_str name, rest;
	fg_place place;

	if (line.len == 0 && d->open && reading->input->unterminated) {
		d->expects_more = true; /* Cut within a frame's indentation. */
		return FG_OK;
	}
	if (line.len == 0)
		return close_thread(d, false, error);
	if (parse_header(line, &name, &rest)) {
		const fg_status status = close_thread(d, false, error);

		open_thread(d, name, rest);
		return status;
	}
	if (d->open && parse_frame(line, &place))
		return add_frame(d, &place, error);
	if (fg_str_starts_with(line, FG_STR("java.lang.Thread.State:"))) {
		d->state = state_in(line);
	} else if (fg_str_starts_with(line, FG_STR("Mounted virtual thread"))) {
		d->carrier_depth = d->depth;
	} else if (fg_str_starts_with(line, FG_STR("Found one Java-level deadlock")) ||
		   fg_str_equal(line, FG_STR("Heap"))) {
		d->in_report = true;
		return close_thread(d, false, error);
	} else if (fg_str_starts_with(line, FG_STR("Full thread dump ")) ||
		   (d->open && reading->input->unterminated && line.data[0] != '-')) {
		/* The stump of a frame also shows that the thread must go on. */
		d->expects_more = true;
	} else if (fg_str_starts_with(line, FG_STR("JNI global"))) {
		d->expects_more = false;
	} else if (!d->in_report && !is_stamp(line) &&
		   !matches_any(line, fg_str_starts_with, chatter)) {
		fg_reading_skip(reading, line, "it is no part of a thread dump");
	}
	return FG_OK;
}

static fg_status read_jstack(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	dumps d = {0};
	fg_status status = fg_builder_start(&d.builder, reading, profile, error);
	fg_str line;

	while (status == FG_OK && fg_input_next_line(reading->input, &line))
		status = read_line(&d, fg_str_trim(line), error);
	if (d.open && d.expects_more)
		fg_reading_cut(reading, "in the middle of a thread");
	if (status == FG_OK)
		status = close_thread(&d, d.expects_more, error);
	if (status == FG_OK) {
		fg_builder_measure(&d.builder, FG_STR(""), FG_STR("samples"), false);
		fg_reading_note_left_out(reading, *profile, fg_weight_of(d.waiting + d.frameless),
					 d.frameless ? "threads that wait or have no Java frames"
						     : "waiting threads",
					 "--idle keeps them");
	}
	free(d.frames);
	fg_builder_free(&d.builder);
	return status;
}

const fg_reader fg_reader_jstack = {
	.name = "jstack",
	.description = "Java thread dumps from jstack or jcmd",
	.probe = probe_jstack,
	.read = read_jstack,
};
