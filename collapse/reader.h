/* What a format implements, and what it is given.
 *
 * A reader knows one format and nothing else. detect.c shows it the first bytes of an input,
 * which is already decompressed and in UTF-8. If the reader claims them, it pulls the rest and
 * feeds stacks to a builder (builder.h), which applies the flags that all formats share. The
 * transforms and the sum of several inputs come afterwards, so a reader never sees them. */
#ifndef FG_COLLAPSE_READER_H
#define FG_COLLAPSE_READER_H

#include "collapse/read_options.h"
#include "lib/io/input.h"
#include "lib/profile/profile.h"

enum {
	/* So many lines of prompts or warnings may stand above a profile. */
	FG_MOST_PREAMBLE_LINES = 200
};

/* The start of an input. */
typedef struct fg_head {
	fg_str bytes;
	bool whole; /* There is no more. */
} fg_head;

/* A line, shortened and made fit for a message. */
typedef struct fg_excerpt {
	char text[256];
} fg_excerpt;

/* One input being read. */
typedef struct fg_reading {
	fg_input *input;
	const fg_read_options *options;
	const fg_notes *notes;
	const struct fg_reader *reader;
	fg_head head; /* What the probe saw. Lasts until the reader first takes from the input. */

	uint64_t skipped, first_skipped_line;
	uint64_t preamble_lines; /* Those of the skipped lines that stood above the profile. */
	uint64_t leading_lines;	 /* Those above the first stack, whoever skipped them. */
	uint64_t prompt_lines;	 /* Those at the very top that resemble no part of a stack. */
	uint64_t stray_lines;	 /* Those further down that are evidently prompts or messages. */
	uint64_t foreign_lines;	 /* Unreadable lines that the format expects, and so get no note. */
	fg_excerpt first_skipped;
	const char *first_skipped_cause;
	fg_tree_guard guard;
	bool cut, chose_metric;
	fg_error how_cut;
} fg_reading;

typedef enum fg_reader_trait {
	FG_SUMMED = 1,		/* Its entries are sums, whose order is not that of time. */
	FG_TAKES_IDS = 2,	/* --pid, --tid */
	FG_TAKES_LABELS = 4,	/* --label, --label-root */
	FG_TAKES_EVENTS = 8,	/* --event-filter */
	FG_TAKES_SYMBOLS = 16,	/* --addrs, --srcline */
	FG_TAKES_BINARIES = 32, /* --symfs */
	/* It has no opening and no end: the reader passes over any stray line by itself, takes more
	 * than its probe does, and cannot tell a profile without samples from other text. */
	FG_UNFRAMED = 64,
} fg_reader_trait;

struct fg_builder;

typedef struct fg_reader {
	const char *name;	 /* For --from. */
	const char *description; /* What writes it, for --list-formats and "expected ...". */
	unsigned traits;

	/* Whether the input is this format, be it whole or broken. If no reader says so, all are
	 * asked again with a longer head, and without the first lines, which may be a prompt. */
	bool (*probe)(fg_head head);

	/* A reader has one of these two. The first feeds a builder that is started and freed for
	 * it. The second sets `*profile`, which the caller frees even after a failure. Either way
	 * the caller reports a failed input, skipped lines and a profile without stacks. */
	fg_status (*build)(struct fg_builder *builder, fg_error *error);
	fg_status (*read)(fg_reading *reading, fg_profile **profile, fg_error *error);
} fg_reader;

/* Takes a whole line off the head, without its LF or CRLF. */
bool fg_head_next_line(fg_head *head, fg_str *line);

/* The same for the next line that is not blank, without the blanks around it. */
bool fg_head_next_text(fg_head *head, fg_str *line);

fg_excerpt fg_excerpt_of(fg_str line);

/* Counts the current line as unreadable. `cause` is a literal. */
void fg_reading_skip(fg_reading *reading, fg_str line, const char *cause);

/* Says that no stack has begun yet, so the lines skipped so far do not count against the format. */
static inline void fg_reading_excuse_skipped(fg_reading *reading)
{
	reading->leading_lines = reading->skipped;
}

/* Says that the input ends early: "in the middle of a stack". The first call counts. It becomes a
 * warning and `cut=yes`, or an error under --strict. The reader keeps what is whole. */
void fg_reading_cut(fg_reading *reading, const char *format, ...) FG_PRINTF(2, 3);

/* Notes that weight was left out by default, unless it is 0. `what` is such as "waiting threads",
 * and `remedy` such as "--idle keeps them". `profile` is finished and has its unit. */
void fg_reading_note_left_out(const fg_reading *reading, const fg_profile *profile,
			      fg_weight weight, const char *what, const char *remedy);

/* The failure for a weight on the current line that is negative or too large. */
fg_status fg_reading_refuse_weight(const fg_reading *reading, fg_weight_syntax syntax,
				   fg_error *error);

static inline const char *fg_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* An empty profile that is held to the limits on the call tree. NULL if memory ran out. Past a
 * limit it refuses nodes as if memory had run out, and fg_read_profile gives the true cause. */
fg_profile *fg_reading_new_profile(fg_reading *reading, size_t column_count);

#endif
