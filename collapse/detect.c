#include "collapse/detect.h"

#include "collapse/formats/table.h"
#include "lib/base/array.h"

enum {
	FIRST_HEAD_SIZE = 64 * 1024,
	/* One stack, or the comments before the first, can take megabytes. */
	LAST_HEAD_SIZE = 64 * 1024 * 1024,
	SNIFF_SIZE = 1024,
};

#define MAGIC(literal)                                                                             \
	{                                                                                          \
		literal, sizeof(literal) - 1                                                       \
	}

/* What people pass by mistake, and no text format can start with. */
static const struct stranger {
	fg_str magic;
	const char *what, *remedy;
} strangers[] = {
	{MAGIC("PERFILE2"), "a perf.data file", "turn it into text with `perf script -i FILE`"},
	{MAGIC("2ELIFREP"), "a perf.data file", "turn it into text with `perf script -i FILE`"},
	{MAGIC("\177ELF"), "a program", "record it with fg-record"},
	{MAGIC("\x89PNG"), "a PNG picture", NULL},
	{MAGIC("\xff\xfe"), "UTF-16 text", "convert it with `iconv -f UTF-16 -t UTF-8`"},
	{MAGIC("\xfe\xff"), "UTF-16 text", "convert it with `iconv -f UTF-16 -t UTF-8`"},
	{MAGIC("\3757zXZ"), "xz data", "pipe it through `xz -dc`"},
	{MAGIC("BZh91AY"), "bzip2 data", "pipe it through `bzip2 -dc`"},
	{MAGIC("\x1f\x8b"), "data that was compressed twice", "pipe it through `zcat`"},
	{MAGIC("PK\3\4"), "a zip archive", "unpack it"},
};

static fg_status refuse(const char *found, const char *remedy, fg_error *error)
{
	fg_buffer expected = {0};

	for (size_t i = 0; fg_readers[i]; i++) {
		fg_buffer_add_text(&expected, i == 0 ? "" : fg_readers[i + 1] ? ", " : " or ");
		fg_buffer_add_text(&expected, fg_readers[i]->description);
	}
	fg_error_set(error, "found %s; expected %s%s%s", found, fg_buffer_text(&expected),
		     remedy ? "; " : "", remedy ? remedy : "");
	fg_buffer_free(&expected);
	return FG_BAD_INPUT;
}

static bool is_binary(fg_str start)
{
	size_t controls = 0;

	for (size_t i = 0; i < start.len; i++)
		controls += (unsigned char)start.data[i] < ' ' &&
			    !fg_is_one_of(start.data[i], "\t\n\r\033");
	return controls * 32 > start.len;
}

static fg_str start_of(fg_head head)
{
	return fg_str_slice(head.bytes, 0,
			    head.bytes.len < SNIFF_SIZE ? head.bytes.len : SNIFF_SIZE);
}

static fg_status refuse_unrecognised(fg_head head, fg_error *error)
{
	const fg_str start = start_of(head);
	bool comments = false;
	fg_error found;
	fg_str line;

	if (is_binary(start))
		return refuse("binary data", NULL, error);
	for (head.whole = true; fg_head_next_line(&head, &line);) {
		line = fg_str_trim(line);
		if (memchr(line.data, '\r', line.len))
			return refuse("lines that end in a carriage return alone",
				      "convert them with `tr '\\r' '\\n'`", error);
		if (line.len == 0 || line.data[0] == '#') {
			comments |= line.len > 0;
			continue;
		}
		if (line.data[0] == '<' && fg_str_contains(start, FG_STR("<svg")))
			return refuse("an SVG picture that fg-render did not draw", NULL, error);

		fg_error_set(&found, "unrecognised text that starts %s", fg_excerpt_of(line).text);
		return refuse(found.message, "--from overrides the detection", error);
	}
	return refuse(comments ? "only comments and no samples" : "empty input", NULL, error);
}

fg_status fg_detect_format(fg_reading *reading, const fg_reader **reader, fg_error *error)
{
	fg_head *head = &reading->head;

	for (size_t size = FIRST_HEAD_SIZE; size <= LAST_HEAD_SIZE; size *= 4) {
		head->bytes = fg_input_peek(reading->input, size);
		head->whole = head->bytes.len < size;
		head->bytes.len = head->whole ? head->bytes.len : size;
		if (fg_input_status(reading->input, error) != FG_OK)
			return reading->input->status;
		if (reading->options->from && head->bytes.len > 0)
			return fg_reader_named(reading->options->from, reader, error);
		for (size_t i = 0; i < FG_COUNT_OF(strangers); i++)
			if (fg_str_starts_with(head->bytes, strangers[i].magic))
				return refuse(strangers[i].what, strangers[i].remedy, error);
		for (size_t i = 0; (*reader = fg_readers[i]) != NULL; i++)
			if ((*reader)->probe(*head))
				return FG_OK;
		if (head->whole || is_binary(start_of(*head)))
			break;
	}
	return refuse_unrecognised(*head, error);
}
