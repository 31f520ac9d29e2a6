/* Java thread dumps, from jstack, jcmd, jhsdb or SIGQUIT, and as libraries print them from a
 * ThreadMXBean. Each thread of each dump is one sample. */
#include <stdlib.h>

#include "collapse/builder.h"
#include "collapse/formats/table.h"
#include "lib/base/any_case.h"
#include "lib/base/array.h"
#include "lib/base/scan.h"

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
	"_java_thread_list",
	"_to_delete_list",
	"next-> ",
	"0x",
	"}",
	"Number of locked",
	"No compile task",
	"Compiling:",
	"Carrying virtual",
	"Found ",
	"owned by ",
	"Attaching to ",
	"Debugger attached",
	"Server compiler",
	"Client compiler",
	"JVM version is",
	"Deadlock Detection",
	"No deadlocks found",
	"Finding concurrent locks",
	"JavaThread state:",
	NULL,
};

typedef struct dumps {
	fg_builder *builder;
	uint64_t waiting, frameless;

	/* What tells a cut dump from a whole one. */
	bool has_title;	    /* The dump began with "Full thread dump", and has had no trailer. */
	bool needs_trailer; /* HotSpot wrote it, so it must end with "JNI global refs". */
	bool spaced;	    /* An empty line has come since the title. */
	bool has_stump;	    /* The input ends within a line of the open thread. */

	bool in_report; /* Of deadlocks, which repeats stacks, or of the heap. */

	/* The current thread. */
	bool open, leaf_waits, leaf_parks;
	bool at_entry; /* Its last frame so far is one in which threads start. */
	state state;
	uint32_t root;
	uint32_t *frames; /* Leaf first. */
	size_t depth, capacity;
	size_t carrier_depth; /* The frames of a mounted virtual thread follow its carrier's. */
} dumps;

/* Whether this is what follows a thread's name in quotes. */
static bool starts_fields(fg_str rest)
{
	static const char *const fields[] = {
		" #",	" daemon ", " prio=",	    " os_prio=", " tid=",
		" id=", " Id=",	    " - Thread t@", NULL};

	return fg_scan_starts_with_any(rest, fields);
}

/* `"main" #1 prio=5 ...` or `#1 "main" ...`. A name may hold quotes, and the name of a lock's
 * owner may follow in quotes too. */
static bool parse_quoted_header(fg_str line, fg_str *name, fg_str *rest)
{
	size_t open = 0;

	if (line.len > 1 && line.data[0] == '#' && fg_is_digit(line.data[1]))
		open = 1 + fg_scan_span(fg_str_from(line, 1), "0123456789 ");
	if (!fg_str_has_at(line, open, "\""))
		return false;
	*name = fg_str_from(line, open + 1);
	for (size_t at = 0; at < name->len; at++) {
		*rest = fg_str_from(*name, at + 1);
		if (name->data[at] == '"' && starts_fields(*rest)) {
			name->len = at;
			return true;
		}
	}
	return fg_scan_cut_last(name, "\"", rest) &&
	       (open > 0 ||
		fg_scan_matches_any(*rest, fg_str_contains, FG_LIST("prio=", "id=", "Id=")));
}

static bool parse_header(fg_str line, fg_str *name, fg_str *rest)
{
	uint64_t id;

	if (parse_quoted_header(line, name, rest))
		return true;
	*name = FG_STR("");
	*rest = line;
	/* One of the JVM's own threads may lack its name. */
	if (fg_str_has_at(line, 0, "os_prio="))
		return true;
	/* jstack -F gives no names: `Thread 4100: (state = IN_JAVA)`. */
	if (fg_str_has_at(line, 0, "Thread ") && fg_str_contains(line, FG_STR(": (state = "))) {
		*name = FG_STR("Thread");
		return true;
	}
	/* Dropwizard's older form has no quotes: `main id=1 state=RUNNABLE`. */
	*name = line;
	return fg_scan_cut_last(name, " id=", rest) && fg_scan_take_number(rest, &id) &&
	       fg_str_has_at(*rest, 0, "state=");
}

/* `- package.Class.method(int) @bci=4, line=12 (Compiled frame)`, from jhsdb or jstack -F. */
static bool parse_debugger_frame(fg_str line, fg_location *location)
{
	fg_str position, number;

	if (!fg_scan_take(&line, "- ") || !fg_scan_cut_last(&line, " @bci=", &position) ||
	    !fg_str_ends_with(position, FG_STR(")")))
		return false;
	*location = (fg_location){0};
	if (fg_scan_cut_last(&position, "line=", &number))
		(void)fg_scan_take_number(&number, &location->line);
	return fg_str_next_field(&line, '(', &location->name);
}

/* `at [loader/module/]package.Class.method([module/]File.java:12)`; JDK 21 may omit the `at`. */
static bool parse_frame(fg_str line, fg_location *location)
{
	if (fg_str_has_at(line, 0, "- "))
		return parse_debugger_frame(line, location);
	const bool marked = fg_str_starts_with(line, FG_STR("at "));
	fg_str name = fg_str_from(line, marked ? 3 : 0), source;
	fg_weight number;

	if (!fg_scan_cut(&name, ")") || !fg_scan_cut_last(&name, "(", &source))
		return false;

	if (!marked && (fg_str_contains(name, FG_STR(" ")) || !fg_str_contains(name, FG_STR("."))))
		return false;
	/* A slash before a digit is part of a hidden class's name. */
	for (size_t i = name.len; i > 1; i--) {
		if (name.data[i - 2] == '/' && !fg_is_digit(name.data[i - 1])) {
			name = fg_str_from(name, i - 1);
			break;
		}
	}
	*location = (fg_location){.name = name};
	if (fg_str_next_field(&source, ':', &location->file) &&
	    fg_weight_parse(source, &number) == FG_WEIGHT_VALID)
		location->line = number.whole;
	return true;
}

static bool probe_jstack(fg_head head)
{
	fg_str line, name, rest;
	fg_location location;
	bool after_header = false;

	while (fg_head_next_line(&head, &line)) {
		line = fg_str_trim(line);
		if (fg_str_starts_with(line, FG_STR("Full thread dump ")) ||
		    (after_header && (fg_str_starts_with(line, FG_STR("java.lang.Thread.State:")) ||
				      parse_frame(line, &location))))
			return true;
		after_header = parse_header(line, &name, &rest);
	}
	return false;
}

/* The first word that names a state counts. Other words in lower case, such as jstack's "waiting
 * on condition", are no state unless `state` comes before them. */
static state state_in(fg_str text)
{
	static const char *const waiting[] = {
		"WAITING", "TIMED_WAITING", "BLOCKED", "BLOCKED_TRANS", "NEW", "TERMINATED", NULL};
	bool (*equal)(fg_str, fg_str) = fg_str_equal;

	for (size_t at = 0; at < text.len; at++) {
		const size_t start = at;

		while (at < text.len && (fg_is_letter(text.data[at]) || text.data[at] == '_'))
			at++;
		const fg_str word = fg_str_slice(text, start, at);

		if (equal(word, FG_STR("RUNNABLE")))
			return RUNNABLE;
		if (fg_scan_matches_any(word, equal, waiting))
			return WAITING;
		if (fg_any_case_equal(word, FG_STR("state")))
			equal = fg_any_case_equal;
	}
	return UNSTATED;
}

/* The threads of a pool share a root: a final -N goes. */
static void open_thread(dumps *d, fg_str name, fg_str rest)
{
	name = fg_scan_without_number(name, '-');
	if (name.len == 0 && fg_str_contains(rest, FG_STR("virtual")))
		name = FG_STR("[virtual thread]");
	d->root =
		fg_builder_frame(d->builder, &(fg_location){.name = name, .kind = FG_KIND_THREAD});
	d->state = state_in(rest);
	/* Spring Boot's dumps have HotSpot's title, but not its trailer. */
	d->needs_trailer &= !fg_str_has_at(rest, 0, " - Thread t@");
	d->open = true;
	d->in_report = d->at_entry = d->leaf_waits = d->leaf_parks = false;
	d->depth = d->carrier_depth = 0;
}

static fg_status close_thread(dumps *d, bool truncated, fg_error *error)
{
	fg_builder *builder = d->builder;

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
	if (truncated)
		fg_builder_push(builder, fg_builder_named(builder, FG_TRUNCATED));
	fg_builder_push(builder, d->root);
	return fg_builder_add_samples(builder,
				      fg_builder_end_stack(builder, FG_ROOT, FG_LEAF_FIRST),
				      fg_weight_of(1), 1, FG_UNTIMED, error);
}

static fg_status add_frame(dumps *d, const fg_location *location, fg_error *error)
{
	static const char *const entries[] = {".run", ".main", ".<clinit>", "Continuation.enter",
					      NULL};

	d->at_entry = fg_scan_matches_any(location->name, fg_str_ends_with, entries);
	if (d->depth == d->carrier_depth) {
		d->leaf_waits =
			fg_scan_matches_any(location->name, fg_str_ends_with, waiting_leaves);
		d->leaf_parks =
			fg_scan_matches_any(location->name, fg_str_ends_with, parking_leaves);
	}
	if (!FG_APPEND(d->frames, d->depth, d->capacity, fg_builder_frame(d->builder, location)))
		return fg_fail_memory(error);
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

static bool is_state_line(fg_str line)
{
	return fg_any_case_starts_with(line, FG_STR("java.lang.Thread.State:")) ||
	       fg_any_case_starts_with(line, FG_STR("State:"));
}

/* The end of the input ends a thread, unless the dump's own form shows that more must follow. */
static bool is_cut(const dumps *d)
{
	if (d->has_stump || (d->has_title && d->needs_trailer))
		return true;
	return d->open && d->has_title && d->spaced && !d->at_entry &&
	       (d->depth > 0 || d->state != UNSTATED);
}

static fg_status read_line(dumps *d, fg_str indented, fg_error *error)
{
	fg_reading *reading = d->builder->reading;
	const bool may_be_stump = d->open && reading->input->unterminated;
	const fg_str line = fg_str_trim(indented);
	fg_str name, rest;
	fg_location location;

	if (line.len == 0) {
		d->spaced = true;
		d->has_stump = may_be_stump && !d->at_entry && fg_scan_indent(indented) > 0 &&
			       indented.data[0] != '\r';
		return d->has_stump ? FG_OK : close_thread(d, false, error);
	}
	if (parse_header(line, &name, &rest)) {
		const fg_status status = close_thread(d, false, error);

		open_thread(d, name, rest);
		return status;
	}
	if (d->open && parse_frame(line, &location))
		return add_frame(d, &location, error);
	if (is_state_line(line)) {
		d->state = state_in(line);
	} else if (fg_str_starts_with(line, FG_STR("Mounted virtual thread"))) {
		d->carrier_depth = d->depth;
	} else if (fg_str_starts_with(line, FG_STR("Found one Java-level deadlock")) ||
		   fg_str_equal(line, FG_STR("Heap"))) {
		d->in_report = true;
		return close_thread(d, false, error);
	} else if (d->open && fg_str_has_at(line, 0, "...")) {
		/* ThreadInfo.toString stops after eight frames. */
		return close_thread(d, true, error);
	} else if (fg_str_has_at(line, 0, "Locked ")) {
		return close_thread(d, false, error);
	} else if (fg_str_has_at(line, 0, "Full thread dump ")) {
		const bool cut = d->has_title && d->needs_trailer;

		if (cut)
			fg_reading_cut(reading, "in the middle of a dump that another one follows");
		d->has_title = true;
		d->spaced = false;
		return close_thread(d, cut, error);
	} else if (fg_str_has_at(line, 0, "Threads class SMR")) {
		d->needs_trailer = true;
	} else if (fg_str_has_at(line, 0, "JNI global")) {
		d->has_title = false;
		d->needs_trailer = true;
		return close_thread(d, false, error);
	} else if (may_be_stump && !fg_str_has_at(line, 0, "- ")) {
		d->has_stump = true;
	} else if (!d->in_report && !is_stamp(line) && !fg_scan_starts_with_any(line, chatter)) {
		fg_reading_skip(reading, line, "it is no part of a thread dump");
	}
	return FG_OK;
}

static fg_status read_jstack(fg_builder *builder, fg_error *error)
{
	fg_reading *reading = builder->reading;
	dumps d = {.builder = builder};
	fg_status status = FG_OK;
	fg_str line;

	while (status == FG_OK && fg_input_next_line(reading->input, &line))
		status = read_line(&d, line, error);
	const bool cut = is_cut(&d);

	if (cut)
		fg_reading_cut(reading, "in the middle of a %s", d.open ? "thread" : "dump");
	if (status == FG_OK)
		status = close_thread(&d, cut, error);
	if (status == FG_OK) {
		fg_builder_measure(builder, FG_STR(""), FG_STR("samples"), false);
		fg_reading_note_left_out(reading, builder->profile,
					 fg_weight_of(d.waiting + d.frameless),
					 d.frameless ? "threads that wait or have no Java frames"
						     : "waiting threads",
					 "--idle keeps them");
	}
	free(d.frames);
	return status;
}

const fg_reader fg_reader_jstack = {
	.name = "jstack",
	.description = "Java thread dumps from jstack or jcmd",
	.probe = probe_jstack,
	.build = read_jstack,
};
